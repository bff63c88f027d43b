/* XTS-AES as An and Seo (2022) describe it. The CPU computes every 8th or 128th mask, a first
 * kernel fills in the others, and a second encrypts a block for each mask. */

KERNEL_NAMED(an_expand, an_expand_params)
{
    for (u32 seed = GROUP * THREADS + THREAD; seed < p.seeds; seed += GROUPS * THREADS) {
        block x = load_block(in + 16 * seed, true);
        for (u32 i = seed * p.interval; i < (seed + 1) * p.interval; i++) {
            store_block(masks + 16 * i, x, true);
            x = make_block(x.w[0] << 1 ^ (x.w[3] >> 31) * 135, funnel(x.w[0], x.w[1], 1),
                           funnel(x.w[1], x.w[2], 1), funnel(x.w[2], x.w[3], 1));
        }
    }
}

/* One T-table, copied into each bank. */
INLINE u32 an_entry(SHARED const u32 *table, block x, int row, int column)
{
    return ((SHARED const u32(*)[FA_WARP])table)[x.w[(column + row) % 4] >> 8 * row & 255][LANE];
}

INLINE block an_aes(SHARED const u32 *table, const struct fa_gpu_keys *keys, block x)
{
    x = add(x, keys->round[0]);
    UNROLL
    for (int r = 1; r <= 13; r++) {
        if (r == 10 && keys->rounds == 10)
            break;
        block y = keys->round[r];
        FOR_EACH_WORD (column)
            FOR_EACH_WORD (row)
                y.w[column] ^= rotate_lanes(an_entry(table, x, row, column), row);
        x = y;
    }
    block y = keys->last;
    FOR_EACH_WORD (column) {
        u32 e[4];
        FOR_EACH_WORD (row)
            e[row] = an_entry(table, x, row, column);
        y.w[column] ^= aes_last_column(e, false);
    }
    return y;
}

KERNEL_NAMED(an_encrypt, fa_ecb_params)
{
    (void)aes_tables(shared, false);
    NO_UNROLL
    for (u32 i = GROUP * THREADS + THREAD; i < p.blocks; i += GROUPS * THREADS) {
        const block mask = load_block(masks + 16 * i, true);
        const block x = add(load_block(in + 16 * i, true), mask);
        store_block(out + 16 * i, add(an_aes(shared, &p.keys, x), mask), true);
    }
}
