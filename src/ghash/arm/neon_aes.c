/* GHASH by PMULL. */
#define VEC_BYTES 16

#include "ghash/vector.h"

FA_DEFINE_GHASH(neon_aes);
