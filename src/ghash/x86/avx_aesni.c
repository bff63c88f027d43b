/* GHASH by PCLMULQDQ. */
#define VEC_BYTES 16

#include "ghash/vector.h"

FA_DEFINE_GHASH(avx_aesni);
