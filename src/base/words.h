/* A block in general-purpose registers. */
#ifndef FA_BASE_WORDS_H
#define FA_BASE_WORDS_H

#include "base/bytes.h"

/* Four little-endian words. */
struct words {
    uint32_t w[4];
};

FA_INLINE struct words words_load(const uint8_t *p)
{
    return (struct words){
        {fa_load_le32(p), fa_load_le32(p + 4), fa_load_le32(p + 8), fa_load_le32(p + 12)}};
}

FA_INLINE void words_store(uint8_t *p, struct words x)
{
    FA_UNROLL
    for (size_t i = 0; i < 4; i++)
        fa_store_le32(p + 4 * i, x.w[i]);
}

FA_INLINE struct words words_xor(struct words a, struct words b)
{
    return (struct words){{a.w[0] ^ b.w[0], a.w[1] ^ b.w[1], a.w[2] ^ b.w[2], a.w[3] ^ b.w[3]}};
}

#endif
