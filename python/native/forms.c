/* Ciphertext that is stored as text: libcrypto's base64 and hex, on each of a column's rows. */
#include "rows.h"

#include "formats/base64.h"

#include <openssl/crypto.h>
#include <openssl/evp.h>

/* Returns the length of what it wrote, or BAD. It may touch SPARE bytes past its room. */
typedef size_t convert_fn(uint8_t *out, const uint8_t *in, size_t len);
#define BAD SIZE_MAX
#define SPARE 3

static size_t to_base64(uint8_t *out, const uint8_t *in, size_t len)
{
    const size_t most = 3 << 20; /* libcrypto counts in int */
    size_t used = 0;
    for (size_t done = 0; done < len; done += most)
        used += (size_t)EVP_EncodeBlock(out + used, in + done, (int)Py_MIN(len - done, most));
    return used;
}

static size_t from_base64(uint8_t *out, const uint8_t *in, size_t len)
{
    fa_base64_decoder decoder = {.name = "a value", .flags = FA_BASE64_UNPADDED};
    uint8_t standard[256]; /* with none of the URL-safe digits */
    size_t used = 0;
    for (size_t done = 0; done < len; done += sizeof standard) {
        const size_t part = Py_MIN(len - done, sizeof standard);
        for (size_t i = 0; i < part; i++)
            standard[i] = in[done + i] == '-' ? '+' : in[done + i] == '_' ? '/' : in[done + i];
        size_t got;
        if (fa_base64_decode(&decoder, out + used, &got, standard, part, done + part == len) !=
            FASTARIA_OK)
            return BAD;
        used += got;
    }
    return used;
}

static size_t to_hex(uint8_t *out, const uint8_t *in, size_t len)
{
    if (!OPENSSL_buf2hexstr_ex((char *)out, 2 * len + 1, NULL, in, len, '\0'))
        return BAD;
    for (size_t i = 0; i < 2 * len; i++)
        out[i] |= 'a' - 'A'; /* 0 to 9 have that bit already */
    return 2 * len;
}

static size_t from_hex(uint8_t *out, const uint8_t *in, size_t len)
{
    size_t i = 0, digits = 0;
    while (i < len && Py_ISSPACE(in[i]))
        i++;
    if (len - i >= 2 &&
        (!memcmp(in + i, "0x", 2) || !memcmp(in + i, "0X", 2) || !memcmp(in + i, "\\x", 2)))
        i += 2;
    for (unsigned last = 0; i < len; i++) {
        const int digit = OPENSSL_hexchar2int(in[i]);
        if (digit >= 0) {
            last = last << 4 | (unsigned)digit;
            out[digits++ / 2] = (uint8_t)last;
        } else if (!Py_ISSPACE(in[i])) {
            return BAD;
        }
    }
    return digits % 2 ? BAD : digits / 2;
}

static const struct form {
    convert_fn *to_text, *from_text;
    size_t bytes, digits; /* in a group */
    const char *reason;
} forms[] = {
    [FA_PY_FORM_BASE64] = {to_base64, from_base64, 3, 4, "not base64"},
    [FA_PY_FORM_HEX] = {to_hex, from_hex, 1, 2, "not hex"},
};

struct job {
    const struct form *form;
    bool to_text;
    const fa_py_rows *rows;
};

static int run(const void *context, fastaria_batch_output *out, size_t first, size_t count)
{
    const struct job *job = context;
    const fa_py_rows *rows = job->rows;
    convert_fn *convert = job->to_text ? job->form->to_text : job->form->from_text;
    fa_set_offset(out->offsets, out->layout, 0, 0);
    for (size_t i = 0; i < count; i++) {
        const struct fa_span in = fa_row(&rows->column, first + i);
        const size_t used = in.len == 0 || fa_py_is_null(rows, first + i)
                                ? 0
                                : convert(out->data + out->len, rows->data.data + in.start, in.len);
        out->status[i] = used == BAD ? FASTARIA_ERR_DAMAGED : FASTARIA_OK;
        out->failed += used == BAD;
        out->len += used == BAD ? 0 : used;
        fa_set_offset(out->offsets, out->layout, i + 1, out->len);
    }
    return FASTARIA_OK;
}

static const char *reason(const void *context, int Py_UNUSED(status))
{
    return ((const struct job *)context)->form->reason;
}

/* The room for the new rows, or BAD if the offsets are out of order or of bounds. */
static size_t measure(const struct job *job)
{
    const fa_py_rows *rows = job->rows;
    const size_t from = job->to_text ? job->form->bytes : job->form->digits;
    const size_t to = job->to_text ? job->form->digits : job->form->bytes;
    size_t room = SPARE;
    for (size_t row = 0; row < rows->count; row++) {
        const struct fa_span in = fa_row(&rows->column, row);
        if (!fa_py_is_within(rows, in))
            return BAD;
        room += (in.len + from - 1) / from * to;
    }
    return room;
}

static PyObject *convert_form(FA_PY_MODULE, PyObject *args)
{
    FA_PY_ROWS(rows);
    PyObject *tuple, *allocator;
    int form, to_text;
    if (!PyArg_ParseTuple(args, "OipO", &tuple, &form, &to_text, &allocator) ||
        !fa_py_read_rows(&rows, tuple))
        return NULL;
    if ((size_t)form >= Py_ARRAY_LENGTH(forms))
        return fa_py_fail(FASTARIA_ERR_ARGUMENT);
    const struct job job = {&forms[form], to_text, &rows};
    const fa_py_mapping mapping = {run, reason, &job, measure(&job)};
    if (mapping.room == BAD)
        return PyErr_Format(PyExc_ValueError, "a row lies outside the column's data");
    return fa_py_map_rows(&mapping, &rows, allocator);
}

PyMethodDef fa_py_form_functions[] = {
    FA_PY_FUNCTION(convert_form),
    {0},
};
