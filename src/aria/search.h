/* A search for the unknown bits of an ARIA key, given one block. */
#ifndef FA_ARIA_SEARCH_H
#define FA_ARIA_SEARCH_H

#include "base/bytes.h"

struct fa_search {
    uint8_t key[32];     /* zero in the unknown bits */
    uint8_t unknown[32]; /* at most 64 bits are set */
    uint8_t plaintext[16];
    uint8_t ciphertext[16];
    size_t key_len;
};

/* Candidate n is the key with n's bits in the unknown places: its lowest bit in the last of them.
 */
FA_INLINE void fa_search_candidate(const struct fa_search *search, uint64_t n, uint8_t key[32])
{
    for (size_t i = search->key_len; i-- > 0;) {
        unsigned byte = search->key[i];
        for (unsigned left = search->unknown[i]; left != 0; left &= left - 1, n >>= 1)
            byte |= left & -left & -(unsigned)(n & 1);
        key[i] = (uint8_t)byte;
    }
}

#endif
