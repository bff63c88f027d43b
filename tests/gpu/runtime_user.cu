/* A program that uses the CUDA runtime hands its own memory and stream to the engine, between two
 * kernels of its own, with no wait in between. It needs a real GPU. */
#include <fastaria/gpu.h>

#include <cstdio>
#include <cstdlib>
#include <vector>

#define CHECK(condition)                                                                           \
    if (!(condition)) {                                                                            \
        fprintf(stderr, "line %d: %s is false (%s)\n", __LINE__, #condition,                       \
                fastaria_last_error());                                                            \
        exit(1);                                                                                   \
    }

/* Slow, so that work which does not wait for it comes too early. */
__global__ void add_index(uint8_t *data, size_t len)
{
    for (size_t i = threadIdx.x; i < len; i += blockDim.x)
        data[i] += uint8_t(i * i >> 3);
}

static void add_index(std::vector<uint8_t> &data)
{
    for (size_t i = 0; i < data.size(); i++)
        data[i] += uint8_t(i * i >> 3);
}

int main(int argc, char **argv)
{
    const size_t len = 8 << 20;
    const uint8_t bytes[33] = "sixteen bytes...and sixteen more";
    fastaria_key key;
    fastaria_xts_key xts_key;
    CHECK(fastaria_key_init(&key, bytes, 16) == 0);
    CHECK(fastaria_xts_key_init(&xts_key, FASTARIA_AES, bytes, 32) == 0);

    std::vector<uint8_t> wanted(len);
    uint8_t *host = wanted.data();
    add_index(wanted);
    CHECK(fastaria_ctr_crypt(&key, bytes, 0, host, host, len) == 0);
    CHECK(fastaria_xts_encrypt_sectors(&xts_key, 5, 1, 4096, host, host, len) == 0);
    add_index(wanted);

    uint8_t *data;
    uint8_t *pinned;
    cudaStream_t own;
    fastaria_engine *engine;
    CHECK(cudaSetDevice(argc > 1 ? atoi(argv[1]) : 0) == cudaSuccess);
    CHECK(cudaMalloc(&data, len) == cudaSuccess && cudaMallocHost(&pinned, len) == cudaSuccess);
    CHECK(cudaStreamCreateWithFlags(&own, cudaStreamNonBlocking) == cudaSuccess);
    char device[32];
    snprintf(device, sizeof device, "cuda:%s", argc > 1 ? argv[1] : "0");
    CHECK(fastaria_engine_open(&engine, device, 0) == 0);

    for (cudaStream_t stream : {own, cudaStream_t(nullptr), cudaStreamPerThread}) {
        CHECK(cudaMemsetAsync(data, 0, len, stream) == cudaSuccess);
        add_index<<<1, 256, 0, stream>>>(data, len);
        CHECK(fastaria_cuda_ctr_crypt(engine, stream, &key, bytes, 0, data, data, len) == 0);
        CHECK(fastaria_cuda_xts_encrypt_sectors(engine, stream, &xts_key, 5, 1, 4096, data, data,
                                                len) == 0);
        add_index<<<1, 256, 0, stream>>>(data, len);
        CHECK(cudaMemcpyAsync(pinned, data, len, cudaMemcpyDeviceToHost, stream) == cudaSuccess);
        CHECK(cudaStreamSynchronize(stream) == cudaSuccess);
        CHECK(std::vector<uint8_t>(pinned, pinned + len) == wanted);
    }

    /* Memory that the runtime pinned, and the context once the engine has let go of it. */
    CHECK(fastaria_engine_ecb_encrypt(engine, &key, pinned, pinned, len) == 0);
    CHECK(fastaria_ecb_encrypt(&key, host, host, len) == 0);
    CHECK(std::vector<uint8_t>(pinned, pinned + len) == wanted);
    fastaria_engine_close(engine);
    CHECK(cudaFree(data) == cudaSuccess && cudaFreeHost(pinned) == cudaSuccess);
    CHECK(cudaStreamDestroy(own) == cudaSuccess);
}
