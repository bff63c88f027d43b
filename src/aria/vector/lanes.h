/* ARIA with one block in each lane of a register. It needs no set-up, and has the lowest latency.
 */
#ifndef FA_ARIA_VECTOR_LANES_H
#define FA_ARIA_VECTOR_LANES_H

#include "aria/aria.h"
#include "aria/vector/sbox.h"

/* All the rounds, on `x` with the first key already added. `add` stands for the last key. */
FA_INLINE vec lanes_rounds(const struct fa_round_keys *keys, vec x, vec add)
{
    const size_t rounds = keys->rounds;
    for (size_t r = 1;; r += 2) {
        x = sbox_layer(x, ODD, DIFFUSE, vec_lane(keys->key[r]));
        if (r + 1 == rounds)
            return sbox_layer(x, EVEN, STOP, add);
        x = sbox_layer(x, EVEN, DIFFUSE, vec_lane(keys->key[r + 1]));
    }
}

/* Returns E(x) ^ add. */
FA_INLINE vec lanes_crypt(const struct fa_round_keys *keys, vec x, vec add)
{
    return lanes_rounds(keys, vec_xor(x, vec_lane(keys->key[0])),
                        vec_xor(add, vec_lane(keys->key[keys->rounds])));
}

#endif
