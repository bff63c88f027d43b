/* A LUKS header through a pipe, where we read its first fields to know how much to copy. The rest
 * is libcryptsetup's to parse. No key slot is tried, since the input would set its cost. */
#include "formats/memory_files.h"
#include "fuzz.h"

#include <fastaria/luks.h>

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t len)
{
    fastaria_input *input = memory_input(data, len, true);
    fastaria_luks *volume;
    const int result = fastaria_luks_open(&volume, input, NULL);
    REQUIRE((result == FASTARIA_OK) == (volume != NULL));
    /* Only at the start: later on, a message may quote the header. */
    const char *message = fastaria_last_error();
    REQUIRE(result == FASTARIA_OK || strstr(message, "LUKS needs libcryptsetup") != message);
    fastaria_luks_close(volume);
    fastaria_input_close(input);
    return 0;
}
