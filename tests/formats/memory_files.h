/* Inputs and outputs whose bytes are in memory. */
#ifndef TESTS_FORMATS_MEMORY_FILES_H
#define TESTS_FORMATS_MEMORY_FILES_H

#include <fastaria/io.h>

#include <stdbool.h>

/* With `as_pipe`, the input is treated as one that cannot seek. Close it as any other. */
fastaria_input *memory_input(const uint8_t *data, size_t len, bool as_pipe);

typedef struct memory_output {
    fastaria_output *output;
    int fd;
    uint8_t *data; /* these two are set by memory_output_collect() */
    size_t len;
} memory_output;

memory_output memory_output_open(void);
void memory_output_collect(memory_output *memory);
void memory_output_close(memory_output *memory);

#endif
