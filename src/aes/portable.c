/* AES in constant time, on four bytes a word. */
#include "aes/aes.h"

#define ONES UINT32_C(0x01010101)

FA_INLINE uint32_t rotate(uint32_t x, unsigned bits)
{
    return x >> bits | x << (32 - bits);
}

FA_INLINE uint32_t twice(uint32_t x)
{
    return (x & 0x7f * ONES) << 1 ^ (x >> 7 & ONES) * 0x1b;
}

static uint32_t multiply(uint32_t a, uint32_t b)
{
    uint32_t product = 0;
    for (unsigned i = 0; i < 8; i++, a = twice(a))
        product ^= a & (b >> i & ONES) * 0xff;
    return product;
}

static uint32_t invert(uint32_t x)
{
    uint32_t y = x;
    for (unsigned i = 0; i < 6; i++)
        y = multiply(multiply(y, y), x);
    return multiply(y, y);
}

FA_INLINE uint32_t spin(uint32_t x, unsigned bits)
{
    return (x & (0xffU >> bits) * ONES) << bits | (x >> (8 - bits) & (0xffU >> (8 - bits)) * ONES);
}

static uint32_t substitute(uint32_t x, bool inverse)
{
    if (inverse)
        return invert(spin(x, 1) ^ spin(x, 3) ^ spin(x, 6) ^ 0x05 * ONES);
    x = invert(x);
    return x ^ spin(x, 1) ^ spin(x, 2) ^ spin(x, 3) ^ spin(x, 4) ^ 0x63 * ONES;
}

static uint32_t mix(uint32_t x, bool inverse)
{
    if (inverse)
        x ^= twice(twice(x ^ rotate(x, 16)));
    const uint32_t pairs = x ^ rotate(x, 8);
    return twice(pairs) ^ rotate(x, 8) ^ rotate(pairs, 16);
}

static void expand(struct fa_round_keys *encrypt, struct fa_round_keys *decrypt,
                   const uint8_t *bytes, size_t len)
{
    const size_t rounds = len / 4 + 6;
    uint8_t *w = (uint8_t *)encrypt->key;
    uint32_t constant = 1;
    fa_copy(w, bytes, len);
    for (size_t at = len; at < (rounds + 1) * FA_BLOCK; at += 4) {
        uint32_t x = fa_load_le32(w + at - 4);
        if (at % 16 == 0)
            x = substitute(x, false);
        if (at % len == 0) {
            x = rotate(x, 8) ^ constant;
            constant = twice(constant);
        }
        fa_store_le32(w + at, x ^ fa_load_le32(w + at - len));
    }
    encrypt->rounds = rounds;
    if (!decrypt)
        return;
    decrypt->rounds = rounds;
    for (size_t r = 0; r <= rounds; r++)
        for (size_t at = 0; at < 16; at += 4) {
            const uint32_t x = fa_load_le32(encrypt->key[rounds - r] + at);
            fa_store_le32(decrypt->key[r] + at, r % rounds ? mix(x, true) : x);
        }
}

static void ecb(const struct fa_round_keys *keys, uint8_t *out, const uint8_t *in, size_t blocks,
                bool inverse)
{
    for (; blocks > 0; blocks--, in += FA_BLOCK, out += FA_BLOCK) {
        fa_xor_block(out, in, keys->key[0]);
        for (size_t r = 1; r <= keys->rounds; r++) {
            uint32_t x[4] = {0};
            for (size_t i = 0; i < 16; i++)
                x[i / 4] |= (uint32_t)out[i * (inverse ? 13 : 5) % 16] << 8 * (i % 4);
            for (size_t i = 0; i < 4; i++) {
                const uint32_t y = substitute(x[i], inverse);
                fa_store_le32(out + 4 * i, r < keys->rounds ? mix(y, inverse) : y);
            }
            fa_xor_block(out, out, keys->key[r]);
        }
    }
}

static void ecb_encrypt(const struct fa_round_keys *keys, uint8_t *out, const uint8_t *in,
                        size_t blocks)
{
    ecb(keys, out, in, blocks, false);
}

static void ecb_decrypt(const struct fa_round_keys *keys, uint8_t *out, const uint8_t *in,
                        size_t blocks)
{
    ecb(keys, out, in, blocks, true);
}

const struct fa_aes fa_aes_portable = {
    .expand = expand, .ecb_encrypt = ecb_encrypt, .ecb_decrypt = ecb_decrypt};
