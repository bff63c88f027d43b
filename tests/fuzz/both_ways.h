/* For a format that must read a pipe just as it reads a file. */
#ifndef TESTS_FUZZ_BOTH_WAYS_H
#define TESTS_FUZZ_BOTH_WAYS_H

#include "formats/memory_files.h"
#include "fuzz.h"

#include <string.h>

typedef int format_reader(uint8_t choices, fastaria_output *output, fastaria_input *input);

/* The first byte is the reader's choices, and the rest its input. */
static inline int read_both_ways(format_reader *reader, const uint8_t *data, size_t len)
{
    if (len == 0)
        return 0;
    memory_output outputs[2];
    int results[2];
    for (int as_pipe = 0; as_pipe < 2; as_pipe++) {
        fastaria_input *input = memory_input(data + 1, len - 1, as_pipe);
        outputs[as_pipe] = memory_output_open();
        results[as_pipe] = reader(data[0], outputs[as_pipe].output, input);
        memory_output_collect(&outputs[as_pipe]);
        fastaria_input_close(input);
    }
    REQUIRE(results[0] == results[1]);
    REQUIRE(outputs[0].len == outputs[1].len && outputs[0].len < len);
    REQUIRE(memcmp(outputs[0].data, outputs[1].data, outputs[0].len) == 0);
    memory_output_close(&outputs[0]);
    memory_output_close(&outputs[1]);
    return 0;
}

#endif
