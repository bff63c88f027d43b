#include "core/sweeps.h"

#include <string.h>

static void try_and_free(struct vector vector, oracle_fn *oracle)
{
    oracle(&vector);
    check_vector(&vector);
    vector_free(&vector);
}

static void try_length(enum mode mode, size_t len, oracle_fn *oracle)
{
    if (len != mode_round_up(mode, len) || !test_sampled())
        return;
    const struct vector vector = vector_random(mode, len);
    describe(&vector);
    try_and_free(vector, oracle);
}

static size_t random_tail(enum mode mode)
{
    return random_below(2) ? mode_round_up(mode, 16 + random_below(16)) % 16 : 0;
}

/* For the modes in which a block of the message is a lane of the wide kernel. */
static void sweep_batches(enum mode mode, oracle_fn *oracle)
{
    for (size_t blocks = 1; blocks <= 272; blocks++)
        try_length(mode, 16 * blocks + random_tail(mode), oracle);
    for (size_t batch = 16 * 16; batch <= 512 * 16; batch *= 2)
        for (size_t len = batch - 17; len <= batch + 17; len++)
            try_length(mode, len, oracle);
    for (size_t len = 1 << 14; len <= 1 << 17; len *= 2)
        try_length(mode, len + 16 * random_below(len / 16) + random_tail(mode), oracle);
}

void sweep_lengths(enum mode mode, oracle_fn *oracle)
{
    /* CFB1 and CFB8 take a block for each bit or byte, so their batches fill early. */
    static const struct {
        size_t every_length_to, long_one;
    } plans[MODE_COUNT] = {
        [MODE_ECB] = {1100, 0},    [MODE_CBC] = {1100, 0},     [MODE_CBC_PKCS7] = {100, 4111},
        [MODE_CFB1] = {34, 131},   [MODE_CFB8] = {132, 517},   [MODE_CFB128] = {200, 0},
        [MODE_OFB] = {200, 16397}, [MODE_CTR] = {1100, 0},     [MODE_GCM] = {600, 0},
        [MODE_CCM] = {200, 0},     [MODE_CMAC] = {200, 16397}, [MODE_KW] = {400, 4104},
        [MODE_KWP] = {100, 4099},  [MODE_XTS] = {1100, 0},     [MODE_AES_XTS] = {1100, 0},
    };
    for (size_t len = 0; len <= plans[mode].every_length_to; len++)
        try_length(mode, len, oracle);
    if (plans[mode].long_one > 0)
        try_length(mode, plans[mode].long_one, oracle);
    else
        sweep_batches(mode, oracle);
}

static void try_parameters(enum mode mode, size_t nonce_len, size_t aad_len, size_t tag_len,
                           oracle_fn *oracle)
{
    if (!test_sampled())
        return;
    struct vector vector = vector_random(mode, random_below(70));
    vector_resize(&vector.iv, nonce_len);
    vector_resize(&vector.aad, aad_len);
    vector_resize(&vector.tag, tag_len);
    describe(&vector);
    try_and_free(vector, oracle);
}

void sweep_parameters(oracle_fn *oracle)
{
    for (size_t nonce_len = 1; nonce_len <= 128; nonce_len++)
        try_parameters(MODE_GCM, nonce_len, random_below(40), 16, oracle);
    /* GHASH kernels take up to 32 blocks at once. */
    for (size_t aad_len = 0; aad_len <= 1100; aad_len++)
        try_parameters(MODE_GCM, 12, aad_len, 16, oracle);
    try_parameters(MODE_GCM, 12, 70001, 4, oracle);
    try_parameters(MODE_GCM, 12, 4096, 8, oracle);

    for (size_t nonce_len = 7; nonce_len <= 13; nonce_len++)
        for (size_t tag_len = 4; tag_len <= 16; tag_len += 2)
            try_parameters(MODE_CCM, nonce_len, random_below(40), tag_len, oracle);
    for (size_t aad_len = 0; aad_len <= 66; aad_len++)
        try_parameters(MODE_CCM, 12, aad_len, 16, oracle);
    /* From 0xff00 on, CCM spends six bytes on this length instead of two. */
    try_parameters(MODE_CCM, 12, 0xfeff, 16, oracle);
    try_parameters(MODE_CCM, 12, 0xff00, 16, oracle);
    try_parameters(MODE_CCM, 12, 0x10001, 16, oracle);
}

/* A random counter whose last `width` bytes overflow after `blocks` steps, and no more of it. */
static block counter_near_carry(size_t width, size_t blocks)
{
    block counter;
    random_fill(counter.x, 16);
    if (width < 16)
        counter.x[15 - width] &= 0xfe;
    memset(counter.x + 16 - width, 0xff, width);
    const uint64_t back = blocks - 1;
    counter.x[15] ^= (uint8_t)back;
    counter.x[14] ^= (uint8_t)(back >> 8);
    return counter;
}

/* The carry falls in a tail as often as in a whole batch. */
static size_t length_past(size_t blocks)
{
    return 16 * blocks + 1 + random_below(random_below(2) ? 48 : 1100);
}

static void try_ctr_carry(size_t width, size_t blocks, oracle_fn *oracle)
{
    const struct vector vector = vector_random(MODE_CTR, length_past(blocks));
    test_context("ctr, %zu bytes, a carry out of %zu bits at block %zu", vector.pt.len, 8 * width,
                 blocks);
    memcpy(vector.iv.data, counter_near_carry(width, blocks).x, 16);
    try_and_free(vector, oracle);
}

/* x^(2^128 - 2). */
static block inverse(block x)
{
    block result = {{0x80}};
    for (size_t i = 1; i < 128; i++) {
        x = reference_multiply128(x, x);
        result = reference_multiply128(result, x);
    }
    return result;
}

/* A 16-byte nonce N gives the counter J0 = (N H + 128) H, which can be solved for N. */
static void try_gcm_wrap(size_t blocks, oracle_fn *oracle)
{
    struct vector vector = vector_random(MODE_GCM, length_past(blocks));
    test_context("gcm, %zu bytes, the counter wraps at block %zu", vector.pt.len, blocks);
    const struct reference_key key = reference_aria_key(vector.key.data, vector.key.len);
    const block over_h = inverse(reference_aria_encrypt(&key, (block){{0}}));
    const block j0 = counter_near_carry(4, blocks + 1);
    const block sum = block_xor(reference_multiply128(j0, over_h), (block){{[15] = 128}});
    vector_resize(&vector.iv, 16);
    memcpy(vector.iv.data, reference_multiply128(sum, over_h).x, 16);

    /* This shows that the nonce does what it was made for. */
    reference_encrypt(&vector);
    block wrapped = j0;
    memset(wrapped.x + 12, 0, 4);
    CHECK_INT(vector.ct.data[16 * blocks] ^ vector.pt.data[16 * blocks],
              reference_aria_encrypt(&key, wrapped).x[0]);
    try_and_free(vector, oracle);
}

void sweep_counters(oracle_fn *oracle)
{
    for (size_t blocks = 0; blocks <= 256; blocks += blocks < 130 ? 1 : 21) {
        for (size_t width = 1; width <= 16 && blocks > 0; width *= 2)
            if (test_sampled())
                try_ctr_carry(width, blocks, oracle);
        if (test_sampled())
            try_gcm_wrap(blocks, oracle);
    }
}
