/* GCM on groups of records: one call of the cipher makes all their keystreams and masks, and one of
 * GHASH all their sums. A long record, or one whose nonce must be hashed, goes alone. */
#include "modes/batch/rows.h"

#define MOST_ROWS 192
#define KEYSTREAM_BLOCKS ((size_t)512)
#define HASHED_BLOCKS ((size_t)704)

/* Of text and associated data together. Its counters differ in their last byte alone. */
#define LONGEST_STAGED 2048

#define GOES_ALONE (FA_ROW_IS_NULL + 1)

/* Where a row's parts lie. */
struct record {
    const uint8_t *nonce;
    size_t nonce_len;
    struct fa_span text; /* when opening, the tag follows */
    struct fa_span aad;
};

/* What is kept of a row between the passes. */
struct entry {
    const uint8_t *nonce;
    size_t text_start;
    size_t aad_start;
    uint16_t text_len;
    uint16_t aad_len;
    int16_t status;
};

struct group {
    /* For each staged record, the mask of its tag and then its keystream. */
    _Alignas(64) uint8_t keystream[KEYSTREAM_BLOCKS * FA_BLOCK + 2 * FA_CHUNK];
    /* For each, its associated data and ciphertext, both padded, and then their lengths. */
    uint8_t hashed[(HASHED_BLOCKS + FA_GHASH_OVERREAD) * FA_BLOCK];
    uint8_t sums[MOST_ROWS * FA_BLOCK];
    uint8_t hashed_blocks[MOST_ROWS];
    struct entry entries[MOST_ROWS];
    size_t count;
    size_t keystream_blocks;
};

FA_INLINE size_t padded(size_t len)
{
    return fa_whole_blocks_of(len + FA_BLOCK - 1);
}

FA_INLINE size_t label_len(const struct fa_rows *rows)
{
    return rows->label != 0;
}

FA_INLINE bool nonce_is_in_front(const struct fa_rows *rows)
{
    return rows->frame.front >= FA_GCM_PLAIN_NONCE;
}

FA_INLINE int locate(const struct fa_rows *rows, bool seal, size_t row, struct record *record)
{
    const fastaria_batch *batch = &rows->batch;
    if (fa_is_null(batch, row))
        return FA_ROW_IS_NULL;
    record->text = fa_row(&batch->records, row);
    record->aad = fa_row(&batch->aad, row);
    fa_prefetch_ahead(batch->records.data + record->text.start);
    if (!seal) {
        const size_t framing = rows->frame.front + rows->frame.tag;
        const uint8_t *front = batch->records.data + record->text.start;
        if (record->text.len < framing)
            return FASTARIA_ERR_LENGTH;
        if (rows->label && *front != rows->label)
            return FASTARIA_ERR_AUTH;
        record->text.start += rows->frame.front;
        record->text.len -= framing;
        record->nonce = front + label_len(rows);
        record->nonce_len = FA_GCM_PLAIN_NONCE;
    }
    if (seal || !nonce_is_in_front(rows)) {
        const struct fa_span nonce = fa_row(&batch->ivs, row - rows->first_iv_row);
        record->nonce = batch->ivs.data + nonce.start;
        record->nonce_len = nonce.len;
    }
    if (record->nonce_len != FA_GCM_PLAIN_NONCE)
        return nonce_is_in_front(rows) ? FASTARIA_ERR_NONCE_LENGTH : GOES_ALONE;
    return record->text.len + record->aad.len > LONGEST_STAGED ? GOES_ALONE : FASTARIA_OK;
}

FA_INLINE void put_front(const struct fa_rows *rows, uint8_t *out, const uint8_t *nonce)
{
    if (rows->label)
        *out++ = rows->label;
    if (nonce_is_in_front(rows))
        fa_copy(out, nonce, FA_GCM_PLAIN_NONCE);
}

/* ---- One record alone ---- */

static int start_alone(fastaria_gcm_stream *stream, const fastaria_gcm_key *key,
                       const struct fa_rows *rows, const struct record *record)
{
    FA_TRY(fastaria_gcm_stream_init(stream, key, record->nonce, record->nonce_len));
    FA_TRY(fastaria_gcm_stream_aad(stream, &rows->label, label_len(rows)));
    return fastaria_gcm_stream_aad(stream, rows->batch.aad.data + record->aad.start,
                                   record->aad.len);
}

static int seal_alone(fastaria_gcm_stream *stream, const struct fa_rows *rows,
                      const struct record *record, uint8_t *out)
{
    const size_t len = record->text.len;
    FA_TRY(fastaria_gcm_stream_encrypt(stream, out + rows->frame.front,
                                       rows->batch.records.data + record->text.start, len));
    put_front(rows, out, record->nonce);
    return fastaria_gcm_stream_tag(stream, out + rows->frame.front + len, rows->frame.tag);
}

static int open_alone(fastaria_gcm_stream *stream, const struct fa_rows *rows,
                      const struct record *record, uint8_t *out)
{
    const uint8_t *in = rows->batch.records.data + record->text.start;
    const size_t len = record->text.len;
    FA_TRY(fastaria_gcm_stream_decrypt_unverified(stream, out, in, len));
    return fa_release_if(
        fastaria_gcm_stream_verify(stream, in + len, rows->frame.tag) == FASTARIA_OK, out, len);
}

/* Returns the bytes written, or the row's error. */
FA_NOINLINE static ptrdiff_t run_alone(const struct fa_gcm *gcm, const struct fa_rows *rows,
                                       bool seal, size_t row, uint8_t *out)
{
    struct record record = {0};
    fastaria_gcm_stream stream;
    (void)locate(rows, seal, row, &record);
    int code = start_alone(&stream, (const fastaria_gcm_key *)gcm->key, rows, &record);
    if (code == FASTARIA_OK)
        code = (seal ? seal_alone : open_alone)(&stream, rows, &record, out);
    if (code == FASTARIA_OK)
        return (ptrdiff_t)(record.text.len + (seal ? rows->frame.front + rows->frame.tag : 0));
    fa_wipe(&stream, sizeof stream);
    return code;
}

/* ---- A group, in three passes ---- */

/* Writes the counters from 1 on: those that `len` bytes need, and up to a chunk more. */
FA_INLINE void stage_counters(uint8_t *out, const uint8_t *nonce, size_t len)
{
    const fa_bytes16 one = {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1};
    fa_gcm_first_counter(out, nonce);
    fa_bytes16 counter = FA_READ(out);
    size_t done = 0;
    do {
        FA_UNROLL
        for (size_t i = FA_BLOCK; i <= FA_CHUNK; i += FA_BLOCK)
            FA_AT(out + done + i) = counter += one;
        done += FA_CHUNK;
    } while (done < len);
}

/* Takes as many rows as fit, and stages their counters. */
FA_INLINE void take_rows(struct group *group, const struct fa_rows *rows, bool seal, size_t row)
{
    const size_t most = fa_min(rows->end_row - row, MOST_ROWS);
    size_t keystream = 0;
    size_t hashed = 0;
    size_t count = 0;
    for (; count < most; count++) {
        struct record record;
        const int status = locate(rows, seal, row + count, &record);
        if (status != FASTARIA_OK) {
            group->entries[count].status = (int16_t)status;
            continue;
        }
        const size_t needed = FA_BLOCK + padded(record.text.len);
        hashed += needed + padded(label_len(rows) + record.aad.len);
        if (keystream + needed > KEYSTREAM_BLOCKS * FA_BLOCK || hashed > HASHED_BLOCKS * FA_BLOCK)
            break;
        stage_counters(group->keystream + keystream, record.nonce, record.text.len);
        keystream += needed;
        group->entries[count] = (struct entry){record.nonce,
                                               record.text.start,
                                               record.aad.start,
                                               (uint16_t)record.text.len,
                                               (uint16_t)record.aad.len,
                                               FASTARIA_OK};
    }
    group->count = count;
    group->keystream_blocks = keystream / FA_BLOCK;
}

/* Sealing encrypts here. */
FA_INLINE void hash_rows(struct group *group, const struct fa_gcm *gcm, const struct fa_rows *rows,
                         bool seal)
{
    const uint8_t *keystream = group->keystream;
    uint8_t *next = group->hashed;
    size_t staged = 0;
    for (const struct entry *entry = group->entries, *end = entry + group->count; entry < end;
         entry++) {
        if (entry->status != FASTARIA_OK)
            continue;
        const struct fa_span text = {entry->text_start, entry->text_len};
        const struct fa_span aad = {entry->aad_start, entry->aad_len};
        const size_t aad_len = label_len(rows) + aad.len;
        const uint8_t *first = next;
        if (aad_len > 0) {
            *next = rows->label;
            if (aad.len > 0)
                fa_gather(next + label_len(rows), &rows->batch.aad, aad, NULL);
            FA_AT(next + aad_len) = (fa_bytes16){0};
            next += padded(aad_len);
        }
        fa_gather(next, &rows->batch.records, text, seal ? keystream + FA_BLOCK : NULL);
        FA_AT(next + text.len) = (fa_bytes16){0};
        next += padded(text.len);
        fa_store_be64(next, aad_len * 8);
        fa_store_be64(next + 8, text.len * 8);
        next += FA_BLOCK;
        keystream += FA_BLOCK + padded(text.len);
        group->hashed_blocks[staged++] = (uint8_t)((size_t)(next - first) / FA_BLOCK);
    }
    if (staged == 0)
        return;
    fa_fill(next, 0, FA_GHASH_OVERREAD * FA_BLOCK);
    gcm->cipher.backend->ghash->each(&gcm->key->hash, group->sums, group->hashed,
                                     group->hashed_blocks, staged);
}

/* The verdict is public. */
FA_INLINE bool tags_match(const uint8_t right[16], const uint8_t *given, size_t len)
{
    if (len != FA_BLOCK)
        return fa_equal(right, given, len);
    return fa_is_zero((fa_load_le64(right) ^ fa_load_le64(given)) |
                      (fa_load_le64(right + 8) ^ fa_load_le64(given + 8)));
}

/* Where a staged record's parts lie in the group. */
struct staged {
    const uint8_t *ciphertext;
    const uint8_t *keystream;
    const uint8_t *tag;
};

FA_INLINE int write_sealed(const struct fa_rows *rows, const struct entry *entry,
                           struct staged staged, struct fa_sink *sink)
{
    put_front(rows, sink->next, entry->nonce);
    sink->next += rows->frame.front;
    fa_sink_put(sink, staged.ciphertext, NULL, entry->text_len);
    if (rows->frame.tag == FA_BLOCK)
        FA_AT(sink->next) = FA_READ(staged.tag);
    else
        fa_copy(sink->next, staged.tag, rows->frame.tag);
    sink->next += rows->frame.tag;
    return FASTARIA_OK;
}

/* Decrypts the copy that was hashed, and only once it has verified. */
FA_INLINE int write_opened(const struct fa_rows *rows, const struct entry *entry,
                           struct staged staged, struct fa_sink *sink)
{
    const uint8_t *given = rows->batch.records.data + entry->text_start + entry->text_len;
    if (!tags_match(staged.tag, given, rows->frame.tag))
        return FASTARIA_ERR_AUTH;
    fa_sink_put(sink, staged.ciphertext, staged.keystream, entry->text_len);
    return FASTARIA_OK;
}

FA_INLINE void write_rows(struct group *group, const struct fa_gcm *gcm,
                          const struct fa_rows *given, const struct fa_rows *rows, bool seal,
                          struct fa_sink *sink)
{
    const uint8_t *mask = group->keystream;
    const uint8_t *hashed = group->hashed;
    uint8_t *sum = group->sums;
    for (const struct entry *entry = group->entries, *end = entry + group->count; entry < end;
         entry++) {
        int status = entry->status;
        if (status == FASTARIA_OK) {
            const size_t blocks_len = padded(entry->text_len) + FA_BLOCK;
            hashed += padded(label_len(rows) + entry->aad_len);
            FA_AT(sum) ^= FA_READ(mask);
            const struct staged staged = {hashed, mask + FA_BLOCK, sum};
            status = seal ? write_sealed(rows, entry, staged, sink)
                          : write_opened(rows, entry, staged, sink);
            hashed += blocks_len;
            mask += blocks_len;
            sum += FA_BLOCK;
        } else if (status == GOES_ALONE) {
            const ptrdiff_t written = run_alone(gcm, given, seal, sink->row, sink->next);
            status = written < 0 ? (int)written : FASTARIA_OK;
            sink->next += written < 0 ? 0 : written;
        }
        fa_sink_end_row(sink, status);
    }
}

FA_INLINE void run(const struct fa_gcm *gcm, const struct fa_rows *given, bool seal,
                   struct fa_sink *to)
{
    const struct fa_rows rows = *given;
    struct fa_sink sink = *to;
    struct group group;
    size_t most_blocks = 0;
    while (sink.row < rows.end_row) {
        take_rows(&group, &rows, seal, sink.row);
        fa_ecb(gcm->cipher, group.keystream, group.keystream, group.keystream_blocks);
        hash_rows(&group, gcm, &rows, seal);
        write_rows(&group, gcm, given, &rows, seal, &sink);
        most_blocks = fa_max(most_blocks, group.keystream_blocks);
    }
    fa_wipe(group.keystream, most_blocks * FA_BLOCK);
    fa_wipe(group.sums, fa_min(sink.row - to->row, MOST_ROWS) * FA_BLOCK);
    *to = sink;
}

void fa_batch_gcm_seal(const struct fa_gcm *gcm, const struct fa_rows *rows, struct fa_sink *sink)
{
    run(gcm, rows, true, sink);
}

void fa_batch_gcm_open(const struct fa_gcm *gcm, const struct fa_rows *rows, struct fa_sink *sink)
{
    run(gcm, rows, false, sink);
}
