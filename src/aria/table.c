/* ARIA by 32-bit tables: the papers' baseline. The addresses that it reads depend on the key and
 * the data, so a cache leaks both. */
#include "aria/scalar.h"
#include "aria/tables.h"

/* Even rounds take the S-boxes in the order SB3, SB4, SB1, SB2. */
FA_INLINE uint32_t look_up(uint32_t word, unsigned byte, bool even)
{
    return aria_tables[even ? byte ^ 2 : byte][word >> 8 * byte & 0xff];
}

FA_INLINE struct words full_round(struct words x, bool even)
{
    FA_UNROLL
    for (size_t i = 0; i < 4; i++)
        x.w[i] = look_up(x.w[i], 0, even) ^ look_up(x.w[i], 1, even) ^ look_up(x.w[i], 2, even) ^
                 look_up(x.w[i], 3, even);
    return finish_diffusion(x, even ? 2 : 0);
}

FA_INLINE struct words last_round(struct words x)
{
    FA_UNROLL
    for (size_t i = 0; i < 4; i++)
        x.w[i] = (look_up(x.w[i], 0, true) & 0xff) | (look_up(x.w[i], 1, true) & 0xff00) |
                 (look_up(x.w[i], 2, true) & 0xff0000) | (look_up(x.w[i], 3, true) & 0xff000000);
    return x;
}

FA_INLINE struct words cipher(const struct fa_round_keys *keys, struct words x)
{
    const uint8_t(*key)[16] = keys->key;
    const uint8_t(*last)[16] = key + keys->rounds;
    for (;;) {
        x = full_round(words_xor(x, words_load(*key++)), false);
        x = words_xor(x, words_load(*key++));
        if (key == last)
            return words_xor(last_round(x), words_load(*last));
        x = full_round(x, true);
    }
}

static void ecb(const struct fa_round_keys *keys, uint8_t *out, const uint8_t *in, size_t blocks)
{
    one_by_one(keys, out, in, blocks);
    fa_wipe_stack();
}

const struct fa_aria_serial fa_aria_serial_table = {expand, block, cbc_encrypt};
const struct fa_aria_wide fa_aria_wide_table = {.ecb = ecb};
