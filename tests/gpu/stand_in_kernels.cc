/* CUDA's built-ins, and the kernels compiled over them in both layouts. */
#include "stand_in.h"

#include "engine/gpu/kernels/params.h"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <vector>

namespace
{

constexpr unsigned SHARED_START = 0x400; /* as on sm_90 */
constexpr unsigned SHARED_WORDS = 4 * FA_TABLE_BYTES / 4;
constexpr unsigned POISON = 0xdeadbeef;

struct {
    unsigned x;
} threadIdx, blockIdx, blockDim, gridDim;

unsigned shared_limit;

/* A kernel has one barrier, after it fills its tables. So a block runs twice: every thread up to
 * the barrier, and then every thread to its end. */
bool stop_at_barrier;
struct reached_barrier {
};

std::vector<kernel> &kernels()
{
    static std::vector<kernel> list;
    return list;
}

template <class Params>
using entry = void(Params, unsigned char *, const unsigned char *, unsigned char *);

template <class Params, entry<Params> function> bool add_kernel(const char *name)
{
    kernels().push_back({name, sizeof(Params), [](const void *params, unsigned char *const b[3]) {
                             function(*static_cast<const Params *>(params), b[0], b[1], b[2]);
                         }});
    return true;
}

void __syncthreads()
{
    if (stop_at_barrier)
        throw reached_barrier();
}

inline unsigned __byte_perm(unsigned a, unsigned b, unsigned selector)
{
    const uint64_t bytes = uint64_t{b} << 32 | a;
    const auto pick = [=](int i) {
        return unsigned(bytes >> 8 * (selector >> 4 * i & 7) & 255) << 8 * i;
    };
    return pick(0) | pick(1) | pick(2) | pick(3);
}

inline unsigned __dp4a(unsigned a, unsigned b, unsigned sum)
{
    const auto product = [=](int i) { return (a >> 8 * i & 255) * (b >> 8 * i & 255); };
    return sum + product(0) + product(1) + product(2) + product(3);
}

inline unsigned __funnelshift_l(unsigned low, unsigned high, unsigned n)
{
    return unsigned((uint64_t{high} << 32 | low) << (n & 31) >> 32);
}

inline int __clz(unsigned x)
{
    return x ? __builtin_clz(x) : 32;
}

using std::min;

struct alignas(16) uint4 {
    unsigned x, y, z, w;
};

} // namespace

unsigned shared[SHARED_WORDS];

static size_t __cvta_generic_to_shared(const void *pointer)
{
    return SHARED_START + (static_cast<const char *>(pointer) - reinterpret_cast<char *>(shared));
}

static void *__cvta_shared_to_generic(size_t address)
{
    if (address - SHARED_START >= shared_limit)
        misuse("a look-up outside shared memory");
    if (address / 4 % FA_WARP != threadIdx.x % FA_WARP)
        misuse("a look-up in another lane's bank");
    return reinterpret_cast<char *>(shared) + (address - SHARED_START);
}

#define __device__
#define __shared__
#define __forceinline__ inline
#include "engine/gpu/kernels/port.h"

#undef KERNEL_NAMED
#define KERNEL_NAMED(name, params)                                                                 \
    static entry<params> name;                                                                     \
    static const bool name##_added = add_kernel<params, name>(#name);                              \
    static void name(const params p, [[maybe_unused]] u8 *out, [[maybe_unused]] const u8 *in,      \
                     [[maybe_unused]] u8 *masks)

#include "engine/gpu/kernels/constants.h"

namespace compact
{
#define WIDE 0
#include "engine/gpu/kernels/layout.h"
#undef WIDE
#undef KERNEL
} // namespace compact

namespace wide
{
#define WIDE 1
#include "engine/gpu/kernels/layout.h"
} // namespace wide

const kernel *find_kernel(const char *name)
{
    for (const kernel &k : kernels())
        if (strcmp(k.name, name) == 0)
            return &k;
    return nullptr;
}

static void run_block(const kernel &kernel, const void *params, unsigned char *const buffers[3])
{
    std::fill_n(shared, SHARED_WORDS, POISON);
    stop_at_barrier = true;
    bool has_barrier = false;
    for (threadIdx.x = 0; threadIdx.x < blockDim.x; threadIdx.x++) {
        try {
            kernel.run(params, buffers);
        } catch (reached_barrier) {
            has_barrier = true;
        }
    }
    stop_at_barrier = false;
    for (threadIdx.x = 0; has_barrier && threadIdx.x < blockDim.x; threadIdx.x++)
        kernel.run(params, buffers);
    if (std::any_of(shared + shared_limit / 4, shared + SHARED_WORDS,
                    [](unsigned word) { return word != POISON; }))
        misuse("a store outside shared memory");
}

void run_grid(const kernel &kernel, unsigned groups, unsigned threads, unsigned shared_bytes,
              const void *params, unsigned char *const buffers[3])
{
    gridDim.x = groups;
    blockDim.x = threads;
    shared_limit = std::min<unsigned>(shared_bytes, sizeof shared);
    for (blockIdx.x = 0; blockIdx.x < groups; blockIdx.x++)
        run_block(kernel, params, buffers);
}
