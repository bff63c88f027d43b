/* A search's checkpoint: a small text file that names the next candidate to try. */
#ifndef FA_ENGINE_CHECKPOINT_H
#define FA_ENGINE_CHECKPOINT_H

#include "aria/search.h"

/* Candidates `first` to `last` of a search, of which those before `next` have been tried. */
struct fa_shard {
    struct fa_search search;
    uint64_t first;
    uint64_t last;
    uint64_t next;
};

/* Sets `shard->next`, unless there is no such file. */
int fa_checkpoint_load(const char *path, struct fa_shard *shard);

/* Replaces the file in one step, so that a crash leaves the old one or the new. */
int fa_checkpoint_save(const char *path, const struct fa_shard *shard);

#endif
