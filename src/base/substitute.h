/* The S-boxes on a single block, in constant time, in general-purpose registers. */
#ifndef FA_BASE_SUBSTITUTE_H
#define FA_BASE_SUBSTITUTE_H

#include "base/words.h"

/* Bytes 0 to 7 and 8 to 15, little-endian. */
struct fa_halves {
    uint64_t first, second;
};

enum fa_layer {
    FA_LAYER_ARIA_ODD,  /* SL1 of RFC 5794 */
    FA_LAYER_ARIA_EVEN, /* SL2 */
    FA_LAYER_AES,       /* SubBytes */
};

struct fa_halves fa_substitute(struct fa_halves block, enum fa_layer layer);

FA_INLINE struct words words_substitute(struct words x, enum fa_layer layer)
{
    const struct fa_halves in = {x.w[0] | (uint64_t)x.w[1] << 32, x.w[2] | (uint64_t)x.w[3] << 32};
    const struct fa_halves y = fa_substitute(in, layer);
    return (struct words){{(uint32_t)y.first, (uint32_t)(y.first >> 32), (uint32_t)y.second,
                           (uint32_t)(y.second >> 32)}};
}

#endif
