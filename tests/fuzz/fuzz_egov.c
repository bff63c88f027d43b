/* eGovFrame's four forms, and its passwords. */
#include "both_ways.h"
#include "formats/egov/key.h"

#include <fastaria/egov.h>

static int decrypt(uint8_t choices, fastaria_output *output, fastaria_input *input)
{
    const fastaria_egov_options options = {
        .form = FASTARIA_EGOV_BYTES + choices % 4,
        .flags = choices & 4 ? FASTARIA_EGOV_KEEP_PADDING : 0,
        .password = (const uint8_t *)"egovframe",
        .password_len = 9,
    };
    return fastaria_egov_decrypt(NULL, &options, output, input);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t len)
{
    fastaria_key key;
    REQUIRE(fa_egov_key_init(&key, data, len, "UTF-8") ==
            fa_egov_key_init(&key, data, len, "ASCII"));
    return read_both_ways(decrypt, data, len);
}
