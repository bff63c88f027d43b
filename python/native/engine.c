/* Engines, the list of GPUs, and CUDA's streams. */
#include "native.h"

#include <fastaria/gpu.h>

enum { MAX_DEVICES = 64 };

static void close_engine(void *engine)
{
    fastaria_engine_close(engine);
}

const fa_py_kind fa_py_engine = {.close = close_engine};

int fa_py_address(PyObject *number, void *pointer)
{
    *(void **)pointer = PyLong_AsVoidPtr(number);
    return !PyErr_Occurred();
}

static PyObject *engine(FA_PY_MODULE, PyObject *args)
{
    const char *device;
    unsigned threads;
    if (!PyArg_ParseTuple(args, "sI", &device, &threads))
        return NULL;
    fastaria_engine *opened;
    PyThreadState *state = fa_py_pause(NULL, FA_PY_LONG);
    const int code = fastaria_engine_open(&opened, device, threads);
    fa_py_resume(NULL, state);
    return code == FASTARIA_OK ? fa_py_own(&fa_py_engine, opened, NULL) : fa_py_fail_host(code);
}

static PyObject *gpus(FA_PY_MODULE, PyObject *args)
{
    const char *api;
    if (!PyArg_ParseTuple(args, "s", &api))
        return NULL;
    fastaria_gpu_info found[MAX_DEVICES];
    size_t count = MAX_DEVICES;
    PyThreadState *state = fa_py_pause(NULL, FA_PY_LONG);
    const int code = fastaria_gpu_list(api, found, &count);
    fa_py_resume(NULL, state);

    PyObject *list = code == FASTARIA_OK ? PyList_New(0) : fa_py_fail_host(code);
    for (size_t i = 0; list && i < count && i < MAX_DEVICES; i++) {
        PyObject *row =
            Py_BuildValue("sNK", found[i].device, PyUnicode_FromFormat("%s", found[i].name),
                          (unsigned long long)found[i].memory);
        if (!row || PyList_Append(list, row) != 0)
            Py_CLEAR(list);
        Py_XDECREF(row);
    }
    return list;
}

/* Makes `stream` wait for `earlier`, or with none, makes the caller wait for `stream`. */
static PyObject *cuda_wait(FA_PY_MODULE, PyObject *args)
{
    PyObject *handle;
    void *stream, *earlier = NULL;
    if (!PyArg_ParseTuple(args, "OO&|O&", &handle, fa_py_address, &stream, fa_py_address, &earlier))
        return NULL;
    fastaria_engine *opened = fa_py_pointer(handle, &fa_py_engine);
    if (!opened)
        return NULL;
    PyThreadState *state = fa_py_pause(NULL, FA_PY_LONG);
    const int code = earlier ? fastaria_cuda_stream_follow(opened, stream, earlier)
                             : fastaria_cuda_stream_wait(opened, stream);
    fa_py_resume(NULL, state);
    return fa_py_done_host(code);
}

PyMethodDef fa_py_engine_functions[] = {
    FA_PY_FUNCTION(engine),
    FA_PY_FUNCTION(gpus),
    FA_PY_FUNCTION(cuda_wait),
    {0},
};
