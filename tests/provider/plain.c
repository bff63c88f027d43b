/* Sequences for ECB, CBC, CTR, CFB and OFB. */
#include "harness.h"
#include "tests.h"

#include <openssl/core_names.h>
#include <openssl/prov_ssl.h>

#include <string.h>

static uint8_t data[MAX_DATA];

static bool has_blocks(const struct pair *pair)
{
    return EVP_CIPHER_get_block_size(pair->cipher[OURS]) > 1;
}

static bool is_named(const struct pair *pair, const char *mode)
{
    return strcmp(strrchr(EVP_CIPHER_get0_name(pair->cipher[OURS]), '-') + 1, mode) == 0;
}

/* CFB1 and CFB8 take a block's time for each segment. */
static size_t longest(const struct pair *pair)
{
    return is_named(pair, "CFB1") ? 24 : is_named(pair, "CFB8") ? 200 : MAX_DATA - 1024;
}

/* Often about to carry out of its low 4, 8 or 16 bytes. */
static void random_iv(uint8_t iv[16])
{
    random_fill(iv, 16);
    if (one_in(3)) {
        const size_t ones = (size_t)4 << random_below(3);
        memset(iv + 16 - ones, 0xff, ones - 1);
    }
}

static void init_at_random(struct pair *pair, bool with_key)
{
    uint8_t key[32];
    uint8_t iv[16];
    random_fill(key, sizeof key);
    random_iv(iv);
    /* OpenSSL's ECB and CBC keep one direction's round keys, so they need the key to turn. */
    const int encrypt = with_key || !has_blocks(pair) ? (int)random_below(3) - 1 : -1;
    CHECK(pair_init(pair, with_key ? key : NULL, one_in(3) ? NULL : iv, encrypt));
}

static void compare_state(struct pair *pair)
{
    pair_compare_number(pair, OSSL_CIPHER_PARAM_NUM);
    pair_compare_number(pair, OSSL_CIPHER_PARAM_PADDING);
    pair_compare_number(pair, OSSL_CIPHER_PARAM_KEYLEN);
    pair_compare_number(pair, OSSL_CIPHER_PARAM_IVLEN);
    pair_compare_bytes(pair, OSSL_CIPHER_PARAM_IV, one_in(8) ? 15 : 16);
    pair_compare_bytes(pair, OSSL_CIPHER_PARAM_UPDATED_IV, 16);
}

/* How OpenSSH and others move a stream to a new context: its updated IV, and then `num`. */
static void resume_from_parameters(struct pair *pair)
{
    uint8_t iv[16];
    const unsigned num = (unsigned)EVP_CIPHER_CTX_get_num(pair->ctx[THEIRS]);
    CHECK(pair_compare_bytes(pair, OSSL_CIPHER_PARAM_UPDATED_IV, sizeof iv));
    memcpy(iv, pair->out, sizeof iv);
    CHECK(pair_init(pair, NULL, iv, -1));
    /* Some releases of OpenSSL refuse any other `num` than 0. */
    if (EVP_CIPHER_CTX_set_num(pair->ctx[THEIRS], (int)num))
        CHECK(pair_set(pair, OSSL_CIPHER_PARAM_NUM, num));
}

static void random_call(struct pair *pair)
{
    const size_t len = random_length(longest(pair));
    random_fill(data, len);
    switch (random_below(16)) {
    case 0:
        init_at_random(pair, one_in(2));
        break;
    case 1:
        pair_duplicate(pair);
        break;
    case 2:
        compare_state(pair);
        break;
    case 3:
        pair_set(pair, OSSL_CIPHER_PARAM_PADDING, one_in(2));
        break;
    case 4:
        pair_call(pair, RAW, data, has_blocks(pair) ? len / 16 * 16 : len);
        break;
    case 5:
        /* After a good one, the chain goes on. */
        if (!pair_call(pair, FINAL, NULL, 0)) {
            pair_compare_last_error();
            init_at_random(pair, true);
        }
        break;
    case 6:
        resume_from_parameters(pair);
        break;
    case 7: {
        const bool in_bits = one_in(2);
        CHECK(pair_set(pair, OSSL_CIPHER_PARAM_USE_BITS, in_bits));
        pair->length_in_bits = in_bits && is_named(pair, "CFB1");
        break;
    }
    default:
        CHECK(pair_call(pair, UPDATE, data, len));
    }
}

void plain_calls(struct pair *pair)
{
    if (one_in(4))
        init_at_random(pair, false);
    if (one_in(4)) {
        compare_state(pair);
        CHECK(!pair_call(pair, UPDATE, data, 16));
    }
    init_at_random(pair, true);
    for (int step = 0; step < 30; step++)
        random_call(pair);
    compare_state(pair);
}

/* Runs a whole message through in random pieces, and returns the length of the result. */
static size_t run_message(struct pair *pair, uint8_t *out, const uint8_t *in, size_t len)
{
    size_t written = 0;
    for (size_t done = 0, piece = 0; done < len; done += piece) {
        piece = one_in(4) ? len - done : random_length(len - done);
        CHECK(pair_call(pair, UPDATE, in + done, piece));
        memcpy(out + written, pair->out, pair->out_len);
        written += pair->out_len;
    }
    CHECK(pair_call(pair, FINAL, NULL, 0));
    memcpy(out + written, pair->out, pair->out_len);
    return written + pair->out_len;
}

/* Random ciphertext seldom has good padding. This does. */
void plain_round_trip(struct pair *pair)
{
    static uint8_t sealed[MAX_DATA];
    static uint8_t opened[MAX_DATA];
    uint8_t key[32];
    uint8_t iv[16];
    const size_t len = random_length(longest(pair));
    random_fill(key, sizeof key);
    random_iv(iv);
    random_fill(data, len);

    CHECK(pair_init(pair, key, iv, true));
    const size_t sealed_len = run_message(pair, sealed, data, len);
    CHECK(pair_init(pair, key, iv, false));
    CHECK(run_message(pair, opened, sealed, sealed_len) == len);
    CHECK(memcmp(opened, data, len) == 0);
}

static void start_tls(struct pair *pair, const uint8_t key[32], bool encrypt, unsigned version,
                      size_t mac_len)
{
    CHECK(pair_init(pair, key, key + 8, encrypt));
    CHECK(pair_set(pair, OSSL_CIPHER_PARAM_TLS_VERSION, version));
    CHECK(pair_set(pair, OSSL_CIPHER_PARAM_TLS_MAC_SIZE, (unsigned)mac_len));
}

/* Encrypts the record in `data` with up to 256 bytes of padding, one of which may be wrong. */
static size_t seal_by_hand(struct pair *pair, size_t len, bool damage)
{
    const size_t padding = 16 - len % 16 + 16 * random_below(16);
    memset(data + len, (int)padding - 1, padding);
    if (damage)
        data[len + random_below(padding)] ^= 0x80;
    CHECK(pair_call(pair, RAW, data, len + padding));
    return len + padding;
}

/* With bad padding OpenSSL's MAC is random, so all there is to compare is that ours is wrong too.
 */
static void require_wrong_mac(struct pair *pair, const uint8_t *mac, size_t len)
{
    void *got = NULL;
    OSSL_PARAM params[] = {OSSL_PARAM_octet_ptr(OSSL_CIPHER_PARAM_TLS_MAC, &got, len),
                           OSSL_PARAM_END};
    CHECK(EVP_CIPHER_CTX_get_params(pair->ctx[OURS], params));
    CHECK(memcmp(got, mac, len) != 0);
}

void plain_tls_records(struct pair *pair)
{
    static const unsigned versions[] = {TLS1_VERSION, TLS1_1_VERSION, TLS1_2_VERSION,
                                        DTLS1_2_VERSION};
    static const size_t mac_lens[] = {0, 20, 32, 48};
    static uint8_t record[MAX_DATA];
    const unsigned version = versions[random_below(4)];
    const size_t mac_len = mac_lens[random_below(4)];
    const size_t len = 16 + random_length(longest(pair)) + mac_len;
    const bool by_hand = has_blocks(pair) && one_in(2);
    const bool damage = by_hand && one_in(2);
    uint8_t key[32];
    random_fill(key, sizeof key);
    random_fill(data, len);

    start_tls(pair, key, true, version, mac_len);
    if (by_hand)
        seal_by_hand(pair, len, damage);
    else
        CHECK(pair_record(pair, UPDATE, data, len, has_blocks(pair) ? 16 - len % 16 : 0));
    const size_t record_len = pair->out_len;
    memcpy(record, pair->out, record_len);

    start_tls(pair, key, false, version, mac_len);
    CHECK(pair_record(pair, UPDATE, record, record_len, 0) == (!damage || mac_len > 0));
    if (mac_len > 0 && damage) {
        require_wrong_mac(pair, data + len - mac_len, mac_len);
    } else if (mac_len > 0) {
        pair_compare_tls_mac(pair, mac_len);
        CHECK(memcmp(pair->out, data + len - mac_len, mac_len) == 0);
    }
    /* Too short for its IV and MAC, or not whole blocks. */
    pair_record(pair, UPDATE, record, 16 + random_below(mac_len + 1), 0);
    pair_call(pair, FINAL, NULL, 0);
}
