/* The test firmware as an ordinary process. */
#include <stdio.h>
#include <stdlib.h>

#include "../firmware/board.h"

static FILE *opened(FILE **file, const char *name, const char *mode)
{
    if (!*file)
        *file = fopen(name, mode);
    if (!*file)
        abort();
    return *file;
}

void board_read(void *bytes, size_t len)
{
    static FILE *file;
    if (fread(bytes, 1, len, opened(&file, "requests", "rb")) != len)
        abort();
}

void board_write(const void *bytes, size_t len)
{
    static FILE *file;
    if (fwrite(bytes, 1, len, opened(&file, "answers", "wb")) != len)
        abort();
}

void board_mark(void)
{
}
