/* ARIA in general-purpose registers: the diffusion layer and the key schedule, which `table` and
 * `portable` share. They differ in how they substitute, so each defines the two functions that are
 * only declared here. */
#ifndef FA_ARIA_SCALAR_H
#define FA_ARIA_SCALAR_H

#include "aria/aria.h"
#include "aria/key_constants.h"
#include "base/secret.h"
#include "base/words.h"

/* Moves byte i of a word to place i ^ distance. */
FA_INLINE uint32_t exchange_bytes(uint32_t x, unsigned distance)
{
    if (distance & 1)
        x = __builtin_bswap32(x);
    return distance == 1 || distance == 2 ? x << 16 | x >> 16 : x;
}

/* Each word becomes the sum of three. */
FA_INLINE struct words mix_words(struct words x)
{
    x.w[1] ^= x.w[2];
    x.w[2] ^= x.w[3];
    x.w[0] ^= x.w[1];
    x.w[3] ^= x.w[1];
    x.w[2] ^= x.w[0];
    x.w[1] ^= x.w[2];
    return x;
}

/* The diffusion layer after its first step, which replaces each byte by the sum of the other three
 * in its word. That step may leave every word's bytes exchanged by `skew`. */
FA_INLINE struct words finish_diffusion(struct words x, unsigned skew)
{
    x = mix_words(x);
    FA_UNROLL
    for (unsigned i = 0; i < 4; i++)
        x.w[i] = exchange_bytes(x.w[i], i ^ skew);
    return mix_words(x);
}

FA_INLINE struct words diffuse(struct words x)
{
    FA_UNROLL
    for (size_t i = 0; i < 4; i++) {
        const uint32_t pairs = x.w[i] ^ exchange_bytes(x.w[i], 2);
        x.w[i] ^= pairs ^ (pairs << 8 | pairs >> 24);
    }
    return finish_diffusion(x, 0);
}

/* Round keys 4 * group and up: each is one of W0 to W3 plus the next, rotated. */
FA_INLINE void write_key_group(struct fa_round_keys *keys, uint64_t w[4][2], size_t group)
{
    static const unsigned right_rotations[5] = {19, 31, 128 - 61, 128 - 31, 128 - 19};
    const unsigned halves = right_rotations[group] / 64;
    const unsigned bits = right_rotations[group] % 64;
    const size_t count = group < 4 ? 4 : 1;
    FA_UNROLL
    for (size_t i = 0; i < count; i++) {
        const uint64_t high = w[(i + 1) % 4][halves];
        const uint64_t low = w[(i + 1) % 4][!halves];
        uint8_t *key = keys->key[4 * group + i];
        fa_store_be64(key, w[i][0] ^ (high >> bits | low << (64 - bits)));
        fa_store_be64(key + 8, w[i][1] ^ (low >> bits | high << (64 - bits)));
    }
}

FA_INLINE void reverse_keys(struct fa_round_keys *decrypt, const struct fa_round_keys *encrypt)
{
    const size_t rounds = encrypt->rounds;
    decrypt->rounds = rounds;
    fa_copy(decrypt->key[0], encrypt->key[rounds], FA_BLOCK);
    for (size_t i = 1; i < rounds; i++)
        words_store(decrypt->key[i], diffuse(words_load(encrypt->key[rounds - i])));
    fa_copy(decrypt->key[rounds], encrypt->key[0], FA_BLOCK);
}

/* Substitution and diffusion: FO of RFC 5794 after its key is added, or FE if `even`. */
FA_INLINE struct words full_round(struct words x, bool even);

FA_INLINE struct words cipher(const struct fa_round_keys *keys, struct words x);

static FA_NOINLINE void expand_keys(struct fa_round_keys *encrypt, struct fa_round_keys *decrypt,
                                    const uint8_t *bytes, size_t len)
{
    const size_t extra_halves = (len - 16) / 8;
    struct words earlier = {{0}};
    FA_UNROLL
    for (size_t i = 0; i < 4; i++)
        if (i < 2 * extra_halves)
            earlier.w[i] = fa_load_le32(bytes + 16 + 4 * i);

    uint64_t w[4][2];
    struct words latest = words_load(bytes);
    FA_UNROLL
    for (size_t i = 0; i < 4; i++) {
        if (i > 0) {
            const struct words constant =
                words_load(aria_key_constants[(extra_halves + i - 1) % 3]);
            const struct words next =
                words_xor(full_round(words_xor(latest, constant), i == 2), earlier);
            earlier = latest;
            latest = next;
        }
        w[i][0] = __builtin_bswap64((uint64_t)latest.w[1] << 32 | latest.w[0]);
        w[i][1] = __builtin_bswap64((uint64_t)latest.w[3] << 32 | latest.w[2]);
    }

    encrypt->rounds = 12 + 2 * extra_halves;
    FA_UNROLL
    for (size_t group = 0; group < 5; group++)
        if (4 * group <= 12 + 2 * extra_halves)
            write_key_group(encrypt, w, group);
    if (decrypt)
        reverse_keys(decrypt, encrypt);
}

static void expand(struct fa_round_keys *encrypt, struct fa_round_keys *decrypt,
                   const uint8_t *bytes, size_t len)
{
    expand_keys(encrypt, decrypt, bytes, len);
    fa_wipe_stack();
}

static FA_NOINLINE void one_by_one(const struct fa_round_keys *keys, uint8_t *out,
                                   const uint8_t *in, size_t blocks)
{
    for (size_t at = 0; at < blocks * FA_BLOCK; at += FA_BLOCK)
        words_store(out + at, cipher(keys, words_load(in + at)));
}

static void block(const struct fa_round_keys *keys, uint8_t out[16], const uint8_t in[16])
{
    one_by_one(keys, out, in, 1);
    fa_wipe_stack();
}

static FA_NOINLINE void chain_blocks(const struct fa_round_keys *keys, uint8_t iv[16], uint8_t *out,
                                     const uint8_t *in, size_t blocks)
{
    struct words chain = words_load(iv);
    for (size_t at = 0; at < blocks * FA_BLOCK; at += FA_BLOCK) {
        chain = cipher(keys, words_xor(chain, words_load(in + at)));
        if (out)
            words_store(out + at, chain);
    }
    words_store(iv, chain);
}

static void cbc_encrypt(const struct fa_round_keys *keys, uint8_t iv[16], uint8_t *out,
                        const uint8_t *in, size_t blocks)
{
    chain_blocks(keys, iv, out, in, blocks);
    fa_wipe_stack();
}

#endif
