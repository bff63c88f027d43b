/* The 8-bit design: four plain S-boxes, and a diffusion layer of 48 XORs. It is the smallest. */
#ifndef FA_TINY_WORDS8_H
#define FA_TINY_WORDS8_H

#include "design.h"
#include "tables.h"

typedef uint8_t word;
#define WORDS_OF(round_key) ((round_key).u8)

FA_TINY_INLINE void load(word s[16], const uint8_t in[16])
{
    for (uint8_t i = 0; i < 16; i++)
        s[i] = in[i];
}

FA_TINY_INLINE void store(uint8_t out[16], const word s[16], const word key[16])
{
    for (uint8_t i = 0; i < 16; i++)
        out[i] = s[i] ^ key[i];
}

/* Bytes 0 and 1 of each four take the two boxes at `left`, and bytes 2 and 3 those at `right`. */
static void substitute(word s[16], const word key[16], const uint8_t (*left)[256],
                       const uint8_t (*right)[256])
{
    for (const word *end = s + 16; s != end; s += 4, key += 4) {
        s[0] = FA_TINY_READ(8, left[0][s[0] ^ key[0]]);
        s[1] = FA_TINY_READ(8, left[1][s[1] ^ key[1]]);
        s[2] = FA_TINY_READ(8, right[0][s[2] ^ key[2]]);
        s[3] = FA_TINY_READ(8, right[1][s[3] ^ key[3]]);
    }
}

/* to[i] = from[i ^ twist] */
FA_TINY_INLINE void move(word to[4], const word from[4], uint8_t twist)
{
    to[0] = from[twist];
    to[1] = from[twist ^ 1];
    to[2] = from[twist ^ 2];
    to[3] = from[twist ^ 3];
}

/* to[i] ^= from[i ^ twist] */
FA_TINY_INLINE void mix(word to[4], const word from[4], uint8_t twist)
{
    to[0] ^= from[twist];
    to[1] ^= from[twist ^ 1];
    to[2] ^= from[twist ^ 2];
    to[3] ^= from[twist ^ 3];
}

/* The layer's matrix commutes with twists, so it factors into steps on four bytes at a time. These
 * twelve came from a beam search over its row reductions. The assembly designs use them too. */
static void diffuse(word s[16])
{
    word a[4];
    word b[4];
    word c[4];
    word d[4];
    move(c, s, 1);
    move(a, s + 4, 1);
    move(d, s + 8, 2);
    move(b, s + 12, 2);

    mix(a, d, 2);
    mix(d, c, 0);
    mix(b, a, 0);
    mix(c, b, 2);
    mix(a, c, 1);
    mix(d, c, 1);
    mix(c, a, 2);
    mix(b, d, 1);
    mix(b, c, 3);
    mix(c, b, 2);
    mix(d, b, 2);
    mix(a, d, 2);

    move(s, a, 0);
    move(s + 4, b, 0);
    move(s + 8, c, 0);
    move(s + 12, d, 0);
}

FA_TINY_INLINE void last_round(word s[16], const word key[16])
{
    substitute(s, key, fa_tiny_sboxes8 + 2, fa_tiny_sboxes8);
}

FA_TINY_INLINE void odd_round(word s[16], const word key[16])
{
    substitute(s, key, fa_tiny_sboxes8, fa_tiny_sboxes8 + 2);
    diffuse(s);
}

FA_TINY_INLINE void even_round(word s[16], const word key[16])
{
    last_round(s, key);
    diffuse(s);
}

#endif
