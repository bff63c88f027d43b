/* GHASH by VPCLMULQDQ, two blocks a register. */
#define VEC_BYTES 32

#include "ghash/vector.h"

FA_DEFINE_GHASH(avx2_vaes);
