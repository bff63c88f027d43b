/* Base64: where the text is split must not matter, and what libcrypto encodes must come back. */
#include "formats/base64.h"
#include "fuzz.h"

#include <openssl/evp.h>

#include <string.h>

/* Into a buffer with no more room than is promised, in parts of `step` bytes. */
static int decode(unsigned flags, uint8_t *out, size_t *out_len, const uint8_t *text, size_t len,
                  size_t step)
{
    fa_base64_decoder decoder = {.name = "text", .flags = flags};
    int result;
    *out_len = 0;
    do {
        const size_t part = len < step ? len : step;
        uint8_t *room = malloc(part + 3);
        size_t made;
        result = fa_base64_decode(&decoder, room, &made, text, part, part == len);
        memcpy(out + *out_len, room, made);
        free(room);
        *out_len += made;
        text += part;
        len -= part;
    } while (len && result == FASTARIA_OK);
    return result;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t len)
{
    if (len == 0)
        return 0;
    const unsigned flags = data[0] % 8;
    const size_t step = data[0] / 8 + 1;
    uint8_t *whole = malloc(2 * len + 4);
    uint8_t *split = malloc(2 * len + 4);
    size_t whole_len;
    size_t split_len;
    REQUIRE(decode(flags, whole, &whole_len, data + 1, len - 1, len) ==
            decode(flags, split, &split_len, data + 1, len - 1, step));
    REQUIRE(whole_len == split_len && memcmp(whole, split, whole_len) == 0);

    whole_len = (size_t)EVP_EncodeBlock(whole, data, (int)len);
    REQUIRE(decode(flags, split, &split_len, whole, whole_len, step) == FASTARIA_OK);
    REQUIRE(split_len == len && memcmp(split, data, len) == 0);
    free(whole);
    free(split);
    return 0;
}
