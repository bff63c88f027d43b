/* The driver's functions, with the names and types that NVIDIA's header gives them. */
#include "stand_in.h"

#include <cuda.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <utility>
#include <vector>

struct CUctx_st {
    int retained;
};

struct CUfunc_st {
    const kernel *code;
    unsigned shared_allowed = 48 << 10;
};

struct CUmod_st {
    std::string image;
    std::deque<CUfunc_st> functions;
};

struct queue {
    std::deque<std::function<void()>> waiting;
    size_t done = 0;

    void run_until(size_t count)
    {
        for (; done < count; done++) {
            const auto operation = std::move(waiting.front());
            waiting.pop_front();
            operation();
        }
    }

    size_t end() const
    {
        return done + waiting.size();
    }
};

/* An event may outlive the stream that it was recorded on. */
struct CUstream_st {
    std::shared_ptr<queue> work = std::make_shared<queue>();
};

struct CUevent_st {
    std::shared_ptr<queue> work;
    size_t position;
};

namespace
{

constexpr CUdeviceptr DEVICE_BIT = 1ull << 62;
constexpr int UNITS = 3;
constexpr int MAX_THREADS = 64;

struct allocation {
    size_t len;
    bool on_device;
};

size_t setting(const char *name, size_t otherwise)
{
    const char *text = getenv(name);
    return text ? strtoull(text, nullptr, 10) : otherwise;
}

int devices()
{
    return int(setting("STAND_IN_DEVICES", 1));
}

size_t shared_memory()
{
    return setting("STAND_IN_SHARED", 227 << 10);
}

size_t device_memory()
{
    return setting("STAND_IN_MEMORY", 256 << 20);
}

std::recursive_mutex lock;
bool initialised;
CUctx_st primary;
thread_local int pushed; /* times the one context has been */
std::map<CUdeviceptr, allocation> allocations;
CUstream_st default_stream;
std::set<CUstream> streams{&default_stream};
size_t live, memory_used, freed_unwiped, busiest;
unsigned calls_to_failure;
CUresult failure;
bool has_failed;
const void *last_download;

struct leak_check {
    ~leak_check()
    {
        if (live != 0)
            misuse("something was not released");
    }
} at_exit;

bool fails_now()
{
    const bool now = calls_to_failure == 1;
    calls_to_failure -= calls_to_failure != 0;
    has_failed |= now;
    return now;
}

#define REQUIRE(condition, error)                                                                  \
    if (!(condition))                                                                              \
    return CUDA_ERROR_##error

#define RELEASING()                                                                                \
    const std::lock_guard<std::recursive_mutex> guard(lock);                                       \
    REQUIRE(initialised, NOT_INITIALIZED)

#define FALLIBLE()                                                                                 \
    RELEASING();                                                                                   \
    if (fails_now())                                                                               \
    return failure

#define IN_CONTEXT()                                                                               \
    FALLIBLE();                                                                                    \
    if (pushed == 0)                                                                               \
    misuse("a call with no current context")

auto containing(CUdeviceptr address)
{
    auto found = allocations.upper_bound(address);
    if (found == allocations.begin())
        return allocations.end();
    --found;
    return address - found->first < found->second.len ? found : allocations.end();
}

unsigned char *on_host(CUdeviceptr address)
{
    return reinterpret_cast<unsigned char *>(address & ~DEVICE_BIT); // NOLINT(performance-*)
}

/* Looked up as the operation runs, so that memory freed before then is noticed. */
unsigned char *reach(CUdeviceptr address, size_t len)
{
    const auto found = containing(address);
    if (found == allocations.end() || found != containing(address + len - 1))
        misuse("an access outside any allocation");
    return on_host(address);
}

queue &work_of(CUstream stream)
{
    if (!stream || stream == CU_STREAM_LEGACY)
        return *default_stream.work;
    if (streams.count(stream) == 0)
        misuse("an unknown stream");
    return *stream->work;
}

CUresult defer(CUstream stream, std::function<void()> operation)
{
    work_of(stream).waiting.push_back(std::move(operation));
    busiest = std::max<size_t>(busiest, std::count_if(streams.begin(), streams.end(), [](auto s) {
                                   return !s->work->waiting.empty();
                               }));
    return CUDA_SUCCESS;
}

CUdeviceptr allocate(size_t len, bool on_device)
{
    void *bytes = malloc(len);
    memset(bytes, 0xa5, len);
    const CUdeviceptr address = reinterpret_cast<CUdeviceptr>(bytes) | (on_device ? DEVICE_BIT : 0);
    allocations[address] = {len, on_device};
    memory_used += on_device ? len : 0;
    live++;
    return address;
}

CUresult release(CUdeviceptr address, bool on_device)
{
    const auto found = allocations.find(address);
    if (pushed == 0 || found == allocations.end() || found->second.on_device != on_device)
        misuse("a wrong free");
    unsigned char *bytes = on_host(address);
    freed_unwiped += bytes[0] != 0 || memcmp(bytes, bytes + 1, found->second.len - 1) != 0;
    memory_used -= on_device ? found->second.len : 0;
    allocations.erase(found);
    free(bytes);
    live--;
    return CUDA_SUCCESS;
}

template <class T> CUresult create(T **object)
{
    *object = new T();
    live++;
    return CUDA_SUCCESS;
}

template <class T> CUresult destroy(T *object)
{
    delete object;
    live--;
    return CUDA_SUCCESS;
}

} // namespace

void misuse(const char *what)
{
    (void)fprintf(stderr, "the stand-in for CUDA saw %s\n", what);
    abort();
}

void stand_in_fail_call(unsigned n, int error)
{
    calls_to_failure = n;
    failure = CUresult(error);
    has_failed = false;
}

bool stand_in_has_failed(void)
{
    return has_failed;
}

size_t stand_in_queued(void)
{
    size_t count = 0;
    for (CUstream stream : streams)
        count += stream->work->waiting.size();
    return count;
}

size_t stand_in_live(void)
{
    return live;
}

size_t stand_in_freed_unwiped(void)
{
    return freed_unwiped;
}

size_t stand_in_busiest(void)
{
    return std::exchange(busiest, 0);
}

const void *stand_in_last_download(void)
{
    return last_download;
}

CUresult cuInit(unsigned int Flags)
{
    const std::lock_guard<std::recursive_mutex> guard(lock);
    REQUIRE(Flags == 0, INVALID_VALUE);
    REQUIRE(devices() > 0, NO_DEVICE);
    initialised = true;
    return fails_now() ? failure : CUDA_SUCCESS;
}

CUresult cuGetErrorString(CUresult error, const char **pStr)
{
    *pStr = error == CUDA_ERROR_OUT_OF_MEMORY ? "out of memory"
            : error == CUDA_ERROR_NO_DEVICE   ? "no CUDA-capable device is detected"
                                              : nullptr;
    return *pStr ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuDeviceGetCount(int *count)
{
    FALLIBLE();
    *count = devices();
    return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice *device, int ordinal)
{
    FALLIBLE();
    REQUIRE(ordinal >= 0 && ordinal < devices(), INVALID_DEVICE);
    *device = ordinal;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char *name, int len, CUdevice dev)
{
    FALLIBLE();
    (void)snprintf(name, len, "Stand-in \"%d\"", dev);
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int *pi, CUdevice_attribute attrib, CUdevice)
{
    FALLIBLE();
    if (attrib == CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)
        *pi = UNITS;
    else if (attrib == CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)
        *pi = int(shared_memory());
    else
        misuse("an unknown attribute of a device");
    return CUDA_SUCCESS;
}

CUresult cuDeviceTotalMem(size_t *bytes, CUdevice)
{
    FALLIBLE();
    *bytes = device_memory();
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *pctx, CUdevice)
{
    FALLIBLE();
    *pctx = &primary;
    primary.retained++;
    live++;
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRelease(CUdevice)
{
    RELEASING();
    if (primary.retained-- == 0)
        misuse("a context released too often");
    live--;
    return CUDA_SUCCESS;
}

CUresult cuCtxPushCurrent(CUcontext ctx)
{
    RELEASING();
    REQUIRE(ctx == &primary && primary.retained > 0, INVALID_CONTEXT);
    pushed++;
    live++;
    return CUDA_SUCCESS;
}

CUresult cuCtxPopCurrent(CUcontext *pctx)
{
    RELEASING();
    REQUIRE(pushed > 0, INVALID_CONTEXT);
    *pctx = &primary;
    pushed--;
    live--;
    return CUDA_SUCCESS;
}

CUresult cuCtxSynchronize(void)
{
    IN_CONTEXT();
    for (CUstream stream : streams)
        stream->work->run_until(stream->work->end());
    return CUDA_SUCCESS;
}

CUresult cuModuleLoadData(CUmodule *module, const void *image)
{
    struct fatbin_header {
        uint32_t magic;
        uint16_t version, header_len;
        uint64_t len;
    };
    IN_CONTEXT();
    const auto *header = static_cast<const fatbin_header *>(image);
    REQUIRE(uintptr_t(image) % 8 == 0 && header->magic == 0xba55ed50, INVALID_IMAGE);
    create(module);
    (*module)->image.assign(static_cast<const char *>(image), header->header_len + header->len);
    return CUDA_SUCCESS;
}

CUresult cuModuleUnload(CUmodule hmod)
{
    RELEASING();
    return destroy(hmod);
}

CUresult cuModuleGetFunction(CUfunction *hfunc, CUmodule hmod, const char *name)
{
    IN_CONTEXT();
    const kernel *code = find_kernel(name);
    REQUIRE(code && hmod->image.find(name) != std::string::npos, NOT_FOUND);
    hmod->functions.push_back({code});
    *hfunc = &hmod->functions.back();
    return CUDA_SUCCESS;
}

CUresult cuFuncGetAttribute(int *pi, CUfunction_attribute attrib, CUfunction)
{
    IN_CONTEXT();
    REQUIRE(attrib == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, INVALID_VALUE);
    *pi = MAX_THREADS;
    return CUDA_SUCCESS;
}

CUresult cuFuncSetAttribute(CUfunction hfunc, CUfunction_attribute attrib, int value)
{
    IN_CONTEXT();
    REQUIRE(attrib == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, INVALID_VALUE);
    REQUIRE(size_t(value) <= shared_memory(), INVALID_VALUE);
    hfunc->shared_allowed = value;
    return CUDA_SUCCESS;
}

CUresult cuMemAlloc(CUdeviceptr *dptr, size_t bytesize)
{
    IN_CONTEXT();
    REQUIRE(bytesize > 0, INVALID_VALUE);
    REQUIRE(memory_used + bytesize <= device_memory(), OUT_OF_MEMORY);
    *dptr = allocate(bytesize, true);
    return CUDA_SUCCESS;
}

CUresult cuMemFree(CUdeviceptr dptr)
{
    RELEASING();
    return release(dptr, true);
}

CUresult cuMemHostAlloc(void **pp, size_t bytesize, unsigned int)
{
    IN_CONTEXT();
    REQUIRE(bytesize > 0, INVALID_VALUE);
    REQUIRE(bytesize < size_t{1} << 32, OUT_OF_MEMORY);
    *pp = on_host(allocate(bytesize, false));
    return CUDA_SUCCESS;
}

CUresult cuMemFreeHost(void *p)
{
    RELEASING();
    return release(reinterpret_cast<CUdeviceptr>(p), false);
}

CUresult cuPointerGetAttribute(void *data, CUpointer_attribute attribute, CUdeviceptr ptr)
{
    RELEASING();
    const auto found = containing(ptr);
    REQUIRE(found != allocations.end(), INVALID_VALUE);
    if (attribute == CU_POINTER_ATTRIBUTE_MEMORY_TYPE)
        *static_cast<unsigned *>(data) =
            found->second.on_device ? CU_MEMORYTYPE_DEVICE : CU_MEMORYTYPE_HOST;
    else if (attribute == CU_POINTER_ATTRIBUTE_DEVICE_POINTER)
        *static_cast<CUdeviceptr *>(data) = ptr;
    else if (attribute == CU_POINTER_ATTRIBUTE_BUFFER_ID)
        *static_cast<unsigned long long *>(data) = found->first;
    else
        misuse("an unknown attribute of a pointer");
    return CUDA_SUCCESS;
}

CUresult cuStreamCreate(CUstream *phStream, unsigned int)
{
    IN_CONTEXT();
    create(phStream);
    streams.insert(*phStream);
    return CUDA_SUCCESS;
}

CUresult cuStreamDestroy(CUstream hStream)
{
    RELEASING();
    if (!work_of(hStream).waiting.empty())
        misuse("a stream destroyed with work on it");
    streams.erase(hStream);
    return destroy(hStream);
}

/* A wait that fails leaves nothing running, as when a kernel faults. */
CUresult cuStreamSynchronize(CUstream hStream)
{
    RELEASING();
    work_of(hStream).run_until(work_of(hStream).end());
    return fails_now() ? failure : CUDA_SUCCESS;
}

CUresult cuStreamWaitEvent(CUstream hStream, CUevent hEvent, unsigned int)
{
    IN_CONTEXT();
    if (!hEvent->work || hEvent->work.get() == &work_of(hStream))
        return CUDA_SUCCESS;
    return defer(hStream, [event = *hEvent] { event.work->run_until(event.position); });
}

CUresult cuEventCreate(CUevent *phEvent, unsigned int)
{
    IN_CONTEXT();
    return create(phEvent);
}

CUresult cuEventDestroy(CUevent hEvent)
{
    RELEASING();
    return destroy(hEvent);
}

CUresult cuEventRecord(CUevent hEvent, CUstream hStream)
{
    IN_CONTEXT();
    *hEvent = {(streams.count(hStream) ? hStream : &default_stream)->work, work_of(hStream).end()};
    return CUDA_SUCCESS;
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr dstDevice, const void *srcHost, size_t ByteCount,
                           CUstream hStream)
{
    IN_CONTEXT();
    return defer(hStream, [=] { memcpy(reach(dstDevice, ByteCount), srcHost, ByteCount); });
}

CUresult cuMemcpyDtoHAsync(void *dstHost, CUdeviceptr srcDevice, size_t ByteCount, CUstream hStream)
{
    IN_CONTEXT();
    last_download = dstHost;
    return defer(hStream, [=] { memcpy(dstHost, reach(srcDevice, ByteCount), ByteCount); });
}

CUresult cuMemsetD8Async(CUdeviceptr dstDevice, unsigned char uc, size_t N, CUstream hStream)
{
    IN_CONTEXT();
    return defer(hStream, [=] { memset(reach(dstDevice, N), uc, N); });
}

CUresult cuLaunchKernel(CUfunction f, unsigned int gridDimX, unsigned int gridDimY,
                        unsigned int gridDimZ, unsigned int blockDimX, unsigned int blockDimY,
                        unsigned int blockDimZ, unsigned int sharedMemBytes, CUstream hStream,
                        void **kernelParams, void **extra)
{
    IN_CONTEXT();
    REQUIRE(gridDimX > 0 && blockDimX > 0 && blockDimX <= MAX_THREADS && !extra, INVALID_VALUE);
    REQUIRE(gridDimY * gridDimZ * blockDimY * blockDimZ == 1, INVALID_VALUE);
    REQUIRE(sharedMemBytes <= f->shared_allowed, INVALID_VALUE);

    const auto *first = static_cast<const unsigned *>(kernelParams[0]);
    const std::vector<unsigned> params(first, first + f->code->params_len / 4);
    CUdeviceptr addresses[3];
    for (int i = 0; i < 3; i++)
        addresses[i] = *static_cast<CUdeviceptr *>(kernelParams[1 + i]);
    const char *wrong = getenv("STAND_IN_WRONG");
    const bool spoil = wrong && strncmp(f->code->name, wrong, strlen(wrong)) == 0;

    return defer(hStream, [=] {
        unsigned char *buffers[3];
        for (int i = 0; i < 3; i++)
            buffers[i] = addresses[i] ? reach(addresses[i], 1) : nullptr;
        run_grid(*f->code, gridDimX, blockDimX, sharedMemBytes, params.data(), buffers);
        if (spoil)
            *(buffers[0] ? buffers[0] : buffers[2]) += 1;
    });
}
