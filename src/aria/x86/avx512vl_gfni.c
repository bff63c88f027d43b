/* ARIA on one block by GFNI, with AVX-512's three-input XOR. */
#define ARIA_ISA avx512vl_gfni
#define VEC_BYTES 16
#define VEC_AVX512
#define ARIA_GFNI

#include "aria/vector/serial.h"
