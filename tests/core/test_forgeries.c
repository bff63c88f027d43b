/* Any change to an authenticated message is caught, and releases nothing. Padding is checked in
 * full. */
#include "core/tests.h"

static void check_rejected(const struct vector *vector, const union any_key *key)
{
    struct call call = call_for(vector, FASTARIA_DECRYPT, PLACE_AT_END, random_below(2));
    const size_t room = call.out.len;
    CHECK_INT(call_run(&call, key), FASTARIA_ERR_AUTH);
    CHECK_FILLED(call.out.data, 0, room);
    if (vector->mode == MODE_CMAC) {
        fastaria_cmac_stream mac;
        CHECK_OK(fastaria_cmac_stream_init(&mac, &key->plain));
        CHECK_OK(fastaria_cmac_stream_update(&mac, vector->pt.data, vector->pt.len));
        CHECK_INT(fastaria_cmac_stream_verify(&mac, vector->tag.data, vector->tag.len),
                  FASTARIA_ERR_AUTH);
        CHECK_FILLED(&mac, 0, sizeof mac);
    }
    if (vector->mode != MODE_GCM)
        return;

    fastaria_gcm_stream stream;
    CHECK_OK(fastaria_gcm_stream_init(&stream, &key->gcm, vector->iv.data, vector->iv.len));
    CHECK_OK(fastaria_gcm_stream_aad(&stream, vector->aad.data, vector->aad.len));
    CHECK_OK(fastaria_gcm_stream_decrypt_unverified(&stream, call.out.data, vector->ct.data, room));
    CHECK_INT(fastaria_gcm_stream_verify(&stream, vector->tag.data, vector->tag.len),
              FASTARIA_ERR_AUTH);
    CHECK_FILLED(&stream, 0, sizeof stream);
}

/* Flips a bit in each byte of a short field, and in some bytes of a long one, with its last. */
static void damage(const struct vector *vector, const union any_key *key, struct bytes field)
{
    for (size_t left = field.len; left > 0; left -= fa_min(left, 1 + field.len / 40 * 4)) {
        const uint8_t bit = (uint8_t)(1 << random_below(8));
        field.data[left - 1] ^= bit;
        if (test_sampled())
            check_rejected(vector, key);
        field.data[left - 1] ^= bit;
    }
}

static void check_mode(enum mode mode, size_t len)
{
    struct vector vector = vector_solved(mode, len);
    FOR_EACH_BACKEND (backend) {
        union any_key key;
        CHECK_OK(key_for(&key, &vector));
        damage(&vector, &key, vector.tag);
        damage(&vector, &key, mode == MODE_CMAC ? vector.pt : vector.ct);
        damage(&vector, &key, vector.iv);
        damage(&vector, &key, vector.aad);
    }
    vector_free(&vector);
}

/* Every last byte, with the padding whole and with each byte of the block changed. */
static void check_padding(size_t len)
{
    static struct guard guard;
    for (size_t count = 0; count < 256; count++) {
        for (size_t changed = 1; changed <= 16; changed++) {
            test_context("%zu bytes ending in %zu, changed %zu from the end", len, count, changed);
            uint8_t *data = guard_place(&guard, len == 16 ? PLACE_AT_START : PLACE_AT_END, len);
            memset(data, (int)count, len);
            if (changed < 16)
                data[len - 1 - changed] ^= (uint8_t)(1 << random_below(8));
            const bool good = count >= 1 && count <= changed;
            size_t unpadded = SIZE_MAX;
            CHECK_INT(fastaria_pkcs7_unpad(data, len, &unpadded),
                      good ? FASTARIA_OK : FASTARIA_ERR_PADDING);
            CHECK_INT(unpadded, good ? len - count : SIZE_MAX);
        }
    }
}

void test_forgeries(void)
{
    static const size_t lengths[] = {0, 8, 33, 1100};
    for (enum mode mode = MODE_GCM; mode <= MODE_KWP; mode++)
        for (size_t i = 0; i < FA_COUNT(lengths); i++)
            check_mode(mode, lengths[i]);
    check_mode(MODE_GCM, 20001);
    check_padding(16);
    check_padding(272);
}
