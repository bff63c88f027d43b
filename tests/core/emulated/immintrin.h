/* In place of the compiler's <immintrin.h>: SIMDe, and instructions.h for the rest. */
#ifndef TESTS_CORE_EMULATED_IMMINTRIN_H
#define TESTS_CORE_EMULATED_IMMINTRIN_H

#include "core/emulated/instructions.h"

/* Calls compile many times faster than SIMDe's loops do when inlined in an unrolled kernel. */
#define SIMDE_NO_INLINE
#define SIMDE_NO_NATIVE
#define SIMDE_ENABLE_NATIVE_ALIASES
#include <simde/x86/avx512.h>

#include <string.h>

#define DEFINE_EMULATE(bits)                                                                       \
    __attribute__((noinline, unused)) static __m##bits##i emulate##bits(                           \
        enum instruction instruction, __m##bits##i a, __m##bits##i b, int immediate)               \
    {                                                                                              \
        emulate(instruction, &a, &b, immediate, sizeof a);                                         \
        return a;                                                                                  \
    }
DEFINE_EMULATE(128)
DEFINE_EMULATE(256)
DEFINE_EMULATE(512)

#undef _mm_shuffle_epi8
#undef _mm256_shuffle_epi8
#undef _mm512_shuffle_epi8
#undef _mm256_bslli_epi128
#undef _mm256_bsrli_epi128

#define _mm_shuffle_epi8(a, b) emulate128(PSHUFB, a, b, 0)
#define _mm_clmulepi64_si128(a, b, n) emulate128(PCLMULQDQ, a, b, n)
#define _mm_gf2p8affine_epi64_epi8(a, b, n) emulate128(GF2P8AFFINE, a, b, n)
#define _mm_gf2p8affineinv_epi64_epi8(a, b, n) emulate128(GF2P8AFFINEINV, a, b, n)
#define _mm_aesenc_si128(a, b) emulate128(AESENC, a, b, 0)
#define _mm_aesenclast_si128(a, b) emulate128(AESENCLAST, a, b, 0)
#define _mm_aesdec_si128(a, b) emulate128(AESDEC, a, b, 0)
#define _mm_aesdeclast_si128(a, b) emulate128(AESDECLAST, a, b, 0)

#define _mm256_shuffle_epi8(a, b) emulate256(PSHUFB, a, b, 0)
#define _mm256_bslli_epi128(a, n) emulate256(PSLLDQ, a, (__m256i){0}, n)
#define _mm256_bsrli_epi128(a, n) emulate256(PSRLDQ, a, (__m256i){0}, n)
#define _mm256_clmulepi64_epi128(a, b, n) emulate256(PCLMULQDQ, a, b, n)
#define _mm256_gf2p8affine_epi64_epi8(a, b, n) emulate256(GF2P8AFFINE, a, b, n)
#define _mm256_gf2p8affineinv_epi64_epi8(a, b, n) emulate256(GF2P8AFFINEINV, a, b, n)
#define _mm256_aesenc_epi128(a, b) emulate256(AESENC, a, b, 0)
#define _mm256_aesenclast_epi128(a, b) emulate256(AESENCLAST, a, b, 0)
#define _mm256_aesdec_epi128(a, b) emulate256(AESDEC, a, b, 0)
#define _mm256_aesdeclast_epi128(a, b) emulate256(AESDECLAST, a, b, 0)

#define _mm512_shuffle_epi8(a, b) emulate512(PSHUFB, a, b, 0)
#define _mm512_bslli_epi128(a, n) emulate512(PSLLDQ, a, (__m512i){0}, n)
#define _mm512_bsrli_epi128(a, n) emulate512(PSRLDQ, a, (__m512i){0}, n)
#define _mm512_clmulepi64_epi128(a, b, n) emulate512(PCLMULQDQ, a, b, n)
#define _mm512_gf2p8affine_epi64_epi8(a, b, n) emulate512(GF2P8AFFINE, a, b, n)
#define _mm512_gf2p8affineinv_epi64_epi8(a, b, n) emulate512(GF2P8AFFINEINV, a, b, n)
#define _mm512_aesenc_epi128(a, b) emulate512(AESENC, a, b, 0)
#define _mm512_aesenclast_epi128(a, b) emulate512(AESENCLAST, a, b, 0)
#define _mm512_aesdec_epi128(a, b) emulate512(AESDEC, a, b, 0)
#define _mm512_aesdeclast_epi128(a, b) emulate512(AESDECLAST, a, b, 0)

typedef unsigned char __mmask8;

/* Masked moves touch no word that the mask leaves out. */
static inline void copy_words(void *to, const void *from, unsigned mask)
{
    for (size_t i = 0; i < 8; i++)
        if (mask >> i & 1)
            memcpy((char *)to + 8 * i, (const char *)from + 8 * i, 8);
}

static inline __m512i _mm512_maskz_loadu_epi64(unsigned mask, const void *p)
{
    __m512i x = _mm512_setzero_si512();
    copy_words(&x, p, mask);
    return x;
}

static inline void _mm512_mask_storeu_epi64(void *p, unsigned mask, __m512i x)
{
    copy_words(p, &x, mask);
}

#endif
