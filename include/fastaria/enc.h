/* libfastaria-host: the files of `openssl enc`, with the same keys and bytes as OpenSSL 3.
 *
 * Nothing in this format is authenticated: a changed file, and in most modes a wrong password,
 * decrypt "successfully" to junk. For new data, use sealed files.
 */
#ifndef FASTARIA_ENC_H
#define FASTARIA_ENC_H

#include <fastaria/io.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The library owns these, and may add members at the end. */
typedef struct fastaria_enc_cipher {
    const char *name; /* "aria-128-cbc" */
    size_t key_len;
    size_t iv_len; /* 16, or 0 for ECB */
    int mode;      /* a FASTARIA_MODE_ without _PKCS7 */
} fastaria_enc_cipher;

/* Every cipher in turn. NULL past the end. */
const fastaria_enc_cipher *fastaria_enc_cipher_at(size_t i);

/* By any name that OpenSSL takes: in either case, "aria128", or an OID. NULL if there is none. */
const fastaria_enc_cipher *fastaria_enc_cipher_named(const char *name);

#define FASTARIA_ENC_MAX_SALT 16

enum {
    FASTARIA_ENC_BASE64 = 1,   /* -a */
    FASTARIA_ENC_ONE_LINE = 2, /* -A; reading takes lines of any length without it */
    FASTARIA_ENC_NO_SALT = 4,  /* -nosalt */
    FASTARIA_ENC_NO_PAD = 8    /* -nopad */
};

/* Start from {0}. It needs a cipher, and a password or a key. */
typedef struct fastaria_enc_options {
    const char *cipher;
    unsigned flags;
    uint32_t iterations;     /* of PBKDF2; 0 means OpenSSL's old, one-round derivation instead */
    const char *digest;      /* -md; NULL is SHA-256 */
    const uint8_t *password; /* NULL for none, which is not the same as an empty one */
    size_t password_len;
    const uint8_t *salt; /* -S: this salt, and no header is written; NULL for a random one */
    size_t salt_len;     /* of either kind; 0 means 8, and only PBKDF2 takes another length */
    const uint8_t *key;  /* -K: replaces the derived key */
    size_t key_len;
    const uint8_t *iv;    /* -iv: 16 bytes, which replace the derived IV */
    uint64_t reserved[8]; /* zero */
} fastaria_enc_options;

/* One file on its way through. */
typedef struct fastaria_enc fastaria_enc;

/* Makes the key, for which decryption reads the header. `direction` is FASTARIA_ENCRYPT or
 * FASTARIA_DECRYPT. `input` must stay open as long as `enc` does. */
FASTARIA_MUST_USE int fastaria_enc_open(fastaria_enc **enc, const fastaria_enc_options *options,
                                        int direction, fastaria_input *input);

/* Writes the result, once. ECB and CTR can use a GPU.
 *
 * FASTARIA_ERR_PADDING means a wrong password or option, or damage. After it,
 * FASTARIA_ERR_TRUNCATED or FASTARIA_ERR_LENGTH, an output that is a stream has had the blocks
 * before the bad one. */
FASTARIA_MUST_USE int fastaria_enc_run(fastaria_enc *enc, const fastaria_job *job,
                                       fastaria_output *output);

/* Wipes the key. NULL is fine. */
void fastaria_enc_close(fastaria_enc *enc);

/* What is odd about the input, and worth telling the user. */
enum {
    FASTARIA_ENC_SKIPPED_TEXT = 1,  /* lines before the base64 were skipped */
    FASTARIA_ENC_UNUSED_HEADER = 2, /* it has a header, which these options treat as ciphertext */
    FASTARIA_ENC_OTHER_SALT = 4     /* its header's salt was used, which is not the one given */
};

/* The library owns this, and may add members at the end. */
typedef struct fastaria_enc_info {
    const fastaria_enc_cipher *cipher;
    uint8_t key[32];
    uint8_t iv[16];
    uint8_t salt[FASTARIA_ENC_MAX_SALT]; /* zeros without a password */
    size_t salt_len;
    unsigned warnings;
    uint64_t bytes_read; /* these two are set by a run that succeeds */
    uint64_t bytes_written;
} fastaria_enc_info;

/* Lasts until `enc` is closed. */
const fastaria_enc_info *fastaria_enc_get_info(const fastaria_enc *enc);

#ifdef __cplusplus
}
#endif

#endif
