/* The ciphers on offer. OpenSSL passes no argument that says which cipher a new context or a query
 * is for, so each has its own two functions and its own table. */
#include "cipher.h"

/* The last three arguments are the names, after the first, at each key size. */
#define EACH_MODE(X)                                                                               \
    X(ECB, plain, EVP_CIPH_ECB_MODE, FASTARIA_MODE_ECB, 16, 0, OID(1), OID(6), OID(11))            \
    X(CBC, plain, EVP_CIPH_CBC_MODE, FASTARIA_MODE_CBC, 16, 16, ":ARIA128" OID(2),                 \
      ":ARIA192" OID(7), ":ARIA256" OID(12))                                                       \
    X(CFB, plain, EVP_CIPH_CFB_MODE, FASTARIA_MODE_CFB128, 1, 16, OID(3), OID(8), OID(13))         \
    X(CFB1, plain, EVP_CIPH_CFB_MODE, FASTARIA_MODE_CFB1, 1, 16, "", "", "")                       \
    X(CFB8, plain, EVP_CIPH_CFB_MODE, FASTARIA_MODE_CFB8, 1, 16, "", "", "")                       \
    X(OFB, plain, EVP_CIPH_OFB_MODE, FASTARIA_MODE_OFB, 1, 16, OID(4), OID(9), OID(14))            \
    X(CTR, plain, EVP_CIPH_CTR_MODE, FASTARIA_MODE_CTR, 1, 16, OID(5), OID(10), OID(15))           \
    X(GCM, gcm, EVP_CIPH_GCM_MODE, 0, 1, 12, OID(34), OID(35), OID(36))                            \
    X(CCM, ccm, EVP_CIPH_CCM_MODE, 0, 1, 12, OID(37), OID(38), OID(39))                            \
    X(XTS, xts, EVP_CIPH_XTS_MODE, 0, 1, 16, "", "", "")

/* RFC 5794, appendix B. */
#define OID(n) ":1.2.410.200046.1.1." #n

#define DEFINE_LISTS(family)                                                                       \
    static const OSSL_PARAM *family##_gettable(void *context, void *provider)                      \
    {                                                                                              \
        (void)context, (void)provider;                                                             \
        return fa_evp_##family.gettable;                                                           \
    }                                                                                              \
    static const OSSL_PARAM *family##_settable(void *context, void *provider)                      \
    {                                                                                              \
        (void)context, (void)provider;                                                             \
        return fa_evp_##family.settable;                                                           \
    }

DEFINE_LISTS(plain)
DEFINE_LISTS(gcm)
DEFINE_LISTS(ccm)
DEFINE_LISTS(xts)

#define DEFINE_CIPHER(id, bits, family, evp_mode, stream_mode, block_size, iv_len)                 \
    static const struct fa_evp_cipher cipher_##id = {                                              \
        &fa_evp_##family, (bits) / 8 * ((evp_mode) == EVP_CIPH_XTS_MODE ? 2 : 1),                  \
        iv_len,           block_size,                                                              \
        evp_mode,         stream_mode};                                                            \
    static void *new_##id(void *provider)                                                          \
    {                                                                                              \
        return fa_evp_new(provider, &cipher_##id);                                                 \
    }                                                                                              \
    static int get_params_##id(OSSL_PARAM params[])                                                \
    {                                                                                              \
        return fa_evp_get_params(&cipher_##id, params);                                            \
    }                                                                                              \
    static const OSSL_DISPATCH functions_##id[] = {                                                \
        FA_FUNCTION(CIPHER_NEWCTX, new_##id),                                                      \
        FA_FUNCTION(CIPHER_FREECTX, fa_evp_free),                                                  \
        FA_FUNCTION(CIPHER_DUPCTX, fa_evp_duplicate),                                              \
        FA_FUNCTION(CIPHER_ENCRYPT_INIT, fa_evp_encrypt_init),                                     \
        FA_FUNCTION(CIPHER_DECRYPT_INIT, fa_evp_decrypt_init),                                     \
        FA_FUNCTION(CIPHER_UPDATE, fa_evp_##family##_update),                                      \
        FA_FUNCTION(CIPHER_FINAL, fa_evp_##family##_final),                                        \
        FA_FUNCTION(CIPHER_CIPHER, fa_evp_##family##_cipher),                                      \
        FA_FUNCTION(CIPHER_GET_PARAMS, get_params_##id),                                           \
        FA_FUNCTION(CIPHER_GET_CTX_PARAMS, fa_evp_get_ctx_params),                                 \
        FA_FUNCTION(CIPHER_SET_CTX_PARAMS, fa_evp_set_ctx_params),                                 \
        FA_FUNCTION(CIPHER_GETTABLE_PARAMS, fa_evp_gettable_params),                               \
        FA_FUNCTION(CIPHER_GETTABLE_CTX_PARAMS, family##_gettable),                                \
        FA_FUNCTION(CIPHER_SETTABLE_CTX_PARAMS, family##_settable),                                \
        {0, NULL},                                                                                 \
    };

#define DEFINE_MODE(mode, family, evp_mode, stream_mode, block_size, iv_len, ...)                  \
    DEFINE_CIPHER(128_##mode, 128, family, evp_mode, stream_mode, block_size, iv_len)              \
    DEFINE_CIPHER(192_##mode, 192, family, evp_mode, stream_mode, block_size, iv_len)              \
    DEFINE_CIPHER(256_##mode, 256, family, evp_mode, stream_mode, block_size, iv_len)

EACH_MODE(DEFINE_MODE)

#define ROW(names, functions) {names, "provider=fastaria", functions, NULL},

#define LIST_MODE(mode, family, evp_mode, stream_mode, block_size, iv_len, n128, n192, n256)       \
    LIST(128, mode, n128) LIST(192, mode, n192) LIST(256, mode, n256)

#define LIST(bits, mode, names) ROW("ARIA-" #bits "-" #mode names, functions_##bits##_##mode)
const OSSL_ALGORITHM fa_provider_ciphers[] = {EACH_MODE(LIST_MODE){NULL, NULL, NULL, NULL}};
#undef LIST

/* Programs name a key's type after its cipher. To offer GENERIC-SECRET too would take the keys of
 * all other ciphers and MACs away from the default provider, which could then not use them. */
#define LIST(bits, mode, names) ROW("ARIA-" #bits "-" #mode names, fa_skey_functions)
const OSSL_ALGORITHM fa_provider_key_types[] = {ROW("ARIA", fa_skey_functions)
                                                    EACH_MODE(LIST_MODE){NULL, NULL, NULL, NULL}};
