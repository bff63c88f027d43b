/* The batch calls, on a column's rows. */
#include "rows.h"

#include <fastaria/value.h>

struct job {
    int operation;
    fastaria_engine *engine;
    const void *key;
    fastaria_batch batch;
};

/* Rows, as many as `count`, or one string for them all. */
static bool read_side_column(fa_py_rows *rows, PyObject *object, size_t count)
{
    if (!PyTuple_Check(object)) {
        const bool read = fa_py_read_optional(&rows->data, object, "the column");
        rows->column = (fastaria_column){.data = rows->data.data, .data_len = rows->data.len};
        return read;
    }
    if (fa_py_read_rows(rows, object) && rows->count != count)
        PyErr_SetString(PyExc_ValueError, "the columns differ in length");
    return !PyErr_Occurred();
}

static int measure(int operation, const fastaria_batch *batch, size_t *room)
{
    if (operation < FA_PY_VALUES_SEAL)
        return fastaria_batch_room(operation, batch, room);
    return fastaria_values_room(
        operation == FA_PY_VALUES_SEAL ? FASTARIA_ENCRYPT : FASTARIA_DECRYPT, batch, room);
}

static void skip_rows(fastaria_column *column, size_t count)
{
    if (column->offsets)
        column->offsets = (const uint8_t *)column->offsets + count * fa_offset_size(column->layout);
}

static int run(const void *context, fastaria_batch_output *out, size_t first, size_t count)
{
    const struct job *job = context;
    fastaria_batch slice = job->batch;
    slice.count = count;
    slice.validity_offset += first;
    skip_rows(&slice.records, first);
    skip_rows(&slice.ivs, first);
    skip_rows(&slice.aad, first);
    switch (job->operation) {
    case FA_PY_VALUES_SEAL:
        return fastaria_values_seal(job->engine, job->key, out, &slice);
    case FA_PY_VALUES_OPEN:
        return fastaria_values_open(job->engine, job->key, out, &slice);
    case FASTARIA_BATCH_CBC_ENCRYPT:
        return fastaria_engine_batch_cbc_encrypt(job->engine, job->key, out, &slice);
    default:
        return fastaria_engine_batch_cbc_decrypt(job->engine, job->key, out, &slice);
    }
}

static const char *reason(const void *Py_UNUSED(context), int code)
{
    switch (code) {
    case FASTARIA_ERR_AUTH:
        return "a wrong key, name or row id, or a changed value";
    case FASTARIA_ERR_TRUNCATED:
        return "too short for a sealed value";
    case FASTARIA_ERR_OTHER_FORMAT:
        return "not a sealed value";
    case FASTARIA_ERR_NONCE_LENGTH:
        return "its IV does not have 16 bytes";
    case FASTARIA_ERR_LENGTH:
        return "no ciphertext has its length";
    default:
        return fastaria_strerror(code);
    }
}

static PyObject *batch(FA_PY_MODULE, PyObject *args)
{
    FA_PY_ROWS(records);
    FA_PY_ROWS(ivs);
    FA_PY_ROWS(aad);
    PyObject *engine_handle, *key_handle, *given_records, *given_ivs, *given_aad, *allocator;
    int operation, iv_in_front;
    if (!PyArg_ParseTuple(args, "OOiOOOpO", &engine_handle, &key_handle, &operation, &given_records,
                          &given_ivs, &given_aad, &iv_in_front, &allocator) ||
        !fa_py_read_rows(&records, given_records) ||
        !read_side_column(&ivs, given_ivs, records.count) ||
        !read_side_column(&aad, given_aad, records.count))
        return NULL;
    const void *key =
        fa_py_pointer(key_handle, operation < FA_PY_VALUES_SEAL ? &fa_py_key : &fa_py_gcm_key);
    fastaria_engine *engine = key ? fa_py_pointer(engine_handle, &fa_py_engine) : NULL;
    if (!engine)
        return NULL;
    const struct job job = {operation,
                            engine,
                            key,
                            {.count = records.count,
                             .records = records.column,
                             .ivs = ivs.column,
                             .aad = aad.column,
                             .validity = records.validity.data,
                             .validity_offset = records.validity_offset,
                             .flags = iv_in_front ? FASTARIA_BATCH_IV_IN_FRONT : 0}};
    fa_py_mapping mapping = {.run = run, .reason = reason, .context = &job};
    PyThreadState *state = fa_py_pause(NULL, records.count);
    const int code = measure(operation, &job.batch, &mapping.room);
    fa_py_resume(NULL, state);
    return code == FASTARIA_OK ? fa_py_map_rows(&mapping, &records, allocator) : fa_py_fail(code);
}

PyMethodDef fa_py_column_functions[] = {
    FA_PY_FUNCTION(batch),
    {0},
};
