/* Two cipher contexts, one from OpenSSL's default provider and one from ours, driven in step.
 *
 * Each function makes one EVP call on both, and returns whether it succeeded. If the verdicts, the
 * lengths or the bytes differ, the test fails.
 */
#ifndef TESTS_PROVIDER_PAIR_H
#define TESTS_PROVIDER_PAIR_H

#include <openssl/evp.h>

#include <stdbool.h>
#include <stdint.h>

enum { THEIRS, OURS, SIDES };
enum { MAX_DATA = 6000 };

struct pair {
    EVP_CIPHER *cipher[SIDES];
    EVP_CIPHER_CTX *ctx[SIDES];
    bool length_in_bits;         /* CFB1 with "use-bits" */
    uint8_t out[MAX_DATA + 128]; /* what the last call gave */
    size_t out_len;
};

enum call {
    UPDATE,     /* EVP_CipherUpdate */
    UPDATE_AAD, /* the same with no output; with no input either, it sets CCM's length */
    RAW,        /* EVP_Cipher */
    FINAL,      /* EVP_CipherFinal_ex */
};

void pair_open(struct pair *pair, const char *name);
void pair_close(struct pair *pair);

/* Starts a new sequence of calls, on new contexts. */
void pair_reset(struct pair *pair);

/* `encrypt` may be -1, for no change. */
bool pair_init(struct pair *pair, const uint8_t *key, const uint8_t *iv, int encrypt);

/* Our side's buffers are placed at random: apart, in place, or with the output lagging. */
bool pair_call(struct pair *pair, enum call call, const uint8_t *in, size_t len);

/* One TLS record, in place on both sides. The result is the whole buffer, of `len` + `growth`. */
bool pair_record(struct pair *pair, enum call call, const uint8_t *in, size_t len, size_t growth);

/* EVP_CIPHER_CTX_ctrl on a copy of `len` bytes, which is the result. `data` may be NULL. */
bool pair_ctrl(struct pair *pair, int type, int argument, const uint8_t *data, size_t len);

bool pair_set(struct pair *pair, const char *name, unsigned value);
void pair_compare_number(struct pair *pair, const char *name);
bool pair_compare_bytes(struct pair *pair, const char *name, size_t len);
void pair_compare_tls_mac(struct pair *pair, size_t len);
void pair_compare_last_error(void);

/* Goes on with copies of the contexts, and frees the originals. */
void pair_duplicate(struct pair *pair);

#endif
