/* Key search. */
#include "native.h"

#include <fastaria/search.h>

enum { MAX_KEY = 32 };

static PyObject *parse_key(FA_PY_MODULE, PyObject *args)
{
    const char *text;
    if (!PyArg_ParseTuple(args, "s", &text))
        return NULL;
    uint8_t key[MAX_KEY], unknown[MAX_KEY];
    size_t len;
    const int code = fastaria_search_parse_key(text, key, unknown, &len);
    PyObject *pair = code == FASTARIA_OK
                         ? Py_BuildValue("y#y#", key, (Py_ssize_t)len, unknown, (Py_ssize_t)len)
                         : fa_py_fail_host(code);
    fastaria_wipe(key, sizeof key);
    return pair;
}

static int report(void *progress, double tried, double total)
{
    return fa_py_report(progress, "dd", tried, total);
}

static PyObject *run(fastaria_search *problem, fastaria_engine *engine, PyObject *progress,
                     size_t key_len)
{
    FA_PY_VIEW(found);
    if (!fa_py_room(&found, Py_None, key_len, key_len))
        return NULL;
    PyThreadState *state = fa_py_pause(NULL, FA_PY_LONG);
    const int code = fastaria_search_run(problem, engine, report, progress, found.data);
    fa_py_resume(NULL, state);
    if (code == FASTARIA_OK && !PyErr_Occurred())
        return fa_py_result(&found, key_len);
    return fa_py_done_host(code == FASTARIA_ERR_NOT_FOUND ? FASTARIA_OK : code);
}

static PyObject *search(FA_PY_MODULE, PyObject *args)
{
    FA_PY_VIEW(plaintext);
    FA_PY_VIEW(ciphertext);
    FA_PY_VIEW(key);
    FA_PY_VIEW(unknown);
    PyObject *handle, *given[4], *checkpoint, *progress;
    unsigned index, count;
    if (!PyArg_ParseTuple(args, "OOOOO(II)OO", &handle, &given[0], &given[1], &given[2], &given[3],
                          &index, &count, &checkpoint, &progress) ||
        !fa_py_read_exactly(&plaintext, given[0], "plaintext", FASTARIA_BLOCK_SIZE) ||
        !fa_py_read_exactly(&ciphertext, given[1], "ciphertext", FASTARIA_BLOCK_SIZE) ||
        !fa_py_read(&key, given[2], "key") ||
        !fa_py_read_exactly(&unknown, given[3], "unknown", key.len))
        return NULL;
    char *path = NULL;
    fastaria_engine *engine = fa_py_pointer(handle, &fa_py_engine);
    if (!engine || (checkpoint != Py_None && PyBytes_AsStringAndSize(checkpoint, &path, NULL) != 0))
        return NULL;

    fastaria_search *problem;
    int code = fastaria_search_open(&problem, plaintext.data, ciphertext.data, key.data,
                                    unknown.data, key.len);
    if (code == FASTARIA_ERR_KEY_LENGTH)
        return fa_py_fail_key(code, key.len);
    if (code == FASTARIA_OK)
        code = fastaria_search_set_shard(problem, index, count);
    if (code == FASTARIA_OK && path)
        code = fastaria_search_set_checkpoint(problem, path);
    PyObject *result =
        code == FASTARIA_OK ? run(problem, engine, progress, key.len) : fa_py_fail_host(code);
    fastaria_search_close(problem);
    return result;
}

PyMethodDef fa_py_search_functions[] = {
    FA_PY_FUNCTION(parse_key),
    FA_PY_FUNCTION(search),
    {0},
};
