#include "formats/memory_files.h"

#include "formats/io.h"
#include "support/check.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

fastaria_input *memory_input(const uint8_t *data, size_t len, bool as_pipe)
{
    const int fd = memfd_create("input", 0);
    CHECK_INT(pwrite(fd, data, len, 0), len);
    fastaria_input *input;
    CHECK_OK(fastaria_input_open_fd(&input, fd, "the input"));
    input->owns_fd = true;
    if (as_pipe)
        input->size = FASTARIA_UNKNOWN_SIZE;
    return input;
}

memory_output memory_output_open(void)
{
    memory_output memory = {.fd = memfd_create("output", 0)};
    CHECK_OK(fastaria_output_open_fd(&memory.output, memory.fd, "the output"));
    return memory;
}

void memory_output_collect(memory_output *memory)
{
    const off_t end = lseek(memory->fd, 0, SEEK_END);
    CHECK(end >= 0);
    memory->len = (size_t)end;
    free(memory->data);
    memory->data = malloc(memory->len + 1);
    CHECK(memory->data);
    CHECK_INT(pread(memory->fd, memory->data, memory->len, 0), memory->len);
}

void memory_output_close(memory_output *memory)
{
    fastaria_output_close(memory->output);
    close(memory->fd);
    free(memory->data);
}
