/* Bitsliced blocks, for the portable ARIA and AES.
 *
 * A slice has four lanes, one for each 32-bit word of a block, and a lane has one bit for each of
 * FA_SLICE_BLOCKS blocks. Slice [j][i] of the state holds bit i of each word's byte j. So the bytes
 * in a slice all meet the same ARIA S-box, and they form a row of AES. */
#ifndef FA_BASE_SLICE_H
#define FA_BASE_SLICE_H

#include "base/kernel.h"

#if defined(__SSE2__) || defined(__ARM_NEON)
#define FA_SLICE_BLOCKS 32
typedef uint32_t fa_slice __attribute__((__vector_size__(16)));
#elif __SIZEOF_POINTER__ == 8
#define FA_SLICE_BLOCKS 16
typedef uint64_t fa_slice;
#else
#define FA_SLICE_BLOCKS 8
typedef uint32_t fa_slice;
#endif

struct fa_sliced {
    fa_slice byte[4][8];
};

typedef void fa_sliced_fn(const struct fa_round_keys *keys, struct fa_sliced *state);

/* Runs `cipher` on batches of blocks until at most `few` are left. Returns how many it did. */
size_t fa_sliced_ecb(fa_sliced_fn *cipher, const struct fa_round_keys *keys, uint8_t *out,
                     const uint8_t *in, size_t blocks, size_t few);

void fa_sliced_add_key(struct fa_sliced *state, const uint8_t key[16]);

/* The S-boxes of RFC 5794. SB1 is also AES's, and SB3 its inverse. */
void fa_sliced_sb1(fa_slice byte[8]);
void fa_sliced_sb2(fa_slice byte[8]);
void fa_sliced_sb3(fa_slice byte[8]);
void fa_sliced_sb4(fa_slice byte[8]);

/* The low FA_SLICE_BLOCKS bits of each argument. */
FA_INLINE fa_slice fa_slice_of(uint32_t a, uint32_t b, uint32_t c, uint32_t d)
{
#if FA_SLICE_BLOCKS == 32
    return (fa_slice){a, b, c, d};
#else
    const unsigned width = FA_SLICE_BLOCKS;
    const fa_slice lane = (1U << width) - 1;
    return (a & lane) | (b & lane) << width | (c & lane) << 2 * width | (d & lane) << 3 * width;
#endif
}

/* Lane i receives lane i + n, for n from 1 to 3. */
FA_INLINE fa_slice fa_slice_rotate(fa_slice x, unsigned n)
{
#if FA_SLICE_BLOCKS == 32
    return (fa_slice){x[n], x[(n + 1) % 4], x[(n + 2) % 4], x[(n + 3) % 4]};
#else
    return x >> n * FA_SLICE_BLOCKS | x << (4 - n) * FA_SLICE_BLOCKS;
#endif
}

#endif
