/* What cannot be compared with the default provider: XTS, random nonces, wiped output, the
 * end of a CCM message, and key objects. */
#include "harness.h"
#include "support/reference.h"
#include "tests.h"

#include <openssl/err.h>
#include <openssl/proverr.h>

#include <stdio.h>
#include <string.h>

static EVP_CIPHER_CTX *start(const char *name, const uint8_t *key, const uint8_t *iv, bool encrypt)
{
    EVP_CIPHER *cipher = fetch_cipher("fastaria", name);
    EVP_CIPHER_CTX *ctx = EVP_CIPHER_CTX_new();
    CHECK(EVP_CipherInit_ex2(ctx, cipher, key, iv, encrypt, NULL));
    EVP_CIPHER_free(cipher);
    return ctx;
}

static void require_xts_unit(EVP_CIPHER_CTX *ctx, const struct vector *v)
{
    static uint8_t text[MAX_DATA];
    int len = 0;
    CHECK(EVP_CipherInit_ex2(ctx, NULL, NULL, v->iv.data, true, NULL));
    CHECK(EVP_CipherUpdate(ctx, text, &len, v->pt.data, (int)v->pt.len));
    CHECK_INT(len, v->pt.len);
    CHECK_BYTES(text, v->ct.data, v->ct.len);

    EVP_CIPHER_CTX *copy = EVP_CIPHER_CTX_new();
    CHECK(EVP_CIPHER_CTX_copy(copy, ctx));
    CHECK(EVP_CipherInit_ex2(copy, NULL, NULL, NULL, false, NULL));
    CHECK(EVP_CipherUpdate(copy, text, &len, text, len));
    CHECK_BYTES(text, v->pt.data, v->pt.len);
    CHECK(EVP_CipherFinal_ex(copy, text, &len) && len == 0);
    EVP_CIPHER_CTX_free(copy);
}

static void require_xts_refusals(void)
{
    uint8_t key[32] = {0};
    uint8_t text[32] = {0};
    int len = 0;
    EVP_CIPHER_CTX *ctx = start("ARIA-128-XTS", key, NULL, false);
    CHECK(!EVP_CipherUpdate(ctx, text, &len, text, 32)); /* no tweak */
    CHECK(EVP_CipherInit_ex2(ctx, NULL, NULL, key, -1, NULL));
    CHECK(!EVP_CipherUpdate(ctx, text, &len, text, 15));
    CHECK(EVP_CipherUpdate(ctx, text, &len, text, 32));
    CHECK(EVP_CIPHER_CTX_set_key_length(ctx, 64) <= 0);

    ERR_clear_error();
    CHECK(!EVP_CipherInit_ex2(ctx, NULL, key, NULL, true, NULL));
    CHECK_INT(ERR_get_error(), ERR_PACK(ERR_LIB_PROV, 0, PROV_R_XTS_DUPLICATED_KEYS));
    CHECK(!EVP_CipherUpdate(ctx, text, &len, text, 32));
    EVP_CIPHER_CTX_free(ctx);
}

void test_xts(void)
{
    for (int i = 0; i < 150; i++) {
        char name[32];
        struct vector v = vector_random(MODE_XTS, 16 + random_length(MAX_DATA - 16));
        vector_resize(&v.key, 32 + 16 * (size_t)(i % 3));
        reference_encrypt(&v);
        snprintf(name, sizeof name, "ARIA-%zu-XTS", v.key.len * 4);
        EVP_CIPHER_CTX *ctx = start(name, v.key.data, NULL, true);
        require_xts_unit(ctx, &v);
        EVP_CIPHER_CTX_free(ctx);
        vector_free(&v);
    }
    require_xts_refusals();
}

/* With no nonce, or only TLS's first 4 bytes, an encrypting context draws the rest. */
static void draw_nonce(uint8_t nonce[12], bool with_fixed_part)
{
    struct vector v = vector_random(MODE_GCM, 40);
    uint8_t text[40];
    int len = 0;
    vector_resize(&v.key, 16);
    vector_resize(&v.iv, 12);
    vector_resize(&v.aad, 0);

    EVP_CIPHER_CTX *ctx = start("ARIA-128-GCM", v.key.data, NULL, true);
    if (with_fixed_part)
        CHECK(EVP_CIPHER_CTX_ctrl(ctx, EVP_CTRL_AEAD_SET_IV_FIXED, 4, v.iv.data) > 0);
    CHECK(EVP_CipherUpdate(ctx, text, &len, v.pt.data, sizeof text));
    CHECK(EVP_CIPHER_CTX_get_original_iv(ctx, nonce, 12));
    CHECK(!with_fixed_part || memcmp(nonce, v.iv.data, 4) == 0);
    memcpy(v.iv.data, nonce, 12);
    reference_encrypt(&v);
    CHECK_BYTES(text, v.ct.data, sizeof text);
    EVP_CIPHER_CTX_free(ctx);
    vector_free(&v);
}

void test_random_nonces(void)
{
    for (int with_fixed_part = 0; with_fixed_part < 2; with_fixed_part++) {
        uint8_t nonces[2][12];
        draw_nonce(nonces[0], with_fixed_part);
        draw_nonce(nonces[1], with_fixed_part);
        CHECK(memcmp(nonces[0] + 4, nonces[1] + 4, 8) != 0);
    }
}

void test_forgeries(void)
{
    enum { LEN = 100, RECORD = 8 + LEN + 16 };
    uint8_t header[13] = {[12] = RECORD};
    uint8_t key[16] = {1};
    uint8_t record[RECORD];
    int len = 0;

    random_fill(record, sizeof record);
    EVP_CIPHER_CTX *ctx = start("ARIA-128-GCM", key, NULL, false);
    CHECK(EVP_CIPHER_CTX_ctrl(ctx, EVP_CTRL_AEAD_SET_IV_FIXED, 4, key) > 0);
    CHECK_INT(EVP_CIPHER_CTX_ctrl(ctx, EVP_CTRL_AEAD_TLS1_AAD, sizeof header, header), 16);
    CHECK(!EVP_CipherUpdate(ctx, record, &len, record, RECORD));
    CHECK_FILLED(record + 8, 0, LEN);
    EVP_CIPHER_CTX_free(ctx);

    random_fill(record, sizeof record);
    ctx = start("ARIA-128-CCM", key, key, false);
    CHECK(EVP_CIPHER_CTX_ctrl(ctx, EVP_CTRL_AEAD_SET_TAG, 12, key) > 0);
    CHECK(!EVP_CipherUpdate(ctx, record, &len, record, LEN));
    CHECK_FILLED(record, 0, LEN);

    /* Only associated data: the verdict comes at the end. */
    CHECK(EVP_CipherUpdate(ctx, NULL, &len, NULL, 0));
    CHECK(EVP_CipherUpdate(ctx, NULL, &len, header, sizeof header));
    CHECK(!EVP_CipherFinal_ex(ctx, record, &len));
    EVP_CIPHER_CTX_free(ctx);
}

/* The final call has no output, so programs give it no buffer. For an empty text they may make no
 * other call. */
static void require_ccm_final(size_t text_len, bool raw)
{
    struct vector v = vector_random(MODE_CCM, text_len);
    uint8_t text[16];
    uint8_t tag[12];
    int len = 0;
    vector_resize(&v.key, 16);
    vector_resize(&v.iv, 7);
    vector_resize(&v.aad, 0);
    vector_resize(&v.tag, sizeof tag);
    reference_encrypt(&v);

    EVP_CIPHER_CTX *ctx = start("ARIA-128-CCM", v.key.data, v.iv.data, true);
    CHECK(text_len == 0 || EVP_CipherUpdate(ctx, text, &len, v.pt.data, (int)text_len));
    CHECK(EVP_CipherFinal_ex(ctx, NULL, &len));
    CHECK(EVP_CIPHER_CTX_ctrl(ctx, EVP_CTRL_AEAD_GET_TAG, sizeof tag, tag) > 0);
    CHECK_BYTES(tag, v.tag.data, sizeof tag);

    for (uint8_t forged = 0; forged < 2; forged++) {
        tag[0] ^= forged;
        CHECK(EVP_CipherInit_ex2(ctx, NULL, NULL, v.iv.data, false, NULL));
        CHECK(EVP_CIPHER_CTX_ctrl(ctx, EVP_CTRL_AEAD_SET_TAG, sizeof tag, tag) > 0);
        if (text_len > 0)
            CHECK_INT(EVP_CipherUpdate(ctx, text, &len, v.ct.data, (int)text_len), !forged);
        if (raw)
            CHECK_INT(EVP_Cipher(ctx, text, NULL, 0) >= 0, !forged);
        else
            CHECK_INT(EVP_CipherFinal_ex(ctx, text, &len), !forged);
    }
    EVP_CIPHER_CTX_free(ctx);
    vector_free(&v);
}

void test_ccm_final(void)
{
    for (int raw = 0; raw < 2; raw++) {
        require_ccm_final(16, raw);
        require_ccm_final(0, raw);
    }
}

#if OPENSSL_VERSION_PREREQ(3, 5)

/* With the documented preference, a key of that type must encrypt as its bytes do. */
static void require_key_object(const char *type, const char *name, const char *provider)
{
    static const char preference[] = "?provider=fastaria";
    uint8_t key[64];
    uint8_t iv[16];
    uint8_t text[2][32] = {{0}};
    int len = 0;
    random_fill(key, sizeof key);
    random_fill(iv, sizeof iv);
    EVP_CIPHER *cipher = fetch_cipher(provider, name);
    const size_t key_len = (size_t)EVP_CIPHER_get_key_length(cipher);
    const size_t iv_len = (size_t)EVP_CIPHER_get_iv_length(cipher);
    EVP_SKEY *object = EVP_SKEY_import_raw_key(NULL, type, key, key_len, preference);
    EVP_CIPHER_CTX *ctx = EVP_CIPHER_CTX_new();
    CHECK(object && EVP_CipherInit_SKEY(ctx, cipher, object, iv, iv_len, true, NULL));
    EVP_SKEY_free(object);
    CHECK(EVP_CipherUpdate(ctx, text[0], &len, text[0], 16));
    CHECK(EVP_CipherInit_ex2(ctx, cipher, key, iv, true, NULL));
    CHECK(EVP_CipherUpdate(ctx, text[1], &len, text[1], 16));
    CHECK_BYTES(text[0], text[1], 16);
    EVP_CIPHER_CTX_free(ctx);
    EVP_CIPHER_free(cipher);
}

void test_key_objects(void)
{
    uint8_t too_long[65] = {0};
    require_key_object("ARIA", "ARIA-192-CTR", "fastaria");
    require_key_object("ARIA128", "ARIA-128-CBC", "fastaria");
    require_key_object("ARIA-256-GCM", "ARIA-256-GCM", "fastaria");
    require_key_object("ARIA-256-XTS", "ARIA-256-XTS", "fastaria");
    require_key_object("GENERIC-SECRET", "CAMELLIA-128-CBC", "default");
    CHECK(!EVP_SKEY_import_raw_key(NULL, "ARIA", too_long, sizeof too_long, NULL));
}

#endif
