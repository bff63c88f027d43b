/* What libfastaria-host offers for GPUs, beyond opening an engine on one: the list of devices,
 * pinned memory, and data that is already on the device.
 *
 * The GPU kernels use tables, and so are not constant-time. A process that has used a GPU, or
 * listed them, cannot do so in a child of fork().
 */
#ifndef FASTARIA_GPU_H
#define FASTARIA_GPU_H

#include <fastaria/engine.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Devices ---- */

typedef struct fastaria_gpu_info {
    char device[32];        /* for fastaria_engine_open(): "cuda:0" */
    char name[256];         /* the maker's */
    uint64_t memory;        /* in bytes */
    uint64_t shared_memory; /* the most that a group of threads can have, in bytes */
    uint32_t compute_units;
    uint32_t is_cpu;      /* an OpenCL device may be one */
    uint64_t reserved[8]; /* for later versions to fill in */
} fastaria_gpu_info;

/* The devices of "cuda" or "opencl". *count is the room going in, and the number of devices coming
 * out, of which the first that fit are described. With none it fails with FASTARIA_ERR_DEVICE, and
 * fastaria_last_error() says why. */
FASTARIA_MUST_USE int fastaria_gpu_list(const char *api, fastaria_gpu_info *devices, size_t *count);

/* ---- Pinned memory ----
 *
 * The engine's calls take any memory, but a GPU reaches this kind without a further copy. It lasts
 * until it is freed or the engine is closed, and is wiped either way. A CPU engine answers
 * FASTARIA_ERR_UNSUPPORTED. */

FASTARIA_MUST_USE int fastaria_pinned_alloc(fastaria_engine *engine, void **memory, size_t len);
void fastaria_pinned_free(fastaria_engine *engine, void *memory);

/* ---- Data on a CUDA device ----
 *
 * As their namesakes in <fastaria/engine.h>, on an engine opened on "cuda[:N]". `out` and `in` are
 * device pointers, and `stream` is a CUstream or cudaStream_t, or NULL for the default one. All
 * belong to that device's primary context, which is the one that the CUDA runtime uses.
 *
 * A call queues its work on the stream and returns. The key may be wiped at once; the buffers must
 * last until the stream has done the work. Any alignment works, and 16 bytes is fastest. */

FASTARIA_MUST_USE int fastaria_cuda_ecb_encrypt(fastaria_engine *engine, void *stream,
                                                const fastaria_key *key, void *out, const void *in,
                                                size_t len);
FASTARIA_MUST_USE int fastaria_cuda_ecb_decrypt(fastaria_engine *engine, void *stream,
                                                const fastaria_key *key, void *out, const void *in,
                                                size_t len);
FASTARIA_MUST_USE int fastaria_cuda_ctr_crypt(fastaria_engine *engine, void *stream,
                                              const fastaria_key *key, const uint8_t counter[16],
                                              uint64_t byte_offset, void *out, const void *in,
                                              size_t len);
FASTARIA_MUST_USE int fastaria_cuda_xts_encrypt(fastaria_engine *engine, void *stream,
                                                const fastaria_xts_key *key,
                                                const uint8_t tweak[16], void *out, const void *in,
                                                size_t len);
FASTARIA_MUST_USE int fastaria_cuda_xts_decrypt(fastaria_engine *engine, void *stream,
                                                const fastaria_xts_key *key,
                                                const uint8_t tweak[16], void *out, const void *in,
                                                size_t len);
FASTARIA_MUST_USE int fastaria_cuda_xts_encrypt_sectors(fastaria_engine *engine, void *stream,
                                                        const fastaria_xts_key *key,
                                                        uint64_t first_tweak, uint64_t tweak_step,
                                                        size_t sector_size, void *out,
                                                        const void *in, size_t len);
FASTARIA_MUST_USE int fastaria_cuda_xts_decrypt_sectors(fastaria_engine *engine, void *stream,
                                                        const fastaria_xts_key *key,
                                                        uint64_t first_tweak, uint64_t tweak_step,
                                                        size_t sector_size, void *out,
                                                        const void *in, size_t len);

/* Makes `stream` wait for the work now queued on `earlier`, as __cuda_array_interface__ asks of
 * those who take data from another stream. */
FASTARIA_MUST_USE int fastaria_cuda_stream_follow(fastaria_engine *engine, void *stream,
                                                  void *earlier);

/* Returns once the stream's work is done, and reports a failure of the device. */
FASTARIA_MUST_USE int fastaria_cuda_stream_wait(fastaria_engine *engine, void *stream);

#ifdef __cplusplus
}
#endif

#endif
