// SPDX-License-Identifier: MIT OR GPL-2.0-only
/* gcm(aria). A request is associated data, text and tag in a row, and its context is the stream. */
#include "module.h"

#include "modes/check.h"

#include <crypto/gcm.h>
#include <crypto/scatterwalk.h>

enum { LONGEST_TAG = 16 };

static int init_key(void *key, int row, const u8 *bytes, size_t len)
{
    FA_TRY(fastaria_private_gcm_key_init(key, row, bytes, len));
    return fastaria_gcm_key_allow_short_tags(key);
}

/* For the check at load time: a whole message, whose tag replaces `iv`. Decryption has no kernel of
 * its own. */
static int seal_message(const void *key, int direction, u8 *iv, size_t done, u8 *out, const u8 *in,
                        size_t len)
{
    return fastaria_gcm_seal(key, iv, GCM_AES_IV_SIZE, in, len / 3, out, in, len, iv, LONGEST_TAG);
}

const struct fa_mode fa_mode_gcm = {"GCM",       sizeof(fastaria_gcm_key), 1, false, init_key,
                                    seal_message};

static int hash_aad(struct aead_request *req, bool vectors)
{
    struct sg_mapping_iter pages;
    unsigned int left = req->assoclen;
    int code = FASTARIA_OK;
    if (left == 0)
        return 0;
    const int entries = sg_nents_for_len(req->src, left);
    if (entries < 0)
        return entries;
    sg_miter_start(&pages, req->src, entries, SG_MITER_FROM_SG | SG_MITER_ATOMIC);
    while (code == FASTARIA_OK && left > 0 && sg_miter_next(&pages)) {
        const unsigned int len = min_t(size_t, pages.length, left);
        fa_begin(vectors);
        code = fastaria_gcm_stream_aad(aead_request_ctx(req), pages.addr, len);
        fa_end(vectors);
        left -= len;
    }
    sg_miter_stop(&pages);
    return fa_errno(code);
}

static int crypt_text(struct aead_request *req, bool vectors, bool encrypt)
{
    fastaria_gcm_stream *stream = aead_request_ctx(req);
    struct skcipher_walk walk;
    int error = encrypt ? skcipher_walk_aead_encrypt(&walk, req, false)
                        : skcipher_walk_aead_decrypt(&walk, req, false);
    while (!error && walk.nbytes > 0) {
        const unsigned int len = fa_step_length(&walk);
        u8 *out = walk.dst.virt.addr;
        const u8 *in = walk.src.virt.addr;
        fa_begin(vectors);
        error = fa_errno(encrypt ? fastaria_gcm_stream_encrypt(stream, out, in, len)
                                 : fastaria_gcm_stream_decrypt_unverified(stream, out, in, len));
        fa_end(vectors);
        error = skcipher_walk_done(&walk, error ? error : walk.nbytes - len);
    }
    return error;
}

/* Makes `tag`, or verifies it. Ending the stream wipes it. */
static int crypt_message(struct aead_request *req, bool encrypt, u8 *tag, unsigned int tag_len)
{
    const fastaria_gcm_key *keys = crypto_aead_ctx(crypto_aead_reqtfm(req));
    fastaria_gcm_stream *stream = aead_request_ctx(req);
    const bool vectors = fa_may_use_vectors();

    fa_begin(vectors);
    int error =
        fa_errno(fastaria_gcm_stream_init(stream, &keys[vectors], req->iv, GCM_AES_IV_SIZE));
    fa_end(vectors);
    if (!error)
        error = hash_aad(req, vectors);
    if (!error)
        error = crypt_text(req, vectors, encrypt);
    if (error) {
        memzero_explicit(stream, sizeof *stream);
        return error;
    }
    fa_begin(vectors);
    error = fa_errno(encrypt ? fastaria_gcm_stream_tag(stream, tag, tag_len)
                             : fastaria_gcm_stream_verify(stream, tag, tag_len));
    fa_end(vectors);
    return error;
}

static int encrypt(struct aead_request *req)
{
    const unsigned int tag_len = crypto_aead_authsize(crypto_aead_reqtfm(req));
    u8 tag[LONGEST_TAG];
    const int error = crypt_message(req, true, tag, tag_len);
    if (!error)
        scatterwalk_map_and_copy(tag, req->dst, req->assoclen + req->cryptlen, tag_len, true);
    return error;
}

/* The crypto API has already refused a request that is shorter than its tag. */
static int decrypt(struct aead_request *req)
{
    const unsigned int tag_len = crypto_aead_authsize(crypto_aead_reqtfm(req));
    u8 tag[LONGEST_TAG];
    scatterwalk_map_and_copy(tag, req->src, req->assoclen + req->cryptlen - tag_len, tag_len,
                             false);
    return crypt_message(req, false, tag, tag_len);
}

static int set_key(struct crypto_aead *tfm, const u8 *bytes, unsigned int len)
{
    return fa_set_keys(&fa_mode_gcm, crypto_aead_ctx(tfm), bytes, len);
}

static int set_tag_length(struct crypto_aead *tfm, unsigned int len)
{
    return crypto_gcm_check_authsize(len);
}

static int init_transform(struct crypto_aead *tfm)
{
    crypto_aead_set_reqsize(tfm, sizeof(fastaria_gcm_stream));
    return 0;
}

static struct aead_alg algorithm = {
    .base = FA_ALGORITHM("gcm(aria)", "gcm-aria", FA_PRIORITY_COMPOUND, 1, fastaria_gcm_key),
    .ivsize = GCM_AES_IV_SIZE,
    .maxauthsize = LONGEST_TAG,
    .chunksize = FA_BLOCK,
    .init = init_transform,
    .setkey = set_key,
    .setauthsize = set_tag_length,
    .encrypt = encrypt,
    .decrypt = decrypt,
};

int __init fa_register_gcm(void)
{
    return crypto_register_aead(&algorithm);
}

void fa_unregister_gcm(void)
{
    crypto_unregister_aead(&algorithm);
}
