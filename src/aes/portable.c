/* AES for any CPU, in constant time: bitsliced across many blocks, or across the bytes of one. */
#include "aes/aes.h"
#include "base/secret.h"
#include "base/slice.h"
#include "base/substitute.h"

/* Up to this many blocks, such as a lone tweak, are quicker to encrypt one by one. */
#define FEW_BLOCKS 2

/* Row r of a column receives row r + n. */
FA_INLINE uint32_t rotate_column(uint32_t column, unsigned n)
{
    return column >> 8 * n | column << (32 - 8 * n);
}

/* Each byte times x. */
FA_INLINE uint32_t twice(uint32_t column)
{
    const uint32_t carries = column & 0x80808080;
    return (column ^ carries) << 1 ^ ((carries - (carries >> 7)) & 0x1b1b1b1b);
}

FA_INLINE uint32_t mix_column(uint32_t column)
{
    const uint32_t pairs = column ^ rotate_column(column, 1);
    return twice(pairs) ^ rotate_column(column, 1) ^ rotate_column(pairs, 2);
}

/* InvMixColumns is MixColumns after a product with 4y^2 + 5. */
FA_INLINE uint32_t unmix_column(uint32_t column)
{
    return mix_column(column ^ twice(twice(column ^ rotate_column(column, 2))));
}

static void reverse_keys(struct fa_round_keys *decrypt, const struct fa_round_keys *encrypt)
{
    const size_t rounds = encrypt->rounds;
    decrypt->rounds = rounds;
    for (size_t round = 0; round <= rounds; round++) {
        const bool outer = round == 0 || round == rounds;
        for (size_t at = 0; at < FA_BLOCK; at += 4) {
            const uint32_t column = fa_load_le32(encrypt->key[rounds - round] + at);
            fa_store_le32(decrypt->key[round] + at, outer ? column : unmix_column(column));
        }
    }
}

static FA_NOINLINE void expand_keys(struct fa_round_keys *encrypt, struct fa_round_keys *decrypt,
                                    const uint8_t *bytes, size_t len)
{
    const size_t given = len / FA_BLOCK;
    uint32_t constant = 1;
    encrypt->rounds = 6 + 4 * given;
    fa_copy(encrypt->key, bytes, len);
    for (size_t round = given; round <= encrypt->rounds; round++) {
        uint32_t column = words_substitute(words_load(encrypt->key[round - 1]), FA_LAYER_AES).w[3];
        if (given == 1 || round % 2 == 0) {
            column = rotate_column(column, 1) ^ constant;
            constant = twice(constant);
        }
        for (size_t at = 0; at < FA_BLOCK; at += 4) {
            column ^= fa_load_le32(encrypt->key[round - given] + at);
            fa_store_le32(encrypt->key[round] + at, column);
        }
    }
    if (decrypt)
        reverse_keys(decrypt, encrypt);
}

static void expand(struct fa_round_keys *encrypt, struct fa_round_keys *decrypt,
                   const uint8_t *bytes, size_t len)
{
    expand_keys(encrypt, decrypt, bytes, len);
    fa_wipe_stack();
}

static FA_NOINLINE void encrypt_block(const struct fa_round_keys *keys, uint8_t out[16],
                                      const uint8_t in[16])
{
    struct words x = words_xor(words_load(in), words_load(keys->key[0]));
    for (size_t round = 1; round <= keys->rounds; round++) {
        const struct words y = words_substitute(x, FA_LAYER_AES);
        FA_UNROLL
        for (size_t i = 0; i < 4; i++) {
            const uint32_t shifted = (y.w[i] & 0xff) | (y.w[(i + 1) % 4] & 0xff00) |
                                     (y.w[(i + 2) % 4] & 0xff0000) |
                                     (y.w[(i + 3) % 4] & 0xff000000);
            x.w[i] = round < keys->rounds ? mix_column(shifted) : shifted;
        }
        x = words_xor(x, words_load(keys->key[round]));
    }
    words_store(out, x);
}

FA_INLINE void shift_rows(struct fa_sliced *state, bool inverse)
{
    for (size_t i = 0; i < 8; i++) {
        FA_UNROLL
        for (unsigned row = 1; row < 4; row++)
            state->byte[row][i] = fa_slice_rotate(state->byte[row][i], inverse ? 4 - row : row);
    }
}

/* Bit i of a byte times x, from its bits i - 1 and 7. */
FA_INLINE fa_slice doubled(fa_slice lower_bit, fa_slice top_bit, unsigned i)
{
    if (i == 0)
        return top_bit;
    return 0x1b >> i & 1 ? lower_bit ^ top_bit : lower_bit;
}

static void mix_columns(struct fa_sliced *state)
{
    fa_slice top[4];
    fa_slice lower[4];
    FA_UNROLL
    for (size_t row = 0; row < 4; row++)
        lower[row] = top[row] = state->byte[row][7] ^ state->byte[(row + 1) % 4][7];
    FA_UNROLL
    for (unsigned i = 0; i < 8; i++) {
        const fa_slice x[4] = {state->byte[0][i], state->byte[1][i], state->byte[2][i],
                               state->byte[3][i]};
        const fa_slice pairs[4] = {x[0] ^ x[1], x[1] ^ x[2], x[2] ^ x[3], x[3] ^ x[0]};
        FA_UNROLL
        for (size_t row = 0; row < 4; row++) {
            state->byte[row][i] =
                doubled(lower[row], top[row], i) ^ x[(row + 1) % 4] ^ pairs[(row + 2) % 4];
            lower[row] = pairs[row];
        }
    }
}

/* As unmix_column(). */
static void unmix_columns(struct fa_sliced *state)
{
    for (size_t row = 0; row < 2; row++) {
        fa_slice x[8];
        FA_UNROLL
        for (size_t i = 0; i < 8; i++)
            x[i] = state->byte[row][i] ^ state->byte[row + 2][i];
        const fa_slice times_four[8] = {
            x[6],        x[6] ^ x[7], x[0] ^ x[7], x[1] ^ x[6], x[2] ^ x[6] ^ x[7],
            x[3] ^ x[7], x[4],        x[5]};
        FA_UNROLL
        for (size_t i = 0; i < 8; i++) {
            state->byte[row][i] ^= times_four[i];
            state->byte[row + 2][i] ^= times_four[i];
        }
    }
    mix_columns(state);
}

FA_INLINE void cipher_sliced(const struct fa_round_keys *keys, struct fa_sliced *state,
                             bool inverse)
{
    fa_sliced_add_key(state, keys->key[0]);
    for (size_t round = 1; round <= keys->rounds; round++) {
        for (size_t row = 0; row < 4; row++)
            (inverse ? fa_sliced_sb3 : fa_sliced_sb1)(state->byte[row]);
        shift_rows(state, inverse);
        if (round < keys->rounds)
            (inverse ? unmix_columns : mix_columns)(state);
        fa_sliced_add_key(state, keys->key[round]);
    }
}

static void encrypt_sliced(const struct fa_round_keys *keys, struct fa_sliced *state)
{
    cipher_sliced(keys, state, false);
}

static void decrypt_sliced(const struct fa_round_keys *keys, struct fa_sliced *state)
{
    cipher_sliced(keys, state, true);
}

static void ecb_encrypt(const struct fa_round_keys *keys, uint8_t *out, const uint8_t *in,
                        size_t blocks)
{
    for (size_t i = fa_sliced_ecb(encrypt_sliced, keys, out, in, blocks, FEW_BLOCKS); i < blocks;
         i++)
        encrypt_block(keys, out + i * FA_BLOCK, in + i * FA_BLOCK);
    fa_wipe_stack();
}

static void ecb_decrypt(const struct fa_round_keys *keys, uint8_t *out, const uint8_t *in,
                        size_t blocks)
{
    fa_sliced_ecb(decrypt_sliced, keys, out, in, blocks, 0);
}

const struct fa_aes fa_aes_portable = {
    .expand = expand, .ecb_encrypt = ecb_encrypt, .ecb_decrypt = ecb_decrypt};
