/* Parameters of the papers' kernels, beyond those in engine/gpu/kernels/params.h. */
#ifndef FA_BENCH_GPU_PAPERS_PARAMS_H
#define FA_BENCH_GPU_PAPERS_PARAMS_H

struct an_expand_params {
    unsigned seeds;
    unsigned interval; /* blocks from one to the next */
};

#endif
