/* What the layers above libfastaria need and its users do not. Not installed, and not stable.
 *
 * The functions check their arguments and return as the public ones do.
 */
#ifndef FA_MODES_PRIVATE_H
#define FA_MODES_PRIVATE_H

#include "base/kernel.h"

#include <fastaria/fastaria.h>

/* Adds to a counter of CTR. `sum` may be `counter`. */
FA_INLINE void fa_counter_add(uint8_t sum[16], const uint8_t counter[16], uint64_t blocks)
{
    const uint64_t low = fa_load_be64(counter + 8) + blocks;
    fa_store_be64(sum, fa_load_be64(counter) + (low < blocks));
    fa_store_be64(sum + 8, low);
}

/* Sends later calls on a key or a stream, of any kind, through `portable` (true) or through the
 * back end that made it (false). The kernel module cannot always use vector registers. It writes to
 * the object, so a shared key is copied first. */
FASTARIA_MUST_USE int fastaria_private_use_portable(void *key_or_stream, bool portable);

/* The round keys inside a key, for a GPU. NULL if it is not set. */
const struct fa_round_keys *fastaria_private_round_keys(const fastaria_key *key, int direction);

struct fa_xts_round_keys {
    int cipher;
    const struct fa_round_keys *data; /* for the direction asked for */
    const struct fa_round_keys *tweak;
};

/* Refuses a key that is not set, and a weak one for encryption. */
FASTARIA_MUST_USE int fastaria_private_xts_round_keys(const fastaria_xts_key *key, int direction,
                                                      struct fa_xts_round_keys *keys);

/* Part of a unit, from block `first_block` on, whose mask is reached by a jump. A `len` that is not
 * whole blocks ends the unit, with stealing. */
FASTARIA_MUST_USE int fastaria_private_xts_from(const fastaria_xts_key *key, int direction,
                                                const uint8_t tweak[16], size_t first_block,
                                                uint8_t *out, const uint8_t *in, size_t len);

#endif
