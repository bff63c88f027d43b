/* Sequences for GCM and CCM. */
#include "harness.h"
#include "tests.h"

#include <openssl/core_names.h>

#include <string.h>

enum { MAX_NONCE = 128, LONGEST = MAX_DATA - 1024 };

struct message {
    uint8_t key[32];
    uint8_t nonce[MAX_NONCE];
    uint8_t aad[LONGEST];
    uint8_t text[LONGEST];
    uint8_t tag[16];
    size_t nonce_len, aad_len, len, tag_len;
};

static struct message message;
static uint8_t plaintext[LONGEST];

static void random_message(struct message *m)
{
    m->aad_len = one_in(4) ? 0 : random_length(LONGEST);
    m->len = random_length(LONGEST);
    random_fill(m->nonce, sizeof m->nonce);
    random_fill(m->aad, m->aad_len);
    random_fill(m->text, m->len);
    memcpy(plaintext, m->text, m->len);
}

static void compare_state(struct pair *pair)
{
    pair_compare_number(pair, OSSL_CIPHER_PARAM_KEYLEN);
    pair_compare_number(pair, OSSL_CIPHER_PARAM_IVLEN);
    pair_compare_number(pair, OSSL_CIPHER_PARAM_AEAD_TAGLEN);
    /* No spare room, which OpenSSL's CCM would fill with whatever follows the nonce. */
    const size_t len = (size_t)EVP_CIPHER_CTX_get_iv_length(pair->ctx[THEIRS]);
    pair_compare_bytes(pair, OSSL_CIPHER_PARAM_IV, len - one_in(8));
    pair_compare_bytes(pair, OSSL_CIPHER_PARAM_UPDATED_IV, len);
}

static void maybe_interrupt(struct pair *pair)
{
    if (one_in(8))
        pair_duplicate(pair);
    if (one_in(8))
        compare_state(pair);
}

/* The key and the nonce, together or in either order. */
static void start(struct pair *pair, const struct message *m, bool with_key, bool encrypt)
{
    const size_t order = with_key ? random_below(3) : 0;
    if (order == 1)
        CHECK(pair_init(pair, m->key, NULL, encrypt));
    CHECK(pair_init(pair, with_key && order == 0 ? m->key : NULL, m->nonce, encrypt));
    if (order == 2)
        CHECK(pair_init(pair, m->key, NULL, -1));
}

static void read_tag(struct pair *pair, struct message *m)
{
    CHECK(pair_ctrl(pair, EVP_CTRL_AEAD_GET_TAG, (int)m->tag_len, m->tag, sizeof m->tag));
    memcpy(m->tag, pair->out, sizeof m->tag);
}

static void give_tag(struct pair *pair, const struct message *m)
{
    CHECK(pair_ctrl(pair, EVP_CTRL_AEAD_SET_TAG, (int)m->tag_len, m->tag, m->tag_len));
}

/* Returns whether it changed anything. */
static bool maybe_damage(struct message *m)
{
    if (!one_in(3))
        return false;
    m->tag[random_below(m->tag_len)] ^= (uint8_t)(1 << random_below(8));
    return true;
}

/* Feeds `data` in random pieces. Unless it is associated data, the output replaces it. */
static void feed(struct pair *pair, enum call call, uint8_t *data, size_t len)
{
    for (size_t done = 0, piece = 0; done < len; done += piece) {
        piece = one_in(4) ? len - done : random_length(len - done);
        CHECK(pair_call(pair, call == UPDATE && one_in(8) ? RAW : call, data + done, piece));
        memcpy(data + done, pair->out, pair->out_len);
        maybe_interrupt(pair);
    }
}

static bool run_gcm(struct pair *pair, struct message *m, bool encrypt)
{
    const bool tag_first = one_in(2);
    if (!encrypt && tag_first)
        give_tag(pair, m);
    feed(pair, UPDATE_AAD, m->aad, m->aad_len);
    feed(pair, UPDATE, m->text, m->len);
    if (!encrypt && !tag_first)
        give_tag(pair, m);
    return pair_call(pair, one_in(4) ? RAW : FINAL, NULL, 0);
}

void gcm_messages(struct pair *pair)
{
    struct message *m = &message;
    for (int i = 0; i < 3; i++) {
        const bool new_key = i == 0 || one_in(3);
        if (new_key)
            random_fill(m->key, sizeof m->key);
        random_message(m);
        m->nonce_len = one_in(3) ? 1 + random_below(MAX_NONCE) : 12;
        m->tag_len = one_in(2) ? 1 + random_below(16) : 16;

        CHECK(pair_ctrl(pair, EVP_CTRL_AEAD_SET_IVLEN, (int)m->nonce_len, NULL, 0));
        start(pair, m, new_key, true);
        CHECK(run_gcm(pair, m, true));
        read_tag(pair, m);
        /* A nonce is spent by its message. */
        CHECK(!pair_call(pair, UPDATE, m->nonce, 1));

        const bool damaged = maybe_damage(m);
        start(pair, m, one_in(2), false);
        CHECK(run_gcm(pair, m, false) == !damaged);
        CHECK(memcmp(m->text, plaintext, m->len) == 0);
    }
}

/* Calls in any order, so that many are refused. */
void gcm_calls(struct pair *pair)
{
    struct message *m = &message;
    random_fill(m->key, sizeof m->key);
    random_message(m);
    CHECK(!pair_call(pair, UPDATE, m->nonce, 16));
    start(pair, m, true, one_in(2));

    for (int step = 0; step < 25; step++) {
        const size_t len = random_below(40);
        random_fill(m->nonce, sizeof m->nonce);
        switch (random_below(10)) {
        case 0:
            start(pair, m, one_in(2), one_in(2));
            break;
        case 1:
            pair_call(pair, UPDATE_AAD, m->nonce, len);
            break;
        case 2:
            /* A failed one leaves OpenSSL's hash finished but its context open. */
            if (!pair_call(pair, FINAL, NULL, 0))
                start(pair, m, false, one_in(2));
            else
                pair_ctrl(pair, EVP_CTRL_AEAD_GET_TAG, (int)len / 2, m->nonce, 32);
            break;
        case 3:
            if (!EVP_CIPHER_CTX_is_encrypting(pair->ctx[OURS]))
                pair_ctrl(pair, EVP_CTRL_AEAD_SET_TAG, 8 + (int)len / 2, m->nonce, 32);
            break;
        case 4:
            pair_ctrl(pair, EVP_CTRL_AEAD_SET_IVLEN, one_in(4) ? MAX_NONCE + 1 : (int)len, NULL, 0);
            break;
        case 5:
            maybe_interrupt(pair);
            break;
        default:
            pair_call(pair, UPDATE, m->nonce, len);
        }
    }
}

static bool run_ccm(struct pair *pair, struct message *m)
{
    if (m->aad_len > 0 && one_in(8))
        CHECK(!pair_call(pair, UPDATE_AAD, m->aad, m->aad_len));
    if (m->aad_len > 0 || one_in(2))
        CHECK(pair_call(pair, UPDATE_AAD, NULL, m->len));
    if (m->aad_len > 0)
        CHECK(pair_call(pair, UPDATE_AAD, m->aad, m->aad_len));
    maybe_interrupt(pair);
    if (!pair_call(pair, one_in(4) ? RAW : UPDATE, m->text, m->len))
        return false;
    memcpy(m->text, pair->out, m->len);
    return true;
}

static void set_ccm_lengths(struct pair *pair, struct message *m)
{
    while (one_in(2) &&
           pair_ctrl(pair, EVP_CTRL_AEAD_SET_IVLEN, 5 + (int)random_below(11), NULL, 0)) {
    }
    while (one_in(2) &&
           pair_ctrl(pair, EVP_CTRL_AEAD_SET_TAG, 2 + (int)random_below(17), NULL, 0)) {
    }
    m->tag_len = (size_t)EVP_CIPHER_CTX_get_tag_length(pair->ctx[THEIRS]);
}

void ccm_messages(struct pair *pair)
{
    struct message *m = &message;
    random_fill(m->key, sizeof m->key);
    set_ccm_lengths(pair, m);
    CHECK(pair_init(pair, m->key, NULL, -1));
    /* Too late, which some programs get away with: the nonce is cut to the earlier length. */
    if (one_in(8))
        CHECK(pair_ctrl(pair, EVP_CTRL_AEAD_SET_IVLEN, 13, NULL, 0));

    for (int i = 0; i < 3; i++) {
        random_message(m);
        CHECK(pair_init(pair, NULL, m->nonce, true));
        CHECK(run_ccm(pair, m));
        if (one_in(2))
            CHECK(pair_call(pair, FINAL, NULL, 0));
        if (one_in(8))
            CHECK(!pair_ctrl(pair, EVP_CTRL_AEAD_GET_TAG, (int)m->tag_len - 2, m->tag, 16));
        read_tag(pair, m);
        CHECK(!pair_call(pair, UPDATE, m->nonce, 1));

        const bool damaged = maybe_damage(m);
        CHECK(pair_init(pair, NULL, m->nonce, false));
        give_tag(pair, m);
        CHECK(run_ccm(pair, m) == !damaged);
        if (damaged)
            return;
        CHECK(memcmp(m->text, plaintext, m->len) == 0);
        CHECK(pair_call(pair, FINAL, NULL, 0));
    }
}

static void start_tls(struct pair *pair, const struct message *m, bool encrypt)
{
    const bool ccm = EVP_CIPHER_get_mode(pair->cipher[OURS]) == EVP_CIPH_CCM_MODE;
    if (ccm) {
        CHECK(pair_ctrl(pair, EVP_CTRL_AEAD_SET_IVLEN, 12, NULL, 0));
        CHECK(pair_ctrl(pair, EVP_CTRL_AEAD_SET_TAG, (int)m->tag_len, NULL, 0));
    }
    CHECK(pair_init(pair, m->key, NULL, encrypt));
    CHECK(!pair_ctrl(pair, EVP_CTRL_AEAD_SET_IV_FIXED, one_in(2) ? 3 : 5, m->nonce, 12));
    /* Given 4 bytes, a GCM sender draws the other 8 at random. -1 gives it all 12. */
    CHECK(pair_ctrl(pair, EVP_CTRL_AEAD_SET_IV_FIXED, encrypt && !ccm ? -1 : 4, m->nonce, 12));
}

/* `len` is what the header says, and `room` what the record has beyond that. */
static bool run_record(struct pair *pair, uint8_t *record, size_t len, size_t room)
{
    uint8_t *header = message.aad;
    header[11] = (uint8_t)(len >> 8);
    header[12] = (uint8_t)len;
    CHECK(pair_ctrl(pair, EVP_CTRL_AEAD_TLS1_AAD, EVP_AEAD_TLS1_AAD_LEN, header, 13));
    pair_compare_number(pair, OSSL_CIPHER_PARAM_AEAD_TLS1_AAD_PAD);
    if (one_in(4))
        pair_duplicate(pair);
    if (!pair_record(pair, one_in(4) ? RAW : UPDATE, record, len + room, 0))
        return false;
    memcpy(record, pair->out, pair->out_len);
    return true;
}

/* SSH's way to use GCM: the context counts the nonces, and the caller does the rest. */
static void run_counted_message(struct pair *pair, struct message *m)
{
    CHECK(pair_ctrl(pair, EVP_CTRL_GCM_IV_GEN, 1 + (int)random_below(12), m->nonce, 12));
    CHECK(pair_call(pair, RAW, m->nonce, random_below(MAX_NONCE)));
    CHECK(pair_call(pair, RAW, NULL, 0));
    CHECK(pair_ctrl(pair, EVP_CTRL_AEAD_GET_TAG, 16, m->tag, sizeof m->tag));
}

void aead_tls_records(struct pair *pair)
{
    enum { RECORDS = 3, EXPLICIT = 8 };
    static uint8_t records[RECORDS][MAX_DATA];
    struct message *m = &message;
    const bool gcm = EVP_CIPHER_get_mode(pair->cipher[OURS]) == EVP_CIPH_GCM_MODE;
    random_fill(m->key, sizeof m->key);
    random_message(m);
    random_fill(m->aad, EVP_AEAD_TLS1_AAD_LEN);
    m->tag_len = gcm || one_in(2) ? 16 : 8;
    if (one_in(2))
        memset(m->nonce + 4 + random_below(8), 0xff, 8); /* so that the counter carries */

    start_tls(pair, m, true);
    for (int i = 0; i < RECORDS; i++) {
        memcpy(records[i] + EXPLICIT, plaintext, m->len);
        CHECK(run_record(pair, records[i], EXPLICIT + m->len, m->tag_len));
        if (gcm && one_in(3))
            run_counted_message(pair, m);
    }

    start_tls(pair, m, false);
    const size_t len = EXPLICIT + m->len + m->tag_len;
    for (int i = 0; i < RECORDS; i++) {
        const bool damaged = one_in(3);
        if (damaged)
            records[i][random_below(len)] ^= 1;
        CHECK(run_record(pair, records[i], len, 0) == !damaged);
        CHECK(damaged || memcmp(records[i] + EXPLICIT, plaintext, m->len) == 0);
    }
    /* A header that is too short, and one whose record is. */
    memset(m->aad + 11, 0, 2);
    CHECK(!pair_ctrl(pair, EVP_CTRL_AEAD_TLS1_AAD, 12, m->aad, 13));
    CHECK(!pair_ctrl(pair, EVP_CTRL_AEAD_TLS1_AAD, 13, m->aad, 13));
}
