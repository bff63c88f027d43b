/* ARIA for any CPU, in constant time: bitsliced across many blocks, or across the bytes of one. */
#include "aria/scalar.h"
#include "base/slice.h"
#include "base/substitute.h"

/* Up to this many blocks are quicker one by one than in a batch that is mostly empty. */
#define FEW_BLOCKS 4

FA_INLINE struct words substitute(struct words x, bool even)
{
    return words_substitute(x, even ? FA_LAYER_ARIA_EVEN : FA_LAYER_ARIA_ODD);
}

FA_INLINE struct words full_round(struct words x, bool even)
{
    return diffuse(substitute(x, even));
}

FA_INLINE struct words cipher(const struct fa_round_keys *keys, struct words x)
{
    for (size_t round = 0;; round++) {
        x = substitute(words_xor(x, words_load(keys->key[round])), round % 2);
        if (round + 1 == keys->rounds)
            return words_xor(x, words_load(keys->key[round + 1]));
        x = diffuse(x);
    }
}

/* Each lane becomes the sum of the other three. */
FA_INLINE fa_slice mix_lanes(fa_slice x)
{
    const fa_slice opposite = fa_slice_rotate(x, 2);
    return opposite ^ fa_slice_rotate(x ^ opposite, 1);
}

FA_INLINE void exchange(fa_slice *a, fa_slice *b, fa_slice lanes)
{
    const fa_slice moved = (*a ^ *b) & lanes;
    *a ^= moved;
    *b ^= moved;
}

/* The steps of diffuse(). Its mix_words() is mix_lanes() with words 0 and 3 swapped, so between
 * the two mixes, the words have their bytes exchanged by 3, 1, 2 and 0. */
static void diffuse_sliced(struct fa_sliced *state)
{
    const fa_slice by_one = fa_slice_of(~0U, ~0U, 0, 0);
    const fa_slice by_two = fa_slice_of(~0U, 0, ~0U, 0);
    for (size_t i = 0; i < 8; i++) {
        fa_slice x[4];
        FA_UNROLL
        for (size_t j = 0; j < 4; j++)
            x[j] = mix_lanes(state->byte[j][i]);

        /* Summing the other three bytes and exchanging by 1 share their terms. */
        const fa_slice low = x[0] ^ x[1];
        const fa_slice high = x[2] ^ x[3];
        const fa_slice to_low = high ^ (low & by_one);
        const fa_slice to_high = low ^ (high & by_one);
        fa_slice y[4] = {x[1] ^ to_low, x[0] ^ to_low, x[3] ^ to_high, x[2] ^ to_high};
        exchange(&y[0], &y[2], by_two);
        exchange(&y[1], &y[3], by_two);

        FA_UNROLL
        for (size_t j = 0; j < 4; j++)
            state->byte[j][i] = mix_lanes(y[j]);
    }
}

static void cipher_sliced(const struct fa_round_keys *keys, struct fa_sliced *state)
{
    for (size_t round = 0; round < keys->rounds; round++) {
        const size_t skew = round % 2 * 2;
        if (round > 0)
            diffuse_sliced(state);
        fa_sliced_add_key(state, keys->key[round]);
        fa_sliced_sb1(state->byte[0 ^ skew]);
        fa_sliced_sb2(state->byte[1 ^ skew]);
        fa_sliced_sb3(state->byte[2 ^ skew]);
        fa_sliced_sb4(state->byte[3 ^ skew]);
    }
    fa_sliced_add_key(state, keys->key[keys->rounds]);
}

static void ecb(const struct fa_round_keys *keys, uint8_t *out, const uint8_t *in, size_t blocks)
{
    const size_t done = fa_sliced_ecb(cipher_sliced, keys, out, in, blocks, FEW_BLOCKS);
    one_by_one(keys, out + done * FA_BLOCK, in + done * FA_BLOCK, blocks - done);
    fa_wipe_stack();
}

const struct fa_aria_serial fa_aria_serial_portable = {expand, block, cbc_encrypt};
const struct fa_aria_wide fa_aria_wide_portable = {.ecb = ecb};
