/* CMAC of a message in pieces. */
#include "native.h"

static const fa_py_kind cmac_kind = {.size = sizeof(fastaria_cmac_stream)};

static PyObject *cmac(FA_PY_MODULE, PyObject *key)
{
    void *made;
    const fastaria_key *schedule = fa_py_pointer(key, &fa_py_key);
    PyObject *handle = schedule ? fa_py_new(&cmac_kind, &made) : NULL;
    const int code = handle ? fastaria_cmac_stream_init(made, schedule) : FASTARIA_OK;
    if (code != FASTARIA_OK)
        Py_SETREF(handle, fa_py_fail(code));
    return handle;
}

static PyObject *cmac_copy(FA_PY_MODULE, PyObject *original)
{
    void *made;
    const fastaria_cmac_stream *mac = fa_py_pointer(original, &cmac_kind);
    PyObject *handle = mac ? fa_py_new(&cmac_kind, &made) : NULL;
    if (handle)
        memcpy(made, mac, sizeof *mac);
    return handle;
}

static PyObject *cmac_update(FA_PY_MODULE, PyObject *args)
{
    FA_PY_VIEW(in);
    PyObject *handle, *data;
    if (!PyArg_ParseTuple(args, "OO", &handle, &data) || !fa_py_read(&in, data, "data"))
        return NULL;
    fastaria_cmac_stream *mac = fa_py_pointer(handle, &cmac_kind);
    if (!mac)
        return NULL;
    PyThreadState *state = fa_py_pause(handle, in.len);
    const int code = fastaria_cmac_stream_update(mac, in.data, in.len);
    fa_py_resume(handle, state);
    return fa_py_done(code);
}

/* Returns the tag, or verifies the one that is given. */
static PyObject *cmac_final(FA_PY_MODULE, PyObject *args)
{
    FA_PY_VIEW(tag);
    PyObject *handle, *expected = NULL;
    Py_ssize_t len;
    if (!PyArg_ParseTuple(args, "On|O", &handle, &len, &expected) ||
        !(expected ? fa_py_read(&tag, expected, "signature")
                   : fa_py_room(&tag, Py_None, 0, (size_t)len)))
        return NULL;
    fastaria_cmac_stream *mac = fa_py_pointer(handle, &cmac_kind);
    if (!mac)
        return NULL;

    int code = FASTARIA_ERR_AUTH;
    if (!expected)
        code = fastaria_cmac_stream_tag(mac, tag.data, tag.len);
    else if (tag.len == (size_t)len)
        code = fastaria_cmac_stream_verify(mac, tag.data, tag.len);
    return code == FASTARIA_OK && !expected ? fa_py_result(&tag, tag.len) : fa_py_done(code);
}

PyMethodDef fa_py_cmac_functions[] = {
    {"cmac", cmac, METH_O, NULL},
    {"cmac_copy", cmac_copy, METH_O, NULL},
    FA_PY_FUNCTION(cmac_update),
    FA_PY_FUNCTION(cmac_final),
    {0},
};
