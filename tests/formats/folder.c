#include "formats/folder.h"

#include "support/check.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char pattern[] = "/tmp/fastaria-test-XXXXXX";
static char folder[sizeof pattern];

void enter_folder(void)
{
    memcpy(folder, pattern, sizeof pattern);
    CHECK(mkdtemp(folder) && chdir(folder) == 0);
}

void leave_folder(void)
{
    CHECK(chdir("/") == 0 && rmdir(folder) == 0);
}

void write_file(const char *path, const void *data, size_t len)
{
    FILE *file = fopen(path, "wb");
    CHECK(file && fwrite(data, 1, len, file) == len && fclose(file) == 0);
}

void check_file(const char *path, const void *data, size_t len)
{
    FILE *file = fopen(path, "rb");
    uint8_t *contents = malloc(len + 1);
    CHECK(file && contents);
    CHECK_INT(fread(contents, 1, len + 1, file), len);
    CHECK_BYTES(contents, data, len);
    CHECK_OK(fclose(file));
    free(contents);
}
