/* Turns a piece of a job into launches of kernels. */
#include "base/secret.h"
#include "engine/gpu/gpu.h"

#define MOST_UNITS ((size_t)1 << 21) /* in a piece, which bounds the memory for its masks */

/* A warp should get several items, so that all finish at about the same time; and an item should be
 * long enough to repay its set-up. */
#define ITEMS_PER_WARP 4
#define MOST_CTR_STEPS 16
#define FEWEST_TILE_BLOCKS 128
#define MOST_TILE_BLOCKS 1024

union params {
    struct fa_ecb_params ecb;
    struct fa_ctr_params ctr;
    struct fa_masks_params masks;
    struct fa_xts_params xts;
    struct fa_steal_params steal;
    struct fa_search_params search;
};
_Static_assert(sizeof(union params) <= FA_MAX_PARAMS, "FA_MAX_PARAMS is too small");

static struct fa_words little_words(const uint8_t *bytes)
{
    return (struct fa_words){{fa_load_le32(bytes), fa_load_le32(bytes + 4), fa_load_le32(bytes + 8),
                              fa_load_le32(bytes + 12)}};
}

static void mix_words(unsigned w[4])
{
    const unsigned all = w[0] ^ w[1] ^ w[2] ^ w[3];
    const unsigned first = w[0];
    w[0] = all ^ w[3];
    w[1] = all ^ w[1];
    w[2] = all ^ w[2];
    w[3] = all ^ first;
}

/* The inverse of diffuse() in kernels/aria.h. Each of its steps is its own. */
static void undiffuse(unsigned w[4], unsigned flip)
{
    mix_words(w);
    for (unsigned i = 0; i < 4; i++) {
        if ((i ^ flip) & 1)
            w[i] = (w[i] & 0x00ff00ff) << 8 | (w[i] >> 8 & 0x00ff00ff);
        if ((i ^ flip) & 2)
            w[i] = w[i] << 16 | w[i] >> 16;
    }
    mix_words(w);
}

void fa_gpu_pack_keys(struct fa_gpu_keys *packed, const struct fa_round_keys *keys, int cipher,
                      enum fa_gpu_layout layout)
{
    *packed = (struct fa_gpu_keys){.rounds = (unsigned)keys->rounds};
    for (unsigned r = 0; r < packed->rounds; r++) {
        packed->round[r] = little_words(keys->key[r]);
        if (r > 0 && cipher == FASTARIA_ARIA && layout == FA_GPU_WIDE)
            undiffuse(packed->round[r].w, r % 2 ? 0 : 2);
    }
    packed->last = little_words(keys->key[keys->rounds]);
}

/* Wipes the parameters. */
static int launch(struct fa_gpu *gpu, void *stream, enum fa_gpu_kernel_id kernel,
                  struct fa_gpu_arguments arguments)
{
    const int result = gpu->driver->launch(stream, &gpu->kernels[kernel], &arguments);
    fa_wipe(arguments.params, arguments.params_len);
    return result;
}

/* How many blocks of this piece make a fair item of work for a warp. */
static size_t fair_item(const struct fa_gpu *gpu, enum fa_gpu_kernel_id kernel, size_t len)
{
    const size_t warps = gpu->kernels[kernel].groups * (gpu->kernels[kernel].threads / FA_WARP);
    return len / FA_BLOCK / (warps * ITEMS_PER_WARP);
}

static int launch_ecb(struct fa_gpu *gpu, const struct fa_gpu_piece *piece)
{
    struct fa_ecb_params p = {.blocks = (unsigned)(piece->len / FA_BLOCK)};
    fa_gpu_pack_keys(&p.keys, piece->job->keys, FASTARIA_ARIA, gpu->layout);
    return launch(gpu, piece->stream, FA_ARIA_ECB,
                  (struct fa_gpu_arguments){&p, sizeof p, piece->out, piece->in, 0});
}

static int launch_ctr(struct fa_gpu *gpu, const struct fa_gpu_piece *piece)
{
    const struct fa_device_job *job = piece->job;
    struct fa_ctr_params p = {.steps = MOST_CTR_STEPS, .len = (unsigned)piece->len};
    p.whole_below = p.len >= FA_BLOCK ? p.len - 15 : 0;
    while (p.steps > 1 && p.steps * FA_WARP > fair_item(gpu, FA_ARIA_CTR, piece->len))
        p.steps /= 2;
    const unsigned tile_blocks = 256 * p.steps;

    uint8_t counter[FA_BLOCK];
    fa_counter_add(counter, job->iv, job->byte_offset / FA_BLOCK + piece->start / FA_BLOCK);
    for (size_t i = 0; i < 4; i++)
        p.counter.w[i] = fa_load_be32(counter + 4 * i);
    p.skip = p.counter.w[3] % tile_blocks * 16 + (unsigned)(job->byte_offset % FA_BLOCK);
    p.counter.w[3] -= p.counter.w[3] % tile_blocks;
    p.tiles = (unsigned)fa_pieces_of(p.skip + piece->len, tile_blocks * FA_BLOCK);

    fa_gpu_pack_keys(&p.keys, job->keys, FASTARIA_ARIA, gpu->layout);
    return launch(gpu, piece->stream, FA_ARIA_CTR,
                  (struct fa_gpu_arguments){&p, sizeof p, piece->out, piece->in, 0});
}

/* The same blocks of each unit in a piece. In stealing, a block takes another's mask. */
struct span {
    size_t first_block;
    size_t blocks;
    size_t first_mask;
    fa_gpu_buffer in;
};

/* A piece of one long unit counts as a unit. */
static size_t unit_len(const struct fa_gpu_piece *piece)
{
    return piece->job->mode == FA_DEVICE_XTS_UNIT ? piece->len : piece->job->unit_size;
}

static int launch_masks(struct fa_gpu *gpu, const struct fa_gpu_piece *piece,
                        struct fa_xts_tiling tiling, size_t first_mask)
{
    const struct fa_device_job *job = piece->job;
    FA_TRY(fa_gpu_reserve(gpu, piece->stream, piece->masks, tiling.tiles * FA_BLOCK));

    struct fa_masks_params p = {.tiling = tiling, .first_block = (unsigned)first_mask};
    if (job->mode == FA_DEVICE_XTS_UNIT) {
        p.tweak = little_words(job->iv);
        p.first_block += (unsigned)(piece->start / FA_BLOCK);
    } else {
        const uint64_t tweak = job->first_tweak + piece->start / job->unit_size * job->tweak_step;
        p.tweak = (struct fa_words){{(unsigned)tweak, (unsigned)(tweak >> 32)}};
        p.step[0] = (unsigned)job->tweak_step;
        p.step[1] = (unsigned)(job->tweak_step >> 32);
    }
    fa_gpu_pack_keys(&p.keys, job->tweak_keys, job->cipher, gpu->layout);
    return launch(gpu, piece->stream, job->cipher == FASTARIA_ARIA ? FA_ARIA_MASKS : FA_AES_MASKS,
                  (struct fa_gpu_arguments){&p, sizeof p, 0, 0, piece->masks->buffer});
}

static int launch_span(struct fa_gpu *gpu, const struct fa_gpu_piece *piece, struct span span)
{
    const struct fa_device_job *job = piece->job;
    const enum fa_gpu_kernel_id kernel = job->cipher == FASTARIA_ARIA         ? FA_ARIA_XTS
                                         : job->direction == FASTARIA_ENCRYPT ? FA_AES_XTS_ENCRYPT
                                                                              : FA_AES_XTS_DECRYPT;
    if (span.blocks == 0)
        return FASTARIA_OK;

    struct fa_xts_params p = {.tiling.tile_blocks = MOST_TILE_BLOCKS,
                              .unit_len = (unsigned)unit_len(piece),
                              .span_start = (unsigned)(span.first_block * FA_BLOCK),
                              .span_blocks = (unsigned)span.blocks};
    while (p.tiling.tile_blocks > FEWEST_TILE_BLOCKS &&
           p.tiling.tile_blocks > fair_item(gpu, kernel, piece->len))
        p.tiling.tile_blocks /= 2;
    p.tiling.tiles_per_unit = (unsigned)fa_pieces_of(span.blocks, p.tiling.tile_blocks);
    p.tiling.tiles = (unsigned)(piece->len / p.unit_len) * p.tiling.tiles_per_unit;
    FA_TRY(launch_masks(gpu, piece, p.tiling, span.first_mask));

    fa_gpu_pack_keys(&p.keys, job->keys, job->cipher, gpu->layout);
    return launch(
        gpu, piece->stream, kernel,
        (struct fa_gpu_arguments){&p, sizeof p, piece->out, span.in, piece->masks->buffer});
}

/* Stealing takes the last whole block through the cipher twice, with an exchange in between.
 * Decryption differs only in the order of the two masks. */
static int launch_xts(struct fa_gpu *gpu, const struct fa_gpu_piece *piece)
{
    const size_t len = unit_len(piece);
    const size_t last = len / FA_BLOCK - 1;
    const bool steals = len % FA_BLOCK != 0;
    const bool swapped = steals && piece->job->direction == FASTARIA_DECRYPT;

    FA_TRY(launch_span(gpu, piece, (struct span){0, swapped ? last : last + 1, 0, piece->in}));
    if (swapped)
        FA_TRY(launch_span(gpu, piece, (struct span){last, 1, last + 1, piece->in}));
    if (!steals)
        return FASTARIA_OK;

    struct fa_steal_params p = {.units = (unsigned)(piece->len / len), .unit_len = (unsigned)len};
    FA_TRY(launch(gpu, piece->stream, FA_XTS_STEAL,
                  (struct fa_gpu_arguments){&p, sizeof p, piece->out, piece->in, 0}));
    return launch_span(gpu, piece, (struct span){last, 1, swapped ? last : last + 1, piece->out});
}

size_t fa_gpu_piece_len(const struct fa_device_job *job, size_t start, size_t wanted)
{
    const size_t left = job->len - start;
    if (job->mode == FA_DEVICE_XTS_SECTORS) {
        const size_t units = fa_min(wanted / job->unit_size, MOST_UNITS);
        return fa_min(left, (units > 0 ? units : 1) * job->unit_size);
    }
    /* A partial block stays with the whole one before it, from which XTS steals. */
    return left < wanted + FA_BLOCK ? left : wanted;
}

int fa_gpu_launch_piece(struct fa_gpu *gpu, const struct fa_gpu_piece *piece)
{
    switch (piece->job->mode) {
    case FA_DEVICE_ECB:
        return launch_ecb(gpu, piece);
    case FA_DEVICE_CTR:
        return launch_ctr(gpu, piece);
    default:
        return launch_xts(gpu, piece);
    }
}
