/* ARIA's rounds on a batch of 16, 32 or 64 blocks. Register i holds byte i of every block, so an
 * S-box takes a whole register and the diffusion is nothing but XORs between registers.
 *
 * Laid out in `grid`, the diffusion has a simple shape: output [c][r] is the sum of row r and of
 * column c. That takes 52 XORs, or 32 with three inputs. And the four outputs of one column are one
 * row of the next round. So a round goes column by column, each straight through its S-boxes and
 * into its row's sum, with few values live and the S-boxes spread evenly among the XORs.
 *
 * With 32 registers the batch stays in them. Otherwise ARIA_WAYS batches live in memory and take
 * turns, round by round, so that one fills the other's waits.
 */
#ifndef FA_ARIA_VECTOR_SLICED_H
#define FA_ARIA_VECTOR_SLICED_H

#include "aria/aria.h"
#include "aria/vector/sbox.h"

#define BATCH_BLOCKS (16 * VEC_LANES)
#define BATCH_BYTES (16 * (size_t)VEC_BYTES)

#ifdef ARIA_WAYS
#define IN_MEMORY 1
#else
#define IN_MEMORY 0
#define ARIA_WAYS 1
#endif

/* Whether sbox_finish waits until the next round reads the cell. */
#ifdef ARIA_AES_IN_MEMORY
#define FINISH_LATE 1
#else
#define FINISH_LATE 0
#endif

/* A batch after a layer of S-boxes. Each output takes the cell of an input that is no longer
 * needed, so the square is transposed after even rounds. */
struct batch {
    vec cells[4][4];
    vec row_sums[FINISH_LATE ? 1 : 4];
};

/* Each round's key, with every byte four times over: broadcasting a word is a plain load, while
 * broadcasting a byte also takes a shuffle. Row r goes with layer r, counted from 0. */
struct sliced_keys {
    _Alignas(VEC_BYTES) uint32_t word[16][16];
};

FA_INLINE void spread_key(uint32_t word[16], const uint8_t key[16])
{
    FA_UNROLL
    for (unsigned i = 0; i < 64; i += VEC_BYTES)
        vec_store((uint8_t *)word + i, vec_shuffle(vec_lane(key), vec_load(byte_to_word + i)));
}

static FA_NOINLINE void slice_keys(struct sliced_keys *sliced, const struct fa_round_keys *keys)
{
    const size_t rounds = keys->rounds;
#if SBOX_ADDS_KEY
    /* The key after layer r, moved back through the diffusion, which is its own inverse. */
    static const uint8_t parities[5][16] = {
#define S2_AT(byte) {[byte] = 0xff, [(byte) + 4] = 0xff, [(byte) + 8] = 0xff, [(byte) + 12] = 0xff}
        S2_AT(1), S2_AT(3), S2_AT(1), S2_AT(3), S2_AT(1)};
    for (size_t r = 0; r < rounds - 1; r += VEC_LANES) {
        const vec moved = diffuse_lanes(vec_load(keys->key[r + 1]));
        vec_store((uint8_t *)sliced + r * FA_BLOCK, sbox_key(moved, vec_load(parities[r % 2])));
    }
    const vec last = sbox_key(vec_lane(keys->key[rounds]), vec_lane(parities[EVEN]));
    vec_store((uint8_t *)sliced + (rounds - 1) * FA_BLOCK, last);
    for (size_t r = rounds; r-- > 0;) {
        uint8_t key[16];
        fa_copy(key, (uint8_t *)sliced + r * FA_BLOCK, sizeof key);
        spread_key(sliced->word[r], key);
    }
#else
    for (size_t r = 0; r < rounds; r++)
        spread_key(sliced->word[r], keys->key[r]);
#endif
}

/* For a loop over the ways. A compiler that can count them copies the loop's body, and then tries
 * to keep a batch in registers that it does not have. */
#define FOR_EACH_WAY(way, ways) for (size_t way = first_way(); way < (ways); way++)

FA_INLINE size_t first_way(void)
{
    size_t way = 0;
#if IN_MEMORY
    __asm__ volatile("" : "+r"(way));
#endif
    return way;
}

/* Keeps the compiler from carrying cells past this point in registers, which it would then spill.
 */
FA_INLINE void leave_in_memory(void)
{
#if IN_MEMORY
    __asm__ volatile("" : : : "memory");
#endif
}

FA_INLINE vec *cell_of(struct batch *batch, unsigned byte, enum parity parity)
{
    const unsigned row = grid_place[byte] / 4;
    const unsigned column = grid_place[byte] % 4;
    return parity == ODD ? &batch->cells[row][column] : &batch->cells[column][row];
}

/* The output of an S-box. */
FA_INLINE vec output(struct batch *batch, unsigned byte, enum parity parity)
{
    const vec x = *cell_of(batch, byte, parity);
    return FINISH_LATE ? sbox_finish(kind_of(byte, parity), x) : x;
}

/* One S-box, as far as it goes before its result is put in a cell. */
FA_INLINE void substitute(vec *out, unsigned byte, enum parity parity, vec x,
                          const uint32_t key[16])
{
    sbox_start(out, kind_of(byte, parity), x, key[byte]);
    if (!FINISH_LATE)
        *out = sbox_finish(kind_of(byte, parity), *out);
}

FA_INLINE vec sum_of_four(const vec x[4])
{
    return vec_xor3(vec_xor(x[0], x[1]), x[2], x[3]);
}

FA_INLINE void sum_row(struct batch *batch, unsigned row, enum parity parity)
{
    vec x[4];
    FA_UNROLL
    for (unsigned column = 0; column < 4; column++)
        x[kind_of(grid[row][column], parity)] = *cell_of(batch, grid[row][column], parity);
    if (!FINISH_LATE)
        batch->row_sums[row] = sum_of_four(x);
}

/* One column of the diffusion. y[r] = row_sums[r] + the column's other three, + key[r] if keyed. */
FA_INLINE void diffuse_column(vec y[4], const vec x[4], const vec row_sums[4], const vec key[4])
{
    const vec pairs[2] = {vec_xor(x[0], x[1]), vec_xor(x[2], x[3])};
    FA_UNROLL
    for (unsigned r = 0; r < 4; r++) {
        if (!key) {
            y[r] = vec_xor3(pairs[1 - r / 2], x[r ^ 1], row_sums[r]);
            continue;
        }
#ifdef VEC_AVX512
        /* The last row is the last to be ready, so it is added last. */
        const vec early = vec_xor3(x[r == 0], x[r < 2 ? 2 : 1], key[r]);
        y[r] = vec_xor3(early, x[r == 3 ? 2 : 3], row_sums[r]);
#else
        y[r] = vec_xor3(vec_xor(x[r ^ 1], key[r]), pairs[1 - r / 2], row_sums[r]);
#endif
    }
}

/* The diffusion, the key, and a layer of S-boxes of the given parity. */
FA_INLINE void sliced_round(struct batch *batch, enum parity parity, const uint32_t key[16],
                            enum then then)
{
    const enum parity before = parity == ODD ? EVEN : ODD;
    vec in[4][4];
    vec row_sums[4];
    FA_UNROLL
    for (unsigned r = 0; r < 4; r++) {
        FA_UNROLL
        for (unsigned c = 0; FINISH_LATE && c < 4; c++)
            in[r][c] = output(batch, grid[r][c], before);
        row_sums[r] = FINISH_LATE ? sum_of_four(in[r]) : batch->row_sums[r];
    }

    FA_UNROLL
    for (unsigned c = 0; c < 4; c++) {
        vec x[4];
        vec y[4];
        vec keys[4];
        FA_UNROLL
        for (unsigned r = 0; r < 4; r++) {
            x[r] = FINISH_LATE ? in[r][c] : output(batch, grid[r][c], before);
            keys[r] = vec_splat32(key[grid[c][r]]);
        }
        diffuse_column(y, x, row_sums, SBOX_ADDS_KEY ? NULL : keys);
        FA_UNROLL
        for (unsigned r = 0; r < 4; r++)
            substitute(cell_of(batch, grid[c][r], parity), grid[c][r], parity, y[r], key);
        if (then == DIFFUSE)
            sum_row(batch, c, parity);
    }
}

/* Layers `first` (1 or 2, counted from 0) to the last but one. */
#if IN_MEMORY
static FA_NOINLINE
#else
FA_INLINE
#endif
    void
    middle_rounds(struct batch *batches, size_t ways, const struct sliced_keys *keys, size_t first,
                  size_t rounds)
{
    FA_NO_UNROLL
    for (size_t r = 1; r < rounds - 1; r += 2) {
        FOR_EACH_WAY (way, r >= first ? ways : 0)
            sliced_round(batches + way, EVEN, keys->word[r], DIFFUSE);
        FOR_EACH_WAY (way, ways)
            sliced_round(batches + way, ODD, keys->word[r + 1], DIFFUSE);
    }
}

/* Blocks become slices, and slices blocks, by transposing 16 by 16 bytes in each lane. Byte j of
 * lane l then belongs to block j * VEC_LANES + l. It takes two passes of this step: first on
 * vectors i, i + 4, i + 8 and i + 12, then on vectors 4i to 4i + 3. Both work in the batch's own
 * cells. */
FA_INLINE void zip_four(vec x[4])
{
    const vec low[2] = {vec_zip_low(x[0], x[2]), vec_zip_low(x[1], x[3])};
    const vec high[2] = {vec_zip_high(x[0], x[2]), vec_zip_high(x[1], x[3])};
    x[0] = vec_zip_low(low[0], low[1]);
    x[1] = vec_zip_high(low[0], low[1]);
    x[2] = vec_zip_low(high[0], high[1]);
    x[3] = vec_zip_high(high[0], high[1]);
}

/* The first pass, on `x`, which holds vectors i, i + 4, i + 8 and i + 12. */
FA_INLINE void first_pass(struct batch *batch, enum parity parity, unsigned i, vec x[4])
{
    zip_four(x);
    FA_UNROLL
    for (unsigned k = 0; k < 4; k++)
        *cell_of(batch, i + 4 * k, parity) = x[k];
    leave_in_memory();
}

/* The second pass, which gives vectors 4i to 4i + 3. */
FA_INLINE void second_pass(vec x[4], struct batch *batch, enum parity parity, unsigned i)
{
    FA_UNROLL
    for (unsigned k = 0; k < 4; k++)
        x[k] = *cell_of(batch, 4 * i + k, parity);
    zip_four(x);
}

/* Follows the first pass over blocks to which the first key has been added. */
FA_INLINE void first_round(struct batch *batch, const struct sliced_keys *keys)
{
    FA_UNROLL
    for (unsigned i = 0; i < 4; i++) {
        vec x[4];
        second_pass(x, batch, ODD, i);
        FA_UNROLL
        for (unsigned k = 0; k < 4; k++)
            substitute(cell_of(batch, 4 * i + k, ODD), 4 * i + k, ODD, x[k], keys->word[0]);
    }
    FA_UNROLL
    for (unsigned r = 0; r < 4; r++)
        sum_row(batch, r, ODD);
}

/* The last round, and the first pass back to blocks. They lack the last key unless SBOX_ADDS_KEY.
 */
FA_INLINE void last_round(struct batch *batch, const struct sliced_keys *keys, size_t rounds)
{
    sliced_round(batch, EVEN, keys->word[rounds - 1], STOP);
    leave_in_memory();
#if SBOX_DRIFTS
    if (rounds % 4 != 0) {
        FA_UNROLL
        for (unsigned i = 0; i < 16; i++)
            *cell_of(batch, i, EVEN) =
                vec_shuffle(*cell_of(batch, i, EVEN), vec_lane(shift_rows_twice));
        leave_in_memory();
    }
#endif
    FA_UNROLL
    for (unsigned i = 0; i < 4; i++) {
        vec x[4];
        FA_UNROLL
        for (unsigned k = 0; k < 4; k++)
            x[k] = output(batch, i + 4 * k, EVEN);
        first_pass(batch, EVEN, i, x);
    }
}

#endif
