/* ARIA-CTR and key search as Eum et al. (2025) describe them, with their three placements of the
 * table. Where the paper is silent these take our own code: the diffusion layer, round keys in
 * constant memory, and coalesced 16-byte accesses. */

enum placement {
    IN_GLOBAL, /* four expanded tables of 1 KiB */
    IN_SHARED, /* the same, where look-ups conflict */
    PER_BANK   /* the merged table, copied into each bank: their proposal */
};

INLINE void eum_fill(SHARED u32 *memory, GLOBAL const u32 *expanded, enum placement placement)
{
    if (placement == IN_SHARED)
        for (u32 i = THREAD; i < 1024; i += THREADS)
            memory[i] = expanded[i];
    if (placement == PER_BANK) /* their algorithm 2 */
        for (u32 i = THREAD; i < 256; i += THREADS)
            for (int bank = 0; bank < FA_WARP; bank++)
                memory[i * FA_WARP + bank] = aria_sboxes[i];
    BARRIER();
}

struct eum_tables {
    SHARED const u32 *shared;
    GLOBAL const u32 *global_memory;
    enum placement placement;
};

INLINE u32 eum_entry(struct eum_tables t, int box, u32 x, int lane)
{
    const u32 index = x >> 8 * lane & 255;
    if (t.placement == PER_BANK)
        return ((SHARED const u32(*)[FA_WARP])t.shared)[index][LANE];
    return t.placement == IN_SHARED ? t.shared[256 * box + index]
                                    : t.global_memory[256 * box + index];
}

/* Their algorithm 3, then the diffusion layer. */
INLINE block eum_round(struct eum_tables t, block x, int flip)
{
    block sum = ZERO_BLOCK;
    FOR_EACH_WORD (i)
        FOR_EACH_WORD (box) {
            const u32 entry = eum_entry(t, box, x.w[i], box ^ flip);
            sum.w[i] ^= t.placement == PER_BANK ? spread(entry, box) : entry;
        }
    return diffuse(sum, flip);
}

INLINE block eum_last_round(struct eum_tables t, block x, int flip)
{
    FOR_EACH_WORD (i) {
        u32 e[4];
        FOR_EACH_WORD (lane)
            e[lane] = eum_entry(t, lane ^ flip, x.w[i], lane);
        x.w[i] = gather_lanes(e, flip ^ (t.placement != PER_BANK));
    }
    return x;
}

INLINE void eum_ctr(const struct fa_ctr_params *p, GLOBAL u8 *out, GLOBAL const u8 *in,
                    struct eum_tables t)
{
    NO_UNROLL
    for (u32 i = GROUP * THREADS + THREAD; i < p->len / 16; i += GROUPS * THREADS) {
        const block data = load_block(in + 16 * i, true);
        block x = add(counter_block(p->counter, i), p->keys.round[0]);
        UNROLL
        for (int r = 1; r <= 15; r++) {
            if (r >= 12 && r % 2 == 0 && r == p->keys.rounds)
                break;
            x = add(eum_round(t, x, r % 2 ? ODD : EVEN), p->keys.round[r]);
        }
        store_block(out + 16 * i, add(add(eum_last_round(t, x, EVEN), p->keys.last), data), true);
    }
}

/* Candidates differ in the key's last word. Each thread has a range of them, and derives the round
 * keys on the fly. A hit is reported as ours is. */
INLINE void eum_search(const struct fa_search_params *p, GLOBAL u8 *hit, struct eum_tables t,
                       int key_len)
{
    const int rounds = 8 + key_len / 4;
    const u32 share = (p->runs * 256 + GROUPS * THREADS - 1) / (GROUPS * THREADS);
    const u32 first = (GROUP * THREADS + THREAD) * share;
    NO_UNROLL
    for (u32 n = first; n < min(first + share, p->runs * 256); n++) {
        block key[2] = {p->key[0], key_len > 16 ? p->key[1] : ZERO_BLOCK};
        key[(key_len - 1) / 16].w[(key_len - 1) / 4 % 4] ^= n;

        block w[4] = {key[0]};
        UNROLL
        for (int i = 0; i < 3; i++)
            w[i + 1] = add(
                eum_round(t, add(w[i], aria_key_constant(rounds, i)), (i % 2 ? EVEN : ODD) ^ BIG),
                i == 0 ? key[1] : w[i - 1]);

        block x = add(p->plaintext, aria_round_key(w, 0));
        UNROLL
        for (int r = 1; r < rounds; r++)
            x = add(eum_round(t, x, (r % 2 ? ODD : EVEN) ^ BIG), aria_round_key(w, r));
        x = add(add(eum_last_round(t, x, EVEN ^ BIG), aria_round_key(w, rounds)), p->ciphertext);
        if ((x.w[0] | x.w[1] | x.w[2] | x.w[3]) == 0)
            *(GLOBAL u32 *)hit = n / 256 + 1;
    }
}

/* The expanded tables come where XTS's masks would. */
#define EUM_KERNEL(name, params, placement, call)                                                  \
    KERNEL_NAMED(name, params)                                                                     \
    {                                                                                              \
        const struct eum_tables t = {shared, (GLOBAL const u32 *)masks, placement};                \
        eum_fill(shared, t.global_memory, placement);                                              \
        call;                                                                                      \
    }

#define EUM_KERNELS(name, placement)                                                               \
    EUM_KERNEL(eum_ctr_##name, fa_ctr_params, placement, eum_ctr(&p, out, in, t))                  \
    EUM_KERNEL(eum_search_128_##name, fa_search_params, placement, eum_search(&p, out, t, 16))     \
    EUM_KERNEL(eum_search_192_##name, fa_search_params, placement, eum_search(&p, out, t, 24))     \
    EUM_KERNEL(eum_search_256_##name, fa_search_params, placement, eum_search(&p, out, t, 32))

EUM_KERNELS(in_global, IN_GLOBAL)
EUM_KERNELS(in_shared, IN_SHARED)
EUM_KERNELS(per_bank, PER_BANK)

KERNEL_NAMED(eum_expand_tables, fa_ecb_params)
{
    for (u32 i = GROUP * THREADS + THREAD; i < 256; i += GROUPS * THREADS)
        FOR_EACH_WORD (box)
            ((GLOBAL u32 *)masks)[256 * box + i] = spread(aria_sboxes[i], box);
}
