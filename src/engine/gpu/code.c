/* The kernels: as source for OpenCL, and as nvcc compiled them for CUDA. */
#include "engine/gpu/embed.h"
#include "engine/gpu/gpu.h"

FA_EMBED(fa_source, FA_KERNEL_PRELUDE FA_KERNEL_FILE("ecb_ctr.h") FA_KERNEL_FILE("xts.h")
                        FA_KERNEL_FILE("search.h"));

#ifdef FA_HAVE_CUDA
FA_EMBED(fa_compact_fatbin, FA_FILE("compact.fatbin"));
FA_EMBED(fa_wide_fatbin, FA_FILE("wide.fatbin"));
#else
#define fa_compact_fatbin NULL
#define fa_wide_fatbin NULL
#endif

const struct fa_gpu_code fa_gpu_codes[FA_GPU_LAYOUTS] = {
    [FA_GPU_COMPACT] = {fa_compact_fatbin, fa_source, "-w -DWIDE=0"},
    [FA_GPU_WIDE] = {fa_wide_fatbin, fa_source, "-w -DWIDE=1"},
};
