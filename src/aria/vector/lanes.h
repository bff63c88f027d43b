/* ARIA with one block in each lane of a register. It needs no set-up, and has the lowest latency.
 */
#ifndef FA_ARIA_VECTOR_LANES_H
#define FA_ARIA_VECTOR_LANES_H

#include "aria/aria.h"
#include "aria/vector/sbox.h"

FA_INLINE void lanes_round(vec *x, unsigned count, enum parity parity, const uint8_t key[16])
{
    FA_UNROLL
    for (unsigned i = 0; i < count; i++)
        x[i] = sbox_layer(x[i], parity, DIFFUSE, vec_lane(key));
}

/* Every round but the last, on `count` vectors to which the first key has been added. */
FA_INLINE void lanes_rounds(const struct fa_round_keys *keys, vec *x, unsigned count)
{
    const size_t rounds = keys->rounds;
    for (size_t r = 1;; r += 2) {
        lanes_round(x, count, ODD, keys->key[r]);
        if (r + 1 == rounds)
            return;
        lanes_round(x, count, EVEN, keys->key[r + 1]);
    }
}

/* The whole cipher on `count` vectors, a constant up to 2, whose rounds then overlap. */
FA_INLINE void lanes_crypt(const struct fa_round_keys *keys, vec *vectors, unsigned count)
{
    vec x[2];
    FA_UNROLL
    for (unsigned i = 0; i < count; i++)
        x[i] = vec_xor(vectors[i], vec_lane(keys->key[0]));
    lanes_rounds(keys, x, count);
    FA_UNROLL
    for (unsigned i = 0; i < count; i++)
        vectors[i] = sbox_layer(x[i], EVEN, STOP, vec_lane(keys->key[keys->rounds]));
}

#endif
