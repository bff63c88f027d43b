/* The wide kernel's modes with one block a lane, for too few blocks to be worth slicing. The loops'
 * passes are independent, so the CPU overlaps them. */
#ifndef FA_ARIA_VECTOR_FEW_H
#define FA_ARIA_VECTOR_FEW_H

#include "aria/vector/lanes.h"
#include "base/vec_xts.h"

#define FOR_EACH_VECTOR(at, lanes, blocks)                                                         \
    for (size_t at = 0, lanes; (lanes = fa_min((blocks), VEC_LANES)) != 0;                         \
         at += VEC_BYTES, (blocks) -= lanes)

static void few_ecb(const struct fa_round_keys *keys, uint8_t *out, const uint8_t *in,
                    size_t blocks)
{
    FOR_EACH_VECTOR (at, lanes, blocks) {
        const vec x = vec_load_lanes(in + at, lanes);
        vec_store_lanes(out + at, lanes, lanes_crypt(keys, x, vec_splat32(0)));
    }
}

static void few_ctr(const struct fa_round_keys *keys, const uint8_t counter[16], uint8_t *out,
                    const uint8_t *in, size_t blocks)
{
    static const uint8_t lane_numbers[4][16] = {{0}, {1}, {2}, {3}};
    static const uint8_t step[16] = {VEC_LANES};
    const vec reverse = vec_lane(reverse_bytes);
    vec count = vec_add64(vec_shuffle(vec_lane(counter), reverse), vec_load(lane_numbers));
    FOR_EACH_VECTOR (at, lanes, blocks) {
        const vec data = vec_load_lanes(in + at, lanes);
        vec_store_lanes(out + at, lanes, lanes_crypt(keys, vec_shuffle(count, reverse), data));
        count = vec_add64(count, vec_lane(step));
    }
}

static void few_cbc_decrypt(const struct fa_round_keys *keys, uint8_t iv[16], uint8_t *out,
                            const uint8_t *in, size_t blocks)
{
    FOR_EACH_VECTOR (at, lanes, blocks) {
        const vec x = vec_load_lanes(in + at, lanes);
        const vec previous = vec_push_lane(x, iv);
        fa_copy(iv, in + at + (lanes - 1) * FA_BLOCK, FA_BLOCK);
        vec_store_lanes(out + at, lanes, lanes_crypt(keys, x, previous));
    }
}

/* One unit only. */
static void few_xts(const struct fa_round_keys *keys, const uint8_t *first_mask, size_t units,
                    size_t blocks, uint8_t *out, const uint8_t *in)
{
    (void)units;
    vec masks = vec_xts_first(first_mask);
    FOR_EACH_VECTOR (at, lanes, blocks) {
        const vec x = vec_xor(vec_load_lanes(in + at, lanes), masks);
        vec_store_lanes(out + at, lanes, lanes_crypt(keys, x, masks));
        masks = vec_xts_step(masks, VEC_LANES);
    }
}

static const struct fa_aria_wide few_blocks = {
    .ecb = few_ecb,
    .ctr = few_ctr,
    .cbc_decrypt = few_cbc_decrypt,
    .xts = few_xts,
};

#endif
