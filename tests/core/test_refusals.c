/* Wrong calls get the right code, and write nothing. */
#include "core/tests.h"
#include "modes/private.h"

enum { LEN = 48 };

/* Everything that a call could write to, in one piece. */
static struct world {
    union any_key key;
    fastaria_stream stream;
    fastaria_gcm_stream gcm;
    fastaria_cmac_stream cmac;
    uint8_t iv[64], aad[64], tag[16], data[4 * LEN];
    size_t room;
} world, before;

#define CHECK_REFUSED(call, want)                                                                  \
    do {                                                                                           \
        memcpy(&before, &world, sizeof world);                                                     \
        CHECK_INT(call, want);                                                                     \
        CHECK_BYTES(&world, &before, sizeof world);                                                \
    } while (0)

/* A call that would be accepted, from the middle of `data` to its end. */
static struct call good_call(enum mode mode, int direction, size_t len)
{
    struct vector vector = vector_random(mode, len);
    vector_resize(&vector.aad, mode == MODE_GCM || mode == MODE_CCM ? 5 : 0);
    describe(&vector);
    random_fill(&world, sizeof world);
    CHECK_OK(key_for(&world.key, &vector));
    const struct call call = {
        .mode = mode,
        .direction = direction,
        .iv = {world.iv, vector.iv.len},
        .aad = {world.aad, vector.aad.len},
        .tag = {world.tag, vector.tag.len},
        .in = {world.data + LEN, len},
        .out = {world.data + 2 * LEN + 8, LEN + 16},
    };
    vector_free(&vector);
    return call;
}

static void check_unset_keys(enum mode mode, int direction)
{
    struct call call = good_call(mode, direction, LEN);
    struct call empty = call;
    empty.in.len = mode_round_up(mode, 0);
    CHECK_REFUSED(call_run(&call, NULL), FASTARIA_ERR_ARGUMENT);
    fastaria_wipe(&world.key, sizeof world.key);
    CHECK_REFUSED(call_run(&call, &world.key), FASTARIA_ERR_KEY_NOT_SET);
    CHECK_REFUSED(call_run(&empty, &world.key), FASTARIA_ERR_KEY_NOT_SET);

    /* A key of another kind, which only a cast can pass. */
    good_call(mode == MODE_GCM ? MODE_XTS : MODE_GCM, direction, LEN);
    CHECK_REFUSED(call_run(&call, &world.key), FASTARIA_ERR_KEY_NOT_SET);
}

static void check_null_buffers(enum mode mode, int direction)
{
    const struct call good = good_call(mode, direction, LEN);
    struct call call;
    struct bytes *const fields[] = {&call.iv, &call.aad, &call.in, &call.tag, &call.out};
    for (size_t i = 0; i < FA_COUNT(fields); i++) {
        call = good;
        fields[i]->data = NULL;
        if (fields[i]->len > 0 && (mode != MODE_CMAC || fields[i] != &call.out))
            CHECK_REFUSED(call_run(&call, &world.key), FASTARIA_ERR_ARGUMENT);
    }
}

static void check_null_and_empty(enum mode mode)
{
    if (mode_round_up(mode, 0) != 0 || mode == MODE_CBC_PKCS7)
        return;
    struct call call = good_call(mode, FASTARIA_ENCRYPT, 0);
    call.in = call.out = call.aad = (struct bytes){NULL, 0};
    memcpy(&before, &world, sizeof world);
    CHECK_OK(call_run(&call, &world.key));
    call.direction = FASTARIA_DECRYPT;
    CHECK_OK(call_run(&call, &world.key));
    CHECK_BYTES(world.iv, before.iv, sizeof world.iv);
}

/* Every overlap from one byte to all but one, on both sides. Buffers that only touch are fine. */
static void check_overlap(enum mode mode, int direction)
{
    if (mode == MODE_CMAC || mode == MODE_CBC_PKCS7)
        return;
    const struct call good = good_call(mode, direction, LEN);
    const bool wraps = mode == MODE_KW || mode == MODE_KWP;
    const int out_len = LEN + (!wraps ? 0 : direction == FASTARIA_ENCRYPT ? 8 : -8);
    for (int shift = -out_len; shift <= LEN; shift++) {
        struct call call = good;
        call.in.data = world.data + LEN + 8;
        call.out = (struct bytes){call.in.data + shift, (size_t)out_len};
        if (shift == -out_len || shift == 0 || shift == LEN) {
            const int status = call_run(&call, &world.key);
            CHECK(status == FASTARIA_OK || status == FASTARIA_ERR_AUTH);
        } else {
            CHECK_REFUSED(call_run(&call, &world.key), FASTARIA_ERR_OVERLAP);
        }
    }
}

static void check_wrap_room(enum mode mode, size_t len, size_t wrapped_len)
{
    struct call call = good_call(mode, FASTARIA_ENCRYPT, len);
    call.out.len = wrapped_len - 1;
    CHECK_REFUSED(call_run(&call, &world.key), FASTARIA_ERR_NO_ROOM);
    CHECK_INT(call.out.len, wrapped_len - 1);
    call = good_call(mode, FASTARIA_DECRYPT, wrapped_len);
    call.out.len = wrapped_len - 9;
    CHECK_REFUSED(call_run(&call, &world.key), FASTARIA_ERR_NO_ROOM);
    CHECK_REFUSED(fastaria_kw_wrap(&world.key.plain, world.data, NULL, world.data, 16),
                  FASTARIA_ERR_ARGUMENT);
}

static void check_key_arguments(void)
{
    uint8_t *data = world.data;
    good_call(MODE_CFB8, FASTARIA_ENCRYPT, LEN);
    for (unsigned bits = 0; bits <= 256; bits++) {
        if (bits == 1 || bits == 8 || bits == 128)
            continue;
        CHECK_REFUSED(fastaria_cfb_encrypt(&world.key.plain, bits, world.iv, data, data, LEN),
                      FASTARIA_ERR_ARGUMENT);
        CHECK_REFUSED(fastaria_cfb_decrypt(&world.key.plain, bits, world.iv, data, data, LEN),
                      FASTARIA_ERR_ARGUMENT);
    }
    CHECK_REFUSED(fastaria_key_init(NULL, data, 16), FASTARIA_ERR_ARGUMENT);
    CHECK_REFUSED(fastaria_key_init(&world.key.plain, NULL, 16), FASTARIA_ERR_ARGUMENT);
    CHECK_REFUSED(fastaria_gcm_key_init(NULL, data, 16), FASTARIA_ERR_ARGUMENT);
    CHECK_REFUSED(fastaria_gcm_key_init(&world.key.gcm, NULL, 16), FASTARIA_ERR_ARGUMENT);
    CHECK_REFUSED(fastaria_xts_key_init(NULL, FASTARIA_AES, data, 32), FASTARIA_ERR_ARGUMENT);
    CHECK_REFUSED(fastaria_xts_key_init(&world.key.xts, FASTARIA_AES, NULL, 32),
                  FASTARIA_ERR_ARGUMENT);
    CHECK_REFUSED(fastaria_xts_key_init(&world.key.xts, 0, data, 32), FASTARIA_ERR_ARGUMENT);
    CHECK_REFUSED(fastaria_xts_key_init(&world.key.xts, 3, data, 32), FASTARIA_ERR_ARGUMENT);
    CHECK_REFUSED(fastaria_pkcs7_unpad(NULL, 16, &world.room), FASTARIA_ERR_ARGUMENT);
    CHECK_REFUSED(fastaria_pkcs7_unpad(data, 16, NULL), FASTARIA_ERR_ARGUMENT);
}

/* The calls that call_run() does not reach. */
static void check_other_calls(void)
{
    uint8_t *data = world.data;
    const fastaria_xts_key *xts = &world.key.xts;
    struct fa_xts_round_keys keys;
    good_call(MODE_XTS, FASTARIA_ENCRYPT, LEN);
    CHECK_REFUSED(fastaria_xts_encrypt_sectors(xts, 0, 1, 16, data + 16, data, LEN),
                  FASTARIA_ERR_OVERLAP);
    CHECK_REFUSED(fastaria_xts_decrypt_sectors(xts, 0, 1, 16, NULL, data, LEN),
                  FASTARIA_ERR_ARGUMENT);
    CHECK_OK(fastaria_xts_encrypt_sectors(xts, 0, 1, 512, NULL, NULL, 0));
    CHECK_REFUSED(fastaria_private_xts_from(xts, 0, world.iv, 0, data, data, LEN),
                  FASTARIA_ERR_ARGUMENT);

    const int unset = FASTARIA_ERR_KEY_NOT_SET;
    memset(&world.key, 0, sizeof world.key);
    CHECK_REFUSED(fastaria_xts_encrypt_sectors(xts, 0, 1, 16, data, data, LEN), unset);
    CHECK_REFUSED(fastaria_xts_decrypt_sectors(xts, 0, 1, 16, data, data, LEN), unset);
    CHECK_REFUSED(fastaria_private_xts_from(xts, FASTARIA_DECRYPT, data, 0, data, data, LEN),
                  unset);
    CHECK_REFUSED(fastaria_private_xts_round_keys(xts, FASTARIA_DECRYPT, &keys), unset);
    CHECK_REFUSED(fastaria_private_use_portable(&world.key, true), unset);
    CHECK_REFUSED(fastaria_gcm_key_allow_short_tags(&world.key.gcm), unset);
    CHECK_REFUSED(fastaria_gcm_stream_init(&world.gcm, &world.key.gcm, world.iv, 12), unset);
    CHECK_REFUSED(fastaria_cmac_stream_init(&world.cmac, &world.key.plain), unset);
    CHECK(!fastaria_private_round_keys(&world.key.plain, FASTARIA_ENCRYPT));
}

static int start(int mode, int direction)
{
    return fastaria_stream_init(&world.stream, &world.key.plain, mode, direction, world.iv);
}

static int update(size_t room, size_t shift, size_t len)
{
    const size_t given = room;
    const int status =
        fastaria_stream_update(&world.stream, world.data + shift, &room, world.data, len);
    CHECK(status == FASTARIA_OK || room == given);
    return status;
}

static int final(size_t room)
{
    return fastaria_stream_final(&world.stream, world.data, &room);
}

static void check_stream(int mode, int direction)
{
    const bool blocks = mode <= FASTARIA_MODE_CBC_PKCS7;
    const bool padded = mode == FASTARIA_MODE_ECB_PKCS7 || mode == FASTARIA_MODE_CBC_PKCS7;
    good_call(MODE_CBC, direction, LEN);
    test_context("stream mode %d, direction %d", mode, direction);
    CHECK_REFUSED(update(LEN, 0, 1), FASTARIA_ERR_STATE);
    CHECK_REFUSED(start(0, direction), FASTARIA_ERR_ARGUMENT);
    CHECK_REFUSED(start(FASTARIA_MODE_OFB + 1, direction), FASTARIA_ERR_ARGUMENT);
    CHECK_REFUSED(start(mode, 0), FASTARIA_ERR_ARGUMENT);
    CHECK_REFUSED(start(mode, 3), FASTARIA_ERR_ARGUMENT);

    CHECK_OK(start(mode, direction));
    CHECK_OK(update(LEN, 0, 5));
    CHECK_OK(fastaria_stream_update(&world.stream, NULL, &(size_t){0}, NULL, 0));
    CHECK_REFUSED(update(blocks ? 31 : 32, 0, 33), FASTARIA_ERR_NO_ROOM);
    CHECK_REFUSED(update(LEN, 1, 33), FASTARIA_ERR_OVERLAP);
    CHECK_REFUSED(fastaria_stream_update(&world.stream, world.data, NULL, world.data, 1),
                  FASTARIA_ERR_ARGUMENT);
    if (padded)
        CHECK_REFUSED(final(15), FASTARIA_ERR_NO_ROOM);

    /* Five bytes are a whole message only in a stream mode, or with padding to come. */
    const bool whole = !blocks || (padded && direction == FASTARIA_ENCRYPT);
    CHECK_INT(final(padded ? 16 : 0), whole ? FASTARIA_OK : FASTARIA_ERR_LENGTH);
    CHECK_FILLED(&world.stream, 0, sizeof world.stream);
    CHECK_REFUSED(update(LEN, 0, 0), FASTARIA_ERR_STATE);
    CHECK_REFUSED(final(16), FASTARIA_ERR_STATE);
}

static void check_gcm_stream(void)
{
    fastaria_gcm_stream *stream = &world.gcm;
    uint8_t *data = world.data;
    const int state = FASTARIA_ERR_STATE;
    good_call(MODE_GCM, FASTARIA_ENCRYPT, LEN);
    CHECK_REFUSED(fastaria_gcm_stream_init(stream, &world.key.gcm, world.iv, 0),
                  FASTARIA_ERR_NONCE_LENGTH);

    CHECK_OK(fastaria_gcm_stream_init(stream, &world.key.gcm, world.iv, 12));
    CHECK_OK(fastaria_gcm_stream_aad(stream, NULL, 0));
    CHECK_REFUSED(fastaria_gcm_stream_aad(stream, NULL, 1), FASTARIA_ERR_ARGUMENT);
    CHECK_REFUSED(fastaria_gcm_stream_encrypt(stream, data + 1, data, 2), FASTARIA_ERR_OVERLAP);
    CHECK_OK(fastaria_gcm_stream_encrypt(stream, data, data, 5));
    CHECK_OK(fastaria_gcm_stream_encrypt(stream, NULL, NULL, 0));
    CHECK_REFUSED(fastaria_gcm_stream_aad(stream, data, 1), state);
    CHECK_REFUSED(fastaria_gcm_stream_decrypt_unverified(stream, data, data, 1), state);
    CHECK_REFUSED(fastaria_gcm_stream_verify(stream, world.tag, 16), state);
    CHECK_REFUSED(fastaria_gcm_stream_tag(stream, NULL, 16), FASTARIA_ERR_ARGUMENT);
    CHECK_OK(fastaria_gcm_stream_tag(stream, world.tag, 16));
    CHECK_REFUSED(fastaria_gcm_stream_aad(stream, data, 1), state);
    CHECK_REFUSED(fastaria_gcm_stream_encrypt(stream, data, data, 1), state);
    CHECK_REFUSED(fastaria_gcm_stream_tag(stream, world.tag, 16), state);

    /* A decrypting stream must not hand out the tag of a forged message. */
    CHECK_OK(fastaria_gcm_stream_init(stream, &world.key.gcm, world.iv, 12));
    CHECK_OK(fastaria_gcm_stream_decrypt_unverified(stream, data, data, 5));
    CHECK_REFUSED(fastaria_gcm_stream_encrypt(stream, data, data, 1), state);
    CHECK_REFUSED(fastaria_gcm_stream_tag(stream, world.tag, 16), state);
    CHECK_OK(fastaria_gcm_stream_verify(stream, world.tag, 16));
    CHECK_REFUSED(fastaria_gcm_stream_verify(stream, world.tag, 16), state);
}

static void check_cmac_stream(void)
{
    fastaria_cmac_stream *stream = &world.cmac;
    good_call(MODE_CMAC, FASTARIA_ENCRYPT, LEN);
    CHECK_REFUSED(fastaria_cmac_stream_init(NULL, &world.key.plain), FASTARIA_ERR_ARGUMENT);
    CHECK_OK(fastaria_cmac_stream_init(stream, &world.key.plain));
    CHECK_OK(fastaria_cmac_stream_update(stream, NULL, 0));
    CHECK_REFUSED(fastaria_cmac_stream_update(stream, NULL, 1), FASTARIA_ERR_ARGUMENT);
    CHECK_REFUSED(fastaria_cmac_stream_tag(stream, NULL, 16), FASTARIA_ERR_ARGUMENT);
    CHECK_REFUSED(fastaria_cmac_stream_tag(stream, world.tag, 17), FASTARIA_ERR_TAG_LENGTH);
    CHECK_REFUSED(fastaria_cmac_stream_verify(stream, world.tag, 7), FASTARIA_ERR_TAG_LENGTH);
    CHECK_OK(fastaria_cmac_stream_tag(stream, world.tag, 16));
    CHECK_REFUSED(fastaria_cmac_stream_update(stream, world.data, 1), FASTARIA_ERR_STATE);
    CHECK_REFUSED(fastaria_cmac_stream_verify(stream, world.tag, 16), FASTARIA_ERR_STATE);
}

/* Each code has a description of its own. */
static void check_descriptions(void)
{
    const char *unknown = fastaria_strerror(-1000);
    CHECK(unknown && fastaria_strerror(INT32_MIN) && fastaria_strerror(INT32_MAX));
    for (int code = FASTARIA_OK; code >= FASTARIA_ERR_NOT_FOUND; code--) {
        if (code < FASTARIA_ERR_ROWS && code > FASTARIA_ERR_MEMORY)
            continue;
        test_context("code %d", code);
        CHECK(strcmp(fastaria_strerror(code), unknown) != 0);
        for (int other = FASTARIA_OK; other > code; other--)
            CHECK(strcmp(fastaria_strerror(code), fastaria_strerror(other)) != 0);
    }
}

void test_refusals(void)
{
    FOR_EACH_BACKEND (backend) {
        FOR_EACH_MODE (mode) {
            check_null_and_empty(mode);
            FOR_EACH_DIRECTION (direction) {
                check_unset_keys(mode, direction);
                check_null_buffers(mode, direction);
                if (test_sampled())
                    check_overlap(mode, direction);
            }
        }
        check_wrap_room(MODE_KW, 24, 32);
        check_wrap_room(MODE_KWP, 17, 32);
        check_key_arguments();
        check_other_calls();
        for (int mode = FASTARIA_MODE_ECB; mode <= FASTARIA_MODE_OFB; mode++)
            FOR_EACH_DIRECTION (direction)
                check_stream(mode, direction);
        check_gcm_stream();
        check_cmac_stream();
    }
    check_descriptions();
}
