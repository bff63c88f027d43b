/* Key files: whatever is accepted must hold the line that its key is written as. */
#include "formats/memory_files.h"
#include "fuzz.h"

#include <fastaria/sealed.h>

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t len)
{
    uint8_t key[FASTARIA_SEALED_KEY_SIZE];
    fastaria_input *input = memory_input(data, len, len % 2);
    const int result = fastaria_keyfile_read(input, key);
    fastaria_input_close(input);
    if (result != FASTARIA_OK)
        return 0;

    memory_output line = memory_output_open();
    REQUIRE(fastaria_keyfile_write(line.output, key) == FASTARIA_OK);
    memory_output_collect(&line);
    line.data[line.len - 1] = '\0';
    char *text = strndup((const char *)data, len);
    REQUIRE(text && strcasestr(text, (const char *)line.data));
    free(text);
    memory_output_close(&line);
    return 0;
}
