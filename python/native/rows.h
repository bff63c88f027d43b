/* A column's rows, in Arrow's layout.
 *
 * In Python they are the tuple (count, data, offsets, wide, validity or None, validity_offset),
 * where `wide` says that the offsets have 64 bits.
 */
#ifndef FA_PYTHON_ROWS_H
#define FA_PYTHON_ROWS_H

#include "native.h"

#include "modes/batch/column.h"

typedef struct fa_py_rows {
    size_t count;
    fastaria_column column;
    size_t validity_offset;
    fa_py_view data, offsets, validity;
} fa_py_rows;

void fa_py_release_rows(fa_py_rows *rows);

/* Declares empty rows, which are released when their scope ends. */
#define FA_PY_ROWS(name) __attribute__((cleanup(fa_py_release_rows))) fa_py_rows name = {0}

/* Checks that the buffers are long enough, but not what the offsets say. */
bool fa_py_read_rows(fa_py_rows *rows, PyObject *tuple);

static inline bool fa_py_is_within(const fa_py_rows *rows, struct fa_span span)
{
    return span.start <= rows->data.len && span.len <= rows->data.len - span.start;
}

static inline size_t fa_py_bitmap_len(size_t bits)
{
    return (bits + 7) / 8;
}

static inline bool fa_py_is_null(const fa_py_rows *rows, size_t row)
{
    const size_t bit = rows->validity_offset + row;
    return rows->validity.data && !(rows->validity.data[bit / 8] >> bit % 8 & 1);
}

/* Work that makes a new row of each row. */
typedef struct fa_py_mapping {
    /* Does `count` rows from `first`, as a batch call would. It may not hold the GIL. */
    int (*run)(const void *context, fastaria_batch_output *out, size_t first, size_t count);
    const char *(*reason)(const void *context, int status); /* why a row failed */
    const void *context;
    size_t room; /* for all the new rows */
} fa_py_mapping;

/* Runs it in slices, between which signals are handled, into buffers from `allocator(size)`.
 * Returns (data, its length, offsets, wide, validity, the first bad row and why, or None). */
PyObject *fa_py_map_rows(const fa_py_mapping *mapping, const fa_py_rows *in, PyObject *allocator);

#endif
