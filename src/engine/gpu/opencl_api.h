/* The part of OpenCL 1.2 that we use, so that building needs no header of Khronos's. tests/gpu/
 * compares it with theirs. */
#ifndef FA_ENGINE_GPU_OPENCL_API_H
#define FA_ENGINE_GPU_OPENCL_API_H

#define FA_OPENCL_FUNCTIONS(X)                                                                     \
    X(int, clGetPlatformIDs, unsigned, void **, unsigned *)                                        \
    X(int, clGetDeviceIDs, void *, uint64_t, unsigned, void **, unsigned *)                        \
    X(int, clGetDeviceInfo, void *, unsigned, size_t, void *, size_t *)                            \
    X(void *, clCreateContext, const intptr_t *, unsigned, void *const *, void *, void *, int *)   \
    X(int, clReleaseContext, void *)                                                               \
    X(void *, clCreateProgramWithSource, void *, unsigned, const char **, const size_t *, int *)   \
    X(int, clBuildProgram, void *, unsigned, void *const *, const char *, void *, void *)          \
    X(int, clGetProgramBuildInfo, void *, void *, unsigned, size_t, void *, size_t *)              \
    X(int, clReleaseProgram, void *)                                                               \
    X(void *, clCreateKernel, void *, const char *, int *)                                         \
    X(int, clGetKernelWorkGroupInfo, void *, void *, unsigned, size_t, void *, size_t *)           \
    X(int, clSetKernelArg, void *, unsigned, size_t, const void *)                                 \
    X(int, clReleaseKernel, void *)                                                                \
    X(void *, clCreateBuffer, void *, uint64_t, size_t, void *, int *)                             \
    X(int, clReleaseMemObject, void *)                                                             \
    X(void *, clCreateCommandQueue, void *, void *, uint64_t, int *)                               \
    X(int, clReleaseCommandQueue, void *)                                                          \
    X(void *, clEnqueueMapBuffer, void *, void *, unsigned, uint64_t, size_t, size_t, unsigned,    \
      void *const *, void **, int *)                                                               \
    X(int, clEnqueueUnmapMemObject, void *, void *, void *, unsigned, void *const *, void **)      \
    X(int, clEnqueueWriteBuffer, void *, void *, unsigned, size_t, size_t, const void *, unsigned, \
      void *const *, void **)                                                                      \
    X(int, clEnqueueReadBuffer, void *, void *, unsigned, size_t, size_t, void *, unsigned,        \
      void *const *, void **)                                                                      \
    X(int, clEnqueueFillBuffer, void *, void *, const void *, size_t, size_t, size_t, unsigned,    \
      void *const *, void **)                                                                      \
    X(int, clEnqueueNDRangeKernel, void *, void *, unsigned, const size_t *, const size_t *,       \
      const size_t *, unsigned, void *const *, void **)                                            \
    X(int, clFlush, void *)                                                                        \
    X(int, clFinish, void *)                                                                       \
    X(int, clWaitForEvents, unsigned, void *const *)                                               \
    X(int, clReleaseEvent, void *)

#define FA_OPENCL_CONSTANTS(X)                                                                     \
    X(CL_MEM_OBJECT_ALLOCATION_FAILURE, -4)                                                        \
    X(CL_OUT_OF_HOST_MEMORY, -6)                                                                   \
    X(CL_BUILD_PROGRAM_FAILURE, -11)                                                               \
    X(CL_INVALID_BUFFER_SIZE, -61)                                                                 \
    X(CL_DEVICE_TYPE_CPU, 2)                                                                       \
    X(CL_DEVICE_TYPE_GPU, 4)                                                                       \
    X(CL_DEVICE_TYPE_ACCELERATOR, 8)                                                               \
    X(CL_DEVICE_TYPE, 0x1000)                                                                      \
    X(CL_DEVICE_MAX_COMPUTE_UNITS, 0x1002)                                                         \
    X(CL_DEVICE_GLOBAL_MEM_SIZE, 0x101f)                                                           \
    X(CL_DEVICE_LOCAL_MEM_SIZE, 0x1023)                                                            \
    X(CL_DEVICE_NAME, 0x102b)                                                                      \
    X(CL_CONTEXT_PLATFORM, 0x1084)                                                                 \
    X(CL_PROGRAM_BUILD_LOG, 0x1183)                                                                \
    X(CL_KERNEL_WORK_GROUP_SIZE, 0x11b0)                                                           \
    X(CL_MEM_READ_WRITE, 1)                                                                        \
    X(CL_MEM_ALLOC_HOST_PTR, 16)                                                                   \
    X(CL_MAP_READ, 1)                                                                              \
    X(CL_MAP_WRITE, 2)

#endif
