/* CBC decryption of many records as one message. Only each record's first block then comes out
 * wrong, by the XOR of its IV and the block before it. */
#include "modes/batch/rows.h"
#include "modes/pkcs7.h"

#define STAGE ((size_t)8192)
#define MOST_ROWS 256

/* A longer record could leave much of a stage empty, and gains nothing from sharing one. */
#define LONGEST_STAGED (STAGE / 4)

struct record {
    uint8_t correction[FA_BLOCK]; /* for a long record, its IV */
    struct fa_span text;
    int status;
};

struct group {
    /* The message starts a chunk in, just after its IV. */
    _Alignas(64) uint8_t stage[FA_CHUNK + STAGE + FA_CHUNK];
    struct record records[MOST_ROWS];
    size_t count;
    size_t staged;
};

FA_INLINE int locate(const struct fa_rows *rows, size_t row, struct fa_span *text,
                     const uint8_t **iv)
{
    const fastaria_batch *batch = &rows->batch;
    const struct fa_span record = fa_row(&batch->records, row);
    if (fa_is_null(batch, row))
        return FA_ROW_IS_NULL;
    if (record.len <= rows->frame.front || record.len % FA_BLOCK != 0)
        return FASTARIA_ERR_LENGTH;
    fa_prefetch_ahead(batch->records.data + record.start);
    *text = (struct fa_span){record.start + rows->frame.front, record.len - rows->frame.front};
    if (rows->frame.front > 0) {
        *iv = batch->records.data + record.start;
        return FASTARIA_OK;
    }
    const struct fa_span span = fa_row(&batch->ivs, row);
    *iv = batch->ivs.data + span.start;
    return span.len == FA_BLOCK ? FASTARIA_OK : FASTARIA_ERR_NONCE_LENGTH;
}

FA_INLINE void gather(struct group *group, const struct fa_rows *rows, size_t row)
{
    uint8_t *const stage = group->stage + FA_CHUNK;
    const size_t most = fa_min(rows->end_row - row, MOST_ROWS);
    size_t staged = 0;
    size_t count = 0;
    for (; count < most; count++) {
        struct record *record = &group->records[count];
        struct fa_span text;
        const uint8_t *iv;
        const int status = locate(rows, row + count, &text, &iv);
        record->status = status;
        if (FA_RARELY(status != FASTARIA_OK))
            continue;
        record->text = text;
        if (FA_RARELY(text.len > LONGEST_STAGED)) {
            FA_AT(record->correction) = FA_READ(iv);
            continue;
        }
        if (text.len > STAGE - staged)
            break;
        FA_AT(record->correction) = FA_READ(iv) ^ FA_READ(stage + staged - FA_BLOCK);
        fa_gather(stage + staged, &rows->batch.records, text, NULL);
        staged += text.len;
    }
    group->count = count;
    group->staged = staged;
}

/* The last block goes first, so that nothing of a badly padded record is written. Returns the
 * padding. */
FA_NOINLINE static size_t decrypt_alone(struct fa_cipher cipher, uint8_t iv[16], uint8_t *out,
                                        const uint8_t *in, size_t len)
{
    const size_t body = len - FA_BLOCK;
    uint8_t last[FA_BLOCK];
    fa_block(cipher, last, in + body);
    fa_xor_block(last, last, in + body - FA_BLOCK);
    const size_t padding = fa_pkcs7_padding(last);
    if (padding > 0) {
        fa_cbc_decrypt(cipher, iv, out, in, body / FA_BLOCK);
        fa_copy(out + body, last, FA_BLOCK - padding);
    }
    fa_wipe(last, sizeof last);
    return padding;
}

FA_INLINE void scatter(struct group *group, struct fa_cipher cipher, const uint8_t *data,
                       struct fa_sink *sink)
{
    uint8_t *plain = group->stage + FA_CHUNK;
    for (struct record *record = group->records, *end = record + group->count; record < end;
         record++) {
        if (FA_RARELY(record->status != FASTARIA_OK)) {
            fa_sink_end_row(sink, record->status);
            continue;
        }
        const size_t len = record->text.len;
        size_t padding;
        if (FA_RARELY(len > LONGEST_STAGED)) {
            padding = decrypt_alone(cipher, record->correction, sink->next,
                                    data + record->text.start, len);
            sink->next += padding > 0 ? len - padding : 0;
        } else {
            FA_AT(plain) ^= FA_READ(record->correction);
            padding = fa_pkcs7_padding(plain + len - FA_BLOCK);
            if (padding > 0)
                fa_sink_put(sink, plain, NULL, len - padding);
            plain += len;
        }
        fa_sink_end_row(sink, padding > 0 ? FASTARIA_OK : FASTARIA_ERR_PADDING);
    }
}

void fa_batch_cbc_decrypt(struct fa_cipher cipher, const struct fa_rows *given, struct fa_sink *to)
{
    const struct fa_rows rows = *given;
    struct fa_sink sink = *to;
    struct group group;
    uint8_t *const stage = group.stage + FA_CHUNK;
    size_t most_staged = 0;
    fa_fill(stage - FA_BLOCK, 0, FA_BLOCK);
    while (sink.row < rows.end_row) {
        gather(&group, &rows, sink.row);
        fa_cbc_decrypt(cipher, stage - FA_BLOCK, stage, stage, group.staged / FA_BLOCK);
        scatter(&group, cipher, rows.batch.records.data, &sink);
        most_staged = fa_max(most_staged, group.staged);
    }
    fa_wipe(stage, most_staged + FA_CHUNK);
    *to = sink;
}
