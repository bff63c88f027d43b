/* What the provider offers and how it describes it, and the MACs that OpenSSL builds on it. */
#include "harness.h"
#include "tests.h"

#include <openssl/core_names.h>
#include <openssl/provider.h>

#include <string.h>
#include <strings.h>

enum { KEY_TYPES = 15 }; /* OSSL_OP_SKEYMGMT, which is newer than 3.0's headers */

static void require_name(const char *name, void *ours)
{
    EVP_CIPHER *same = fetch_cipher("fastaria", name);
    CHECK(EVP_CIPHER_is_a(same, EVP_CIPHER_get0_name(ours)));
    EVP_CIPHER_free(same);
}

/* OpenSSL 3.0 lists GCM's parameters for CCM, which then ignores these two. */
static bool is_listed_in_error(const EVP_CIPHER *cipher, const char *name)
{
    return EVP_CIPHER_get_mode(cipher) == EVP_CIPH_CCM_MODE &&
           (strcmp(name, OSSL_CIPHER_PARAM_AEAD_TLS1_GET_IV_GEN) == 0 ||
            strcmp(name, OSSL_CIPHER_PARAM_AEAD_TLS1_SET_IV_INV) == 0);
}

static void require_params(const EVP_CIPHER *cipher, const OSSL_PARAM *theirs,
                           const OSSL_PARAM *ours)
{
    for (; theirs->key; theirs++) {
        test_context("%s, parameter %s", EVP_CIPHER_get0_name(cipher), theirs->key);
        CHECK(OSSL_PARAM_locate_const(ours, theirs->key) ||
              is_listed_in_error(cipher, theirs->key));
    }
}

static void require_same_shape(const EVP_CIPHER *theirs, const EVP_CIPHER *ours)
{
    CHECK_INT(EVP_CIPHER_get_flags(ours), EVP_CIPHER_get_flags(theirs));
    CHECK_INT(EVP_CIPHER_get_block_size(ours), EVP_CIPHER_get_block_size(theirs));
    CHECK_INT(EVP_CIPHER_get_iv_length(ours), EVP_CIPHER_get_iv_length(theirs));
    CHECK_INT(EVP_CIPHER_get_key_length(ours), EVP_CIPHER_get_key_length(theirs));
    require_params(ours, EVP_CIPHER_gettable_params(theirs), EVP_CIPHER_gettable_params(ours));
    require_params(ours, EVP_CIPHER_gettable_ctx_params(theirs),
                   EVP_CIPHER_gettable_ctx_params(ours));
    require_params(ours, EVP_CIPHER_settable_ctx_params(theirs),
                   EVP_CIPHER_settable_ctx_params(ours));
}

static bool is_aria(const char *names)
{
    return strncasecmp(names, "ARIA", 4) == 0;
}

/* The lists themselves, since EVP merges every provider's names for a cipher. */
static const OSSL_ALGORITHM *list_of(const char *provider, int operation)
{
    int no_cache = 0;
    OSSL_PROVIDER *loaded = OSSL_PROVIDER_load(NULL, provider);
    const OSSL_ALGORITHM *list = OSSL_PROVIDER_query_operation(loaded, operation, &no_cache);
    CHECK(OSSL_PROVIDER_unload(loaded));
    return list;
}

static void require_same_cipher(const char *names)
{
    char name[32] = "";
    memcpy(name, names, strcspn(names, ":"));
    EVP_CIPHER *theirs = fetch_cipher("default", name);
    EVP_CIPHER *ours = fetch_cipher("fastaria", name);

    const OSSL_ALGORITHM *entry = list_of("fastaria", OSSL_OP_CIPHER);
    while (entry->algorithm_names && strcmp(entry->algorithm_names, names) != 0)
        entry++;
    CHECK(entry->algorithm_names);
    CHECK(EVP_CIPHER_names_do_all(theirs, require_name, ours));
    CHECK_INT(EVP_CIPHER_get_nid(ours), EVP_CIPHER_get_nid(theirs));
    require_same_shape(theirs, ours);
    EVP_CIPHER_free(theirs);
    EVP_CIPHER_free(ours);
}

static void require_like_aes_xts(const char *name, const char *aes_name)
{
    EVP_CIPHER *aes = fetch_cipher("default", aes_name);
    EVP_CIPHER *ours = fetch_cipher("fastaria", name);
    require_same_shape(aes, ours);
    EVP_CIPHER_free(aes);
    EVP_CIPHER_free(ours);
}

void test_catalog(void)
{
    int theirs = 0;
    int ours = 0;
    for (const OSSL_ALGORITHM *a = list_of("default", OSSL_OP_CIPHER); a->algorithm_names; a++) {
        if (is_aria(a->algorithm_names)) {
            require_same_cipher(a->algorithm_names);
            theirs++;
        }
    }
    for (const OSSL_ALGORITHM *a = list_of("fastaria", OSSL_OP_CIPHER); a->algorithm_names; a++) {
        CHECK(is_aria(a->algorithm_names));
        ours++;
    }
    CHECK_INT(theirs, 27);
    CHECK_INT(ours, theirs + 3);
    require_like_aes_xts("ARIA-128-XTS", "AES-128-XTS");
    require_like_aes_xts("ARIA-256-XTS", "AES-256-XTS");

    for (int operation = 1; operation <= OSSL_OP__HIGHEST; operation++)
        CHECK(operation == OSSL_OP_CIPHER || operation == KEY_TYPES ||
              !list_of("fastaria", operation));
}

static void compare_mac(const char *mac, const char *cipher)
{
    static uint8_t data[MAX_DATA];
    char *const queries[SIDES] = {"provider=default", "provider=fastaria"};
    uint8_t tags[SIDES][16];
    uint8_t key[32];
    uint8_t iv[12];
    const size_t len = random_length(sizeof data);
    random_fill(key, sizeof key);
    random_fill(iv, sizeof iv);
    random_fill(data, len);

    test_context("%s of %zu bytes", mac, len);
    for (int side = 0; side < SIDES; side++) {
        const OSSL_PARAM params[] = {
            OSSL_PARAM_construct_utf8_string(OSSL_MAC_PARAM_CIPHER, (char *)cipher, 0),
            OSSL_PARAM_construct_utf8_string(OSSL_MAC_PARAM_PROPERTIES, queries[side], 0),
            OSSL_PARAM_octet_string(OSSL_MAC_PARAM_IV, iv, sizeof iv), OSSL_PARAM_END};
        CHECK(EVP_Q_mac(NULL, mac, NULL, NULL, params, key, sizeof key, data, len, tags[side], 16,
                        NULL));
    }
    CHECK_BYTES(tags[OURS], tags[THEIRS], 16);
}

void test_macs(void)
{
    for (int i = 0; i < 100; i++) {
        compare_mac("CMAC", "ARIA-256-CBC");
        compare_mac("GMAC", "ARIA-256-GCM");
    }
}
