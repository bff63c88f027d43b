/* Vectors of one or more 16-byte lanes, so that one kernel body serves every instruction set.
 *
 * A file under x86/ or arm/ sets VEC_BYTES (16, 32 or 64), and VEC_AVX512 if it may use AVX-512's
 * instructions at that width. It then has the type `vec` and these, all of which work lane by lane:
 *
 *   vec_load, vec_store        at any alignment
 *   vec_load_lanes, vec_store_lanes   only the first n lanes, n <= VEC_LANES; others load as zero
 *   vec_load_block, vec_store_block   the same for one lane
 *   vec_sum_lanes              the XOR of all lanes in the first, and zero in the others
 *   vec_lane                   16 bytes from memory, in every lane
 *   vec_push_lane(x, p)        16 bytes from memory, then all the lanes of x but the last
 *   vec_pin                    x, computed as written: the compiler may not regroup sums across it
 *   vec_splat32, vec_splat64   a word in every word
 *   vec_xor, vec_xor3, vec_and, vec_or, vec_add8, vec_add64
 *   vec_select(mask, a, b)     a's bits where the mask is set, else b's
 *   vec_shl64, vec_shr64       by a constant number of bits
 *   vec_shl_bytes, vec_shr_bytes   each lane, as a little-endian number, by a constant
 *   vec_swap_halves
 *   vec_low_nibbles, vec_high_nibbles
 *   vec_shuffle(table, index)  an index is 0 to 15, or 0x80 for zero
 *   vec_zip_low, vec_zip_high  interleave the bytes of the lanes' low or high halves
 *   vec_blend32(a, b, words)   b's word where that bit of the constant `words` is set, else a's
 *   vec_aes_enc_last, vec_aes_dec_last   as AES-NI defines them
 *   vec_aes_enc, vec_aes_dec   the same, but with the key added first if VEC_AES_KEY_FIRST
 *   vec_clmul(a, b, halves)    as PCLMULQDQ defines it
 */
#ifndef FA_BASE_VEC_H
#define FA_BASE_VEC_H

#include "base/bytes.h"

#define VEC_LANES ((size_t)VEC_BYTES / 16)

#if defined(__aarch64__)
#include "base/vec_neon.h"
#else
#include "base/vec_x86.h"
#endif

/* Byte 4n + i of x[b] becomes byte 4i + b of x[n]. */
FA_INLINE void vec_zip_four(vec x[4])
{
    const vec low[2] = {vec_zip_low(x[0], x[2]), vec_zip_low(x[1], x[3])};
    const vec high[2] = {vec_zip_high(x[0], x[2]), vec_zip_high(x[1], x[3])};
    x[0] = vec_zip_low(low[0], low[1]);
    x[1] = vec_zip_high(low[0], low[1]);
    x[2] = vec_zip_low(high[0], high[1]);
    x[3] = vec_zip_high(high[0], high[1]);
}

/* Zeroes `len` bytes, a multiple of VEC_BYTES, faster than a call to memset would. */
FA_INLINE void vec_wipe(void *secret, size_t len)
{
    _Pragma("GCC unroll 8") for (size_t i = 0; i < len / VEC_BYTES;
                                 i++)((volatile vec *)secret)[i] = vec_splat32(0);
}

/* Zeroes `len` bytes at any alignment, mostly by aligned stores. */
FA_INLINE void vec_wipe_unaligned(uint8_t *secret, size_t len)
{
    vec_wipe(secret + -(uintptr_t)secret % VEC_BYTES, len - VEC_BYTES);
    vec_store(secret, vec_splat32(0));
    vec_store(secret + len - VEC_BYTES, vec_splat32(0));
    __asm__ volatile("" : : "r"(secret) : "memory");
}

/* Defines a function that zeroes what its caller's last callee left on the stack, if that took no
 * more than `len` bytes. Only this reaches the registers that the compiler spilled. An aligned
 * array would leave a gap at the top of the frame. */
#define VEC_DEFINE_STACK_WIPE(name, len)                                                           \
    static FA_NOINLINE void name(void)                                                             \
    {                                                                                              \
        uint8_t stack[(len) / VEC_BYTES * VEC_BYTES];                                              \
        vec_wipe_unaligned(stack, sizeof stack);                                                   \
    }

#endif
