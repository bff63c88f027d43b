#include "core/emulated/instructions.h"

#include "support/reference.h"

#include <simde/x86/clmul.h>
#include <simde/x86/gfni.h>

#include <string.h>

#ifdef TAINT_BY_MSAN
#include "core/taint.h"
#endif

static uint8_t sbox[2][256];
static uint8_t mix_factor[2][4][256];

__attribute__((constructor)) static void make_tables(void)
{
    static const uint8_t first_row[2][4] = {{2, 3, 1, 1}, {14, 11, 13, 9}};
    for (size_t x = 0; x < 256; x++) {
        sbox[0][x] = reference_sb1((uint8_t)x);
        sbox[1][sbox[0][x]] = (uint8_t)x;
        for (size_t i = 0; i < 8; i++)
            mix_factor[i / 4][i % 4][x] = reference_multiply8((uint8_t)x, first_row[i / 4][i % 4]);
    }
}

static block aes_round(block state, block key, bool inverse, bool last)
{
    block shifted;
    for (size_t i = 0; i < 16; i++)
        shifted.x[i] = sbox[inverse][state.x[i * (inverse ? 13 : 5) % 16]];
    for (size_t i = 0; i < 16; i++)
        for (size_t j = 0; j < 4 && !last; j++)
            key.x[i] ^= mix_factor[inverse][j][shifted.x[i / 4 * 4 + (i + j) % 4]];
    for (size_t i = 0; i < 16 && last; i++)
        key.x[i] ^= shifted.x[i];
    return key;
}

static block shift_bytes(block a, int left)
{
    block shifted = {{0}};
    for (int i = 0; i < 16; i++)
        if (i - left >= 0 && i - left < 16)
            shifted.x[i] = a.x[i - left];
    return shifted;
}

static block by_simde(enum instruction instruction, block a, block b, int immediate)
{
    simde__m128i x = simde_mm_loadu_si128(a.x);
    const simde__m128i y = simde_mm_loadu_si128(b.x);
    if (instruction == PSHUFB)
        x = simde_mm_shuffle_epi8(x, y);
    else if (instruction == PCLMULQDQ)
        x = simde_mm_clmulepi64_si128(x, y, immediate);
    else if (instruction == GF2P8AFFINE)
        x = simde_mm_gf2p8affine_epi64_epi8(x, y, immediate);
    else
        x = simde_mm_gf2p8affineinv_epi64_epi8(x, y, immediate);
    simde_mm_storeu_si128(a.x, x);
    return a;
}

static block on_lane(enum instruction instruction, block a, block b, int immediate)
{
    if (instruction >= AESENC)
        return aes_round(a, b, instruction >= AESDEC,
                         instruction == AESENCLAST || instruction == AESDECLAST);
    if (instruction == PSLLDQ || instruction == PSRLDQ)
        return shift_bytes(a, instruction == PSLLDQ ? immediate : -immediate);
    return by_simde(instruction, a, b, immediate);
}

/* The real instructions have no branch or address that depends on their operands. So the emulation
 * runs on untainted copies, and any taint in them passes to the whole result. */
void emulate(enum instruction instruction, void *a, void *b, int immediate, size_t size)
{
#ifdef TAINT_BY_MSAN
    const bool tainted = is_tainted(a, size) || is_tainted(b, size);
    UNTAINT(a, size);
    UNTAINT(b, size);
#endif
    for (size_t i = 0; i < size / 16; i++)
        ((block *)a)[i] = on_lane(instruction, ((block *)a)[i], ((block *)b)[i], immediate);
#ifdef TAINT_BY_MSAN
    TAINT(a, tainted ? size : 0);
#endif
}
