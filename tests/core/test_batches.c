/* A batch in each mode beside the reference, small enough for emulated CPUs. tests/engine/ has the
 * thorough tests. */
#include "core/tests.h"

#include <fastaria/batch.h>

#define ROWS 70
#define FORGED_ROW 33
#define LONG_ROW 50

enum { PLAIN, SEALED, IVS, AAD, OUT, COLUMNS };

static struct {
    uint8_t data[1 << 14];
    int32_t offsets[ROWS + 1];
} columns[COLUMNS];

static void append(int column, size_t row, struct bytes first, struct bytes second)
{
    uint8_t *cell = columns[column].data + columns[column].offsets[row];
    if (first.len > 0)
        memcpy(cell, first.data, first.len);
    if (second.len > 0)
        memcpy(cell + first.len, second.data, second.len);
    columns[column].offsets[row + 1] =
        columns[column].offsets[row] + (int32_t)(first.len + second.len);
}

/* Rows of each number of blocks that GHASH has a path for, and some that cannot share a stage. */
static void fill_columns(enum mode mode, const uint8_t key[16], size_t tag_len)
{
    const struct bytes none = {0};
    for (size_t row = 0; row < ROWS; row++) {
        struct vector vector = vector_random(mode, row == LONG_ROW ? 2100
                                                   : row % 10 == 9 ? 8 * row
                                                                   : row);
        vector_resize(&vector.key, 16);
        memcpy(vector.key.data, key, 16);
        if (mode == MODE_GCM) {
            vector_resize(&vector.iv, row == 20 ? 16 : 12);
            vector_resize(&vector.aad, row % 3 * 11);
            vector_resize(&vector.tag, tag_len);
        }
        reference_encrypt(&vector);
        append(PLAIN, row, vector.pt, none);
        append(SEALED, row, vector.ct, vector.tag);
        append(IVS, row, vector.iv, none);
        append(AAD, row, vector.aad, none);
        vector_free(&vector);
    }
}

static fastaria_column column_of(int column)
{
    const size_t len = (size_t)columns[column].offsets[ROWS];
    return (fastaria_column){.data = columns[column].data,
                             .data_len = len,
                             .offsets = columns[column].offsets,
                             .layout = FASTARIA_COLUMN_OFFSETS32};
}

static void check_rows(int column, const int8_t *status, int failure)
{
    for (size_t row = 0; row < ROWS; row++) {
        const int32_t *got = columns[OUT].offsets + row;
        const int32_t *want = columns[column].offsets + row;
        CHECK_INT(status[row], row == FORGED_ROW ? failure : FASTARIA_OK);
        CHECK_INT(got[1] - got[0], status[row] == FASTARIA_OK ? want[1] - want[0] : 0);
        CHECK_BYTES(columns[OUT].data + got[0], columns[column].data + want[0],
                    (size_t)(got[1] - got[0]));
    }
}

static void check_mode(enum mode mode, uint32_t tag_len)
{
    const bool gcm = mode == MODE_GCM;
    static union any_key key;
    uint8_t key_bytes[16];
    int8_t status[ROWS];
    random_fill(key_bytes, sizeof key_bytes);
    fill_columns(mode, key_bytes, tag_len);
    /* In CBC, this reaches the padding. */
    uint8_t *forged = columns[SEALED].data + columns[SEALED].offsets[FORGED_ROW + 1] - 17;

    FOR_EACH_BACKEND (backend) {
        fastaria_batch batch = {.count = ROWS,
                                .records = column_of(PLAIN),
                                .ivs = column_of(IVS),
                                .aad = column_of(AAD),
                                .tag_len = tag_len};
        fastaria_batch_output out = {.data = columns[OUT].data,
                                     .room = sizeof columns[OUT].data,
                                     .offsets = columns[OUT].offsets,
                                     .status = status,
                                     .layout = FASTARIA_COLUMN_OFFSETS32};
        CHECK_OK(gcm ? fastaria_gcm_key_init(&key.gcm, key_bytes, 16)
                     : fastaria_key_init(&key.plain, key_bytes, 16));
        CHECK_OK(gcm ? fastaria_batch_gcm_seal(&key.gcm, &out, &batch)
                     : fastaria_batch_cbc_encrypt(&key.plain, &out, &batch));
        check_rows(SEALED, status, FASTARIA_OK);

        *forged ^= 0x40;
        batch.records = column_of(SEALED);
        CHECK_INT(gcm ? fastaria_batch_gcm_open(&key.gcm, &out, &batch)
                      : fastaria_batch_cbc_decrypt(&key.plain, &out, &batch),
                  FASTARIA_ERR_ROWS);
        check_rows(PLAIN, status, gcm ? FASTARIA_ERR_AUTH : FASTARIA_ERR_PADDING);
        *forged ^= 0x40;
    }
}

void test_batches(void)
{
    check_mode(MODE_CBC_PKCS7, 0);
    check_mode(MODE_GCM, 16);
    check_mode(MODE_GCM, 12);
}
