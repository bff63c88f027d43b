#include "pair.h"

#include "harness.h"

#include <openssl/core_names.h>
#include <openssl/err.h>

#include <string.h>

enum { CANARY = 0xa5, MARGIN = 64 };

/* What one side's call gave. */
struct result {
    int status;
    int len;
    unsigned long error;
    uint8_t bytes[MAX_DATA + 2 * MARGIN];
};

static struct result results[SIDES];

static void note_status(int side, int status)
{
    results[side].status = status;
    results[side].error = ERR_peek_error();
    ERR_clear_error();
}

/* Compares the two results, with `len` bytes of each if the call succeeded. */
static bool agree(struct pair *pair, bool succeeded, size_t len)
{
    log_step("    status %d and %d", results[THEIRS].status, results[OURS].status);
    CHECK(results[THEIRS].status == results[OURS].status);
    pair->out_len = succeeded ? len : 0;
    CHECK(memcmp(results[THEIRS].bytes, results[OURS].bytes, pair->out_len) == 0);
    memcpy(pair->out, results[OURS].bytes, pair->out_len);
    return succeeded;
}

void pair_open(struct pair *pair, const char *name)
{
    *pair =
        (struct pair){.cipher = {fetch_cipher("default", name), fetch_cipher("fastaria", name)}};
}

void pair_close(struct pair *pair)
{
    for (int side = 0; side < SIDES; side++) {
        EVP_CIPHER_CTX_free(pair->ctx[side]);
        EVP_CIPHER_free(pair->cipher[side]);
    }
}

void pair_reset(struct pair *pair)
{
    const bool encrypt = one_in(2);
    log_step("new %s, encrypt %d", EVP_CIPHER_get0_name(pair->cipher[OURS]), encrypt);
    pair->length_in_bits = false;
    for (int side = 0; side < SIDES; side++) {
        EVP_CIPHER_CTX_free(pair->ctx[side]);
        pair->ctx[side] = EVP_CIPHER_CTX_new();
        CHECK(EVP_CipherInit_ex2(pair->ctx[side], pair->cipher[side], NULL, NULL, encrypt, NULL));
    }
}

bool pair_init(struct pair *pair, const uint8_t *key, const uint8_t *iv, int encrypt)
{
    log_step("init: key %d, iv %d, encrypt %d", key != NULL, iv != NULL, encrypt);
    for (int side = 0; side < SIDES; side++)
        note_status(side, EVP_CipherInit_ex2(pair->ctx[side], NULL, key, iv, encrypt, NULL));
    return agree(pair, results[OURS].status > 0, 0);
}

/* Makes the call, and returns whether it succeeded. */
static bool call_side(struct pair *pair, int side, enum call call, uint8_t *out, const uint8_t *in,
                      size_t len)
{
    EVP_CIPHER_CTX *ctx = pair->ctx[side];
    int *out_len = &results[side].len;
    if (call == RAW) {
        *out_len = EVP_Cipher(ctx, out, in, (unsigned)len);
        note_status(side, *out_len);
        /* It returns the length, or 1 for none. */
        *out_len = len == 0 && *out_len == 1 ? 0 : *out_len;
        return results[side].status >= 0;
    }
    note_status(side, call == FINAL ? EVP_CipherFinal_ex(ctx, out, out_len)
                                    : EVP_CipherUpdate(ctx, out, out_len, in, (int)len));
    return results[side].status > 0;
}

static size_t byte_count(const struct pair *pair, size_t len)
{
    return pair->length_in_bits ? (len + 7) / 8 : len;
}

/* The reference's buffers are always apart, since in place it overwrites unread input whenever part
 * of a block is waiting. Its output starts as ours does, since CFB1 keeps the bits past the end. */
static bool call_both(struct pair *pair, enum call call, const uint8_t *in, size_t len)
{
    static uint8_t arena[MAX_DATA + 4 * MARGIN];
    enum { APART, IN_PLACE, LAGGING } placement = in ? random_below(3) : APART;
    if (placement == LAGGING && pair->length_in_bits)
        placement = IN_PLACE;
    const size_t in_bytes = byte_count(pair, len);
    uint8_t *out = arena + random_below(MARGIN);
    uint8_t *our_in = placement == LAGGING ? out + 1 + random_below(32) : out;

    log_step("    placement %d", placement);
    memset(out, CANARY, in_bytes + 2 * MARGIN);
    if (placement != APART)
        memcpy(our_in, in, in_bytes);
    memcpy(results[THEIRS].bytes, out, in_bytes + MARGIN);

    call_side(pair, THEIRS, call, results[THEIRS].bytes, in, len);
    const bool succeeded = call_side(pair, OURS, call, out, placement == APART ? in : our_in, len);
    memcpy(results[OURS].bytes, out, in_bytes + MARGIN);

    /* Callers size their buffers by what OpenSSL writes, whatever room EVP claims for them. */
    if (succeeded && placement == APART)
        for (size_t i = byte_count(pair, (size_t)results[OURS].len); i < in_bytes + MARGIN; i++)
            CHECK(out[i] == CANARY);
    return succeeded;
}

bool pair_call(struct pair *pair, enum call call, const uint8_t *in, size_t len)
{
    static const char *const names[] = {"update", "update without output", "raw", "final"};
    log_step("%s: input %d, length %zu", names[call], in != NULL, len);
    bool succeeded = false;
    if (call == UPDATE_AAD) {
        for (int side = 0; side < SIDES; side++)
            succeeded = call_side(pair, side, UPDATE, NULL, in, len);
    } else {
        succeeded = call_both(pair, call, in, len);
    }
    if (succeeded && results[THEIRS].status == results[OURS].status)
        CHECK(results[THEIRS].len == results[OURS].len);
    const size_t written = call == UPDATE_AAD ? 0 : byte_count(pair, (size_t)results[OURS].len);
    return agree(pair, succeeded, written);
}

bool pair_record(struct pair *pair, enum call call, const uint8_t *in, size_t len, size_t growth)
{
    log_step("record: call %d, length %zu", call, len);
    bool succeeded = false;
    for (int side = 0; side < SIDES; side++) {
        uint8_t *record = results[side].bytes;
        memset(record + len, CANARY, growth);
        memcpy(record, in, len);
        succeeded = call_side(pair, side, call, record, record, len);
    }
    agree(pair, succeeded, len + growth);
    CHECK(!succeeded || results[THEIRS].len == results[OURS].len);
    return succeeded;
}

bool pair_ctrl(struct pair *pair, int type, int argument, const uint8_t *data, size_t len)
{
    log_step("ctrl 0x%x: argument %d, data %d", (unsigned)type, argument, data != NULL);
    for (int side = 0; side < SIDES; side++) {
        uint8_t *copy = data ? memcpy(results[side].bytes, data, len) : NULL;
        note_status(side, EVP_CIPHER_CTX_ctrl(pair->ctx[side], type, argument, copy));
    }
    return agree(pair, results[OURS].status > 0, len);
}

bool pair_set(struct pair *pair, const char *name, unsigned value)
{
    log_step("set %s to %u", name, value);
    const OSSL_PARAM params[] = {OSSL_PARAM_uint(name, &value), OSSL_PARAM_END};
    for (int side = 0; side < SIDES; side++)
        note_status(side, EVP_CIPHER_CTX_set_params(pair->ctx[side], params));
    return agree(pair, results[OURS].status > 0, 0);
}

static bool compare_param(struct pair *pair, const char *name, unsigned type, size_t len)
{
    log_step("get %s", name);
    size_t sizes[SIDES];
    for (int side = 0; side < SIDES; side++) {
        OSSL_PARAM params[] = {OSSL_PARAM_DEFN(name, type, results[side].bytes, len),
                               OSSL_PARAM_END};
        memset(results[side].bytes, CANARY, len);
        note_status(side, EVP_CIPHER_CTX_get_params(pair->ctx[side], params));
        sizes[side] = params[0].return_size;
    }
    const bool succeeded = agree(pair, results[OURS].status > 0, len);
    CHECK(!succeeded || sizes[THEIRS] == sizes[OURS]);
    return succeeded;
}

void pair_compare_number(struct pair *pair, const char *name)
{
    CHECK(compare_param(pair, name, OSSL_PARAM_UNSIGNED_INTEGER, sizeof(size_t)));
}

bool pair_compare_bytes(struct pair *pair, const char *name, size_t len)
{
    return compare_param(pair, name, OSSL_PARAM_OCTET_STRING, len);
}

void pair_compare_tls_mac(struct pair *pair, size_t len)
{
    log_step("get the TLS MAC");
    void *macs[SIDES];
    for (int side = 0; side < SIDES; side++) {
        OSSL_PARAM params[] = {OSSL_PARAM_octet_ptr(OSSL_CIPHER_PARAM_TLS_MAC, &macs[side], len),
                               OSSL_PARAM_END};
        CHECK(EVP_CIPHER_CTX_get_params(pair->ctx[side], params));
    }
    pair->out_len = len;
    memcpy(pair->out, macs[OURS], len);
    CHECK(memcmp(macs[THEIRS], macs[OURS], len) == 0);
}

void pair_compare_last_error(void)
{
    log_step("errors %lx and %lx", results[THEIRS].error, results[OURS].error);
    CHECK(results[THEIRS].error == results[OURS].error);
}

void pair_duplicate(struct pair *pair)
{
    log_step("duplicate");
    for (int side = 0; side < SIDES; side++) {
        EVP_CIPHER_CTX *copy = EVP_CIPHER_CTX_new();
        CHECK(EVP_CIPHER_CTX_copy(copy, pair->ctx[side]));
        EVP_CIPHER_CTX_free(pair->ctx[side]);
        pair->ctx[side] = copy;
    }
}
