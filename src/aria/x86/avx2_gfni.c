/* ARIA on 32 blocks by AVX2 and GFNI. */
#define ARIA_ISA avx2_gfni
#define VEC_BYTES 32
#define ARIA_GFNI
#define ARIA_WAYS 2

#include "aria/vector/wide.h"
