/* ARIA on 16 blocks, and on one, by AES-NI with AVX-512's registers and three-input XOR. */
#define ARIA_ISA avx512vl_aesni
#define VEC_BYTES 16
#define VEC_AVX512
#define VEC_CLMUL

#include "aria/vector/serial.h"
#include "aria/vector/wide.h"
