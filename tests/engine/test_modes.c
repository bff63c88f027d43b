/* Each call of the engine against its namesake. */
#include "engine/tests.h"

#define MIB ((size_t)1 << 20)

enum kind { ECB, CTR, CBC, CFB, XTS_UNIT, XTS_SECTORS };

struct call {
    enum kind kind;
    bool encrypt;
    size_t len;
    uint64_t detail; /* CTR's offset, CFB's bits, or the size of a sector */
    const void *key;
    uint8_t *iv;
    uint8_t *out;
    const uint8_t *in;
};

/* On `engine`, unless that is NULL. */
static int run(fastaria_engine *engine, const struct call *c)
{
#define CALL(name, ...)                                                                            \
    (engine ? fastaria_engine_##name(engine, __VA_ARGS__, c->out, c->in, c->len)                   \
            : fastaria_##name(__VA_ARGS__, c->out, c->in, c->len))
    const uint64_t first_tweak = UINT64_MAX - 100;
    switch (c->kind) {
    case ECB:
        return c->encrypt ? CALL(ecb_encrypt, c->key) : CALL(ecb_decrypt, c->key);
    case CTR:
        return CALL(ctr_crypt, c->key, c->iv, c->detail);
    case CBC:
        return CALL(cbc_decrypt, c->key, c->iv);
    case CFB:
        return CALL(cfb_decrypt, c->key, (unsigned)c->detail, c->iv);
    case XTS_UNIT:
        return c->encrypt ? CALL(xts_encrypt, c->key, c->iv) : CALL(xts_decrypt, c->key, c->iv);
    default:
        return c->encrypt ? CALL(xts_encrypt_sectors, c->key, first_tweak, 8, (size_t)c->detail)
                          : CALL(xts_decrypt_sectors, c->key, first_tweak, 8, (size_t)c->detail);
    }
}

static const void *new_key(enum kind kind, int xts_cipher)
{
    static fastaria_key key;
    static fastaria_xts_key xts_key;
    uint8_t bytes[32];
    random_fill(bytes, sizeof bytes);
    CHECK_OK(fastaria_key_init(&key, bytes, 16));
    CHECK_OK(fastaria_xts_key_init(&xts_key, xts_cipher, bytes, 32));
    return kind >= XTS_UNIT ? (const void *)&xts_key : &key;
}

/* On every number of threads from `fewest` to `most`, in place and not. */
static void compare(struct call call, int xts_cipher, unsigned fewest, unsigned most)
{
    static struct guard in_guard;
    static struct guard out_guard;
    uint8_t first_iv[16];
    uint8_t want_iv[16];
    uint8_t iv[16];
    uint8_t *input = allocate(call.len, 1);
    uint8_t *want = allocate(call.len, 1);
    random_fill(input, call.len);
    random_fill(first_iv, sizeof first_iv);
    memset(first_iv + 4, 0xff, 10); /* so that a counter carries far */
    call.key = new_key(call.kind, xts_cipher);
    call.iv = memcpy(want_iv, first_iv, sizeof iv);
    call.out = want;
    call.in = input;
    CHECK_OK(run(NULL, &call));

    for (unsigned threads = fewest; threads <= most; threads++) {
        test_context("kind %d, %zu bytes, %u threads", call.kind, call.len, threads);
        fastaria_engine *engine = cpu_engine(threads);
        call.iv = memcpy(iv, first_iv, sizeof iv);
        call.in = call.out = guard_copy(&in_guard, PLACE_AT_END, input, call.len);
        if (random_below(2))
            call.out = guard_place(&out_guard, PLACE_AT_END, call.len);
        CHECK_OK(run(engine, &call));
        CHECK_BYTES(call.out, want, call.len);
        CHECK_BYTES(iv, want_iv, sizeof iv);
        fastaria_engine_close(engine);
    }
    free(input);
    free(want);
}

static void compare_all(size_t len, unsigned fewest, unsigned most)
{
    const size_t blocks = len - len % 16;
    const struct {
        enum kind kind;
        size_t len;
        uint64_t detail;
    } cases[] = {
        {ECB, blocks, 0},
        {CTR, len, 0},
        {CTR, len, UINT64_MAX - 1000},
        {CBC, blocks, 0},
        {CFB, len, 128},
        {CFB, len / 16, 8},
        {CFB, len / 128, 1},
        {XTS_UNIT, fa_max(len, 16), 0},
        {XTS_SECTORS, len - len % 520, 520},
        {XTS_SECTORS, len - len % 4096, 4096},
    };
    for (size_t i = 0; i < FA_COUNT(cases); i++) {
        const enum kind kind = cases[i].kind;
        const int variants = kind >= XTS_UNIT ? 4 : kind == ECB ? 2 : 1;
        for (int v = 0; v < variants; v++) {
            const struct call call = {
                .kind = kind, .encrypt = v % 2, .len = cases[i].len, .detail = cases[i].detail};
            compare(call, v < 2 ? FASTARIA_ARIA : FASTARIA_AES, fewest, most);
        }
    }
}

void test_modes_on_threads(void)
{
    /* Small ones, and those on both sides of the first split, with a partial block after a piece.
     */
    static const size_t lens[] = {0, 1, 16, 4097, MIB / 2 - 1, MIB / 2, MIB / 2 + 1, MIB + 4111};
    for (size_t i = 0; i < FA_COUNT(lens); i++)
        compare_all(lens[i], 2, 3);
    compare_all(MIB + MIB / 4 + 7, 1, 9);
    FOR_EACH_BACKEND (backend)
        compare_all(MIB / 2 + 12345, 3, 3);

    /* The furthest jumps, and more work than the most pieces of the usual size hold. */
    compare((struct call){.kind = XTS_UNIT, .len = FASTARIA_XTS_MAX_UNIT}, FASTARIA_AES, 64, 64);
    compare((struct call){.kind = XTS_UNIT, .len = FASTARIA_XTS_MAX_UNIT - 1}, FASTARIA_AES, 2, 2);
    if (test_sampled())
        compare((struct call){.kind = CFB, .len = MIB + 5000, .detail = 1}, FASTARIA_AES, 4, 4);
}

/* The engine's code is its namesake's, and nothing is written. */
static void check_same_refusal(fastaria_engine *engine, struct call call)
{
    const int code = run(NULL, &call);
    CHECK(code < 0);
    CHECK_INT(run(engine, &call), code);
    CHECK(strcmp(fastaria_last_error(), fastaria_strerror(code)) == 0);
}

#define REFUSED(change)                                                                            \
    do {                                                                                           \
        struct call c = good;                                                                      \
        change;                                                                                    \
        test_context("kind %d: %s", good.kind, #change);                                           \
        check_same_refusal(engine, c);                                                             \
    } while (0)

static void try_refusals(fastaria_engine *engine, struct call good)
{
    static const fastaria_xts_key not_set;
    REFUSED(c.key = NULL);
    REFUSED(c.key = &not_set);
    REFUSED(c.out = NULL);
    REFUSED(c.in = NULL);
    REFUSED(c.out += good.len - 1); /* where no piece overlaps its own input */
    if (good.kind != ECB && good.kind != XTS_SECTORS)
        REFUSED(c.iv = NULL);
    if (good.kind == ECB || good.kind == CBC || good.kind == XTS_SECTORS)
        REFUSED(c.len--);
    if (good.kind == CFB || good.kind == XTS_SECTORS)
        REFUSED(c.detail = 0);
    if (good.kind == XTS_UNIT) {
        fastaria_xts_key weak;
        CHECK_OK(fastaria_xts_key_init(&weak, FASTARIA_AES, good.in, 32));
        REFUSED(c.key = &weak);
        REFUSED(c.len = 15);
        REFUSED(c.len = FASTARIA_XTS_MAX_UNIT + 1);
    }
}

void test_engine_refusals(void)
{
    fastaria_engine *engine = cpu_engine(3);
    uint8_t *buffer = allocate(2 * MIB, 1);
    uint8_t iv[16] = {0};
    for (enum kind kind = ECB; kind <= XTS_SECTORS; kind++)
        try_refusals(engine, (struct call){kind, true, MIB, 128, new_key(kind, FASTARIA_ARIA), iv,
                                           buffer, buffer});
    CHECK_FILLED(buffer, 0, 2 * MIB);
    CHECK_FILLED(iv, 0, sizeof iv);
    CHECK_INT(fastaria_engine_ecb_encrypt(NULL, new_key(ECB, FASTARIA_ARIA), buffer, buffer, 16),
              FASTARIA_ERR_ARGUMENT);
    fastaria_engine_close(engine);
    fastaria_engine_close(NULL);
    free(buffer);

    CHECK_INT(fastaria_engine_open(&engine, "abacus", 1), FASTARIA_ERR_ARGUMENT);
    CHECK(!engine && strstr(fastaria_last_error(), "abacus"));
    CHECK_INT(fastaria_engine_open(&engine, NULL, FASTARIA_MAX_THREADS + 1), FASTARIA_ERR_ARGUMENT);
    CHECK_INT(fastaria_engine_open(NULL, NULL, 1), FASTARIA_ERR_ARGUMENT);
    fastaria_engine_close(cpu_engine(FASTARIA_MAX_THREADS));
}
