/* XTS, in two passes. The first gives each tile its mask, by a jump from its unit's encrypted
 * tweak. In the second a warp takes a tile: lane i starts at alpha^i, and steps by alpha^32. */

/* Adds the word that a product pushed out at the top, as x^128 = x^7 + x^2 + x + 1. */
INLINE block reduce(block x, u32 top)
{
    x.w[0] ^= top ^ top << 1 ^ top << 2 ^ top << 7;
    x.w[1] ^= top >> 31 ^ top >> 30 ^ top >> 25;
    return x;
}

/* For n under 32. */
INLINE block times_alpha(block x, u32 n)
{
    return reduce(make_block(x.w[0] << n, funnel(x.w[0], x.w[1], n), funnel(x.w[1], x.w[2], n),
                             funnel(x.w[2], x.w[3], n)),
                  funnel(x.w[3], 0, n));
}

INLINE block times_alpha_32(block x)
{
    return reduce(make_block(0, x.w[0], x.w[1], x.w[2]), x.w[3]);
}

/* The square of a polynomial of 16 bits. */
INLINE u32 interleave_zeros(u32 x)
{
    x = (x | x << 8) & 0x00ff00ff;
    x = (x | x << 4) & 0x0f0f0f0f;
    x = (x | x << 2) & 0x33333333;
    return (x | x << 1) & 0x55555555;
}

INLINE block square(block x)
{
    block y = ZERO_BLOCK;
    UNROLL
    for (int i = 7; i >= 0; i--) {
        y = times_alpha_32(y);
        y.w[0] ^= interleave_zeros(x.w[i / 2] >> i % 2 * 16 & 0xffff);
    }
    return y;
}

/* Branches on `public_factor` alone. */
INLINE block multiply(block x, block public_factor)
{
    block product = ZERO_BLOCK;
    NO_UNROLL
    for (int bit = 0; bit < 32; bit++, x = times_alpha(x, 1)) {
        block term = x;
        FOR_EACH_WORD (i) {
            if (public_factor.w[i] >> bit & 1)
                product = add(product, term);
            term = times_alpha_32(term);
        }
    }
    return product;
}

/* x times alpha^n, for n up to 2^20. A short way is quicker walked. */
INLINE block jump(block x, u32 n)
{
    if (n < 8192) {
        NO_UNROLL
        for (; n >= 32; n -= 32)
            x = times_alpha_32(x);
        return times_alpha(x, n);
    }
    block power = make_block(1u << (n >> 16), 0, 0, 0);
    NO_UNROLL
    for (int bit = 15; bit >= 0; bit--)
        power = times_alpha(square(power), n >> bit & 1);
    return multiply(x, power);
}

enum cipher { ARIA, AES_ENCRYPT, AES_DECRYPT };

INLINE tables cipher_tables(SHARED u32 *memory, enum cipher cipher)
{
    return cipher == ARIA ? aria_tables(memory) : aes_tables(memory, cipher == AES_DECRYPT);
}

INLINE block apply(tables own, const struct fa_gpu_keys *keys, block x, enum cipher cipher)
{
    return cipher == ARIA ? aria(own, keys, x) : aes(own, keys, x, cipher == AES_DECRYPT);
}

INLINE u32 unit_of(const struct fa_xts_tiling *tiling, u32 tile)
{
    return tiling->tiles_per_unit == 1 ? tile : tile / tiling->tiles_per_unit;
}

/* The tile's first block, within the span. */
INLINE u32 start_of(const struct fa_xts_tiling *tiling, u32 tile, u32 unit)
{
    return (tile - unit * tiling->tiles_per_unit) * tiling->tile_blocks;
}

INLINE void make_masks(const struct fa_masks_params *p, GLOBAL u8 *masks, SHARED u32 *memory,
                       enum cipher cipher)
{
    const tables own = cipher_tables(memory, cipher);
    FOR_EACH_THREAD_ITEM (tile, p->tiling.tiles) {
        const u32 unit = unit_of(&p->tiling, tile);
        const u64 number = ((u64)p->tweak.w[1] << 32 | p->tweak.w[0]) +
                           unit * ((u64)p->step[1] << 32 | p->step[0]);
        block x = make_block((u32)number, (u32)(number >> 32), p->tweak.w[2], p->tweak.w[3]);
        x = apply(own, &p->keys, x, cipher);
        x = jump(x, p->first_block + start_of(&p->tiling, tile, unit));
        store_block(masks + 16 * tile, x, true);
    }
}

INLINE void xts(const struct fa_xts_params *p, GLOBAL u8 *out, GLOBAL const u8 *in,
                GLOBAL const u8 *masks, SHARED u32 *memory, enum cipher cipher)
{
    const tables own = cipher_tables(memory, cipher);
    FOR_EACH_WARP_ITEM (tile, p->tiling.tiles) {
        const u32 unit = unit_of(&p->tiling, tile);
        const u32 first = start_of(&p->tiling, tile, unit);
        const u32 span = unit * p->unit_len + p->span_start;
        const u32 end = span + 16 * min(first + p->tiling.tile_blocks, p->span_blocks);
        const bool aligned = are_aligned(out, in, span);

        block mask = times_alpha(load_block(masks + 16 * tile, true), LANE);
        NO_UNROLL
        for (u32 at = span + 16 * (first + LANE); at < end; at += 16 * FA_WARP) {
            const block x = add(load_block(in + at, aligned), mask);
            store_block(out + at, add(apply(own, &p->keys, x, cipher), mask), aligned);
            mask = times_alpha_32(mask);
        }
    }
}

KERNEL(aria_masks, fa_masks_params)
{
    make_masks(&p, masks, shared, ARIA);
}

KERNEL(aes_masks, fa_masks_params)
{
    make_masks(&p, masks, shared, AES_ENCRYPT);
}

KERNEL(aria_xts, fa_xts_params)
{
    xts(&p, out, in, masks, shared, ARIA);
}

KERNEL(aes_xts_encrypt, fa_xts_params)
{
    xts(&p, out, in, masks, shared, AES_ENCRYPT);
}

KERNEL(aes_xts_decrypt, fa_xts_params)
{
    xts(&p, out, in, masks, shared, AES_DECRYPT);
}

/* The exchange in ciphertext stealing. The host has run each unit's last whole block through the
 * cipher, and does so again afterwards. */
KERNEL(xts_steal, fa_steal_params)
{
    FOR_EACH_THREAD_ITEM (unit, p.units) {
        const u32 end = (unit + 1) * p.unit_len;
        NO_UNROLL
        for (u32 at = end - p.unit_len % 16; at < end; at++) {
            const u8 tail = in[at];
            out[at] = out[at - 16];
            out[at - 16] = tail;
        }
    }
}
