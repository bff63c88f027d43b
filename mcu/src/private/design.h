/* What a design supplies: cipher.c for the three in C, or cipher_avr.S, or cipher_msp430.S. None
 * of these can fail, and each takes the number of rounds from the key. */
#ifndef FA_TINY_DESIGN_H
#define FA_TINY_DESIGN_H

#include "../fastaria_tiny.h"
#include "config.h"

#if defined(__GNUC__)
#define FA_TINY_INLINE static inline __attribute__((__always_inline__))
#else
#define FA_TINY_INLINE static inline
#endif

/* Makes the encryption round keys from a key of 4 * rounds - 32 bytes. */
void fa_tiny_expand(fastaria_tiny_key *key, const uint8_t *bytes);

/* Puts every round key but the first and the last through the diffusion layer. */
void fa_tiny_diffuse_keys(fastaria_tiny_key *key);

/* Reads all of `in` before it writes to `out`. */
void fa_tiny_crypt(const fastaria_tiny_key *key, uint8_t out[16], const uint8_t in[16]);

/* out = in ^ the encrypted counter, which then goes up by one, in constant time. */
void fa_tiny_ctr_block(const fastaria_tiny_key *key, uint8_t out[16], uint8_t counter[16],
                       const uint8_t in[16]);

FA_TINY_INLINE int fa_tiny_is_set(const fastaria_tiny_key *key)
{
    return key->rounds == 12 || key->rounds == 14 || key->rounds == 16;
}

#endif
