/* Batches, on columns in Arrow's layout, and lists to and from that layout.
 *
 * Rows are the tuple (count, data, offsets, wide, validity or None, validity_offset), where `wide`
 * says that the offsets have 64 bits.
 */
#include "native.h"

#include <fastaria/value.h>

#include <math.h>

struct rows {
    size_t count;
    fastaria_column column;
    size_t validity_offset;
    fa_py_view data, offsets, validity;
};

static void release_rows(struct rows *rows)
{
    fa_py_release(&rows->data);
    fa_py_release(&rows->offsets);
    fa_py_release(&rows->validity);
}

#define ROWS(name) __attribute__((cleanup(release_rows))) struct rows name = {0}

static size_t offsets_len(size_t count, bool wide)
{
    return (count + 1) * (wide ? sizeof(int64_t) : sizeof(int32_t));
}

static size_t bitmap_len(size_t bits)
{
    return (bits + 7) / 8;
}

static bool read_rows(struct rows *rows, PyObject *tuple)
{
    PyObject *data, *offsets, *validity;
    Py_ssize_t count, validity_offset;
    int wide;
    if (!PyArg_ParseTuple(tuple, "nOOpOn", &count, &data, &offsets, &wide, &validity,
                          &validity_offset) ||
        !fa_py_read(&rows->data, data, "data") || !fa_py_read(&rows->offsets, offsets, "offsets") ||
        !fa_py_read_optional(&rows->validity, validity, "validity"))
        return false;
    rows->count = (size_t)count;
    rows->validity_offset = (size_t)validity_offset;
    rows->column =
        (fastaria_column){.data = rows->data.data,
                          .data_len = rows->data.len,
                          .offsets = rows->offsets.data,
                          .layout = wide ? FASTARIA_COLUMN_OFFSETS64 : FASTARIA_COLUMN_OFFSETS32};
    if (rows->offsets.len >= offsets_len(rows->count, wide) &&
        (validity == Py_None ||
         rows->validity.len >= bitmap_len(rows->validity_offset + rows->count)))
        return true;
    PyErr_SetString(PyExc_ValueError, "the column's buffers are too short for its rows");
    return false;
}

/* Rows, as many as `count`, or one string for them all. */
static bool read_side_column(struct rows *rows, PyObject *object, size_t count)
{
    if (!PyTuple_Check(object)) {
        const bool read = fa_py_read_optional(&rows->data, object, "the column");
        rows->column = (fastaria_column){.data = rows->data.data, .data_len = rows->data.len};
        return read;
    }
    if (read_rows(rows, object) && rows->count != count)
        PyErr_SetString(PyExc_ValueError, "the columns differ in length");
    return !PyErr_Occurred();
}

static bool is_null(const struct rows *rows, size_t row)
{
    const size_t bit = rows->validity_offset + row;
    return rows->validity.data && !(rows->validity.data[bit / 8] >> bit % 8 & 1);
}

/* ---- Batches ---- */

static int measure(int operation, const fastaria_batch *batch, size_t *room)
{
    if (operation < FA_PY_VALUES_SEAL)
        return fastaria_batch_room(operation, batch, room);
    return fastaria_values_room(
        operation == FA_PY_VALUES_SEAL ? FASTARIA_ENCRYPT : FASTARIA_DECRYPT, batch, room);
}

static int run(int operation, fastaria_engine *engine, const void *key, fastaria_batch_output *out,
               const fastaria_batch *batch)
{
    switch (operation) {
    case FA_PY_VALUES_SEAL:
        return fastaria_values_seal(engine, key, out, batch);
    case FA_PY_VALUES_OPEN:
        return fastaria_values_open(engine, key, out, batch);
    case FASTARIA_BATCH_CBC_ENCRYPT:
        return fastaria_engine_batch_cbc_encrypt(engine, key, out, batch);
    default:
        return fastaria_engine_batch_cbc_decrypt(engine, key, out, batch);
    }
}

/* The input's bitmap moved to bit 0, with the rows that failed made null. */
static PyObject *validity_after(const struct rows *in, const fastaria_batch_output *out)
{
    FA_PY_VIEW(bitmap);
    const size_t len = bitmap_len(in->count);
    if (!in->validity.data && out->failed == 0)
        Py_RETURN_NONE;
    if (!fa_py_room(&bitmap, Py_None, len, len))
        return NULL;
    memset(bitmap.data, 0xff, len);
    for (size_t i = 0, at = in->validity_offset / 8; in->validity.data && i < len; i++, at++) {
        const unsigned next = at + 1 < in->validity.len ? in->validity.data[at + 1] : 0;
        bitmap.data[i] = (uint8_t)((in->validity.data[at] | next << 8) >> in->validity_offset % 8);
    }
    for (size_t row = 0; out->failed > 0 && row < in->count; row++)
        bitmap.data[row / 8] &= (uint8_t)~((out->status[row] != FASTARIA_OK) << row % 8);
    return fa_py_result(&bitmap, len);
}

static const char *reason(int code)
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

static PyObject *first_failure(const fastaria_batch_output *out)
{
    if (out->failed == 0)
        Py_RETURN_NONE;
    Py_ssize_t row = 0;
    while (out->status[row] == FASTARIA_OK)
        row++;
    return Py_BuildValue("ns", row, reason(out->status[row]));
}

/* The view keeps what `allocator` returns alive. */
static bool allocate(fa_py_view *view, PyObject *allocator, size_t len)
{
    PyObject *buffer = PyObject_CallFunction(allocator, "n", (Py_ssize_t)len);
    const bool made = buffer && fa_py_room(view, buffer, len, len);
    Py_XDECREF(buffer);
    return made;
}

/* Returns (data, its length, offsets, wide, validity, the first bad row and why, or None). */
static PyObject *run_batch(int operation, fastaria_engine *engine, const void *key,
                           const fastaria_batch *batch, const struct rows *in, PyObject *allocator)
{
    FA_PY_VIEW(data);
    FA_PY_VIEW(offsets);
    FA_PY_VIEW(status);
    size_t room = 0;
    PyThreadState *state = fa_py_pause(NULL, in->count);
    int code = measure(operation, batch, &room);
    fa_py_resume(NULL, state);
    if (code != FASTARIA_OK)
        return fa_py_fail(code);
    const bool wide = in->column.layout == FASTARIA_COLUMN_OFFSETS64 || room > INT32_MAX;
    if (!allocate(&data, allocator, room) || !allocate(&status, allocator, in->count) ||
        !allocate(&offsets, allocator, offsets_len(in->count, wide)))
        return NULL;

    fastaria_batch_output out = {.data = data.data,
                                 .room = room,
                                 .offsets = offsets.data,
                                 .status = (int8_t *)status.data,
                                 .layout =
                                     wide ? FASTARIA_COLUMN_OFFSETS64 : FASTARIA_COLUMN_OFFSETS32};
    state = fa_py_pause(NULL, room + in->count);
    code = run(operation, engine, key, &out, batch);
    fa_py_resume(NULL, state);
    if (code != FASTARIA_OK && code != FASTARIA_ERR_ROWS)
        return fa_py_fail_host(code);
    PyObject *validity = validity_after(in, &out);
    return validity
               ? Py_BuildValue("OnONNN", data.buffer.obj, (Py_ssize_t)out.len, offsets.buffer.obj,
                               PyBool_FromLong(wide), validity, first_failure(&out))
               : NULL;
}

static PyObject *batch(FA_PY_MODULE, PyObject *args)
{
    ROWS(records);
    ROWS(ivs);
    ROWS(aad);
    PyObject *engine_handle, *key_handle, *given_records, *given_ivs, *given_aad, *allocator;
    int operation, iv_in_front;
    if (!PyArg_ParseTuple(args, "OOiOOOpO", &engine_handle, &key_handle, &operation, &given_records,
                          &given_ivs, &given_aad, &iv_in_front, &allocator) ||
        !read_rows(&records, given_records) || !read_side_column(&ivs, given_ivs, records.count) ||
        !read_side_column(&aad, given_aad, records.count))
        return NULL;
    const void *key =
        fa_py_pointer(key_handle, operation < FA_PY_VALUES_SEAL ? &fa_py_key : &fa_py_gcm_key);
    fastaria_engine *engine = key ? fa_py_pointer(engine_handle, &fa_py_engine) : NULL;
    const fastaria_batch job = {.count = records.count,
                                .records = records.column,
                                .ivs = ivs.column,
                                .aad = aad.column,
                                .validity = records.validity.data,
                                .validity_offset = records.validity_offset,
                                .flags = iv_in_front ? FASTARIA_BATCH_IV_IN_FRONT : 0};
    return engine ? run_batch(operation, engine, key, &job, &records, allocator) : NULL;
}

/* ---- From a list ---- */

static bool is_missing(PyObject *cell)
{
    return cell == Py_None || (PyFloat_Check(cell) && isnan(PyFloat_AS_DOUBLE(cell)));
}

static bool append(PyObject *data, size_t *used, const void *bytes, size_t len)
{
    const size_t room = (size_t)PyByteArray_GET_SIZE(data);
    if (len > room - *used && PyByteArray_Resize(data, (Py_ssize_t)(room + room / 2 + len)) != 0)
        return false;
    if (len > 0)
        memcpy(PyByteArray_AS_STRING(data) + *used, bytes, len);
    *used += len;
    return true;
}

/* Not by PyUnicode_AsUTF8(), which would leave a copy in the caller's string for good. */
static bool append_text(PyObject *data, size_t *used, PyObject *text, Py_ssize_t row)
{
    if (PyUnicode_IS_COMPACT_ASCII(text))
        return append(data, used, PyUnicode_DATA(text), (size_t)PyUnicode_GET_LENGTH(text));
    PyObject *utf8 = PyUnicode_AsUTF8String(text);
    if (!utf8 && PyErr_ExceptionMatches(PyExc_UnicodeError))
        PyErr_Format(PyExc_ValueError, "row %zd has a lone surrogate, which UTF-8 cannot hold",
                     row);
    const bool done =
        utf8 && append(data, used, PyBytes_AS_STRING(utf8), (size_t)PyBytes_GET_SIZE(utf8));
    Py_XDECREF(utf8);
    return done;
}

static bool append_cell(PyObject *data, size_t *used, PyObject *cell, Py_ssize_t row)
{
    if (PyUnicode_Check(cell))
        return append_text(data, used, cell, row);
    /* NumPy's numbers are buffers too, and would not come back as numbers. */
    if (!PyBytes_Check(cell) && !PyByteArray_Check(cell) && !PyMemoryView_Check(cell)) {
        PyErr_Format(PyExc_TypeError, "row %zd is %.100s, not bytes, str or None", row,
                     Py_TYPE(cell)->tp_name);
        return false;
    }
    FA_PY_VIEW(bytes);
    return fa_py_read(&bytes, cell, "a value") && append(data, used, bytes.data, bytes.len);
}

/* From a tuple, which cannot change meanwhile. Returns (data, wide offsets, validity or None). */
static PyObject *pack(FA_PY_MODULE, PyObject *args)
{
    FA_PY_VIEW(offsets);
    FA_PY_VIEW(validity);
    PyObject *cells;
    if (!PyArg_ParseTuple(args, "O!", &PyTuple_Type, &cells))
        return NULL;
    const size_t count = (size_t)PyTuple_GET_SIZE(cells);
    if (!fa_py_room(&offsets, Py_None, 0, offsets_len(count, true)) ||
        !fa_py_room(&validity, Py_None, 0, bitmap_len(count)))
        return NULL;
    memset(offsets.data, 0, sizeof(int64_t));
    memset(validity.data, 0xff, validity.len);

    PyObject *data = PyByteArray_FromStringAndSize(NULL, 0);
    size_t used = 0;
    bool has_nulls = false;
    for (size_t row = 0; data && row < count; row++) {
        PyObject *cell = PyTuple_GET_ITEM(cells, row);
        if (is_missing(cell)) {
            validity.data[row / 8] &= (uint8_t)~(1 << row % 8);
            has_nulls = true;
        } else if (!append_cell(data, &used, cell, (Py_ssize_t)row)) {
            Py_CLEAR(data);
        }
        memcpy(offsets.data + offsets_len(row, true), &(int64_t){(int64_t)used}, sizeof(int64_t));
    }
    if (!data)
        return NULL;
    return Py_BuildValue("NNN", data, fa_py_result(&offsets, offsets.len),
                         has_nulls ? fa_py_result(&validity, validity.len) : Py_NewRef(Py_None));
}

/* ---- To a list ---- */

static size_t offset_at(const struct rows *rows, size_t row)
{
    if (rows->column.layout == FASTARIA_COLUMN_OFFSETS64) {
        int64_t offset;
        memcpy(&offset, rows->offsets.data + row * sizeof offset, sizeof offset);
        return (size_t)offset;
    }
    int32_t offset;
    memcpy(&offset, rows->offsets.data + row * sizeof offset, sizeof offset);
    return (size_t)offset;
}

static PyObject *cell_at(const struct rows *rows, size_t row, bool text)
{
    if (is_null(rows, row))
        Py_RETURN_NONE;
    const size_t start = offset_at(rows, row), end = offset_at(rows, row + 1);
    if (start > end || end > rows->data.len)
        return PyErr_Format(PyExc_ValueError, "row %zu lies outside the column's data", row);
    const char *bytes = (const char *)rows->data.data + start;
    return text ? PyUnicode_DecodeUTF8(bytes, (Py_ssize_t)(end - start), NULL)
                : PyBytes_FromStringAndSize(bytes, (Py_ssize_t)(end - start));
}

static PyObject *unpack(FA_PY_MODULE, PyObject *args)
{
    ROWS(rows);
    PyObject *tuple;
    int text;
    if (!PyArg_ParseTuple(args, "Op", &tuple, &text) || !read_rows(&rows, tuple))
        return NULL;
    PyObject *list = PyList_New((Py_ssize_t)rows.count);
    for (size_t row = 0; list && row < rows.count; row++) {
        PyObject *cell = cell_at(&rows, row, text);
        if (cell)
            PyList_SET_ITEM(list, (Py_ssize_t)row, cell);
        else
            Py_CLEAR(list);
    }
    return list;
}

PyMethodDef fa_py_column_functions[] = {
    FA_PY_FUNCTION(batch),
    FA_PY_FUNCTION(pack),
    FA_PY_FUNCTION(unpack),
    {0},
};
