/* What the batch modes share.
 *
 * Records are short and their lengths random, so a loop over a record's blocks would cost a
 * mispredicted branch, about as much as encrypting it. Records therefore move in chunks, of which
 * most need one, and each overwrites the excess of the one before. In the caller's buffer that
 * excess is zeros. Only where a chunk would pass the end of a buffer are bytes moved exactly.
 * Lengths are public.
 */
#ifndef FA_MODES_BATCH_ROWS_H
#define FA_MODES_BATCH_ROWS_H

#include "modes/batch/private.h"
#include "modes/gcm.h"

#define FA_CHUNK (4 * FA_BLOCK)

#define FA_RARELY(condition) __builtin_expect(!!(condition), 0)

/* The status of a null row, until it is written. */
#define FA_ROW_IS_NULL 1

/* The passes touch memory in bursts, which the CPU's own prefetcher is slow to follow. So each row
 * asks for what a later one will need. That may lie past the end, where a prefetch does nothing. */
FA_INLINE void fa_prefetch_ahead(const uint8_t *bytes)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): C allows no pointer past the end */
    __builtin_prefetch((const void *)((uintptr_t)bytes + 2048));
}

/* A chunk of which the first `len` bytes, or all, are 0xff and the rest 0. */
FA_INLINE const uint8_t *fa_keep_first(size_t len)
{
    static const uint64_t ones[2 * FA_CHUNK / 8] = {UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX,
                                                    UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX};
    return (const uint8_t *)ones + fa_opaque((uint32_t)(FA_CHUNK - fa_min(len, FA_CHUNK)));
}

FA_INLINE void fa_move_chunk(uint8_t *out, const uint8_t *in, const uint8_t *keystream,
                             const uint8_t *keep, size_t at)
{
    FA_UNROLL
    for (size_t i = 0; i < FA_CHUNK; i += FA_BLOCK) {
        fa_bytes16 block = FA_READ(in + at + i);
        if (keystream)
            block ^= FA_READ(keystream + at + i);
        if (keep)
            block &= FA_READ(keep + i);
        FA_AT(out + at + i) = block;
    }
}

/* out = in, XORed with `keystream` unless that is NULL. If both buffers have a chunk of `slack`
 * past `len`, that is overwritten: with zeros if `clean`, or else with junk. */
FA_INLINE void fa_move_row(uint8_t *out, const uint8_t *in, const uint8_t *keystream, size_t len,
                           size_t slack, bool clean)
{
    size_t at = 0;
    if (FA_RARELY(slack < FA_CHUNK)) {
        if (keystream)
            fa_xor(out, in, keystream, len);
        else
            fa_copy(out, in, len);
        return;
    }
    fa_move_chunk(out, in, keystream, clean ? fa_keep_first(len) : NULL, at);
    while (FA_RARELY((at += FA_CHUNK) < len))
        fa_move_chunk(out, in, keystream, clean ? fa_keep_first(len - at) : NULL, at);
}

/* From a column to a stage, which has a chunk to spare. */
FA_INLINE void fa_gather(uint8_t *stage, const fastaria_column *column, struct fa_span span,
                         const uint8_t *keystream)
{
    fa_move_row(stage, column->data + span.start, keystream, span.len,
                column->data_len - span.start - span.len, false);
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
    fa_move_row(sink->next, stage, keystream, len, (size_t)(sink->end - sink->next) - len, true);
    sink->next += len;
}

/* Every status starts as FASTARIA_OK. */
FA_INLINE void fa_sink_end_row(struct fa_sink *sink, int status)
{
    if (FA_RARELY(status < 0)) {
        if (sink->status)
            sink->status[sink->row] = (int8_t)status;
        sink->failed++;
    }
    fa_prefetch_ahead(sink->next);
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
void fa_batch_cbc_encrypt(struct fa_cipher cipher, const struct fa_rows *given, struct fa_sink *to);
void fa_batch_cbc_decrypt(struct fa_cipher cipher, const struct fa_rows *given, struct fa_sink *to);
void fa_batch_gcm_seal(const struct fa_gcm *gcm, const struct fa_rows *rows, struct fa_sink *sink);
void fa_batch_gcm_open(const struct fa_gcm *gcm, const struct fa_rows *rows, struct fa_sink *sink);

#endif
