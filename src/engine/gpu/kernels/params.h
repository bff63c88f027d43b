/* What the host and the kernels agree on.
 *
 * A kernel takes one of these structs by value, so keys never lie in the device's global memory.
 * They hold nothing but 32-bit words, which every compiler lays out alike.
 */
#ifndef FA_ENGINE_GPU_KERNELS_PARAMS_H
#define FA_ENGINE_GPU_KERNELS_PARAMS_H

#define FA_WARP 32           /* threads that share a piece of work, and banks of shared memory */
#define FA_TABLE_BYTES 32768 /* 256 words, copied into each bank */
#define FA_RUN_BITS 8        /* a thread of a search tries 256 keys in a row: a run */
#define FA_MAX_PARAMS 512    /* bytes, in any struct here */

struct fa_words {
    unsigned w[4];
};

/* In little-endian words. The last key has a place of its own, so that every key's address is a
 * constant whatever the number of rounds. */
struct fa_gpu_keys {
    struct fa_words round[16];
    struct fa_words last;
    unsigned rounds;
};

struct fa_ecb_params {
    struct fa_gpu_keys keys;
    unsigned blocks;
};

/* A tile is 256 * `steps` counters, and starts at a multiple of that. */
struct fa_ctr_params {
    struct fa_gpu_keys keys;
    struct fa_words counter; /* where the first tile starts, in big-endian words */
    unsigned steps;          /* a power of two, up to 256 */
    unsigned tiles;
    unsigned skip; /* bytes of keystream before the data */
    unsigned len;
    unsigned whole_below; /* a block that starts before this byte ends inside the data */
};

/* XTS cuts the same span out of each unit, and the span into tiles. A tile has a mask in memory. */
struct fa_xts_tiling {
    unsigned tiles; /* in all */
    unsigned tiles_per_unit;
    unsigned tile_blocks;
};

struct fa_masks_params {
    struct fa_gpu_keys keys;
    struct fa_xts_tiling tiling;
    struct fa_words tweak; /* of the first unit */
    unsigned step[2];      /* added to the tweak's low half for each further unit */
    unsigned first_block;  /* the span's first mask is the encrypted tweak times alpha to this */
};

struct fa_xts_params {
    struct fa_gpu_keys keys;
    struct fa_xts_tiling tiling;
    unsigned unit_len;
    unsigned span_start; /* in bytes */
    unsigned span_blocks;
};

struct fa_steal_params {
    unsigned units;
    unsigned unit_len;
};

/* In big-endian words. Keys are padded with zeros to 256 bits, as in the key schedule. */
struct fa_search_params {
    struct fa_words key[2];
    struct fa_words run_bits[2];              /* where the run's number goes */
    struct fa_words step_bit[FA_RUN_BITS][2]; /* each unknown bit that changes within a run */
    struct fa_words plaintext;
    struct fa_words ciphertext;
    unsigned rounds;
    unsigned first_run[2];
    unsigned runs;
};

#endif
