/* AES by VAES, four blocks a register. */
#define VEC_BYTES 64
#define VEC_AVX512
#define VEC_CLMUL

#include "aes/vector.h"

FA_DEFINE_AES(avx512_vaes);
