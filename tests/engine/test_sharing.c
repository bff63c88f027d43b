/* Several threads use the same keys and the same engine at once. Under ThreadSanitizer, a write to
 * any of them shows; FASTARIA_TEST_RACE plants one. */
#include "engine/tests.h"

#include <pthread.h>

#define THREADS 4
#define LARGE ((size_t)512 << 10)
#define SMALL 1200
#define WIDTH 16
#define RESULTS (4 * LARGE)

static struct {
    fastaria_key key;
    fastaria_gcm_key gcm;
    fastaria_xts_key xts;
    fastaria_engine *engine;
    uint8_t input[LARGE];
} shared;

static uint8_t *run_single_calls(uint8_t *out)
{
    const fastaria_key *key = &shared.key;
    const uint8_t *in = shared.input;
    uint8_t iv[16] = {0};
    CHECK_OK(fastaria_ecb_encrypt(key, out, in, SMALL));
    CHECK_OK(fastaria_cbc_encrypt(key, iv, out, out, SMALL));
    CHECK_OK(fastaria_cfb_decrypt(key, 8, iv, out, out, SMALL));
    CHECK_OK(fastaria_ofb_crypt(key, iv, out, out, SMALL));
    CHECK_OK(fastaria_ctr_crypt(key, iv, 3, out, out, SMALL));
    CHECK_OK(fastaria_ccm_seal(key, in, 12, in, 5, out, out, SMALL, iv, 16));
    CHECK_OK(fastaria_xts_encrypt(&shared.xts, iv, out, out, SMALL - 1));
    CHECK_OK(fastaria_gcm_seal(&shared.gcm, in, 12, in, 5, out, out, SMALL, out + SMALL, 16));
    CHECK_OK(fastaria_cmac(key, in, SMALL, out + SMALL + 16, 16));
    CHECK_OK(fastaria_kw_wrap(key, out + SMALL + 32, &(size_t){40}, in, 32));
    return out + SMALL + 72;
}

static uint8_t *run_engine(uint8_t *out)
{
    uint8_t iv[16] = {0};
    CHECK_OK(
        fastaria_engine_ctr_crypt(shared.engine, &shared.key, iv, 0, out, shared.input, LARGE));
    CHECK_OK(fastaria_engine_cbc_decrypt(shared.engine, &shared.key, iv, out, out, LARGE));
    CHECK_OK(fastaria_engine_xts_decrypt(shared.engine, &shared.xts, iv, out, out, LARGE));
    return out + LARGE;
}

/* Seals with random nonces, opens that again, and encrypts the result in CBC. */
static void run_columns(uint8_t *results)
{
    enum { ROWS = 8000, ROOM = ROWS * 48 };
    int32_t *offsets = allocate(2 * (ROWS + 1), sizeof *offsets);
    const fastaria_column cells = {
        .data = shared.input, .data_len = LARGE, .width = WIDTH, .layout = FASTARIA_COLUMN_FIXED};
    fastaria_batch batch = {.count = ROWS, .records = cells};
    fastaria_batch_output first = {
        .data = results, .room = ROOM, .offsets = offsets, .layout = FASTARIA_COLUMN_OFFSETS32};
    fastaria_batch_output second = first;
    second.data += ROOM;
    second.offsets = offsets + ROWS + 1;
    CHECK_OK(fastaria_values_seal(shared.engine, &shared.gcm, &first, &batch));

    batch.records = (fastaria_column){.data = first.data,
                                      .data_len = first.len,
                                      .offsets = first.offsets,
                                      .layout = first.layout};
    CHECK_OK(fastaria_values_open(shared.engine, &shared.gcm, &second, &batch));
    CHECK_BYTES(second.data, shared.input, ROWS * WIDTH);

    memset(results, 0, ROOM);
    batch.records = batch.ivs = cells;
    CHECK_OK(fastaria_engine_batch_cbc_encrypt(shared.engine, &shared.key, &first, &batch));
    free(offsets);
}

static void *run_everything(void *results)
{
    if (getenv("FASTARIA_TEST_RACE"))
        CHECK_OK(fastaria_gcm_key_allow_short_tags(&shared.gcm));
    run_columns(run_engine(run_single_calls(results)));
    return NULL;
}

void test_one_key_on_many_threads(void)
{
    random_fill(shared.input, LARGE);
    FOR_EACH_BACKEND (backend) {
        uint8_t *results = allocate(THREADS + 1, RESULTS);
        pthread_t threads[THREADS];
        CHECK_OK(fastaria_key_init(&shared.key, shared.input, 16));
        CHECK_OK(fastaria_gcm_key_init(&shared.gcm, shared.input, 16));
        CHECK_OK(fastaria_xts_key_init(&shared.xts, FASTARIA_AES, shared.input, 32));
        shared.engine = cpu_engine(3);
        for (size_t i = 0; i < THREADS; i++)
            CHECK_OK(pthread_create(&threads[i], NULL, run_everything, results + i * RESULTS));
        for (size_t i = 0; i < THREADS; i++)
            CHECK_OK(pthread_join(threads[i], NULL));
        run_everything(results + THREADS * RESULTS);
        for (size_t i = 0; i < THREADS; i++)
            CHECK_BYTES(results + i * RESULTS, results + THREADS * RESULTS, RESULTS);
        fastaria_engine_close(shared.engine);
        free(results);
    }
}
