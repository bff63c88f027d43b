/* XTS, which takes the calls of OpenSSL's AES-XTS: each update is one whole unit. */
#include "cipher.h"

struct xts {
    struct fa_evp evp;
    fastaria_xts_key key;
    uint8_t tweak[FA_BLOCK];
    bool has_tweak;
};

/* A key whose halves are equal is refused for encryption at once, and not only at its first use. */
static int set_key(struct xts *c, const uint8_t *key)
{
    struct fa_xts_round_keys unused;
    const int code = fastaria_private_xts_key_init(&c->key, c->evp.provider->row, FASTARIA_ARIA,
                                                   key, c->evp.cipher->key_len);
    if (code != FASTARIA_OK)
        return code;
    return fastaria_private_xts_round_keys(&c->key, fa_evp_direction(&c->evp), &unused);
}

static bool init(struct fa_evp *evp, const uint8_t *key, const uint8_t *iv, size_t iv_len)
{
    struct xts *c = (struct xts *)evp;
    if (iv) {
        FA_REQUIRE(evp, iv_len == FA_BLOCK, INVALID_IV_LENGTH);
        fa_copy(c->tweak, iv, FA_BLOCK);
        c->has_tweak = true;
    }
    if (key)
        evp->has_key = FA_SUCCEEDS(evp, set_key(c, key));
    return !key || evp->has_key;
}

int fa_evp_xts_cipher(void *context, unsigned char *out, size_t *out_len, size_t room,
                      const unsigned char *in, size_t len)
{
    struct xts *c = context;
    FA_REQUIRE(&c->evp, room >= len, OUTPUT_BUFFER_TOO_SMALL);
    FA_REQUIRE(&c->evp, c->evp.has_key && c->has_tweak, CIPHER_OPERATION_FAILED);
    FA_REQUIRE(&c->evp, len <= FASTARIA_XTS_MAX_UNIT, XTS_DATA_UNIT_IS_TOO_LARGE);
    *out_len = len;
    return FA_SUCCEEDS(&c->evp,
                       fastaria_private_xts_from(&c->key, fa_evp_direction(&c->evp), c->tweak, 0,
                                                 out, fa_evp_input(out, in, len), len));
}

int fa_evp_xts_update(void *context, unsigned char *out, size_t *out_len, size_t room,
                      const unsigned char *in, size_t len)
{
    return fa_evp_xts_cipher(context, out, out_len, room, in, len);
}

int fa_evp_xts_final(void *context, unsigned char *out, size_t *out_len, size_t room)
{
    (void)context, (void)out, (void)room;
    *out_len = 0;
    return 1;
}

static bool get(struct fa_evp *evp, size_t which, OSSL_PARAM *param)
{
    switch (which) {
    case FA_GET_IV_LEN:
        return fa_evp_give_number(evp, param, FA_BLOCK);
    case FA_GET_KEY_LEN:
        return fa_evp_give_number(evp, param, evp->cipher->key_len);
    case FA_GET_IV:
    case FA_GET_UPDATED_IV:
        return fa_evp_give_bytes(evp, param, ((struct xts *)evp)->tweak, FA_BLOCK);
    case FA_GET_TLS_MAC:
        return fa_evp_give_bytes(evp, param, NULL, 0);
    default:
        return fa_evp_give_number(evp, param, which == FA_GET_PADDING); /* as new, for ever */
    }
}

static const OSSL_PARAM settable[] = {
    OSSL_PARAM_size_t(OSSL_CIPHER_PARAM_KEYLEN, NULL),
    OSSL_PARAM_END,
};

static bool set(struct fa_evp *evp, size_t which, const OSSL_PARAM *param)
{
    size_t key_len;
    (void)which;
    if (!fa_evp_take_number(evp, param, &key_len))
        return false;
    FA_REQUIRE(evp, key_len == evp->cipher->key_len, INVALID_KEY_LENGTH);
    return true;
}

const struct fa_evp_family fa_evp_xts = {
    .context_size = sizeof(struct xts),
    .init = init,
    .gettable = fa_evp_plain_gettable,
    .settable = settable,
    .get = get,
    .set = set,
};
