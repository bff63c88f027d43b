// SPDX-License-Identifier: MIT OR GPL-2.0-only
/* ecb(aria), cbc(aria), ctr(aria) and xts(aria). */
#include "module.h"

#include "modes/modes.h"

#include <crypto/scatterwalk.h>
#include <crypto/xts.h>

/* ---- The modes, a step at a time ---- */

static int init_key(void *key, int row, const u8 *bytes, size_t len)
{
    return fastaria_private_key_init(key, row, bytes, len);
}

static int init_xts_key(void *key, int row, const u8 *bytes, size_t len)
{
    return fastaria_private_xts_key_init(key, row, FASTARIA_ARIA, bytes, len);
}

static int ecb_step(const void *key, int direction, u8 *iv, size_t done, u8 *out, const u8 *in,
                    size_t len)
{
    return direction == FASTARIA_ENCRYPT ? fastaria_ecb_encrypt(key, out, in, len)
                                         : fastaria_ecb_decrypt(key, out, in, len);
}

static int cbc_step(const void *key, int direction, u8 *iv, size_t done, u8 *out, const u8 *in,
                    size_t len)
{
    return direction == FASTARIA_ENCRYPT ? fastaria_cbc_encrypt(key, iv, out, in, len)
                                         : fastaria_cbc_decrypt(key, iv, out, in, len);
}

static int ctr_step(const void *key, int direction, u8 *iv, size_t done, u8 *out, const u8 *in,
                    size_t len)
{
    FA_TRY(fastaria_ctr_crypt(key, iv, 0, out, in, len));
    fa_counter_add(iv, iv, fa_blocks_for(len));
    return FASTARIA_OK;
}

static int xts_step(const void *key, int direction, u8 *iv, size_t done, u8 *out, const u8 *in,
                    size_t len)
{
    const int code = fastaria_private_xts_from(key, direction, iv, done / FA_BLOCK, out, in, len);
    if (code == FASTARIA_ERR_WEAK_KEY)
        pr_warn_once("an XTS key whose halves are equal can decrypt, but not encrypt\n");
    return code;
}

const struct fa_mode fa_mode_ecb = {"ECB", sizeof(fastaria_key), 1, true, init_key, ecb_step};
const struct fa_mode fa_mode_cbc = {"CBC", sizeof(fastaria_key), 1, true, init_key, cbc_step};
const struct fa_mode fa_mode_ctr = {"CTR", sizeof(fastaria_key), 1, false, init_key, ctr_step};
const struct fa_mode fa_mode_xts = {"XTS",   sizeof(fastaria_xts_key), 2, false, init_xts_key,
                                    xts_step};

/* ---- Requests ---- */

static __always_inline int run_step(const struct fa_mode *mode, struct skcipher_request *req,
                                    int direction, u8 *iv, size_t done, u8 *out, const u8 *in,
                                    size_t len)
{
    const u8 *keys = crypto_skcipher_ctx(crypto_skcipher_reqtfm(req));
    const bool vectors = fa_may_use_vectors();
    fa_begin(vectors);
    const int code = mode->step(keys + vectors * mode->key_size, direction, iv, done, out, in, len);
    fa_end(vectors);
    return fa_errno(code);
}

/* Inline, so that each mode's step is a direct call and not a retpoline. */
static __always_inline int walk_request(const struct fa_mode *mode, struct skcipher_request *req,
                                        int direction)
{
    if (mode->whole_blocks && req->cryptlen % FA_BLOCK != 0)
        return -EINVAL;
    struct skcipher_walk walk;
    int error = skcipher_walk_virt(&walk, req, false);
    while (!error && walk.nbytes > 0) {
        const unsigned int len = fa_step_length(&walk);
        error = run_step(mode, req, direction, walk.iv, req->cryptlen - walk.total,
                         walk.dst.virt.addr, walk.src.virt.addr, len);
        error = skcipher_walk_done(&walk, error ? error : walk.nbytes - len);
    }
    return error;
}

/* Stealing needs the last whole block and the partial one side by side, wherever they lie. */
static __always_inline int xts_request(const struct fa_mode *mode, struct skcipher_request *req,
                                       int direction)
{
    if (fa_check_xts_size(req->cryptlen) != FASTARIA_OK)
        return -EINVAL;
    const unsigned int partial = req->cryptlen % FA_BLOCK;
    const unsigned int tail_len = partial > 0 ? FA_BLOCK + partial : 0;
    struct skcipher_request body = *req;
    body.cryptlen -= tail_len;
    int error = walk_request(mode, &body, direction);
    if (error || tail_len == 0)
        return error;

    u8 tail[2 * FA_BLOCK];
    scatterwalk_map_and_copy(tail, req->src, body.cryptlen, tail_len, false);
    error = run_step(mode, req, direction, req->iv, body.cryptlen, tail, tail, tail_len);
    if (!error)
        scatterwalk_map_and_copy(tail, req->dst, body.cryptlen, tail_len, true);
    memzero_explicit(tail, sizeof tail);
    return error;
}

static int set_key(struct crypto_skcipher *tfm, const u8 *bytes, unsigned int len)
{
    return fa_set_keys(&fa_mode_ecb, crypto_skcipher_ctx(tfm), bytes, len);
}

static int set_xts_key(struct crypto_skcipher *tfm, const u8 *bytes, unsigned int len)
{
    const int error = xts_verify_key(tfm, bytes, len);
    return error ? error : fa_set_keys(&fa_mode_xts, crypto_skcipher_ctx(tfm), bytes, len);
}

#define DEFINE_ENTRIES(mode, run)                                                                  \
    static int mode##_encrypt(struct skcipher_request *req)                                        \
    {                                                                                              \
        return run(&fa_mode_##mode, req, FASTARIA_ENCRYPT);                                        \
    }                                                                                              \
    static int mode##_decrypt(struct skcipher_request *req)                                        \
    {                                                                                              \
        return run(&fa_mode_##mode, req, FASTARIA_DECRYPT);                                        \
    }

DEFINE_ENTRIES(ecb, walk_request)
DEFINE_ENTRIES(cbc, walk_request)
DEFINE_ENTRIES(ctr, walk_request)
DEFINE_ENTRIES(xts, xts_request)

#define SKCIPHER(mode, priority, block_size, iv_size, key_type, key_parts, set)                    \
    {                                                                                              \
        .base = FA_ALGORITHM(#mode "(aria)", #mode "-aria", priority, block_size, key_type),       \
        .min_keysize = 16 * (key_parts),                                                           \
        .max_keysize = 32 * (key_parts),                                                           \
        .ivsize = (iv_size),                                                                       \
        .chunksize = FA_BLOCK,                                                                     \
        .setkey = (set),                                                                           \
        .encrypt = mode##_encrypt,                                                                 \
        .decrypt = mode##_decrypt,                                                                 \
    }

static struct skcipher_alg algorithms[] = {
    SKCIPHER(ecb, FA_PRIORITY_MODE, FA_BLOCK, 0, fastaria_key, 1, set_key),
    SKCIPHER(cbc, FA_PRIORITY_MODE, FA_BLOCK, FA_BLOCK, fastaria_key, 1, set_key),
    SKCIPHER(ctr, FA_PRIORITY_MODE, 1, FA_BLOCK, fastaria_key, 1, set_key),
    SKCIPHER(xts, FA_PRIORITY_COMPOUND, FA_BLOCK, FA_BLOCK, fastaria_xts_key, 2, set_xts_key),
};

int __init fa_register_skciphers(void)
{
    return crypto_register_skciphers(algorithms, ARRAY_SIZE(algorithms));
}

void fa_unregister_skciphers(void)
{
    crypto_unregister_skciphers(algorithms, ARRAY_SIZE(algorithms));
}
