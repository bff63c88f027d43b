/* ARIA, AES and the modes, written to be read beside their standards. They share no code and no
 * constant with the library, and are neither fast nor constant-time.
 *
 * The modes only encrypt: a decryption is right if it undoes that.
 */
#ifndef TESTS_SUPPORT_REFERENCE_H
#define TESTS_SUPPORT_REFERENCE_H

#include "support/vectors.h"

typedef struct {
    uint8_t x[16];
} block;

/* ek[0] is the standard's ek1. AES fills in `rounds` and `ek` alone. */
struct reference_key {
    size_t rounds;
    block w[4], ek[17], dk[17];
};

block block_from(const uint8_t bytes[16]);
block block_xor(block a, block b);

/* Adds to the last `width` bytes, as a big-endian number that wraps. */
block block_add(block a, uint64_t n, size_t width);

/* In the fields of AES and ARIA, and of GCM. */
uint8_t reference_multiply8(uint8_t a, uint8_t b);
block reference_multiply128(block a, block b);

/* ARIA's SB1, which is also AES's S-box. */
uint8_t reference_sb1(uint8_t x);

struct reference_key reference_aria_key(const uint8_t *bytes, size_t len);
block reference_aria_encrypt(const struct reference_key *key, block p);
block reference_aria_decrypt(const struct reference_key *key, block c);

/* The state after the first `count` rounds, none of which is the last. */
block reference_aria_rounds(const block *keys, size_t count, block p);

struct reference_key reference_aes_key(const uint8_t *bytes, size_t len);
block reference_aes_encrypt(const struct reference_key *key, block p);

/* Writes `ct` and `tag`, whose lengths are already right, from the other fields. */
void reference_encrypt(struct vector *vector);

#endif
