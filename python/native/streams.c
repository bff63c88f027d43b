/* A message in pieces: in a mode without authentication, or in GCM. */
#include "native.h"

enum { BLOCK = FASTARIA_BLOCK_SIZE };

static const fa_py_kind plain_kind = {.size = sizeof(fastaria_stream)};
static const fa_py_kind gcm_kind = {.size = sizeof(fastaria_gcm_stream)};

static PyObject *stream(FA_PY_MODULE, PyObject *args)
{
    FA_PY_VIEW(iv);
    PyObject *key, *given_iv;
    int direction, mode;
    if (!PyArg_ParseTuple(args, "OiiO", &key, &direction, &mode, &given_iv) ||
        !fa_py_read_exactly(&iv, given_iv, "the IV", BLOCK))
        return NULL;
    void *made;
    const fastaria_key *schedule = fa_py_pointer(key, &fa_py_key);
    PyObject *handle = schedule ? fa_py_new(&plain_kind, &made) : NULL;
    const int code =
        handle ? fastaria_stream_init(made, schedule, mode, direction, iv.data) : FASTARIA_OK;
    if (code != FASTARIA_OK)
        Py_SETREF(handle, fa_py_fail(code));
    return handle;
}

static PyObject *stream_update(FA_PY_MODULE, PyObject *args)
{
    FA_PY_VIEW(in);
    FA_PY_VIEW(out);
    PyObject *handle, *data, *given_out;
    if (!PyArg_ParseTuple(args, "OOO", &handle, &data, &given_out) ||
        !fa_py_read(&in, data, "data") || !fa_py_room(&out, given_out, 0, in.len + BLOCK - 1))
        return NULL;
    fastaria_stream *running = fa_py_pointer(handle, &plain_kind);
    if (!running)
        return NULL;

    size_t len = out.len;
    PyThreadState *state = fa_py_pause(handle, in.len);
    const int code = fastaria_stream_update(running, out.data, &len, in.data, in.len);
    fa_py_resume(handle, state);
    if (code == FASTARIA_ERR_NO_ROOM)
        return fa_py_fail_with(code, "out is too small: it has %zu bytes, and %zu are enough",
                               out.len, in.len + BLOCK - 1);
    return code == FASTARIA_OK ? fa_py_result(&out, len) : fa_py_fail(code);
}

static PyObject *stream_final(FA_PY_MODULE, PyObject *handle)
{
    FA_PY_VIEW(out);
    fastaria_stream *running = fa_py_pointer(handle, &plain_kind);
    size_t len = BLOCK;
    if (!running || !fa_py_room(&out, Py_None, len, len))
        return NULL;
    const int code = fastaria_stream_final(running, out.data, &len);
    if (code == FASTARIA_ERR_LENGTH)
        return fa_py_fail_with(code, "the data was not whole blocks of 16 bytes");
    return code == FASTARIA_OK ? fa_py_result(&out, len) : fa_py_fail(code);
}

static PyObject *gcm_stream(FA_PY_MODULE, PyObject *args)
{
    FA_PY_VIEW(nonce);
    PyObject *key, *given_nonce;
    if (!PyArg_ParseTuple(args, "OO", &key, &given_nonce) ||
        !fa_py_read(&nonce, given_nonce, "the IV"))
        return NULL;
    void *made;
    const fastaria_gcm_key *schedule = fa_py_pointer(key, &fa_py_gcm_key);
    PyObject *handle = schedule ? fa_py_new(&gcm_kind, &made) : NULL;
    const int code =
        handle ? fastaria_gcm_stream_init(made, schedule, nonce.data, nonce.len) : FASTARIA_OK;
    if (code != FASTARIA_OK)
        Py_SETREF(handle, fa_py_fail(code));
    return handle;
}

static PyObject *gcm_aad(FA_PY_MODULE, PyObject *args)
{
    FA_PY_VIEW(aad);
    PyObject *handle, *data;
    if (!PyArg_ParseTuple(args, "OO", &handle, &data) || !fa_py_read(&aad, data, "data"))
        return NULL;
    fastaria_gcm_stream *running = fa_py_pointer(handle, &gcm_kind);
    if (!running)
        return NULL;
    PyThreadState *state = fa_py_pause(handle, aad.len);
    const int code = fastaria_gcm_stream_aad(running, aad.data, aad.len);
    fa_py_resume(handle, state);
    return fa_py_done(code);
}

static PyObject *gcm_update(FA_PY_MODULE, PyObject *args)
{
    FA_PY_VIEW(in);
    FA_PY_VIEW(out);
    PyObject *handle, *data, *given_out;
    int direction;
    if (!PyArg_ParseTuple(args, "OiOO", &handle, &direction, &data, &given_out) ||
        !fa_py_read(&in, data, "data") || !fa_py_room(&out, given_out, in.len, in.len))
        return NULL;
    fastaria_gcm_stream *running = fa_py_pointer(handle, &gcm_kind);
    if (!running)
        return NULL;

    PyThreadState *state = fa_py_pause(handle, in.len);
    const int code = (direction == FASTARIA_ENCRYPT ? fastaria_gcm_stream_encrypt
                                                    : fastaria_gcm_stream_decrypt_unverified)(
        running, out.data, in.data, in.len);
    fa_py_resume(handle, state);
    return code == FASTARIA_OK ? fa_py_result(&out, in.len) : fa_py_fail(code);
}

static PyObject *gcm_tag(FA_PY_MODULE, PyObject *handle)
{
    FA_PY_VIEW(tag);
    fastaria_gcm_stream *running = fa_py_pointer(handle, &gcm_kind);
    if (!running || !fa_py_room(&tag, Py_None, BLOCK, BLOCK))
        return NULL;
    const int code = fastaria_gcm_stream_tag(running, tag.data, tag.len);
    return code == FASTARIA_OK ? fa_py_result(&tag, tag.len) : fa_py_fail(code);
}

static PyObject *gcm_verify(FA_PY_MODULE, PyObject *args)
{
    FA_PY_VIEW(tag);
    PyObject *handle, *given;
    if (!PyArg_ParseTuple(args, "OO", &handle, &given) || !fa_py_read(&tag, given, "tag"))
        return NULL;
    fastaria_gcm_stream *running = fa_py_pointer(handle, &gcm_kind);
    return running ? fa_py_done(fastaria_gcm_stream_verify(running, tag.data, tag.len)) : NULL;
}

PyMethodDef fa_py_stream_functions[] = {
    FA_PY_FUNCTION(stream),
    FA_PY_FUNCTION(stream_update),
    {"stream_final", stream_final, METH_O, NULL},
    FA_PY_FUNCTION(gcm_stream),
    FA_PY_FUNCTION(gcm_aad),
    FA_PY_FUNCTION(gcm_update),
    {"gcm_tag", gcm_tag, METH_O, NULL},
    FA_PY_FUNCTION(gcm_verify),
    {0},
};
