/* ARIA on 16 blocks, and on one, by AVX and AES-NI. */
#define ARIA_ISA avx_aesni
#define VEC_BYTES 16
#define ARIA_WAYS 2
#define VEC_CLMUL

#include "aria/vector/serial.h"
#include "aria/vector/wide.h"
