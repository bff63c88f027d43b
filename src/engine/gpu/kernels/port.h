/* All that differs between CUDA and OpenCL C 1.2.
 *
 * Every kernel has the same arguments: its parameters, the output, the input, XTS's masks, and
 * shared memory for its tables.
 */
#ifdef __OPENCL_VERSION__

typedef uchar u8;
typedef uint u32;
typedef ulong u64;

#define INLINE static inline __attribute__((always_inline))
#define CONSTANT __constant
#define GLOBAL __global
#define SHARED __local
#define KERNEL_NAMED(name, params)                                                                 \
    __kernel void name(const struct params p, GLOBAL u8 *out, GLOBAL const u8 *in,                 \
                       GLOBAL u8 *masks, SHARED u32 *shared)

#define THREAD ((u32)get_local_id(0))
#define THREADS ((u32)get_local_size(0))
#define GROUP ((u32)get_group_id(0))
#define GROUPS ((u32)get_num_groups(0))
#define BARRIER() barrier(CLK_LOCAL_MEM_FENCE)

#define leading_zeros clz

/* Byte i of the result is the byte of b:a that nibble i of `selector` names. */
INLINE u32 permute(u32 a, u32 b, u32 selector)
{
    const u64 bytes = upsample(b, a);
    return (u32)(u8)(bytes >> 8 * (selector & 7)) |
           (u32)(u8)(bytes >> 8 * (selector >> 4 & 7)) << 8 |
           (u32)(u8)(bytes >> 8 * (selector >> 8 & 7)) << 16 |
           (u32)(u8)(bytes >> 8 * (selector >> 12 & 7)) << 24;
}

/* The high word of high:low << n, for n under 32. */
INLINE u32 funnel(u32 low, u32 high, u32 n)
{
    return (u32)(upsample(high, low) << n >> 32);
}

/* A thread's own copy of the tables: a word in each row of 128 bytes. */
typedef SHARED const u8 *tables;

INLINE tables own_tables(SHARED const u32 *shared)
{
    return (tables)(shared + THREAD % FA_WARP);
}

/* The thread's word in the row that byte `lane` of `x` names. */
INLINE SHARED const u8 *table_row(tables own, u32 x, int lane)
{
    return own + (x >> 8 * lane & 255) * 128;
}

#else

typedef unsigned char u8;
typedef unsigned u32;
typedef unsigned long long u64;

#define INLINE static __device__ __forceinline__
#define CONSTANT static __device__ const
#define GLOBAL
#define SHARED
#define KERNEL_NAMED(name, params)                                                                 \
    extern "C" __global__ void __launch_bounds__(1024, 1)                                          \
        name(const struct params p, u8 *out, const u8 *in, u8 *masks)

#define THREAD threadIdx.x
#define THREADS blockDim.x
#define GROUP blockIdx.x
#define GROUPS gridDim.x
#define BARRIER() __syncthreads()

#define permute __byte_perm
#define funnel __funnelshift_l
#define leading_zeros __clz

extern __shared__ u32 shared[];

typedef u32 tables;

/* Shared memory does not start at 0 on sm_90. Hidden from the optimiser, its address stays in this
 * one register, and is not added again at every look-up. */
INLINE tables own_tables(const u32 *start)
{
    u32 address = (u32)__cvta_generic_to_shared(start);
    asm("" : "+r"(address));
    return address + THREAD % FA_WARP * 4;
}

/* One dot product picks the byte, scales it and adds the address, on a pipe that is otherwise
 * idle. */
INLINE const u8 *table_row(tables own, u32 x, int lane)
{
    return (const u8 *)__cvta_shared_to_generic(__dp4a(x, 128u << 8 * lane, own));
}

#endif

#define UNROLL _Pragma("unroll")
#define NO_UNROLL _Pragma("unroll 1")
