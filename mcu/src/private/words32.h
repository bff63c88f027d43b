/* The 32-bit design, after ARIA's authors.
 *
 * The diffusion layer is M1 P M1 M. M replaces each byte of a word by the sum of the other three,
 * and is built into the tables. M1 adds whole words to each other. P reorders each word's bytes.
 * Nothing here loops over the state, so that it stays in registers even at -Os. */
#ifndef FA_TINY_WORDS32_H
#define FA_TINY_WORDS32_H

#include "design.h"
#include "tables.h"

typedef uint32_t word;
#define WORDS_OF(round_key) ((round_key).u32)

FA_TINY_INLINE word load_word(const uint8_t in[4])
{
    return (word)in[0] << 24 | (word)in[1] << 16 | (word)in[2] << 8 | in[3];
}

FA_TINY_INLINE void load(word s[4], const uint8_t in[16])
{
    s[0] = load_word(in);
    s[1] = load_word(in + 4);
    s[2] = load_word(in + 8);
    s[3] = load_word(in + 12);
}

FA_TINY_INLINE void store_word(uint8_t out[4], word x)
{
    out[0] = (uint8_t)(x >> 24);
    out[1] = (uint8_t)(x >> 16);
    out[2] = (uint8_t)(x >> 8);
    out[3] = (uint8_t)x;
}

FA_TINY_INLINE void store(uint8_t out[16], const word s[4], const word key[4])
{
    store_word(out, s[0] ^ key[0]);
    store_word(out + 4, s[1] ^ key[1]);
    store_word(out + 8, s[2] ^ key[2]);
    store_word(out + 12, s[3] ^ key[3]);
}

/* Moves byte i to place i ^ by. */
FA_TINY_INLINE word twist(word x, uint8_t by)
{
    if (by & 1)
        x = (x << 8 & 0xff00ff00) | (x >> 8 & 0x00ff00ff);
    return by & 2 ? x << 16 | x >> 16 : x;
}

/* M1 */
FA_TINY_INLINE void mix_words(word s[4])
{
    s[1] ^= s[2];
    s[2] ^= s[3];
    s[0] ^= s[1];
    s[3] ^= s[1];
    s[2] ^= s[0];
    s[1] ^= s[2];
}

/* M1 P M1, where P twists word i by i. It also undoes a twist that all the words came with. */
FA_TINY_INLINE void finish_diffusion(word s[4], uint8_t twisted)
{
    mix_words(s);
    s[0] = twist(s[0], twisted);
    s[1] = twist(s[1], twisted ^ 1);
    s[2] = twist(s[2], twisted ^ 2);
    s[3] = twist(s[3], twisted ^ 3);
    mix_words(s);
}

FA_TINY_INLINE word entry(uint8_t box, word index)
{
    return FA_TINY_READ(32, fa_tiny_sboxes32[box][(uint8_t)index]);
}

/* The S-boxes and M. Byte i takes box i ^ first_box, which twists the result by first_box. */
FA_TINY_INLINE word substitute(word x, uint8_t first_box)
{
    return entry(first_box, x >> 24) ^ entry(first_box ^ 1, x >> 16) ^
           entry(first_box ^ 2, x >> 8) ^ entry(first_box ^ 3, x);
}

FA_TINY_INLINE void full_round(word s[4], const word key[4], uint8_t first_box)
{
    s[0] = substitute(s[0] ^ key[0], first_box);
    s[1] = substitute(s[1] ^ key[1], first_box);
    s[2] = substitute(s[2] ^ key[2], first_box);
    s[3] = substitute(s[3] ^ key[3], first_box);
    finish_diffusion(s, first_box);
}

FA_TINY_INLINE void odd_round(word s[4], const word key[4])
{
    full_round(s, key, 0);
}

FA_TINY_INLINE void even_round(word s[4], const word key[4])
{
    full_round(s, key, 2);
}

FA_TINY_INLINE word substitute_plain(word x)
{
    return (entry(2, x >> 24) & 0xff000000) | (entry(3, x >> 16) & 0x00ff0000) |
           (entry(0, x >> 8) & 0x0000ff00) | (entry(1, x) & 0x000000ff);
}

FA_TINY_INLINE void last_round(word s[4], const word key[4])
{
    s[0] = substitute_plain(s[0] ^ key[0]);
    s[1] = substitute_plain(s[1] ^ key[1]);
    s[2] = substitute_plain(s[2] ^ key[2]);
    s[3] = substitute_plain(s[3] ^ key[3]);
}

/* M */
FA_TINY_INLINE word sum_of_others(word x)
{
    word pairs = x ^ twist(x, 2);
    return x ^ pairs ^ (pairs << 8 | pairs >> 24);
}

FA_TINY_INLINE void diffuse(word s[4])
{
    word t[4] = {sum_of_others(s[0]), sum_of_others(s[1]), sum_of_others(s[2]),
                 sum_of_others(s[3])};
    finish_diffusion(t, 0);
    s[0] = t[0];
    s[1] = t[1];
    s[2] = t[2];
    s[3] = t[3];
}

#endif
