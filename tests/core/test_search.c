/* The key search finds a planted key under any mask, and only within its range. */
#include "backend/search.h"
#include "core/tests.h"

/* Bit 0 is the lowest of the key's last byte. */
static uint8_t *byte_of(uint8_t *key, size_t key_len, size_t bit)
{
    return &key[key_len - 1 - bit / 8];
}

/* `count` unknown bits, all within `span` bits from `lowest` on; candidate `n` is the key. */
static struct fa_search plant(size_t key_len, size_t lowest, size_t span, size_t count, uint64_t n)
{
    struct fa_search search = {.key_len = key_len};
    uint8_t key[32];
    random_fill(search.key, key_len);
    memcpy(key, search.key, key_len);
    for (size_t bit = lowest; count > 0; bit++) {
        if (random_below(lowest + span - bit) >= count)
            continue;
        const uint8_t mask = (uint8_t)(1 << bit % 8);
        *byte_of(search.unknown, key_len, bit) |= mask;
        *byte_of(search.key, key_len, bit) &= (uint8_t)~mask;
        *byte_of(key, key_len, bit) =
            (uint8_t)((*byte_of(key, key_len, bit) & ~mask) | (n & 1) * mask);
        n >>= 1;
        count--;
    }
    random_fill(search.plaintext, 16);
    const struct reference_key keys = reference_aria_key(key, key_len);
    memcpy(search.ciphertext, reference_aria_encrypt(&keys, block_from(search.plaintext)).x, 16);
    return search;
}

static void check_range(const struct fa_search *search, uint64_t first, uint64_t last, uint64_t n)
{
    const bool inside = first <= n && n <= last;
    uint64_t hit = ~n;
    CHECK_INT(fastaria_private_search(search, first, last, &hit),
              inside ? FASTARIA_OK : FASTARIA_ERR_NOT_FOUND);
    CHECK_INT(hit, inside ? n : ~n);
}

static uint64_t up_to(uint64_t most)
{
    return random_below(1 + (size_t)(most < 300 ? most : 300));
}

static void check_mask(size_t key_len, size_t lowest, size_t span, size_t count, uint64_t n)
{
    if (!test_sampled())
        return;
    const uint64_t top = count == 64 ? UINT64_MAX : (UINT64_C(1) << count) - 1;
    n &= top;
    struct fa_search search = plant(key_len, lowest, span, count, n);
    test_context("key of %zu bytes, %zu unknown bits in %zu from bit %zu, candidate %llu", key_len,
                 count, span, lowest, (unsigned long long)n);
    const uint64_t first = n - up_to(n);
    const uint64_t last = n + up_to(top - n);
    struct fa_search near_miss = search;
    near_miss.ciphertext[random_below(16)] ^= (uint8_t)(1 << random_below(8));

    FOR_EACH_BACKEND (backend) {
        check_range(&search, first, last, n);
        check_range(&search, n, n, n);
        check_range(&search, first, n, n);
        check_range(&search, n, last, n);
        if (first < n)
            check_range(&search, first, n - 1, n);
        if (n < last)
            check_range(&search, n + 1, last, n);
        CHECK_INT(fastaria_private_search(&near_miss, first, last, &(uint64_t){0}),
                  FASTARIA_ERR_NOT_FOUND);
    }
}

void test_search(void)
{
    for (size_t key_len = 16; key_len <= 32; key_len += 8) {
        const size_t bits = 8 * key_len;
        for (size_t count = 0; count <= 64; count++) {
            check_mask(key_len, 0, count, count, random_word());
            check_mask(key_len, 0, bits, count, random_word());
        }
        for (size_t lowest = 0; lowest + 12 <= bits; lowest += 4)
            check_mask(key_len, lowest, 12, 12, random_word());
        /* The hit in every lane, and at both ends of the widest range. */
        for (uint64_t n = 0; n < 130; n++)
            check_mask(key_len, random_below(bits - 40), 40, 20, n);
        for (uint64_t n = 0; n < 3; n++) {
            check_mask(key_len, 0, bits, 64, n);
            check_mask(key_len, 0, bits, 64, UINT64_MAX - n);
        }
    }
}
