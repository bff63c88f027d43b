/* The GPU benchmark: our kernels beside the papers' designs, and the engine beside the CPU. */
#ifndef FA_BENCH_GPU_GPU_BENCH_H
#define FA_BENCH_GPU_GPU_BENCH_H

#include <stdbool.h>
#include <stddef.h>

#define GPU_BENCH_SMALLEST ((size_t)8192)
#define GPU_BENCH_LARGEST ((size_t)1 << 30)

struct gpu_bench_options {
    const char *device;
    size_t size;      /* of the data, rounded down to a power of two; 0 suits the device */
    double seconds;   /* for each section; 0 takes each figure from one trial */
    const char *only; /* a section, or the start of rows' names; NULL for all */
    bool json;
};

/* Prints the results. Returns FASTARIA_OK, or a failure with its reason in fastaria_last_error().
 * Output that differs from the CPU's is a failure. */
int gpu_bench(const struct gpu_bench_options *options);

#endif
