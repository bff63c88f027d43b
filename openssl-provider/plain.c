/* ECB, CBC, CTR, CFB and OFB, over a fastaria_stream. */
#include "tls.h"

#include <openssl/prov_ssl.h>

struct plain {
    struct fa_evp evp;
    fastaria_stream stream; /* started once there is a key */
    fastaria_key key;
    uint8_t first_iv[FA_BLOCK];
    uint8_t iv[FA_BLOCK]; /* the stream's, as of the last call of tell() */
    bool has_iv;
    bool padded;
    bool counts_bits; /* lengths are in bits, if the mode is CFB1 */
    size_t tls_version;
    struct fa_tls_mac tls_mac;
};

static bool has_blocks(const struct plain *c)
{
    return c->evp.cipher->block_size > 1;
}

/* Brings `iv` up to date, and returns OpenSSL's `num`: how much of a keystream block is used. */
static size_t tell(struct plain *c)
{
    return c->evp.has_key ? fastaria_private_stream_tell(&c->stream, c->iv) : 0;
}

static void set_defaults(struct fa_evp *evp)
{
    ((struct plain *)evp)->padded = true;
}

static bool init(struct fa_evp *evp, const uint8_t *key, const uint8_t *iv, size_t iv_len)
{
    struct plain *c = (struct plain *)evp;
    const struct fa_evp_cipher *cipher = evp->cipher;
    if (iv && cipher->iv_len > 0) {
        FA_REQUIRE(evp, iv_len == FA_BLOCK, INVALID_IV_LENGTH);
        fa_copy(c->first_iv, iv, FA_BLOCK);
        c->has_iv = true;
    }
    /* With no new IV, CTR goes on from its next counter and the other modes start over. */
    if (c->has_iv && (iv || cipher->evp_mode != EVP_CIPH_CTR_MODE))
        fa_copy(c->iv, c->first_iv, FA_BLOCK);
    else
        tell(c);

    if (key)
        evp->has_key = FA_SUCCEEDS(
            evp, fastaria_private_key_init(&c->key, evp->provider->row, key, cipher->key_len));
    if (!evp->has_key)
        return !key;
    if (!FA_SUCCEEDS(evp, fastaria_stream_init(&c->stream, &c->key, cipher->stream_mode,
                                               fa_evp_direction(evp), c->iv)))
        return false;
    fastaria_private_stream_pad(&c->stream, c->padded);
    return true;
}

/* ---- Data ---- */

int fa_evp_plain_cipher(void *context, unsigned char *out, size_t *out_len, size_t room,
                        const unsigned char *in, size_t len)
{
    struct plain *c = context;
    FA_REQUIRE(&c->evp, c->evp.has_key, NO_KEY_SET);
    FA_REQUIRE(&c->evp, room >= len, OUTPUT_BUFFER_TOO_SMALL);
    const bool bits = c->counts_bits && c->evp.cipher->stream_mode == FASTARIA_MODE_CFB1;
    *out_len = len;
    return FA_SUCCEEDS(&c->evp, bits ? fastaria_private_stream_bits(&c->stream, out, in, len)
                                     : fastaria_private_stream_raw(
                                           &c->stream, out, fa_evp_input(out, in, len), len));
}

/* In TLS, each update is a record with its own padding. */
static bool block_record(struct plain *c, uint8_t *record, size_t *out_len, size_t room, size_t len)
{
    if (c->evp.encrypt) {
        const size_t padding = FA_BLOCK - len % FA_BLOCK;
        FA_REQUIRE(&c->evp, room >= len + padding, OUTPUT_BUFFER_TOO_SMALL);
        fa_fill(record + len, (int)padding - 1, padding);
        return fa_evp_plain_cipher(c, record, out_len, room, record, len + padding);
    }
    /* The caller knows to skip the explicit IV, but expects it gone from the length. */
    const size_t iv_len = c->tls_version == TLS1_VERSION ? 0 : FA_BLOCK;
    FA_REQUIRE(&c->evp, len > 0, CIPHER_OPERATION_FAILED);
    if (!fa_evp_plain_cipher(c, record, out_len, room, record, len))
        return false;
    *out_len -= iv_len;
    return fa_tls_unpad(&c->evp, record + iv_len, out_len, &c->tls_mac);
}

static bool update_bytes(struct plain *c, uint8_t *out, size_t *out_len, size_t room,
                         const uint8_t *in, size_t len)
{
    if (!fa_evp_plain_cipher(c, out, out_len, room, in, len))
        return false;
    if (c->tls_version != 0 && !c->evp.encrypt && len > 0) {
        FA_REQUIRE(&c->evp, len >= c->tls_mac.len, CIPHER_OPERATION_FAILED);
        *out_len -= c->tls_mac.len;
        fa_copy(c->tls_mac.bytes, out + *out_len, c->tls_mac.len);
    }
    return true;
}

int fa_evp_plain_update(void *context, unsigned char *out, size_t *out_len, size_t room,
                        const unsigned char *in, size_t len)
{
    struct plain *c = context;
    if (!has_blocks(c))
        return update_bytes(c, out, out_len, room, in, len);
    FA_REQUIRE(&c->evp, c->evp.has_key, NO_KEY_SET);
    if (c->tls_version != 0) {
        FA_REQUIRE(&c->evp, in && in == out && c->padded, CIPHER_OPERATION_FAILED);
        return block_record(c, out, out_len, room, len);
    }
    *out_len = room;
    /* A block that was held for its padding is due as soon as padding is turned off. */
    if (len == 0 && !c->padded &&
        fastaria_private_stream_flush(&c->stream, out, out_len) == FASTARIA_OK)
        return true;
    int code = fastaria_stream_update(&c->stream, out, out_len, in, len);
    /* As fa_evp_input(), but only the stream knows how far its output will reach. */
    if (code == FASTARIA_ERR_OVERLAP && (uintptr_t)out < (uintptr_t)in)
        code = fastaria_stream_update(&c->stream, out, out_len, fa_move(out, in, len), len);
    return FA_SUCCEEDS(&c->evp, code);
}

int fa_evp_plain_final(void *context, unsigned char *out, size_t *out_len, size_t room)
{
    struct plain *c = context;
    FA_REQUIRE(&c->evp, c->evp.has_key, NO_KEY_SET);
    FA_REQUIRE(&c->evp, c->tls_version == 0 || !has_blocks(c), CIPHER_OPERATION_FAILED);
    *out_len = room;
    const int code = fastaria_private_stream_flush(&c->stream, out, out_len);
    FA_REQUIRE(&c->evp, code != FASTARIA_ERR_LENGTH, WRONG_FINAL_BLOCK_LENGTH);
    return FA_SUCCEEDS(&c->evp, code);
}

/* ---- Parameters ---- */

const OSSL_PARAM fa_evp_plain_gettable[] = {
    [FA_GET_IV_LEN] = OSSL_PARAM_size_t(OSSL_CIPHER_PARAM_IVLEN, NULL),
    [FA_GET_KEY_LEN] = OSSL_PARAM_size_t(OSSL_CIPHER_PARAM_KEYLEN, NULL),
    [FA_GET_IV] = OSSL_PARAM_octet_string(OSSL_CIPHER_PARAM_IV, NULL, 0),
    [FA_GET_UPDATED_IV] = OSSL_PARAM_octet_string(OSSL_CIPHER_PARAM_UPDATED_IV, NULL, 0),
    [FA_GET_PADDING] = OSSL_PARAM_uint(OSSL_CIPHER_PARAM_PADDING, NULL),
    [FA_GET_NUM] = OSSL_PARAM_uint(OSSL_CIPHER_PARAM_NUM, NULL),
    [FA_GET_TLS_MAC] = OSSL_PARAM_octet_ptr(OSSL_CIPHER_PARAM_TLS_MAC, NULL, 0),
    OSSL_PARAM_END,
};

static bool get(struct fa_evp *evp, size_t which, OSSL_PARAM *param)
{
    struct plain *c = (struct plain *)evp;
    switch (which) {
    case FA_GET_IV_LEN:
        return fa_evp_give_number(evp, param, evp->cipher->iv_len);
    case FA_GET_KEY_LEN:
        return fa_evp_give_number(evp, param, evp->cipher->key_len);
    case FA_GET_IV:
        return fa_evp_give_bytes(evp, param, c->first_iv, evp->cipher->iv_len);
    case FA_GET_UPDATED_IV:
        tell(c);
        return fa_evp_give_bytes(evp, param, c->iv, evp->cipher->iv_len);
    case FA_GET_PADDING:
        return fa_evp_give_number(evp, param, c->padded);
    case FA_GET_NUM:
        return fa_evp_give_number(evp, param, tell(c));
    default:
        return fa_evp_give_bytes(evp, param, c->tls_mac.bytes, c->tls_mac.len);
    }
}

enum { SET_PADDING, SET_NUM, SET_USE_BITS, SET_TLS_VERSION, SET_TLS_MAC_SIZE };

static const OSSL_PARAM settable[] = {
    [SET_PADDING] = OSSL_PARAM_uint(OSSL_CIPHER_PARAM_PADDING, NULL),
    [SET_NUM] = OSSL_PARAM_uint(OSSL_CIPHER_PARAM_NUM, NULL),
    [SET_USE_BITS] = OSSL_PARAM_uint(OSSL_CIPHER_PARAM_USE_BITS, NULL),
    [SET_TLS_VERSION] = OSSL_PARAM_uint(OSSL_CIPHER_PARAM_TLS_VERSION, NULL),
    [SET_TLS_MAC_SIZE] = OSSL_PARAM_size_t(OSSL_CIPHER_PARAM_TLS_MAC_SIZE, NULL),
    OSSL_PARAM_END,
};

static bool set(struct fa_evp *evp, size_t which, const OSSL_PARAM *param)
{
    struct plain *c = (struct plain *)evp;
    size_t value;
    if (!fa_evp_take_number(evp, param, &value))
        return false;
    switch (which) {
    case SET_PADDING:
        c->padded = value != 0;
        if (evp->has_key)
            fastaria_private_stream_pad(&c->stream, c->padded);
        break;
    case SET_NUM:
        FA_REQUIRE(evp, value < FA_BLOCK, FAILED_TO_GET_PARAMETER);
        return !evp->has_key || FA_SUCCEEDS(evp, fastaria_private_stream_seek(&c->stream, value));
    case SET_USE_BITS:
        c->counts_bits = value != 0;
        break;
    case SET_TLS_VERSION:
        FA_REQUIRE(evp, value != SSL3_VERSION, NOT_SUPPORTED);
        c->tls_version = value;
        break;
    default:
        FA_REQUIRE(evp, value <= sizeof c->tls_mac.bytes, FAILED_TO_GET_PARAMETER);
        c->tls_mac.len = value;
    }
    return true;
}

const struct fa_evp_family fa_evp_plain = {
    .context_size = sizeof(struct plain),
    .set_defaults = set_defaults,
    .init = init,
    .gettable = fa_evp_plain_gettable,
    .settable = settable,
    .get = get,
    .set = set,
};
