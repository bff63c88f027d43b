/* One case for each kind of fault that other ARIA and XTS libraries have shipped. Short keys are in
 * test_keys.c, and updates that overwrite unread input in test_streams.c. */
#include "core/tests.h"

#define K "000102030405060708090a0b0c0d0e0f"
#define K2 K "101112131415161718191a1b1c1d1e1f"
#define ZEROS "00000000000000000000000000000000"

static void check_line(const char *kind, const char *line)
{
    test_context("%s", kind);
    struct vector vector = vector_parse(line);
    FOR_EACH_BACKEND (backend) {
        union any_key key;
        CHECK_OK(key_for(&key, &vector));
        FOR_EACH_DIRECTION (direction) {
            struct call call = call_for(&vector, direction, PLACE_AT_END, true);
            call_check(&call, &key, &vector);
        }
    }
    vector_free(&vector);
}

static void check_counter_wraps(void)
{
    test_context("the counter does not carry");
    struct vector want =
        vector_parse("alg=aria mode=ctr key=" K " ct=fa2827d1436c8a819973436e60ac4790");
    uint8_t counter[16];
    memset(counter, 0xff, sizeof counter);
    FOR_EACH_BACKEND (backend) {
        union any_key key;
        uint8_t data[32] = {0};
        CHECK_OK(key_for(&key, &want));
        CHECK_OK(fastaria_ctr_crypt(&key.plain, counter, 0, data, data, sizeof data));
        CHECK_BYTES(data + 16, want.ct.data, 16);
    }
    vector_free(&want);
}

/* dm-crypt counts in 512 bytes, whatever the size of a sector. */
static void check_large_sectors(void)
{
    test_context("large sectors are numbered wrongly");
    struct vector want = vector_parse("alg=aes mode=xts key=" K2 " ct=e4ef08b95099acd9");
    FOR_EACH_BACKEND (backend) {
        union any_key key;
        uint8_t data[2 * 4096] = {0};
        CHECK_OK(key_for(&key, &want));
        CHECK_OK(fastaria_xts_encrypt_sectors(&key.xts, 0, 8, 4096, data, data, sizeof data));
        CHECK_BYTES(data + 4096, want.ct.data, 8);
    }
    vector_free(&want);
}

void test_known_faults(void)
{
    check_line("the output is wrong in place",
               "alg=aria mode=ctr key=" K " iv=0f0e0d0c0b0a09080706050403020100 pt=" K "10"
               " ct=07c365431250ac04e7a3d55303d8c02ab1");
    check_line("stealing is wrong in place", "alg=aria mode=xts key=" K2 " iv=" ZEROS " pt=" K "10"
                                             " ct=3ea89ee83326d983d9198d68522220917a");
    check_line("stealing is wrong in place", "alg=aes mode=xts key=" K2 " iv=" ZEROS " pt=" K "10"
                                             " ct=ac2ae60d18a7ebfd1f084d9b593725c174");
    check_counter_wraps();
    check_large_sectors();
}
