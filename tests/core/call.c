#include "core/call.h"

#include <string.h>

static struct {
    struct guard key, iv, aad, in, out, tag;
} guards;

bool mode_is_xts(enum mode mode)
{
    return mode == MODE_XTS || mode == MODE_AES_XTS;
}

int stream_mode(enum mode mode)
{
    static const int modes[MODE_COUNT] = {
        [MODE_ECB] = FASTARIA_MODE_ECB,
        [MODE_CBC] = FASTARIA_MODE_CBC,
        [MODE_CBC_PKCS7] = FASTARIA_MODE_CBC_PKCS7,
        [MODE_CFB1] = FASTARIA_MODE_CFB1,
        [MODE_CFB8] = FASTARIA_MODE_CFB8,
        [MODE_CFB128] = FASTARIA_MODE_CFB128,
        [MODE_OFB] = FASTARIA_MODE_OFB,
        [MODE_CTR] = FASTARIA_MODE_CTR,
    };
    return modes[mode];
}

int key_for(union any_key *key, const struct vector *vector)
{
    const size_t len = vector->key.len;
    const uint8_t *bytes = guard_copy(&guards.key, PLACE_AT_END, vector->key.data, len);
    if (mode_is_xts(vector->mode))
        return fastaria_xts_key_init(
            &key->xts, vector->mode == MODE_XTS ? FASTARIA_ARIA : FASTARIA_AES, bytes, len);
    if (vector->mode != MODE_GCM)
        return fastaria_key_init(&key->plain, bytes, len);
    const int status = fastaria_gcm_key_init(&key->gcm, bytes, len);
    if (status != FASTARIA_OK || vector->tag.len >= 12)
        return status;
    return fastaria_gcm_key_allow_short_tags(&key->gcm);
}

static struct bytes input_of(const struct vector *vector, int direction)
{
    return direction == FASTARIA_ENCRYPT || vector->mode == MODE_CMAC ? vector->pt : vector->ct;
}

static struct bytes output_of(const struct vector *vector, int direction)
{
    return direction == FASTARIA_ENCRYPT || vector->mode == MODE_CMAC ? vector->ct : vector->pt;
}

/* The least that the header says is enough. */
static size_t room_for(const struct vector *vector, int direction)
{
    const size_t len = vector->ct.len;
    if (direction == FASTARIA_DECRYPT && (vector->mode == MODE_KW || vector->mode == MODE_KWP))
        return len < 8 ? 0 : len - 8;
    return len;
}

static struct bytes placed(struct guard *guard, enum placement placement, struct bytes bytes)
{
    return (struct bytes){guard_copy(guard, placement, bytes.data, bytes.len), bytes.len};
}

struct call call_for(const struct vector *vector, int direction, enum placement placement,
                     bool in_place)
{
    const struct bytes input = input_of(vector, direction);
    const size_t room = room_for(vector, direction);
    struct call call = {
        .mode = vector->mode,
        .direction = direction,
        .iv = placed(&guards.iv, placement, vector->iv),
        .aad = placed(&guards.aad, placement, vector->aad),
        .in = placed(&guards.in, placement, input),
        .tag = placed(&guards.tag, placement, vector->tag),
    };
    const size_t capacity = in_place && input.len > room ? input.len : room;
    call.out = (struct bytes){guard_place(&guards.out, placement, capacity), room};
    if (in_place)
        call.in.data = memcpy(call.out.data, input.data, input.len);
    if (direction == FASTARIA_ENCRYPT)
        memset(call.tag.data, GUARD_FILL, call.tag.len);
    return call;
}

/* PKCS#7 has no one-shot call. */
static int run_padded(struct call *c, const fastaria_key *key)
{
    fastaria_stream stream;
    size_t first = c->out.len;
    int status =
        fastaria_stream_init(&stream, key, FASTARIA_MODE_CBC_PKCS7, c->direction, c->iv.data);
    if (status == FASTARIA_OK)
        status = fastaria_stream_update(&stream, c->out.data, &first, c->in.data, c->in.len);
    if (status != FASTARIA_OK)
        return status;
    size_t last = c->out.len - first;
    status = fastaria_stream_final(&stream, c->out.data + first, &last);
    c->out.len = first + last;
    return status;
}

int call_run(struct call *call, const void *key)
{
#define EITHER(encrypt, decrypt, ...)                                                              \
    (call->direction == FASTARIA_ENCRYPT ? fastaria_##encrypt(__VA_ARGS__)                         \
                                         : fastaria_##decrypt(__VA_ARGS__))
#define BYTES(field) call->field.data, call->field.len
    uint8_t *iv = call->iv.data;
    uint8_t *out = call->out.data;
    switch (call->mode) {
    case MODE_ECB:
        return EITHER(ecb_encrypt, ecb_decrypt, key, out, BYTES(in));
    case MODE_CBC:
        return EITHER(cbc_encrypt, cbc_decrypt, key, iv, out, BYTES(in));
    case MODE_CBC_PKCS7:
        return run_padded(call, key);
    case MODE_CFB1:
        return EITHER(cfb_encrypt, cfb_decrypt, key, 1, iv, out, BYTES(in));
    case MODE_CFB8:
        return EITHER(cfb_encrypt, cfb_decrypt, key, 8, iv, out, BYTES(in));
    case MODE_CFB128:
        return EITHER(cfb_encrypt, cfb_decrypt, key, 128, iv, out, BYTES(in));
    case MODE_OFB:
        return fastaria_ofb_crypt(key, iv, out, BYTES(in));
    case MODE_CTR:
        return fastaria_ctr_crypt(key, iv, 0, out, BYTES(in));
    case MODE_GCM:
        return EITHER(gcm_seal, gcm_open, key, BYTES(iv), BYTES(aad), out, BYTES(in), BYTES(tag));
    case MODE_CCM:
        return EITHER(ccm_seal, ccm_open, key, BYTES(iv), BYTES(aad), out, BYTES(in), BYTES(tag));
    case MODE_CMAC:
        return EITHER(cmac, cmac_verify, key, BYTES(in), BYTES(tag));
    case MODE_KW:
        return EITHER(kw_wrap, kw_unwrap, key, out, &call->out.len, BYTES(in));
    case MODE_KWP:
        return EITHER(kwp_wrap, kwp_unwrap, key, out, &call->out.len, BYTES(in));
    default:
        return EITHER(xts_encrypt, xts_decrypt, key, iv, out, BYTES(in));
    }
}

void call_check(struct call *call, const union any_key *key, const struct vector *vector)
{
    const struct bytes want = output_of(vector, call->direction);
    const uint8_t *ciphertext = call->out.data;
    const uint8_t *plaintext = call->out.data;
    CHECK_OK(call_run(call, key));
    CHECK_INT(call->out.len, want.len);
    if (call->direction == FASTARIA_ENCRYPT)
        CHECK_BYTES(ciphertext, want.data, want.len);
    else
        CHECK_BYTES(plaintext, want.data, want.len);
    CHECK_BYTES(call->tag.data, vector->tag.data, vector->tag.len);

    if (call->in.data != call->out.data)
        CHECK_BYTES(call->in.data, input_of(vector, call->direction).data, call->in.len);
    guard_check(&guards.out);
    guard_check(&guards.iv);
    guard_check(&guards.tag);
}

void check_with_key(const union any_key *key, const struct vector *vector)
{
    FOR_EACH_DIRECTION (direction) {
        const bool in_place = random_below(2);
        struct call call = call_for(vector, direction, PLACE_AT_END, in_place);
        call_check(&call, key, vector);
        call = call_for(vector, direction, random_below(3) ? PLACE_ANYWHERE : PLACE_AT_START,
                        !in_place);
        call_check(&call, key, vector);
    }
}

void check_vector(const struct vector *vector)
{
    FOR_EACH_BACKEND (backend) {
        union any_key key;
        CHECK_OK(key_for(&key, vector));
        check_with_key(&key, vector);
    }
}

void describe(const struct vector *v)
{
    test_context("%s, %zu bytes, with key %zu, IV %zu, associated data %zu, tag %zu",
                 mode_names[v->mode], v->pt.len, v->key.len, v->iv.len, v->aad.len, v->tag.len);
}

struct vector vector_solved(enum mode mode, size_t len)
{
    struct vector vector = vector_random(mode, mode_round_up(mode, len));
    reference_encrypt(&vector);
    describe(&vector);
    return vector;
}
