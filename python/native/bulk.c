/* A whole message in a mode without authentication: in memory, or on a CUDA device. */
#include "native.h"

#include <fastaria/gpu.h>

enum { BLOCK = FASTARIA_BLOCK_SIZE };

struct job {
    fastaria_engine *engine;
    const void *key;
    int mode;
    bool encrypt;
    uint8_t iv[BLOCK];
    unsigned long long start; /* CTR's offset, or the first sector's tweak */
    unsigned long long tweak_step;
    Py_ssize_t sector_size;
};

/* For "O&", from (engine, key, direction, mode, iv, start, tweak_step, sector_size). */
static int read_job(PyObject *tuple, void *address)
{
    FA_PY_VIEW(iv);
    struct job *job = address;
    PyObject *engine, *key, *given_iv;
    int direction;
    if (!PyArg_ParseTuple(tuple, "OOiiOKKn", &engine, &key, &direction, &job->mode, &given_iv,
                          &job->start, &job->tweak_step, &job->sector_size) ||
        !fa_py_read_exactly(&iv, given_iv, "the IV", BLOCK))
        return false;
    memcpy(job->iv, iv.data, BLOCK);
    job->encrypt = direction == FASTARIA_ENCRYPT;
    job->key = fa_py_pointer(key, job->mode >= FA_PY_MODE_XTS ? &fa_py_xts_key : &fa_py_key);
    job->engine = job->key ? fa_py_pointer(engine, &fa_py_engine) : NULL;
    return job->engine != NULL;
}

static PyObject *fail(const struct job *job, int code, size_t len)
{
    if (code == FASTARIA_ERR_PADDING)
        return fa_py_fail(code);
    if (code == FASTARIA_ERR_LENGTH || code == FASTARIA_ERR_LIMIT) {
        const char *rule = job->mode == FA_PY_MODE_XTS           ? "16 bytes to 16 MiB"
                           : job->mode == FA_PY_MODE_XTS_SECTORS ? "whole sectors"
                           : len == 0 ? "one block or more, to hold its padding"
                                      : "whole blocks of 16 bytes";
        return fa_py_fail_with(code, "data must be %s, and has %zu bytes", rule, len);
    }
    return code > FASTARIA_ERR_MEMORY && code != FASTARIA_ERR_ARGUMENT ? fa_py_fail(code)
                                                                       : fa_py_fail_host(code);
}

static int run_cfb(struct job *job, unsigned bits, uint8_t *out, const uint8_t *in, size_t len)
{
    return job->encrypt
               ? fastaria_cfb_encrypt(job->key, bits, job->iv, out, in, len)
               : fastaria_engine_cfb_decrypt(job->engine, job->key, bits, job->iv, out, in, len);
}

static int run_unpadded(struct job *job, uint8_t *out, const uint8_t *in, size_t len)
{
    fastaria_engine *engine = job->engine;
    switch (job->mode) {
    case FASTARIA_MODE_ECB:
    case FASTARIA_MODE_ECB_PKCS7:
        return (job->encrypt ? fastaria_engine_ecb_encrypt
                             : fastaria_engine_ecb_decrypt)(engine, job->key, out, in, len);
    case FASTARIA_MODE_CBC:
    case FASTARIA_MODE_CBC_PKCS7:
        return job->encrypt ? fastaria_cbc_encrypt(job->key, job->iv, out, in, len)
                            : fastaria_engine_cbc_decrypt(engine, job->key, job->iv, out, in, len);
    case FASTARIA_MODE_CTR:
        return fastaria_engine_ctr_crypt(engine, job->key, job->iv, job->start, out, in, len);
    case FASTARIA_MODE_CFB1:
        return run_cfb(job, 1, out, in, len);
    case FASTARIA_MODE_CFB8:
        return run_cfb(job, 8, out, in, len);
    case FASTARIA_MODE_CFB128:
        return run_cfb(job, 128, out, in, len);
    case FASTARIA_MODE_OFB:
        return fastaria_ofb_crypt(job->key, job->iv, out, in, len);
    case FA_PY_MODE_XTS:
        return (job->encrypt ? fastaria_engine_xts_encrypt : fastaria_engine_xts_decrypt)(
            engine, job->key, job->iv, out, in, len);
    default:
        return (job->encrypt ? fastaria_engine_xts_encrypt_sectors
                             : fastaria_engine_xts_decrypt_sectors)(
            engine, job->key, job->start, job->tweak_step, (size_t)job->sector_size, out, in, len);
    }
}

/* A stream pads what follows the whole blocks. */
static int encrypt_tail(struct job *job, uint8_t *out, const uint8_t *in, size_t len)
{
    const size_t whole = len - len % BLOCK;
    size_t written = 0, room = BLOCK;
    fastaria_stream stream;
    int code = fastaria_stream_init(&stream, job->key, job->mode, FASTARIA_ENCRYPT, job->iv);
    if (code == FASTARIA_OK)
        code = fastaria_stream_update(&stream, NULL, &written, in + whole, len - whole);
    if (code == FASTARIA_OK)
        code = fastaria_stream_final(&stream, out + whole, &room);
    fastaria_wipe(&stream, sizeof stream);
    return code;
}

static bool is_padded(const struct job *job)
{
    return job->mode == FASTARIA_MODE_ECB_PKCS7 || job->mode == FASTARIA_MODE_CBC_PKCS7;
}

static int run(struct job *job, uint8_t *out, size_t *out_len, const uint8_t *in, size_t len)
{
    const int code =
        run_unpadded(job, out, in, is_padded(job) && job->encrypt ? len - len % BLOCK : len);
    if (code != FASTARIA_OK || !is_padded(job))
        return code;
    return job->encrypt ? encrypt_tail(job, out, in, len) : fastaria_pkcs7_unpad(out, len, out_len);
}

static PyObject *crypt_memory(FA_PY_MODULE, PyObject *args)
{
    FA_PY_VIEW(in);
    FA_PY_VIEW(out);
    struct job job;
    PyObject *data, *given_out;
    if (!PyArg_ParseTuple(args, "O&OO", read_job, &job, &data, &given_out) ||
        !fa_py_read(&in, data, "data"))
        return NULL;
    size_t len = is_padded(&job) && job.encrypt ? in.len - in.len % BLOCK + BLOCK : in.len;
    if (!fa_py_room(&out, given_out, len, len))
        return NULL;
    /* With padding the library sees the message in two parts, and so not every overlap. */
    if (out.data != in.data && fa_py_overlaps(&in, out.data, len))
        return fa_py_fail(FASTARIA_ERR_OVERLAP);

    PyThreadState *state = fa_py_pause(NULL, in.len);
    const int code = run(&job, out.data, &len, in.data, in.len);
    fa_py_resume(NULL, state);
    return code == FASTARIA_OK ? fa_py_result(&out, len) : fail(&job, code, in.len);
}

static int queue(const struct job *job, void *stream, void *out, const void *in, size_t len)
{
    fastaria_engine *engine = job->engine;
    switch (job->mode) {
    case FASTARIA_MODE_ECB:
        return (job->encrypt ? fastaria_cuda_ecb_encrypt
                             : fastaria_cuda_ecb_decrypt)(engine, stream, job->key, out, in, len);
    case FASTARIA_MODE_CTR:
        return fastaria_cuda_ctr_crypt(engine, stream, job->key, job->iv, job->start, out, in, len);
    case FA_PY_MODE_XTS:
        return (job->encrypt ? fastaria_cuda_xts_encrypt : fastaria_cuda_xts_decrypt)(
            engine, stream, job->key, job->iv, out, in, len);
    default:
        return (job->encrypt ? fastaria_cuda_xts_encrypt_sectors
                             : fastaria_cuda_xts_decrypt_sectors)(
            engine, stream, job->key, job->start, job->tweak_step, (size_t)job->sector_size, out,
            in, len);
    }
}

static PyObject *crypt_cuda(FA_PY_MODULE, PyObject *args)
{
    struct job job;
    void *stream, *in, *out;
    Py_ssize_t len;
    if (!PyArg_ParseTuple(args, "O&O&O&O&n", read_job, &job, fa_py_address, &stream, fa_py_address,
                          &in, fa_py_address, &out, &len))
        return NULL;
    if (job.mode != FASTARIA_MODE_ECB && job.mode != FASTARIA_MODE_CTR && job.mode < FA_PY_MODE_XTS)
        return fa_py_fail_with(FASTARIA_ERR_UNSUPPORTED, "a GPU array cannot be padded");

    PyThreadState *state = fa_py_pause(NULL, FA_PY_LONG);
    const int code = queue(&job, stream, out, in, (size_t)len);
    fa_py_resume(NULL, state);
    return code == FASTARIA_OK ? Py_NewRef(Py_None) : fail(&job, code, (size_t)len);
}

PyMethodDef fa_py_bulk_functions[] = {
    FA_PY_FUNCTION(crypt_memory),
    FA_PY_FUNCTION(crypt_cuda),
    {0},
};
