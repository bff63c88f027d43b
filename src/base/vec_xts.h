/* XTS masks in vectors, one a lane: little-endian numbers modulo x^128 + x^7 + x^2 + x + 1.
 *
 * A file that may use vec_clmul at its width defines VEC_CLMUL, which makes a step cheaper. */
#ifndef FA_BASE_VEC_XTS_H
#define FA_BASE_VEC_XTS_H

#include "base/vec.h"

/* Each half times x^7 + x^2 + x + 1, cut to 64 bits. */
FA_INLINE vec vec_xts_times_0x87(vec x)
{
    return vec_xor(vec_xor3(x, vec_add64(x, x), vec_shl64(x, 2)), vec_shl64(x, 7));
}

/* The low half of each lane, times x^128. The high half must be zero. `bits` bounds its length. */
FA_INLINE vec vec_xts_wrap(vec x, int bits)
{
#ifdef VEC_CLMUL
    (void)bits;
    return vec_clmul(x, vec_splat64(0x87), 0x00);
#else
    const vec low = vec_xts_times_0x87(x);
    if (bits <= 64 - 7)
        return low;
    const vec high = vec_xor3(vec_shr64(x, 63), vec_shr64(x, 62), vec_shr64(x, 57));
    return vec_xor(low, vec_shl_bytes(high, 8));
#endif
}

#define VEC_XTS_BYTE_STEP(bytes)                                                                   \
    if (n == 8 * (bytes))                                                                          \
    return vec_xor(vec_shl_bytes(masks, bytes), vec_xts_wrap(vec_shr_bytes(masks, 16 - (bytes)), n))

/* Every lane times alpha^n, for a constant n from 1 to 64. 8, 16, 32 and 64 are the cheapest. */
FA_INLINE vec vec_xts_step(vec masks, int n)
{
    /* A shift by bytes needs a literal. */
    VEC_XTS_BYTE_STEP(1);
    VEC_XTS_BYTE_STEP(2);
    VEC_XTS_BYTE_STEP(4);
    VEC_XTS_BYTE_STEP(8);
    const vec carries = vec_shr64(masks, 64 - n);
    return vec_xor3(vec_shl64(masks, n), vec_shl_bytes(carries, 8),
                    vec_xts_wrap(vec_shr_bytes(carries, 8), n));
}

/* Lane i is `mask` times alpha^i. */
FA_INLINE vec vec_xts_first(const uint8_t mask[16])
{
    const vec masks = vec_lane(mask);
#if VEC_BYTES == 16
    return masks;
#else
    static const uint64_t left[8] = {0, 0, 1, 1, 2, 2, 3, 3};
    static const uint64_t right[8] = {64, 64, 63, 63, 62, 62, 61, 61};
    const vec carries = VEC_OP(srlv_epi64)(masks, vec_load(right));
    return vec_xor3(VEC_OP(sllv_epi64)(masks, vec_load(left)), vec_shl_bytes(carries, 8),
                    vec_xts_wrap(vec_shr_bytes(carries, 8), 3));
#endif
}

#endif
