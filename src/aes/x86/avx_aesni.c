/* AES by AES-NI. */
#define VEC_BYTES 16
#define VEC_CLMUL

#include "aes/vector.h"

FA_DEFINE_AES(avx_aesni);
