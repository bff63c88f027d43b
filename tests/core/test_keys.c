/* Keys are plain data of checked lengths, in one form that every back end reads. */
#include "core/tests.h"
#include "modes/private.h"

static size_t key_size(enum mode mode)
{
    if (mode == MODE_GCM)
        return sizeof(fastaria_gcm_key);
    return mode_is_xts(mode) ? sizeof(fastaria_xts_key) : sizeof(fastaria_key);
}

/* The bytes end at a guard page, so reading past a short key faults. */
static void check_lengths(enum mode mode)
{
    struct vector vector = vector_random(mode, 16);
    for (size_t len = 0; len <= 130; len++) {
        const size_t parts = mode_is_xts(mode) ? 2 : 1;
        const bool good =
            len == 16 * parts || len == 32 * parts || (len == 24 * parts && mode != MODE_AES_XTS);
        vector_resize(&vector.key, len);
        describe(&vector);
        FOR_EACH_BACKEND (backend) {
            union any_key key;
            memset(&key, GUARD_FILL, sizeof key);
            CHECK_INT(key_for(&key, &vector), good ? FASTARIA_OK : FASTARIA_ERR_KEY_LENGTH);
            const size_t written = good ? key_size(mode) : 0;
            CHECK_FILLED((uint8_t *)&key + written, GUARD_FILL, sizeof key - written);
        }
    }
    vector_free(&vector);
}

/* A key is made at one multiple of 8 and used at another, after the first copy is gone. Using it
 * does not change it. */
static void check_moved(const struct vector *vector, size_t offset)
{
    static struct guard homes[2];
    union any_key before;
    const size_t size = key_size(vector->mode);
    void *first = guard_place(&homes[0], PLACE_AT_START, sizeof before + 64) + offset;
    void *second = guard_place(&homes[1], PLACE_AT_START, sizeof before + 64) + (offset + 8) % 64;
    CHECK_OK(key_for(first, vector));
    memcpy(second, first, size);
    memcpy(&before, first, size);
    fastaria_wipe(first, size);
    CHECK_FILLED(first, 0, size);
    check_with_key(second, vector);
    CHECK_BYTES(second, &before, size);
}

static void check_portable_route(const struct vector *vector)
{
    union any_key key;
    CHECK_OK(key_for(&key, vector));
    CHECK_OK(fastaria_private_use_portable(&key, true));
    check_with_key(&key, vector);
    CHECK_OK(fastaria_private_use_portable(&key, false));
    check_with_key(&key, vector);
}

static void check_round_keys(const struct fa_round_keys *got, const struct reference_key *want,
                             int direction)
{
    CHECK(got);
    CHECK_INT(got->rounds, want->rounds);
    CHECK_BYTES(got->key, direction == FASTARIA_ENCRYPT ? want->ek : want->dk,
                16 * (want->rounds + 1));
}

static void check_schedule(const struct vector *vector, int direction)
{
    const uint8_t *bytes = vector->key.data;
    const size_t len = vector->key.len / (mode_is_xts(vector->mode) ? 2 : 1);
    const bool aes = vector->mode == MODE_AES_XTS;
    const struct reference_key data = (aes ? reference_aes_key : reference_aria_key)(bytes, len);
    union any_key key;
    CHECK_OK(key_for(&key, vector));
    if (!mode_is_xts(vector->mode)) {
        check_round_keys(fastaria_private_round_keys(&key.plain, direction), &data, direction);
        return;
    }
    const struct reference_key tweak =
        (aes ? reference_aes_key : reference_aria_key)(bytes + len, len);
    struct fa_xts_round_keys keys;
    CHECK_OK(fastaria_private_xts_round_keys(&key.xts, direction, &keys));
    CHECK_INT(keys.cipher, aes ? FASTARIA_AES : FASTARIA_ARIA);
    check_round_keys(keys.tweak, &tweak, FASTARIA_ENCRYPT);
    /* The reference has no inverse AES. check_portable_route() covers those keys. */
    if (!aes || direction == FASTARIA_ENCRYPT)
        check_round_keys(keys.data, &data, direction);
}

/* Equal halves decrypt and nothing else. One differing bit, anywhere, makes an ordinary key. */
static void check_halves(enum mode mode)
{
    struct vector vector = vector_solved(mode, 32);
    const size_t half = vector.key.len / 2;
    uint8_t out[32];
    union any_key key;
    for (size_t i = 0; i <= half; i++) {
        memcpy(vector.key.data + half, vector.key.data, half);
        if (i < half)
            vector.key.data[i] ^= (uint8_t)(1 << i % 8);
        const int want = i < half ? FASTARIA_OK : FASTARIA_ERR_WEAK_KEY;
        const uint8_t *in = vector.pt.data;
        struct fa_xts_round_keys keys;
        memset(out, GUARD_FILL, sizeof out);
        CHECK_OK(key_for(&key, &vector));
        CHECK_INT(fastaria_xts_encrypt(&key.xts, in, out, in, 32), want);
        CHECK_INT(fastaria_xts_encrypt_sectors(&key.xts, 0, 1, 16, out, in, 32), want);
        CHECK_INT(fastaria_private_xts_from(&key.xts, FASTARIA_ENCRYPT, in, 1, out, in, 32), want);
        CHECK_INT(fastaria_private_xts_round_keys(&key.xts, FASTARIA_ENCRYPT, &keys), want);
        CHECK_OK(fastaria_private_xts_round_keys(&key.xts, FASTARIA_DECRYPT, &keys));
    }
    CHECK_FILLED(out, GUARD_FILL, sizeof out);
    reference_encrypt(&vector);
    struct call call = call_for(&vector, FASTARIA_DECRYPT, PLACE_AT_END, false);
    call_check(&call, &key, &vector);
    vector_free(&vector);
}

static void check_wipe(void)
{
    static struct guard guard;
    fastaria_wipe(NULL, 0);
    for (size_t len = 0; len < 100; len++) {
        uint8_t *secret = guard_place(&guard, PLACE_ANYWHERE, len);
        fastaria_wipe(secret, len);
        CHECK_FILLED(secret, 0, len);
        guard_check(&guard);
    }
}

void test_keys(void)
{
    static const enum mode kinds[] = {MODE_ECB, MODE_GCM, MODE_XTS, MODE_AES_XTS};
    for (size_t i = 0; i < FA_COUNT(kinds); i++) {
        check_lengths(kinds[i]);
        for (size_t round = 0; round < 30 && kinds[i] != MODE_GCM; round++) {
            struct vector vector = vector_solved(kinds[i], 16);
            FOR_EACH_BACKEND (backend)
                FOR_EACH_DIRECTION (direction)
                    check_schedule(&vector, direction);
            vector_free(&vector);
        }
    }
    FOR_EACH_MODE (mode) {
        struct vector vector = vector_solved(mode, mode == MODE_CFB1   ? 9
                                                   : mode == MODE_CFB8 ? 70
                                                                       : 1100);
        FOR_EACH_BACKEND (backend) {
            for (size_t offset = 0; offset < 64; offset += 8)
                if (offset == 0 || test_sampled())
                    check_moved(&vector, offset);
            check_portable_route(&vector);
        }
        vector_free(&vector);
    }
    FOR_EACH_BACKEND (backend) {
        check_halves(MODE_XTS);
        check_halves(MODE_AES_XTS);
    }
    check_wipe();
}
