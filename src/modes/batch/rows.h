/* What the batch modes share.
 *
 * Records are short and their lengths random, so a loop over a record's blocks would cost a
 * mispredicted branch, about as much as encrypting it. Records therefore move in chunks, of which
 * most need one, with zeros in place of whatever lies past their ends; the next record overwrites
 * those. Only where a chunk would pass the end of a buffer are bytes moved exactly. Lengths are
 * public.
 */
#ifndef FA_MODES_BATCH_ROWS_H
#define FA_MODES_BATCH_ROWS_H

#include "modes/batch/private.h"
#include "modes/gcm.h"

#define FA_CHUNK (4 * FA_BLOCK)

/* The status of a null row, until it is written. */
#define FA_ROW_IS_NULL 1

/* A block in a register, where the CPU has such. */
typedef uint8_t fa_bytes16 __attribute__((__vector_size__(16), __aligned__(1), __may_alias__));
#define FA_AT(pointer) (*(fa_bytes16 *)(pointer))
#define FA_READ(pointer) (*(const fa_bytes16 *)(pointer))

/* A chunk of which the first `len` bytes, or all, are 0xff and the rest 0. */
FA_INLINE const uint8_t *fa_keep_first(size_t len)
{
    static const uint64_t ones[2 * FA_CHUNK / 8] = {UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX,
                                                    UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX};
    return (const uint8_t *)ones + FA_CHUNK - fa_min(len, FA_CHUNK);
}

/* Whether moving `len` bytes in chunks stays within `available`. */
FA_INLINE bool fa_chunks_fit(size_t len, size_t available)
{
    return available - len >= FA_CHUNK;
}

/* out = in, XORed with `keystream` unless that is a constant NULL. With `in_chunks`, up to a chunk
 * more is read, and written as zeros. */
FA_INLINE void fa_move_row(uint8_t *out, const uint8_t *in, const uint8_t *keystream, size_t len,
                           bool in_chunks)
{
    if (__builtin_expect(!in_chunks, 0)) {
        if (keystream)
            fa_xor(out, in, keystream, len);
        else
            fa_copy(out, in, len);
        return;
    }
    size_t done = 0;
    do {
        const uint8_t *keep = fa_keep_first(len - done);
        FA_UNROLL
        for (size_t i = 0; i < FA_CHUNK; i += FA_BLOCK) {
            fa_bytes16 block = FA_READ(in + done + i);
            if (keystream)
                block ^= FA_READ(keystream + done + i);
            FA_AT(out + done + i) = block & FA_READ(keep + i);
        }
        done += FA_CHUNK;
    } while (done < len);
}

/* From a column to a stage, which has a chunk to spare. */
FA_INLINE void fa_gather(uint8_t *stage, const fastaria_column *column, struct fa_span span,
                         const uint8_t *keystream)
{
    fa_move_row(stage, column->data + span.start, keystream, span.len,
                fa_chunks_fit(span.len, column->data_len - span.start));
}

/* Where the rows go, in order. Functions work on a local copy, which no store can alias. */
struct fa_sink {
    uint8_t *next;
    const uint8_t *end;
    const uint8_t *data;
    void *offsets;
    int8_t *status;
    uint32_t layout;
    size_t row;
    size_t failed;
};

/* From a stage, which has a chunk to spare. */
FA_INLINE void fa_sink_put(struct fa_sink *sink, const uint8_t *stage, const uint8_t *keystream,
                           size_t len)
{
    fa_move_row(sink->next, stage, keystream, len,
                fa_chunks_fit(len, (size_t)(sink->end - sink->next)));
    sink->next += len;
}

FA_INLINE void fa_sink_end_row(struct fa_sink *sink, int status)
{
    if (sink->status)
        sink->status[sink->row] = (int8_t)(status < 0 ? status : FASTARIA_OK);
    sink->failed += status < 0;
    fa_set_offset(sink->offsets, sink->layout, ++sink->row, (uint64_t)(sink->next - sink->data));
}

/* The bytes before and after the ciphertext in an encrypted record. */
struct fa_frame {
    size_t front;
    size_t tag;
};

/* A checked job. No column's data is NULL. */
struct fa_rows {
    fastaria_batch batch;
    struct fa_frame frame;
    uint8_t label;
    size_t first_iv_row;
    size_t end_row;
};

/* Each runs from the sink's row to the end row. */
void fa_batch_cbc_encrypt(struct fa_cipher cipher, const struct fa_rows *rows,
                          struct fa_sink *sink);
void fa_batch_cbc_decrypt(struct fa_cipher cipher, const struct fa_rows *rows,
                          struct fa_sink *sink);
void fa_batch_gcm_seal(const struct fa_gcm *gcm, const struct fa_rows *rows, struct fa_sink *sink);
void fa_batch_gcm_open(const struct fa_gcm *gcm, const struct fa_rows *rows, struct fa_sink *sink);

#endif
