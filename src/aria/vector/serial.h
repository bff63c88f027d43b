/* The body of fa_aria_serial_<ARIA_ISA>: the key schedule and single blocks, in 16-byte vectors. */
#ifndef FA_ARIA_VECTOR_SERIAL_H
#define FA_ARIA_VECTOR_SERIAL_H

#include "aria/key_constants.h"
#include "aria/vector/lanes.h"

_Static_assert(VEC_BYTES == 16, "one block a register");

VEC_DEFINE_STACK_WIPE(wipe_serial, 256)

static FA_NOINLINE void crypt_block(const struct fa_round_keys *keys, uint8_t out[16],
                                    const uint8_t in[16])
{
    vec x = vec_load(in);
    lanes_crypt(keys, &x, 1);
    vec_store(out, x);
}

static void serial_block(const struct fa_round_keys *keys, uint8_t out[16], const uint8_t in[16])
{
    crypt_block(keys, out, in);
    wipe_serial();
}

/* The next block and the first key join the last key, so that the chain gains no step. */
static FA_NOINLINE void chain_blocks(const struct fa_round_keys *keys, uint8_t iv[16], uint8_t *out,
                                     const uint8_t *in, size_t blocks)
{
    vec x = vec_xor3(vec_load(iv), vec_load(in), vec_load(keys->key[0]));
    for (size_t i = 0; i < blocks; i++) {
        lanes_rounds(keys, &x, 1);
        vec next = vec_splat32(0);
        if (i + 1 < blocks)
            next = vec_xor(vec_load(in + (i + 1) * FA_BLOCK), vec_load(keys->key[0]));
        x = sbox_layer(x, EVEN, STOP, vec_pin(vec_xor(next, vec_load(keys->key[keys->rounds]))));
        if (out)
            vec_store(out + i * FA_BLOCK, vec_xor(x, next));
    }
    vec_store(iv, x);
}

static void serial_cbc_encrypt(const struct fa_round_keys *keys, uint8_t iv[16], uint8_t *out,
                               const uint8_t *in, size_t blocks)
{
    chain_blocks(keys, iv, out, in, blocks);
    wipe_serial();
}

FA_INLINE vec reversed(vec x)
{
    return vec_shuffle(x, vec_load(reverse_bytes));
}

/* Four round keys: key[i] = w[i] ^ (w[i + 1] >>> bits), with each w as a little-endian number and
 * `turned` as it is with its halves swapped. */
#define FOUR_KEYS(key, count, bits)                                                                \
    FA_UNROLL                                                                                      \
    for (unsigned i = 0; i < (count); i++) {                                                       \
        const vec low = (bits) < 64 ? w[(i + 1) % 4] : turned[(i + 1) % 4];                        \
        const vec high = (bits) < 64 ? turned[(i + 1) % 4] : w[(i + 1) % 4];                       \
        vec_store((key)[i], reversed(vec_xor3(w[i], vec_shr64(low, (bits) % 64),                   \
                                              vec_shl64(high, 64 - (bits) % 64))));                \
    }

static FA_NOINLINE void expand_encrypt(struct fa_round_keys *keys, const uint8_t *bytes, size_t len)
{
    const size_t size = (len - 16) / 8; /* 0, 1 or 2 */
    vec right = vec_splat32(0);
    if (size > 0)
        right = size == 1 ? vec_shr_bytes(vec_load(bytes + 8), 8) : vec_load(bytes + 16);

    vec w[4];
    w[0] = vec_load(bytes);
    w[1] = sbox_layer(vec_xor(w[0], vec_load(aria_key_constants[size])), ODD, DIFFUSE, right);
    w[2] = sbox_layer(vec_xor(w[1], vec_load(aria_key_constants[(size + 1) % 3])), EVEN, DIFFUSE,
                      w[0]);
    w[3] =
        sbox_layer(vec_xor(w[2], vec_load(aria_key_constants[(size + 2) % 3])), ODD, DIFFUSE, w[1]);

    vec turned[4];
    FA_UNROLL
    for (unsigned i = 0; i < 4; i++) {
        w[i] = reversed(w[i]);
        turned[i] = vec_or(vec_shl_bytes(w[i], 8), vec_shr_bytes(w[i], 8));
    }
    FOUR_KEYS(keys->key, 4, 19)
    FOUR_KEYS(keys->key + 4, 4, 31)
    FOUR_KEYS(keys->key + 8, 4, 128 - 61)
    FOUR_KEYS(keys->key + 12, 4, 128 - 31)
    FOUR_KEYS(keys->key + 16, 1, 128 - 19)
    keys->rounds = 12 + 2 * size;
}

static void serial_expand(struct fa_round_keys *encrypt, struct fa_round_keys *decrypt,
                          const uint8_t *bytes, size_t len)
{
    expand_encrypt(encrypt, bytes, len);
    wipe_serial();
    if (!decrypt)
        return;
    const size_t rounds = decrypt->rounds = encrypt->rounds;
    vec_store(decrypt->key[0], vec_load(encrypt->key[rounds]));
    for (size_t r = 1; r < rounds; r++)
        vec_store(decrypt->key[r], diffuse_lanes(vec_load(encrypt->key[rounds - r])));
    vec_store(decrypt->key[rounds], vec_load(encrypt->key[0]));
}

const struct fa_aria_serial FA_PASTE(fa_aria_serial_, ARIA_ISA) = {
    .expand = serial_expand,
    .block = serial_block,
    .cbc_encrypt = serial_cbc_encrypt,
};

#endif
