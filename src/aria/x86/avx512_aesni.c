/* ARIA on 64 blocks by AVX-512, with AES-NI on each quarter of a register. */
#define ARIA_ISA avx512_aesni
#define VEC_BYTES 64
#define VEC_AVX512
#define ARIA_AES_IN_MEMORY
#define ARIA_WAYS (__STDC_HOSTED__ ? 2 : 1) /* two overflow a frame in Linux */
#define ARIA_NARROWER fa_aria_wide_avx512vl_aesni

#include "aria/vector/wide.h"
