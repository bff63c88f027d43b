/* Columns in more detail than `fastaria bench` gives: each batch call beside a loop over OpenSSL,
 * sealed values beside batches, and all of them on two threads. Each figure is the best of
 * interleaved trials, with ARIA-128.
 *
 *     engine-bench [ROWS [TRIALS]]
 */
#include <fastaria/value.h>

#include <openssl/evp.h>

#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define SHORTEST 13
#define LONGEST 64

#define MUST(condition) ((condition) ? (void)0 : die(#condition))

static _Noreturn void die(const char *what)
{
    (void)fprintf(stderr, "engine-bench: failed: %s\n", what);
    exit(1);
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

/* With every page touched. */
static void *random_bytes(size_t len)
{
    static uint64_t state = 1;
    uint8_t *bytes = malloc(len);
    MUST(bytes);
    for (size_t i = 0; i < len; i++) {
        state = state * 6364136223846793005U + 1442695040888963407U;
        bytes[i] = (uint8_t)(state >> 56);
    }
    return bytes;
}

static const uint8_t key_bytes[16] = {1, 2, 3};
static fastaria_key key;
static fastaria_gcm_key gcm_key;
static fastaria_engine *engines[2]; /* of one thread, and of two */
static size_t rows = 1000000;
static unsigned long trials = 7;

#define TIME(best, statement)                                                                      \
    do {                                                                                           \
        const double start = now();                                                                \
        statement;                                                                                 \
        const double time = now() - start;                                                         \
        (best) = time < (best) ? time : (best);                                                    \
    } while (0)

enum { VALUES_SEAL = FASTARIA_BATCH_GCM_OPEN + 1, VALUES_OPEN };

static fastaria_batch_output new_output(void)
{
    const size_t room = rows * (LONGEST + FASTARIA_VALUE_OVERHEAD);
    return (fastaria_batch_output){.data = random_bytes(room),
                                   .room = room,
                                   .offsets = random_bytes((rows + 1) * sizeof(int32_t)),
                                   .status = random_bytes(rows),
                                   .layout = FASTARIA_COLUMN_OFFSETS32};
}

static fastaria_column column_of(const fastaria_batch_output *out)
{
    return (fastaria_column){
        .data = out->data, .data_len = out->len, .offsets = out->offsets, .layout = out->layout};
}

static int run_ours(fastaria_engine *engine, int operation, fastaria_batch_output *out,
                    const fastaria_batch *batch)
{
    switch (operation) {
    case FASTARIA_BATCH_CBC_ENCRYPT:
        return fastaria_engine_batch_cbc_encrypt(engine, &key, out, batch);
    case FASTARIA_BATCH_CBC_DECRYPT:
        return fastaria_engine_batch_cbc_decrypt(engine, &key, out, batch);
    case FASTARIA_BATCH_GCM_SEAL:
        return fastaria_engine_batch_gcm_seal(engine, &gcm_key, out, batch);
    case FASTARIA_BATCH_GCM_OPEN:
        return fastaria_engine_batch_gcm_open(engine, &gcm_key, out, batch);
    case VALUES_SEAL:
        return fastaria_values_seal(engine, &gcm_key, out, batch);
    default:
        return fastaria_values_open(engine, &gcm_key, out, batch);
    }
}

static void run_openssl(int operation, uint8_t *out, const fastaria_batch *batch)
{
    const bool gcm = operation >= FASTARIA_BATCH_GCM_SEAL;
    const bool seal = operation == FASTARIA_BATCH_GCM_SEAL;
    const int tag_in = gcm && !seal ? 16 : 0;
    const int32_t *offsets = batch->records.offsets;
    EVP_CIPHER_CTX *context = EVP_CIPHER_CTX_new();
    MUST(EVP_CipherInit_ex(context, gcm ? EVP_aria_128_gcm() : EVP_aria_128_cbc(), NULL, key_bytes,
                           NULL, operation % 2));
    for (size_t i = 0; i < rows; i++) {
        const uint8_t *in = batch->records.data + offsets[i];
        const int len = offsets[i + 1] - offsets[i] - tag_in;
        int written;
        int last;
        MUST(EVP_CipherInit_ex(context, NULL, NULL, NULL, batch->ivs.data + i * batch->ivs.width,
                               -1));
        MUST(EVP_CipherUpdate(context, out, &written, in, len));
        MUST(!tag_in ||
             EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_SET_TAG, 16, (void *)(in + len)));
        MUST(EVP_CipherFinal_ex(context, out + written, &last));
        out += written + last;
        MUST(!seal || EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_GET_TAG, 16, out));
        out += seal ? 16 : 0;
    }
    EVP_CIPHER_CTX_free(context);
}

static fastaria_column random_records(void)
{
    fastaria_batch_output records = new_output();
    int32_t *offsets = records.offsets;
    offsets[0] = 0;
    for (size_t i = 1; i <= rows; i++)
        offsets[i] =
            offsets[i - 1] + SHORTEST + (int32_t)((uint32_t)offsets[i] % (LONGEST - SHORTEST + 1));
    records.len = (size_t)offsets[rows];
    free(records.status);
    return column_of(&records);
}

static void measure_columns(void)
{
    static const char *const names[] = {NULL,       "CBC encrypt", "CBC decrypt", "GCM seal",
                                        "GCM open", "values seal", "values open"};
    static fastaria_column records;
    static fastaria_batch_output outputs[2];
    static const uint8_t *ivs;
    double best[VALUES_OPEN + 1][3];
    records = random_records();
    outputs[0] = new_output();
    outputs[1] = new_output();
    ivs = random_bytes(16 * rows);

    for (unsigned long trial = 0; trial < trials; trial++)
        for (int operation = 1; operation <= VALUES_OPEN; operation++) {
            double *times = best[operation];
            fastaria_batch_output *out = &outputs[operation % 2];
            fastaria_batch batch = {.count = rows,
                                    .records = operation % 2 ? records : column_of(&outputs[1])};
            if (trial == 0)
                times[0] = times[1] = times[2] = INFINITY;
            if (operation < VALUES_SEAL) {
                batch.ivs =
                    (fastaria_column){.data = ivs,
                                      .data_len = 16 * rows,
                                      .width = operation < FASTARIA_BATCH_GCM_SEAL ? 16 : 12,
                                      .layout = FASTARIA_COLUMN_FIXED};
                TIME(times[2], run_openssl(operation, out->data, &batch));
            }
            for (int i = 0; i < 2; i++)
                TIME(times[i], MUST(run_ours(engines[i], operation, out, &batch) == 0));
        }

    printf("%zu records of %d to %d bytes\n", rows, SHORTEST, LONGEST);
    for (int operation = 1; operation <= VALUES_OPEN; operation++) {
        const double *times = best[operation];
        const bool values = operation >= VALUES_SEAL;
        printf("  %-12s %6.1f ns a record  %5.2fx %-10s  two threads %.2fx one\n", names[operation],
               times[0] * 1e9 / (double)rows,
               (values ? best[operation - 2][0] : times[2]) / times[0],
               values ? "the batch" : "OpenSSL", times[0] / times[1]);
    }
}

int main(int argc, char **argv)
{
    rows = argc > 1 ? strtoul(argv[1], NULL, 10) : rows;
    trials = argc > 2 ? strtoul(argv[2], NULL, 10) : trials;
    MUST(rows > 0 && rows <= 20000000 && trials > 0);
    MUST(fastaria_key_init(&key, key_bytes, 16) == 0);
    MUST(fastaria_gcm_key_init(&gcm_key, key_bytes, 16) == 0);
    for (unsigned i = 0; i < 2; i++)
        MUST(fastaria_engine_open(&engines[i], "cpu", i + 1) == 0);
    printf("%s, beside %s\n", fastaria_backend_current(), OpenSSL_version(OPENSSL_VERSION));
    measure_columns();
    for (unsigned i = 0; i < 2; i++)
        fastaria_engine_close(engines[i]);
    return 0;
}
