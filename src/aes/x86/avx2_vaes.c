/* AES by VAES, two blocks a register. */
#define VEC_BYTES 32
#define VEC_CLMUL

#include "aes/vector.h"

FA_DEFINE_AES(avx2_vaes);
