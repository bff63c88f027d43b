#include "modes/xts_mask.h"

/* Up to here, stepping is quicker than the multiplication that ends a jump. */
#define NEAR 4096

static struct fa_mask add(struct fa_mask a, struct fa_mask b)
{
    return (struct fa_mask){a.low ^ b.low, a.high ^ b.high};
}

static struct fa_mask walk(struct fa_mask mask, size_t n)
{
    for (; n > FA_MASK_MAX_STEP; n -= FA_MASK_MAX_STEP)
        mask = fa_mask_step(mask, FA_MASK_MAX_STEP);
    return n > 0 ? fa_mask_step(mask, (unsigned)n) : mask;
}

/* Squaring a polynomial over GF(2) puts a zero after each coefficient. */
static uint64_t square_word(uint32_t word)
{
    uint64_t x = word;
    x = (x | x << 16) & UINT64_C(0x0000ffff0000ffff);
    x = (x | x << 8) & UINT64_C(0x00ff00ff00ff00ff);
    x = (x | x << 4) & UINT64_C(0x0f0f0f0f0f0f0f0f);
    x = (x | x << 2) & UINT64_C(0x3333333333333333);
    return (x | x << 1) & UINT64_C(0x5555555555555555);
}

static struct fa_mask square_half(uint64_t half)
{
    return (struct fa_mask){square_word((uint32_t)half), square_word((uint32_t)(half >> 32))};
}

static struct fa_mask square(struct fa_mask a)
{
    return add(square_half(a.low), walk(square_half(a.high), 128));
}

static struct fa_mask power_of_x(size_t n)
{
    unsigned squarings = 0;
    while (n >> squarings > NEAR / 16)
        squarings++;
    struct fa_mask power = walk((struct fa_mask){1, 0}, n >> squarings);
    while (squarings-- > 0)
        power = walk(square(power), n >> squarings & 1);
    return power;
}

static struct fa_mask multiply(struct fa_mask a, struct fa_mask b)
{
    struct fa_mask product = {0, 0};
    for (unsigned bit = 0; bit < 128; bit++, a = fa_mask_step(a, 1)) {
        const uint64_t chosen = 0 - ((bit < 64 ? b.low : b.high) >> bit % 64 & 1);
        product = add(product, (struct fa_mask){a.low & chosen, a.high & chosen});
    }
    return product;
}

struct fa_mask fa_mask_jump(struct fa_mask mask, size_t n)
{
    return n <= NEAR ? walk(mask, n) : multiply(mask, power_of_x(n));
}
