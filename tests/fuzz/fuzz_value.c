/* A column of sealed values, none of them genuine: every row must fail. */
#include "fuzz.h"

#include <fastaria/batch.h>
#include <fastaria/value.h>

enum { MAX_ROWS = 64 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t len)
{
    static const uint8_t key_bytes[16];
    fastaria_gcm_key key;
    REQUIRE(fastaria_gcm_key_init(&key, key_bytes, sizeof key_bytes) == FASTARIA_OK);

    /* The first byte counts the rows, and those after it are their lengths. */
    if (len == 0 || data[0] % MAX_ROWS >= len)
        return 0;
    const size_t count = data[0] % MAX_ROWS;
    int64_t offsets[MAX_ROWS] = {(int64_t)count + 1};
    for (size_t row = 0; row < count; row++)
        offsets[row + 1] = offsets[row] + data[1 + row];
    const fastaria_batch batch = {
        .count = count,
        .records = {data, len, offsets, .layout = FASTARIA_COLUMN_OFFSETS64},
    };

    int64_t out_offsets[MAX_ROWS];
    fastaria_batch_output out = {.offsets = out_offsets, .layout = FASTARIA_COLUMN_OFFSETS64};
    if (fastaria_values_room(FASTARIA_DECRYPT, &batch, &out.room) != FASTARIA_OK) {
        REQUIRE((size_t)offsets[count] > len);
        return 0;
    }
    out.data = malloc(out.room + 1);
    const int result = fastaria_values_open(NULL, &key, &out, &batch);
    REQUIRE(out.len == 0 && out.failed == count && (result == FASTARIA_OK) == (count == 0));
    free(out.data);
    return 0;
}
