/* GHASH by integer multiplication, in constant time.
 *
 * An integer product is a carry-less one if the operands' bits are spaced so far apart that no
 * carry reaches the next. So each operand is split into such sparse parts. */
#include "ghash/ghash.h"
#include "ghash/mirror.h"

#ifdef __SIZEOF_INT128__

FA_INLINE struct wide multiply64(uint64_t a, uint64_t b)
{
    __extension__ typedef unsigned __int128 uint128;
    const uint64_t every_fourth = 0x1111111111111111;
    /* Sixteen terms could carry four places, so the lowest four bits of `b` go separately. */
    const uint64_t most = b & ~UINT64_C(15);
    struct wide product = {0, 0};
    FA_UNROLL
    for (unsigned place = 0; place < 4; place++) {
        uint128 sum = (uint128)(a & every_fourth << place) * (b & 15);
        product.low ^= (uint64_t)sum;
        product.high ^= (uint64_t)(sum >> 64);
        sum = 0;
        FA_UNROLL
        for (unsigned i = 0; i < 4; i++)
            sum ^= (uint128)(a & every_fourth << i) * (most & every_fourth << (place - i) % 4);
        product.low ^= (uint64_t)sum & every_fourth << place;
        product.high ^= (uint64_t)(sum >> 64) & every_fourth << place;
    }
    return product;
}

#else

/* Small CPUs, the Cortex-M3 among them, finish a 64-bit product early when an operand is short.
 * Only the 32-bit product takes a fixed time. */
FA_INLINE uint32_t multiply16(uint32_t a, uint32_t b)
{
    const uint32_t every_third = 0x49249249;
    uint32_t product = 0;
    FA_UNROLL
    for (unsigned place = 0; place < 3; place++) {
        uint32_t sum = 0;
        FA_UNROLL
        for (unsigned i = 0; i < 3; i++)
            sum ^= (a & every_third << i) * (b & every_third << (place + 3 - i) % 3);
        product |= sum & every_third << place;
    }
    return product;
}

static uint64_t multiply32(uint32_t a, uint32_t b)
{
    const uint32_t low = multiply16(a & 0xffff, b & 0xffff);
    const uint32_t high = multiply16(a >> 16, b >> 16);
    const uint32_t middle = multiply16((a & 0xffff) ^ a >> 16, (b & 0xffff) ^ b >> 16) ^ low ^ high;
    return (uint64_t)high << 32 ^ (uint64_t)middle << 16 ^ low;
}

static struct wide multiply64(uint64_t a, uint64_t b)
{
    const uint64_t low = multiply32((uint32_t)a, (uint32_t)b);
    const uint64_t high = multiply32((uint32_t)(a >> 32), (uint32_t)(b >> 32));
    const uint64_t middle =
        multiply32((uint32_t)(a ^ a >> 32), (uint32_t)(b ^ b >> 32)) ^ low ^ high;
    return (struct wide){low ^ middle << 32, high ^ middle >> 32};
}

#endif

/* Divides by x^64. The shifts multiply by MIRROR_MODULUS. */
FA_INLINE struct wide fold(struct wide x)
{
    const uint64_t q = x.low;
    return (struct wide){x.high ^ q << 63 ^ q << 62 ^ q << 57, q ^ q >> 1 ^ q >> 2 ^ q >> 7};
}

FA_INLINE struct wide add(struct wide a, struct wide b)
{
    return (struct wide){a.low ^ b.low, a.high ^ b.high};
}

FA_INLINE struct wide multiply(struct wide a, struct wide b)
{
    const struct wide low = multiply64(a.low, b.low);
    const struct wide high = multiply64(a.high, b.high);
    const struct wide middle = add(multiply64(a.low ^ a.high, b.low ^ b.high), add(low, high));
    return add(fold(add(fold(low), middle)), high);
}

static void init(struct fa_ghash_key *key, const uint8_t h[16])
{
    fa_copy(key->h, h, FA_BLOCK);
}

static FA_NOINLINE void absorb(const struct fa_ghash_key *key, uint8_t sum[16], const uint8_t *in,
                               size_t blocks)
{
    const struct wide h = mirror_key(key->h);
    struct wide x = mirror_load(sum);
    for (size_t i = 0; i < blocks; i++)
        x = multiply(add(x, mirror_load(in + i * FA_BLOCK)), h);
    fa_store_be64(sum, x.high);
    fa_store_be64(sum + 8, x.low);
}

static void update(const struct fa_ghash_key *key, uint8_t sum[16], const uint8_t *in,
                   size_t blocks)
{
    absorb(key, sum, in, blocks);
    fa_wipe_stack();
}

static void each(const struct fa_ghash_key *key, uint8_t *sums, const uint8_t *in,
                 const uint8_t *blocks, size_t count)
{
    fa_fill(sums, 0, count * FA_BLOCK);
    for (size_t i = 0; i < count; in += blocks[i++] * FA_BLOCK)
        update(key, sums + i * FA_BLOCK, in, blocks[i]);
}

const struct fa_ghash fa_ghash_portable = {init, update, each};
