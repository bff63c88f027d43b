/* The 16-bit design of Lee and Choi (2016).
 *
 * As in words32.h, the diffusion layer is M1 P M1 M, and the tables hold M. Here each entry is two
 * 16-bit halves, so M takes six 16-bit XORs for four bytes, M1 works on the high and the low halves
 * apart, and P only swaps bytes and renames halves. s[2i] and s[2i + 1] make up 32-bit word i.
 * No round loops over the state, so that it stays in registers even at -Os. */
#ifndef FA_TINY_WORDS16_H
#define FA_TINY_WORDS16_H

#include "design.h"
#include "tables.h"

typedef uint16_t word;
#define WORDS_OF(round_key) ((round_key).u16)

#define EACH_WORD(step) (step(0), step(1), step(2), step(3), step(4), step(5), step(6), step(7))

FA_TINY_INLINE void load(word s[8], const uint8_t in[16])
{
#define LOAD(i) (s[i] = (word)((word)in[2 * (i)] << 8 | in[2 * (i) + 1]))
    EACH_WORD(LOAD);
}

FA_TINY_INLINE void store_word(uint8_t out[2], word x)
{
    out[0] = (uint8_t)(x >> 8);
    out[1] = (uint8_t)x;
}

FA_TINY_INLINE void store(uint8_t out[16], const word s[8], const word key[8])
{
#define STORE(i) store_word(out + 2 * (i), s[i] ^ key[i])
    EACH_WORD(STORE);
}

FA_TINY_INLINE word swap_bytes(word x)
{
    return (word)(x << 8 | x >> 8);
}

FA_TINY_INLINE word entry(uint8_t box, uint8_t half, word index)
{
    return FA_TINY_READ(16, fa_tiny_sboxes16[box][half][index & 0xff]);
}

FA_TINY_INLINE word look_up(word x, word y, uint8_t half)
{
    return entry(0, half, x >> 8) ^ entry(1, half, x) ^ entry(2, half, y >> 8) ^ entry(3, half, y);
}

/* The key, the S-boxes and M, on four bytes. In an even round the halves of the input change
 * boxes, and so the halves of the entries change places. */
FA_TINY_INLINE void substitute(word s[2], const word key[2], uint8_t even)
{
    word x = s[even] ^ key[even];
    word y = s[!even] ^ key[!even];
    s[even] = look_up(x, y, 0);
    s[!even] = look_up(x, y, 1);
}

/* M1, on the high halves or the low ones. */
FA_TINY_INLINE void mix_halves(word *s)
{
    s[2] ^= s[4];
    s[4] ^= s[6];
    s[0] ^= s[2];
    s[6] ^= s[2];
    s[4] ^= s[0];
    s[2] ^= s[4];
}

/* M1 P M1 */
FA_TINY_INLINE void finish_diffusion(word s[8])
{
    mix_halves(s);
    mix_halves(s + 1);
    word s4 = s[4];
    word s6 = s[6];
    s[2] = swap_bytes(s[2]);
    s[3] = swap_bytes(s[3]);
    s[4] = s[5];
    s[5] = s4;
    s[6] = swap_bytes(s[7]);
    s[7] = swap_bytes(s6);
    mix_halves(s);
    mix_halves(s + 1);
}

FA_TINY_INLINE void full_round(word s[8], const word key[8], uint8_t even)
{
    substitute(s, key, even);
    substitute(s + 2, key + 2, even);
    substitute(s + 4, key + 4, even);
    substitute(s + 6, key + 6, even);
    finish_diffusion(s);
}

FA_TINY_INLINE void odd_round(word s[8], const word key[8])
{
    full_round(s, key, 0);
}

FA_TINY_INLINE void even_round(word s[8], const word key[8])
{
    full_round(s, key, 1);
}

/* An even round's plain S-boxes, from the tables that hold each value twice. */
FA_TINY_INLINE word substitute_plain(word x, uint8_t half)
{
    uint8_t box = half ? 0 : 2;
    return (entry(box, half, x >> 8) & 0xff00) | (entry(box + 1, half, x) & 0x00ff);
}

FA_TINY_INLINE void last_round(word s[8], const word key[8])
{
#define SUBSTITUTE(i) (s[i] = substitute_plain(s[i] ^ key[i], (i) % 2))
    EACH_WORD(SUBSTITUTE);
}

FA_TINY_INLINE void diffuse(word s[8])
{
    for (uint8_t i = 0; i < 8; i += 2) {
        word sum = s[i] ^ s[i + 1];
        sum ^= swap_bytes(sum);
        s[i] ^= sum;
        s[i + 1] ^= sum;
    }
    finish_diffusion(s);
}

#endif
