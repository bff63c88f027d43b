/* XTS by runs of sectors, and from the middle of a unit. */
#include "core/tests.h"
#include "modes/private.h"

static void solve_sectors(const struct vector *run, uint64_t tweak, uint64_t step, size_t size)
{
    for (size_t at = 0; at < run->pt.len; at += size, tweak += step) {
        uint8_t iv[16] = {0};
        fa_store_le64(iv, tweak);
        reference_encrypt(&(struct vector){.mode = run->mode,
                                           .key = run->key,
                                           .iv = {iv, 16},
                                           .pt = {run->pt.data + at, size},
                                           .ct = {run->ct.data + at, size}});
    }
}

static void check_output(const struct call *call, const struct vector *vector)
{
    const struct bytes want = call->direction == FASTARIA_ENCRYPT ? vector->ct : vector->pt;
    CHECK_BYTES(call->out.data, want.data, want.len);
}

static void check_sectors(enum mode mode, size_t size, size_t count)
{
    /* Small numbers, a carry out of 32 bits, a wrap at 64, and anything. */
    const uint64_t firsts[] = {0, UINT32_MAX - count / 2, UINT64_MAX - count / 2, random_word()};
    const uint64_t steps[] = {1, 1, 8, 0, random_word()};
    const uint64_t first = firsts[random_below(FA_COUNT(firsts))];
    const uint64_t step = steps[random_below(FA_COUNT(steps))];
    if (!test_sampled())
        return;
    struct vector vector = vector_random(mode, size * count);
    solve_sectors(&vector, first, step, size);
    test_context("%s, %zu sectors of %zu bytes, from tweak %llu by %llu", mode_names[mode], count,
                 size, (unsigned long long)first, (unsigned long long)step);

    FOR_EACH_BACKEND (backend) {
        union any_key key;
        CHECK_OK(key_for(&key, &vector));
        FOR_EACH_DIRECTION (direction) {
            const struct call c =
                call_for(&vector, direction, random_below(2) ? PLACE_AT_END : PLACE_AT_START,
                         random_below(2));
            CHECK_OK((direction == FASTARIA_ENCRYPT ? fastaria_xts_encrypt_sectors
                                                    : fastaria_xts_decrypt_sectors)(
                &key.xts, first, step, size, c.out.data, c.in.data, c.in.len));
            check_output(&c, &vector);
        }
    }
    vector_free(&vector);
}

/* The unit is cut at random, and its parts are done last first, as threads might. */
static void check_parts(enum mode mode, size_t len)
{
    struct vector vector = vector_solved(mode, len);
    FOR_EACH_BACKEND (backend) {
        union any_key key;
        CHECK_OK(key_for(&key, &vector));
        FOR_EACH_DIRECTION (direction) {
            const struct call c = call_for(&vector, direction, PLACE_AT_END, random_below(2));
            for (size_t end = len; end > 0;) {
                const size_t first = end / 16 - 1 - random_below(fa_min(end / 16, 150));
                const size_t at = 16 * first;
                CHECK_OK(fastaria_private_xts_from(&key.xts, direction, c.iv.data, first,
                                                   c.out.data + at, c.in.data + at, end - at));
                end = at;
            }
            check_output(&c, &vector);
        }
    }
    vector_free(&vector);
}

/* The largest unit, whose end is as far as a jump can go. */
static void check_largest_unit(enum mode mode)
{
    enum { END = 100 * 16 };
    struct vector vector = vector_solved(mode, FASTARIA_XTS_MAX_UNIT);
    FOR_EACH_BACKEND (backend) {
        union any_key key;
        CHECK_OK(key_for(&key, &vector));
        struct call call = call_for(&vector, FASTARIA_ENCRYPT, PLACE_AT_END, true);
        call_check(&call, &key, &vector);
        for (size_t blocks = 1; blocks < 1 << 20; blocks *= 2) {
            const size_t first = fa_min(2 * blocks - 1, (FASTARIA_XTS_MAX_UNIT - END) / 16);
            uint8_t out[END];
            CHECK_OK(fastaria_private_xts_from(&key.xts, FASTARIA_DECRYPT, vector.iv.data, first,
                                               out, vector.ct.data + 16 * first, END));
            CHECK_BYTES(out, vector.pt.data + 16 * first, END);
        }
    }
    vector_free(&vector);
}

void test_sectors(void)
{
    static const size_t sizes[] = {16, 17, 48, 496, 512, 520, 528, 1024, 1536, 2048, 4096, 4097};
    static const size_t counts[] = {0, 1, 2, 3, 4, 5, 7, 8, 9, 17, 33, 63, 64, 65, 129, 259};
    for (enum mode mode = MODE_XTS; mode <= MODE_AES_XTS; mode++) {
        for (size_t i = 0; i < FA_COUNT(sizes); i++)
            for (size_t j = 0; j < FA_COUNT(counts) && sizes[i] * counts[j] < 140000; j++)
                check_sectors(mode, sizes[i], counts[j]);
        for (size_t len = 16; len < 40000; len += len / 2)
            if (test_sampled())
                check_parts(mode, len);
    }
    if (!getenv("FASTARIA_TEST_WORK"))
        check_largest_unit(MODE_XTS);
}
