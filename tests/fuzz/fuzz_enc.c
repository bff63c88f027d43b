/* The files of `openssl enc`: the text before the base64, the header and the padding. */
#include "both_ways.h"

#include <fastaria/enc.h>

static int decrypt(uint8_t choices, fastaria_output *output, fastaria_input *input)
{
    const fastaria_enc_options options = {
        .cipher = choices & 2 ? "aria-128-ctr" : "aria-128-cbc",
        .flags = choices & (FASTARIA_ENC_BASE64 | FASTARIA_ENC_NO_SALT | FASTARIA_ENC_NO_PAD),
        .password = (const uint8_t *)"pw",
        .password_len = 2,
        .salt = choices & 16 ? (const uint8_t *)"any salt" : NULL,
    };
    fastaria_enc *enc;
    int result = fastaria_enc_open(&enc, &options, FASTARIA_DECRYPT, input);
    if (result == FASTARIA_OK)
        result = fastaria_enc_run(enc, NULL, output);
    fastaria_enc_close(enc);
    return result;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t len)
{
    return read_both_ways(decrypt, data, len);
}
