/* GHASH by VPCLMULQDQ, four blocks a register. */
#define VEC_BYTES 64
#define VEC_AVX512

#include "ghash/vector.h"

FA_DEFINE_GHASH(avx512_vaes);
