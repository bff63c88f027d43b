#include "base/slice.h"

#include "base/secret.h"

typedef fa_slice wire;

#include "base/circuits/sliced.h"

/* A block fills this many slices before it is transposed. Part p has words p, p + PARTS and so on,
 * which leaves the lanes in order afterwards. */
#define PARTS ((size_t)32 / FA_SLICE_BLOCKS)

FA_INLINE fa_slice load_part(const uint8_t *p)
{
#if FA_SLICE_BLOCKS == 32
    return fa_slice_of(fa_load_le32(p), fa_load_le32(p + 4), fa_load_le32(p + 8),
                       fa_load_le32(p + 12));
#elif FA_SLICE_BLOCKS == 16
    return fa_load_le32(p) | (uint64_t)fa_load_le32(p + 8) << 32;
#else
    return fa_load_le32(p);
#endif
}

FA_INLINE void store_part(uint8_t *p, fa_slice x)
{
#if FA_SLICE_BLOCKS == 32
    x = fa_slice_of(FA_LE(32, x[0]), FA_LE(32, x[1]), FA_LE(32, x[2]), FA_LE(32, x[3]));
    fa_copy(p, &x, sizeof x);
#elif FA_SLICE_BLOCKS == 16
    fa_store_le32(p, (uint32_t)x);
    fa_store_le32(p + 8, (uint32_t)(x >> 32));
#else
    fa_store_le32(p, x);
#endif
}

/* Swaps the upper `width` bits of each 2 * `width` in `a` with the lower ones in `b`. */
FA_INLINE void swap_bits(fa_slice *a, fa_slice *b, unsigned width)
{
#if FA_SLICE_BLOCKS == 16
    const uint64_t lower = UINT64_MAX / ((1U << width) + 1);
#else
    const uint32_t lower = UINT32_MAX / ((1U << width) + 1);
#endif
    const fa_slice moved = (*a >> width ^ *b) & lower;
    *a ^= moved << width;
    *b ^= moved;
}

/* Transposes 32 by 32 bits, in two passes that each fit in the registers. */
static void transpose(struct fa_sliced *state)
{
    for (size_t j = 0; j < 4; j++) {
        FA_UNROLL
        for (unsigned step = 0; step < 3 * 8; step++) {
            const unsigned width = 1U << step / 8;
            const unsigned i = step % 8;
            if (!(i & width))
                swap_bits(&state->byte[j][i], &state->byte[j][i + width], width);
        }
    }
    for (size_t i = 0; i < 8; i++) {
        swap_bits(&state->byte[0][i], &state->byte[1][i], 8);
        swap_bits(&state->byte[2][i], &state->byte[3][i], 8);
        swap_bits(&state->byte[0][i], &state->byte[2][i], 16);
        swap_bits(&state->byte[1][i], &state->byte[3][i], 16);
    }
}

FA_INLINE fa_slice *slice_at(struct fa_sliced *state, size_t part, size_t block)
{
    return (fa_slice *)state + part * FA_SLICE_BLOCKS + block;
}

static void load(struct fa_sliced *state, const uint8_t *in, size_t blocks)
{
    if (blocks < FA_SLICE_BLOCKS)
        fa_fill(state, 0, sizeof *state);
    for (size_t block = 0; block < blocks; block++)
        for (size_t part = 0; part < PARTS; part++)
            *slice_at(state, part, block) = load_part(in + block * FA_BLOCK + 4 * part);
    transpose(state);
}

static void store(struct fa_sliced *state, uint8_t *out, size_t blocks)
{
    transpose(state);
    for (size_t block = 0; block < blocks; block++)
        for (size_t part = 0; part < PARTS; part++)
            store_part(out + block * FA_BLOCK + 4 * part, *slice_at(state, part, block));
}

size_t fa_sliced_ecb(fa_sliced_fn *cipher, const struct fa_round_keys *keys, uint8_t *out,
                     const uint8_t *in, size_t blocks, size_t few)
{
    struct fa_sliced state;
    size_t done = 0;
    while (blocks - done > few) {
        const size_t batch = fa_min(blocks - done, FA_SLICE_BLOCKS);
        load(&state, in + done * FA_BLOCK, batch);
        cipher(keys, &state);
        store(&state, out + done * FA_BLOCK, batch);
        done += batch;
    }
    if (done > 0) {
        fa_wipe_stack();
        fa_wipe(&state, sizeof state);
    }
    return done;
}

/* Fills each lane with its own bit i. */
FA_INLINE fa_slice spread(fa_slice x, unsigned i)
{
#if FA_SLICE_BLOCKS == 32
    typedef int32_t signed_slice __attribute__((__vector_size__(16)));
    return (fa_slice)((signed_slice)(x << (31 - i)) >> 31);
#else
    const fa_slice bits = x >> i & fa_slice_of(1, 1, 1, 1);
    return (bits << FA_SLICE_BLOCKS) - bits;
#endif
}

/* Slicing a whole key schedule ahead would take up to 8 KiB of stack. */
void fa_sliced_add_key(struct fa_sliced *state, const uint8_t key[16])
{
    for (size_t part = 0; part < PARTS; part++) {
        const size_t skip = part * FA_SLICE_BLOCKS;
        const fa_slice bits =
            fa_slice_of(fa_load_le32(key) >> skip, fa_load_le32(key + 4) >> skip,
                        fa_load_le32(key + 8) >> skip, fa_load_le32(key + 12) >> skip);
        FA_UNROLL
        for (unsigned i = 0; i < FA_SLICE_BLOCKS; i++)
            *slice_at(state, part, i) ^= spread(bits, i);
    }
}

void fa_sliced_sb1(fa_slice byte[8])
{
    circuit_sb1(byte);
}

void fa_sliced_sb2(fa_slice byte[8])
{
    circuit_sb2(byte);
}

void fa_sliced_sb3(fa_slice byte[8])
{
    circuit_sb3(byte);
}

void fa_sliced_sb4(fa_slice byte[8])
{
    circuit_sb4(byte);
}
