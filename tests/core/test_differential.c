/* Random messages against the reference. */
#include "core/sweeps.h"
#include "core/tests.h"

/* Each alignment of the input, with each of the output's in another order. */
static void check_alignments(enum mode mode)
{
    static struct guard in;
    static struct guard out;
    struct vector vector = vector_solved(mode, 65 * 16 + 3);
    FOR_EACH_BACKEND (backend) {
        union any_key key;
        CHECK_OK(key_for(&key, &vector));
        for (size_t offset = 0; offset < 64; offset++) {
            if (!test_sampled())
                continue;
            struct call call =
                call_for(&vector, FASTARIA_ENCRYPT + (int)random_below(2), PLACE_AT_END, false);
            uint8_t *moved = guard_place(&in, PLACE_AT_START, call.in.len + 64) + offset;
            call.in.data = memcpy(moved, call.in.data, call.in.len);
            call.out.data = guard_place(&out, PLACE_AT_START, call.out.len + 64) + offset * 27 % 64;
            call_check(&call, &key, &vector);
        }
    }
    vector_free(&vector);
}

void test_differential(void)
{
    static const enum mode wide_modes[] = {MODE_ECB, MODE_CBC, MODE_CFB128, MODE_CTR,
                                           MODE_GCM, MODE_XTS, MODE_AES_XTS};
    FOR_EACH_MODE (mode)
        sweep_lengths(mode, reference_encrypt);
    sweep_parameters(reference_encrypt);
    sweep_counters(reference_encrypt);
    for (size_t i = 0; i < FA_COUNT(wide_modes); i++)
        check_alignments(wide_modes[i]);
}
