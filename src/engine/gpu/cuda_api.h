/* The part of CUDA's driver API that we use, so that building needs no header of NVIDIA's.
 * tests/gpu/ compares it with theirs. */
#ifndef FA_ENGINE_GPU_CUDA_API_H
#define FA_ENGINE_GPU_CUDA_API_H

/* Names are the exported ones. Those that lack a _v2 which exists are an older, 32-bit interface.
 */
#define FA_CUDA_FUNCTIONS(X)                                                                       \
    X(int, cuInit, unsigned)                                                                       \
    X(int, cuGetErrorString, int, const char **)                                                   \
    X(int, cuDeviceGetCount, int *)                                                                \
    X(int, cuDeviceGet, int *, int)                                                                \
    X(int, cuDeviceGetName, char *, int, int)                                                      \
    X(int, cuDeviceGetAttribute, int *, int, int)                                                  \
    X(int, cuDeviceTotalMem_v2, size_t *, int)                                                     \
    X(int, cuDevicePrimaryCtxRetain, void **, int)                                                 \
    X(int, cuDevicePrimaryCtxRelease_v2, int)                                                      \
    X(int, cuCtxPushCurrent_v2, void *)                                                            \
    X(int, cuCtxPopCurrent_v2, void **)                                                            \
    X(int, cuCtxSynchronize, void)                                                                 \
    X(int, cuModuleLoadData, void **, const void *)                                                \
    X(int, cuModuleUnload, void *)                                                                 \
    X(int, cuModuleGetFunction, void **, void *, const char *)                                     \
    X(int, cuFuncGetAttribute, int *, int, void *)                                                 \
    X(int, cuFuncSetAttribute, void *, int, int)                                                   \
    X(int, cuMemAlloc_v2, uint64_t *, size_t)                                                      \
    X(int, cuMemFree_v2, uint64_t)                                                                 \
    X(int, cuMemHostAlloc, void **, size_t, unsigned)                                              \
    X(int, cuMemFreeHost, void *)                                                                  \
    X(int, cuPointerGetAttribute, void *, int, uint64_t)                                           \
    X(int, cuStreamCreate, void **, unsigned)                                                      \
    X(int, cuStreamDestroy_v2, void *)                                                             \
    X(int, cuStreamSynchronize, void *)                                                            \
    X(int, cuStreamWaitEvent, void *, void *, unsigned)                                            \
    X(int, cuEventCreate, void **, unsigned)                                                       \
    X(int, cuEventDestroy_v2, void *)                                                              \
    X(int, cuEventRecord, void *, void *)                                                          \
    X(int, cuMemcpyHtoDAsync_v2, uint64_t, const void *, size_t, void *)                           \
    X(int, cuMemcpyDtoHAsync_v2, void *, uint64_t, size_t, void *)                                 \
    X(int, cuMemsetD8Async, uint64_t, unsigned char, size_t, void *)                               \
    X(int, cuLaunchKernel, void *, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,     \
      unsigned, void *, void **, void **)

#define FA_CUDA_CONSTANTS(X)                                                                       \
    X(CUDA_ERROR_OUT_OF_MEMORY, 2)                                                                 \
    X(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 16)                                                \
    X(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, 97)                                   \
    X(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 0)                                                  \
    X(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 8)                                          \
    X(CU_POINTER_ATTRIBUTE_MEMORY_TYPE, 2)                                                         \
    X(CU_POINTER_ATTRIBUTE_DEVICE_POINTER, 3)                                                      \
    X(CU_POINTER_ATTRIBUTE_BUFFER_ID, 7)                                                           \
    X(CU_MEMORYTYPE_HOST, 1)                                                                       \
    X(CU_MEMHOSTALLOC_PORTABLE, 1)                                                                 \
    X(CU_STREAM_NON_BLOCKING, 1)                                                                   \
    X(CU_EVENT_DISABLE_TIMING, 2)

#endif
