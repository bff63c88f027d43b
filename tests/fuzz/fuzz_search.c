/* A search's two texts: the partly known key, and the checkpoint. */
#include "fuzz.h"

#include "engine/checkpoint.h"

#include <fastaria/search.h>

#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static void as_key(const uint8_t *data, size_t len)
{
    char *text = strndup((const char *)data, len);
    uint8_t key[32];
    uint8_t unknown[32];
    size_t key_len;
    REQUIRE(text);
    if (fastaria_search_parse_key(text, key, unknown, &key_len) == FASTARIA_OK) {
        REQUIRE(key_len == 16 || key_len == 24 || key_len == 32);
        for (size_t i = 0; i < key_len; i++)
            REQUIRE((key[i] & unknown[i]) == 0);
    }
    free(text);
}

/* One that is refused must not move the search, and no other may move it out of its shard. */
static void as_checkpoint(const uint8_t *data, size_t len)
{
    const int fd = memfd_create("checkpoint", 0);
    REQUIRE(fd >= 0 && write(fd, data, len) == (ssize_t)len);
    char path[32];
    (void)snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    struct fa_shard shard = {
        .search = {.unknown[15] = 0xff, .key_len = 16}, .first = 16, .last = 31, .next = 16};
    if (fa_checkpoint_load(path, &shard) == FASTARIA_OK)
        REQUIRE(shard.next >= shard.first && shard.next <= shard.last);
    else
        REQUIRE(shard.next == shard.first);
    close(fd);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t len)
{
    as_key(data, len);
    as_checkpoint(data, len);
    return 0;
}
