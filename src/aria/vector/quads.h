/* ARIA on a quad: four vectors of blocks, regrouped so that each takes one kind of S-box. That
 * needs no set-up, and about half the operations of one block a lane.
 *
 * Vector n holds bytes n, n + 4, n + 8 and n + 12, of four blocks in each lane. One lies in each
 * row of `grid`, and word r of the lane has the one in row r. So the vectors add up to the rows'
 * sums as they stand, and to the columns' after a shuffle.
 */
#ifndef FA_ARIA_VECTOR_QUADS_H
#define FA_ARIA_VECTOR_QUADS_H

#include "aria/aria.h"
#include "aria/vector/sbox.h"

FA_INLINE void quad_sboxes(vec x[4], enum parity parity)
{
    FA_UNROLL
    for (unsigned n = 0; n < 4; n++)
        x[n] = sbox(kind_of(n, parity), x[n]);
}

/* A cell's output is its column plus the rest of its row. It belongs to the cell across the
 * diagonal, which is the same word of another vector. */
FA_INLINE void quad_round(vec x[4], enum parity parity, const vec key[4])
{
    quad_sboxes(x, parity);
    vec cells[4];
    vec rest[4];
    FA_UNROLL
    for (unsigned n = 0; n < 4; n++) {
        const vec by_column = vec_load(quad_by_column[n]);
        cells[n] = vec_shuffle(x[n], by_column);
        rest[n] = vec_shuffle(vec_xor3(x[~n & 2], x[(~n & 2) + 1], x[n ^ 1]), by_column);
    }
    const vec columns = vec_pin(vec_xor3(vec_xor(cells[0], cells[1]), cells[2], cells[3]));
    vec swapped[4];
    FA_UNROLL
    for (unsigned n = 0; n < 4; n++)
        swapped[n] = vec_blend32(rest[n], rest[n ^ 1], QUAD_SWAP_1);
    FA_UNROLL
    for (unsigned n = 0; n < 4; n++) {
        const unsigned from = quad_source[n];
        x[n] =
            vec_xor3(key[n], columns, vec_blend32(swapped[from], swapped[from ^ 2], QUAD_SWAP_2));
    }
}

FA_INLINE void quads_round(vec (*x)[4], unsigned count, enum parity parity, const uint8_t bytes[16])
{
    vec key[4];
    FA_UNROLL
    for (unsigned n = 0; n < 4; n++)
        key[n] = vec_shuffle(vec_lane(bytes), vec_load(quad_key[n]));
    FA_UNROLL
    for (unsigned i = 0; i < count; i++)
        quad_round(x[i], parity, key);
}

/* The whole cipher on `count` quads, a constant up to 2, whose rounds then overlap. */
FA_INLINE void quads_crypt(const struct fa_round_keys *keys, vec *vectors, unsigned count)
{
    const size_t rounds = keys->rounds;
    vec x[2][4];
    FA_UNROLL
    for (unsigned i = 0; i < count; i++) {
        FA_UNROLL
        for (unsigned n = 0; n < 4; n++)
            x[i][n] = vec_shuffle(vec_xor(vectors[4 * i + n], vec_lane(keys->key[0])),
                                  vec_load(quad_order));
        vec_zip_four(x[i]);
    }
    for (size_t r = 1;; r += 2) {
        quads_round(x, count, ODD, keys->key[r]);
        if (r + 1 == rounds)
            break;
        quads_round(x, count, EVEN, keys->key[r + 1]);
    }
    FA_UNROLL
    for (unsigned i = 0; i < count; i++) {
        quad_sboxes(x[i], EVEN);
        FA_UNROLL
        for (unsigned n = 0; n < 4; n++)
            x[i][n] = vec_shuffle(x[i][n], vec_load(quad_by_block[n]));
        vec_zip_four(x[i]);
        FA_UNROLL
        for (unsigned n = 0; n < 4; n++)
            vectors[4 * i + n] = vec_xor(x[i][n], vec_lane(keys->key[rounds]));
    }
}

#endif
