// SPDX-License-Identifier: MIT OR GPL-2.0-only
/* Keys, and "aria": one block at a time, for the kernel's templates such as ccm and cmac. */
#include "module.h"

int fa_set_keys(const struct fa_mode *mode, void *keys, const u8 *bytes, unsigned int len)
{
    void *vector_key = (u8 *)keys + mode->key_size;
    const bool vectors = fa_may_use_vectors();
    fa_begin(vectors);
    const int code = mode->init(vector_key, vectors ? fa_chosen_row : fa_portable_row, bytes, len);
    fa_end(vectors);
    if (code != FASTARIA_OK)
        return fa_errno(code);
    memcpy(keys, vector_key, mode->key_size);
    return fa_errno(fastaria_private_use_portable(keys, true));
}

static int set_key(struct crypto_tfm *tfm, const u8 *bytes, unsigned int len)
{
    return fa_set_keys(&fa_mode_ecb, crypto_tfm_ctx(tfm), bytes, len);
}

static void crypt_block(struct crypto_tfm *tfm, int direction, u8 *out, const u8 *in)
{
    const fastaria_key *keys = crypto_tfm_ctx(tfm);
    const bool vectors = fa_may_use_vectors();
    u8 block[FASTARIA_BLOCK_SIZE]; /* since the kernel lets `out` and `in` overlap in any way */
    memcpy(block, in, sizeof block);
    fa_begin(vectors);
    const int code = fa_mode_ecb.step(&keys[vectors], direction, NULL, 0, out, block, sizeof block);
    fa_end(vectors);
    memzero_explicit(block, sizeof block);
    /* There is no key. This call cannot fail, and must not pass plaintext through. */
    if (code != FASTARIA_OK)
        memset(out, 0, sizeof block);
}

static void encrypt(struct crypto_tfm *tfm, u8 *out, const u8 *in)
{
    crypt_block(tfm, FASTARIA_ENCRYPT, out, in);
}

static void decrypt(struct crypto_tfm *tfm, u8 *out, const u8 *in)
{
    crypt_block(tfm, FASTARIA_DECRYPT, out, in);
}

static struct crypto_alg algorithm =
    FA_ALGORITHM("aria", "aria", FA_PRIORITY_CIPHER, FASTARIA_BLOCK_SIZE, fastaria_key);

int __init fa_register_cipher(void)
{
    algorithm.cra_flags = CRYPTO_ALG_TYPE_CIPHER;
    algorithm.cra_cipher = (struct cipher_alg){
        .cia_min_keysize = 16,
        .cia_max_keysize = 32,
        .cia_setkey = set_key,
        .cia_encrypt = encrypt,
        .cia_decrypt = decrypt,
    };
    return crypto_register_alg(&algorithm);
}

void fa_unregister_cipher(void)
{
    crypto_unregister_alg(&algorithm);
}
