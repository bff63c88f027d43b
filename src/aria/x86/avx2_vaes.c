/* ARIA on 32 blocks by AVX2 and VAES. */
#define ARIA_ISA avx2_vaes
#define VEC_BYTES 32
#define ARIA_WAYS 2
#define VEC_CLMUL

#include "aria/vector/wide.h"
