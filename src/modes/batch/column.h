/* Reading the rows of a column, and writing offsets. */
#ifndef FA_MODES_BATCH_COLUMN_H
#define FA_MODES_BATCH_COLUMN_H

#include "base/bytes.h"

#include <fastaria/batch.h>

/* Bytes of a column's data. */
struct fa_span {
    size_t start;
    size_t len;
};

FA_INLINE bool fa_has_offsets(uint32_t layout)
{
    return layout == FASTARIA_COLUMN_OFFSETS32 || layout == FASTARIA_COLUMN_OFFSETS64;
}

FA_INLINE size_t fa_offset_size(uint32_t layout)
{
    return layout == FASTARIA_COLUMN_OFFSETS32 ? sizeof(int32_t) : sizeof(int64_t);
}

/* A negative offset comes out as 2^63 or more. */
FA_INLINE uint64_t fa_offset_at(const void *offsets, uint32_t layout, size_t i)
{
    if (layout == FASTARIA_COLUMN_OFFSETS32) {
        int32_t narrow;
        fa_copy(&narrow, (const uint8_t *)offsets + i * sizeof narrow, sizeof narrow);
        return (uint64_t)(int64_t)narrow;
    }
    uint64_t wide;
    fa_copy(&wide, (const uint8_t *)offsets + i * sizeof wide, sizeof wide);
    return wide;
}

FA_INLINE void fa_set_offset(void *offsets, uint32_t layout, size_t i, uint64_t wide)
{
    const int32_t narrow = (int32_t)wide;
    if (layout == FASTARIA_COLUMN_OFFSETS32)
        fa_copy((uint8_t *)offsets + i * sizeof narrow, &narrow, sizeof narrow);
    else
        fa_copy((uint8_t *)offsets + i * sizeof wide, &wide, sizeof wide);
}

FA_INLINE struct fa_span fa_row(const fastaria_column *column, size_t row)
{
    if (column->layout < FASTARIA_COLUMN_OFFSETS32) /* a shared one has no width */
        return (struct fa_span){row * column->width, column->layout == FASTARIA_COLUMN_FIXED
                                                         ? column->width
                                                         : column->data_len};
    const uint64_t start = fa_offset_at(column->offsets, column->layout, row);
    const uint64_t end = fa_offset_at(column->offsets, column->layout, row + 1);
    return (struct fa_span){(size_t)start, (size_t)(end - start)};
}

FA_INLINE bool fa_is_null(const fastaria_batch *batch, size_t row)
{
    const size_t bit = batch->validity_offset + row;
    return batch->validity && !(batch->validity[bit / 8] >> bit % 8 & 1);
}

#endif
