#ifndef FA_FORMATS_OPTIONS_H
#define FA_FORMATS_OPTIONS_H

#include "engine/error.h"

#include <fastaria/fastaria.h>

/* Refuses what only a later version could honour: flags beyond the `known` ones, and anything in
 * an options struct's reserved room. */
static inline int fa_check_options_known(unsigned flags, unsigned known, const uint64_t reserved[8])
{
    uint64_t unknown = flags & ~known;
    for (size_t i = 0; i < 8; i++)
        unknown |= reserved[i];
    return unknown ? fa_fail(FASTARIA_ERR_ARGUMENT, "an unknown flag or a reserved field is set")
                   : FASTARIA_OK;
}

#endif
