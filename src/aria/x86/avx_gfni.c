/* ARIA on 16 blocks, and on one, by AVX and GFNI. */
#define ARIA_ISA avx_gfni
#define VEC_BYTES 16
#define ARIA_GFNI
#define ARIA_WAYS 2

#include "aria/vector/serial.h"
#include "aria/vector/wide.h"
