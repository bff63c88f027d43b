/* Key search on this CPU's vector kernels, for the engine. Not installed, and not stable. */
#ifndef FA_BACKEND_SEARCH_H
#define FA_BACKEND_SEARCH_H

#include "aria/search.h"

#include <fastaria/fastaria.h>

/* Tries candidates `first` to `last`, inclusive, on the calling thread. Returns FASTARIA_OK with
 * the lowest match in *hit, FASTARIA_ERR_NOT_FOUND, or FASTARIA_ERR_BACKEND. */
FASTARIA_MUST_USE int fastaria_private_search(const struct fa_search *search, uint64_t first,
                                              uint64_t last, uint64_t *hit);

#endif
