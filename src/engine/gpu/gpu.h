/* An engine's GPU. */
#ifndef FA_ENGINE_GPU_GPU_H
#define FA_ENGINE_GPU_GPU_H

#include "aria/search.h"
#include "engine/engine.h"
#include "engine/gpu/driver.h"
#include "engine/gpu/kernels/params.h"

#include <pthread.h>

/* ---- For the rest of the engine ---- */

/* Sets `engine->device`, once the device has given the right answers. FASTARIA_ERR_ARGUMENT if
 * `name` is not that of a GPU. */
int fa_gpu_open(fastaria_engine *engine, const char *name);

/* Queues a job whose buffers are device pointers on the caller's CUDA stream (resident.c). */
int fa_gpu_queue(fastaria_engine *engine, void *stream, const struct fa_device_job *job);

/* As fastaria_private_search(), on FA_GPU_SEARCH_MOST candidates or fewer (search.c). */
int fa_gpu_search(fastaria_engine *engine, const struct fa_search *search, uint64_t first,
                  uint64_t last, uint64_t *hit);

#define FA_GPU_SEARCH_MOST (UINT64_C(1) << 38)

/* ---- The inside, which tests and benchmarks also see ---- */

enum fa_gpu_layout { FA_GPU_COMPACT, FA_GPU_WIDE, FA_GPU_LAYOUTS };

extern const struct fa_gpu_code fa_gpu_codes[FA_GPU_LAYOUTS];

enum fa_gpu_kernel_id {
    FA_ARIA_ECB,
    FA_ARIA_CTR,
    FA_ARIA_MASKS,
    FA_ARIA_XTS,
    FA_AES_MASKS,
    FA_AES_XTS_ENCRYPT,
    FA_AES_XTS_DECRYPT,
    FA_XTS_STEAL,
    FA_SEARCH_ANYWHERE,
    FA_SEARCH_END_128,
    FA_SEARCH_END_192,
    FA_SEARCH_END_256,
    FA_GPU_KERNELS
};

/* Device memory that grows as needed. */
struct fa_gpu_scratch {
    fa_gpu_buffer buffer;
    size_t len;
};

/* A stream and its buffers. While one lane computes, the others copy. */
struct fa_gpu_lane {
    void *stream;
    struct fa_gpu_scratch data;
    struct fa_gpu_scratch masks;
    struct fa_gpu_pinned staging;
    bool is_busy;
    uint8_t *staged_for; /* where the staged result belongs, or NULL */
    size_t staged_len;
};

#define FA_GPU_LANES 4

struct fa_gpu_loan {
    struct fa_gpu_pinned memory;
    struct fa_gpu_loan *next;
};

struct fa_gpu {
    struct fa_device device;
    fastaria_engine *engine;
    const struct fa_gpu_driver *driver;
    void *context;
    fastaria_gpu_info info;
    long process;

    pthread_mutex_t lock; /* of all that follows */
    enum fa_gpu_layout layout;
    void *module;
    struct fa_gpu_kernel kernels[FA_GPU_KERNELS];
    struct fa_gpu_lane lanes[FA_GPU_LANES];
    struct fa_gpu_loan *loans; /* from fastaria_pinned_alloc() */
    struct fa_gpu_scratch callers_masks;
    bool has_queued; /* on a caller's stream */
    uint32_t hit;
};

static inline struct fa_gpu *fa_gpu_of(const fastaria_engine *engine)
{
    return (struct fa_gpu *)engine->device;
}

static inline unsigned fa_gpu_table_bytes(enum fa_gpu_layout layout)
{
    return (layout == FA_GPU_WIDE ? 4 : 1) * FA_TABLE_BYTES;
}

static inline const char *fa_gpu_layout_name(enum fa_gpu_layout layout)
{
    return layout == FA_GPU_WIDE ? "wide" : "compact";
}

/* Changes from the layout that opening chose, and tests the new one. FASTARIA_ERR_UNSUPPORTED if it
 * does not fit. After any other failure the engine can only be closed. */
int fa_gpu_use_layout(fastaria_engine *engine, enum fa_gpu_layout layout);

int fa_gpu_selftest(fastaria_engine *engine);

/* Takes the lock and the driver's context. `fa_gpu_leave` returns `result`. */
int fa_gpu_enter(struct fa_gpu *gpu);
int fa_gpu_leave(struct fa_gpu *gpu, int result);

/* ---- Memory (memory.c). All of it is wiped before it is released. ---- */

/* To grow, it waits for `stream`, which must be the last to have used the scratch. */
int fa_gpu_reserve(struct fa_gpu *gpu, void *stream, struct fa_gpu_scratch *scratch, size_t len);
void fa_gpu_release(struct fa_gpu *gpu, void *stream, struct fa_gpu_scratch *scratch);
int fa_gpu_reserve_staging(struct fa_gpu *gpu, struct fa_gpu_lane *lane, size_t len);
bool fa_gpu_is_pinned(const struct fa_gpu *gpu, const uint8_t *bytes, size_t len);
void fa_gpu_release_all(struct fa_gpu *gpu);

/* ---- Jobs as launches (launch.c) ---- */

/* Part of a job, at the start of two device buffers. */
struct fa_gpu_piece {
    const struct fa_device_job *job;
    size_t start;
    size_t len;
    fa_gpu_buffer out;
    fa_gpu_buffer in;
    void *stream;
    struct fa_gpu_scratch *masks;
};

#define FA_GPU_PIECE_MOST ((size_t)1 << 30) /* the kernels count bytes in 32 bits */

/* The length of the piece at `start`: about `wanted`, a multiple of 16, but never part of a
 * sector. */
size_t fa_gpu_piece_len(const struct fa_device_job *job, size_t start, size_t wanted);

int fa_gpu_launch_piece(struct fa_gpu *gpu, const struct fa_gpu_piece *piece);

/* Round keys as the kernels of a layout take them. */
void fa_gpu_pack_keys(struct fa_gpu_keys *packed, const struct fa_round_keys *keys, int cipher,
                      enum fa_gpu_layout layout);

/* All but the range of runs, into zeroed parameters (search.c). */
void fa_gpu_pack_search(struct fa_search_params *p, const struct fa_search *search);

/* A job in host memory, through the lanes (transfer.c). */
int fa_gpu_transfer(struct fa_device *device, const struct fa_device_job *job);

#endif
