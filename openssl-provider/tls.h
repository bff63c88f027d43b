/* The record formats of TLS 1.0 to 1.2, which OpenSSL leaves to its ciphers. */
#ifndef FA_PROVIDER_TLS_H
#define FA_PROVIDER_TLS_H

#include "cipher.h"

/* An AEAD record is the end of its nonce, the text and the tag. */
#define FA_TLS_FIXED_NONCE ((size_t)EVP_GCM_TLS_FIXED_IV_LEN)
#define FA_TLS_EXPLICIT_NONCE ((size_t)EVP_GCM_TLS_EXPLICIT_IV_LEN)

/* The associated data of the next record. */
struct fa_tls_header {
    uint8_t bytes[EVP_AEAD_TLS1_AAD_LEN];
    bool is_set;
    size_t tag_len;
};

/* Takes the "tlsaad" parameter, whose length field counts more than the text. */
bool fa_tls_take_header(const struct fa_evp *evp, struct fa_tls_header *header,
                        const OSSL_PARAM *param, size_t tag_len);

/* The MAC of the last record that was decrypted without AEAD. libssl verifies it. */
struct fa_tls_mac {
    uint8_t bytes[EVP_MAX_MD_SIZE];
    size_t len;
};

/* Takes the padding and the MAC off a decrypted record of `*len` bytes, in constant time. Bad
 * padding gives a random MAC, so that it cannot be told from a forgery. */
bool fa_tls_unpad(const struct fa_evp *evp, const uint8_t *record, size_t *len,
                  struct fa_tls_mac *mac);

#endif
