/* ARIA on 64 blocks by AVX-512 and GFNI. */
#define ARIA_ISA avx512_gfni
#define VEC_BYTES 64
#define VEC_AVX512
#define ARIA_GFNI

#include "aria/vector/wide.h"
