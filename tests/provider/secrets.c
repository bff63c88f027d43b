/* For valgrind: no branch or address depends on the text of a TLS record in CBC, its padding or its
 * MAC. The provider's functions are called directly, since EVP branches on the length they give. */
#include "core/taint.h"
#include "support/check.h"
#include "support/random.h"

#include <openssl/core_dispatch.h>
#include <openssl/core_names.h>
#include <openssl/params.h>
#include <openssl/prov_ssl.h>
#include <openssl/provider.h>

#include <string.h>

static OSSL_PROVIDER *provider;

static const OSSL_DISPATCH *cbc_function(int id)
{
    int no_cache;
    const OSSL_ALGORITHM *cipher =
        OSSL_PROVIDER_query_operation(provider, OSSL_OP_CIPHER, &no_cache);
    while (!strstr(cipher->algorithm_names, "ARIA-128-CBC"))
        cipher++;
    const OSSL_DISPATCH *function = cipher->implementation;
    while (function->function_id != id)
        function++;
    return function;
}

#define CBC(name, ID) OSSL_FUNC_cipher_##name(cbc_function(OSSL_FUNC_CIPHER_##ID))

static void open_record(unsigned version, size_t mac_len, size_t len)
{
    const uint8_t key_and_iv[16] = {0};
    const OSSL_PARAM tls[] = {OSSL_PARAM_uint(OSSL_CIPHER_PARAM_TLS_VERSION, &version),
                              OSSL_PARAM_size_t(OSSL_CIPHER_PARAM_TLS_MAC_SIZE, &mac_len),
                              OSSL_PARAM_END};
    void *mac = NULL;
    OSSL_PARAM wanted[] = {OSSL_PARAM_octet_ptr(OSSL_CIPHER_PARAM_TLS_MAC, &mac, 0),
                           OSSL_PARAM_END};
    uint8_t record[1024];
    size_t text_len;
    random_fill(record, len);
    TAINT(record, len);

    void *context = CBC(newctx, NEWCTX)(OSSL_PROVIDER_get0_provider_ctx(provider));
    CHECK(CBC(decrypt_init, DECRYPT_INIT)(context, key_and_iv, 16, key_and_iv, 16, tls));
    CHECK(CBC(update, UPDATE)(context, record, &text_len, len, record, len));
    CHECK(CBC(get_ctx_params, GET_CTX_PARAMS)(context, wanted));
    CHECK(is_tainted(&text_len, sizeof text_len) && is_tainted(mac, mac_len));
    CBC(freectx, FREECTX)(context);
}

/* With a MAC of length 0 the record is already authentic, and its padding is no secret. */
static void test_records(void)
{
    static const size_t mac_lengths[] = {20, 32, 48};
    for (size_t i = 0; i < 3; i++)
        for (size_t len = 80; len <= 1024; len += 208) {
            open_record(TLS1_VERSION, mac_lengths[i], len);
            open_record(TLS1_2_VERSION, mac_lengths[i], len);
        }
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {{"records", test_records}};
    provider = OSSL_PROVIDER_load(NULL, "fastaria");
    CHECK(provider);
    return test_main(argc, argv, tests, 1);
}
