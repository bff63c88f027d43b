/* AES by Arm's AES instructions. */
#define VEC_BYTES 16
#define VEC_CLMUL

#include "aes/vector.h"

FA_DEFINE_AES(neon_aes);
