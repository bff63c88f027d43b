/* Batches against the same rows one at a time, by this library or by OpenSSL. */
#include "engine/table.h"

#include <openssl/evp.h>

#include <stdio.h>

/* NOLINTBEGIN(bugprone-macro-parentheses): it declares `name` */
#define FOR_EACH_ENCRYPTION(name)                                                                  \
    for (int name = FASTARIA_BATCH_CBC_ENCRYPT; (name) <= FASTARIA_BATCH_GCM_SEAL; (name) += 2)
/* NOLINTEND(bugprone-macro-parentheses) */

/* One row with its framing taken off. `tag` is empty in CBC. */
struct message {
    const struct table *table;
    bool encrypt;
    struct bytes iv, aad, in, tag;
    uint8_t *out;
    size_t out_len;
};

/* Returns the row's status. */
typedef int oracle_fn(struct message *m);

static int by_single_calls(struct message *m)
{
    const struct table *table = m->table;
    if (is_gcm(table)) {
        fastaria_gcm_key key;
        CHECK_OK(fastaria_gcm_key_init(&key, table->key, table->key_len));
        CHECK_OK(fastaria_gcm_key_allow_short_tags(&key));
        m->out_len = m->in.len;
#define GCM(call)                                                                                  \
    call(&key, m->iv.data, m->iv.len, m->aad.data, m->aad.len, m->out, m->in.data, m->in.len,      \
         m->tag.data, m->tag.len)
        return m->encrypt ? GCM(fastaria_gcm_seal) : GCM(fastaria_gcm_open);
    }
    fastaria_key key;
    fastaria_stream stream;
    size_t written = m->in.len + 16;
    size_t last = 16;
    CHECK_OK(fastaria_key_init(&key, table->key, table->key_len));
    CHECK_OK(fastaria_stream_init(&stream, &key, FASTARIA_MODE_CBC_PKCS7,
                                  m->encrypt ? FASTARIA_ENCRYPT : FASTARIA_DECRYPT, m->iv.data));
    CHECK_OK(fastaria_stream_update(&stream, m->out, &written, m->in.data, m->in.len));
    const int status = fastaria_stream_final(&stream, m->out + written, &last);
    m->out_len = written + last;
    return status;
}

static int by_openssl(struct message *m)
{
    const bool gcm = is_gcm(m->table);
    char name[32];
    (void)snprintf(name, sizeof name, "aria-%zu-%s", 8 * m->table->key_len, gcm ? "gcm" : "cbc");
    EVP_CIPHER_CTX *context = EVP_CIPHER_CTX_new();
    int written = 0;
    int last = 0;
    CHECK(EVP_CipherInit_ex(context, EVP_get_cipherbyname(name), NULL, NULL, NULL, m->encrypt));
    CHECK(!gcm || EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_SET_IVLEN, (int)m->iv.len, NULL));
    CHECK(EVP_CipherInit_ex(context, NULL, NULL, m->table->key, m->iv.data, m->encrypt));
    CHECK(!gcm || EVP_CipherUpdate(context, NULL, &written, m->aad.data, (int)m->aad.len));
    CHECK(EVP_CipherUpdate(context, m->out, &written, m->in.data, (int)m->in.len));
    if (gcm && !m->encrypt)
        CHECK(EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_SET_TAG, (int)m->tag.len, m->tag.data));
    const bool good = EVP_CipherFinal_ex(context, m->out + written, &last);
    if (gcm && m->encrypt)
        CHECK(EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_GET_TAG, (int)m->tag.len, m->tag.data));
    EVP_CIPHER_CTX_free(context);
    m->out_len = (size_t)written + (size_t)last;
    return good ? FASTARIA_OK : gcm ? FASTARIA_ERR_AUTH : FASTARIA_ERR_PADDING;
}

/* The framing of <fastaria/batch.h>, around an oracle. Sets the result's length if it succeeds. */
static int expect_row(const struct table *table, struct row *row, oracle_fn *oracle)
{
    const bool gcm = is_gcm(table);
    const size_t front = table->flags & FASTARIA_BATCH_IV_IN_FRONT ? (gcm ? 12 : 16) : 0;
    const size_t tag_len = !gcm ? 0 : table->tag_len ? table->tag_len : 16;
    struct message m = {.table = table,
                        .encrypt = table->operation % 2 == 1,
                        .iv = row->cells[IV],
                        .aad = row->cells[AAD],
                        .in = row->cells[RECORD],
                        .out = row->result.data};
    if (m.encrypt) {
        m.out += front;
        m.tag = (struct bytes){m.out + m.in.len, tag_len};
    } else {
        if (gcm ? m.in.len < front + tag_len : m.in.len <= front || m.in.len % 16 != 0)
            return FASTARIA_ERR_LENGTH;
        m.iv = front > 0 ? (struct bytes){m.in.data, front} : m.iv;
        m.in = (struct bytes){m.in.data + front, m.in.len - front - tag_len};
        m.tag = (struct bytes){m.in.data + m.in.len, tag_len};
    }
    if (gcm ? m.iv.len == 0 || (front > 0 && m.iv.len != front) : m.iv.len != 16)
        return FASTARIA_ERR_NONCE_LENGTH;
    if (m.encrypt)
        memcpy(row->result.data, m.iv.data, front);
    const int status = oracle(&m);
    if (status == FASTARIA_OK)
        row->result.len = m.out_len + (m.encrypt ? front + tag_len : 0);
    return status;
}

static void expect(struct table *table, oracle_fn *oracle)
{
    for (struct row *row = table->rows; row < table->rows + table->count; row++) {
        vector_resize(&row->result, row->cells[RECORD].len + 48);
        row->result.len = 0;
        row->status = row->null ? FASTARIA_OK : expect_row(table, row, oracle);
    }
}

static void check_batch(fastaria_engine *engine, const struct table *table)
{
    static struct placed placed;
    size_t room;
    test_context("operation %d, %zu rows, flags %u, %u threads", table->operation, table->count,
                 table->flags, fastaria_engine_threads(engine));
    place_batch(&placed, table);
    CHECK_OK(fastaria_batch_room(table->operation, &placed.batch, &room));
    CHECK(table->operation % 2 == 1 || placed.batch.records.layout == FASTARIA_COLUMN_SHARED ||
          room <= placed.batch.records.data_len);
    place_output(&placed, room);
    if (random_below(8) == 0)
        placed.out.status = NULL;
    check_output(&placed, table, run_batch(engine, table, &placed.out, &placed.batch));
    if (placed.out.failed == 0 && table->operation != FASTARIA_BATCH_CBC_DECRYPT)
        CHECK_INT(placed.out.len, room);
}

static void check_everywhere(const struct table *table)
{
    FOR_EACH_BACKEND (backend)
        check_batch(NULL, table);
}

/* ---- Random tables ---- */

static bool one_in(size_t n)
{
    return random_below(n) == 0;
}

static void share_first_cell(struct table *table, int column)
{
    for (size_t i = 1; i < table->count; i++) {
        const struct bytes first = table->rows[0].cells[column];
        vector_resize(&table->rows[i].cells[column], first.len);
        memcpy(table->rows[i].cells[column].data, first.data, first.len);
    }
}

static struct table varied_table(int operation, size_t count)
{
    static const uint32_t tag_lens[] = {0, 0, 0, 16, 15, 12, 8, 4};
    static const size_t longest[] = {0, 16, 64, 64, 200};
    const size_t most = longest[random_below(FA_COUNT(longest))];
    struct table table = table_random(operation, count, one_in(4) ? most : 0, most);
    const size_t most_aad = is_gcm(&table) ? longest[random_below(FA_COUNT(longest))] : 0;
    const bool has_nulls = one_in(3);
    const bool has_long_rows = one_in(3);
    const bool has_odd_ivs = one_in(3);
    table.flags = one_in(2) ? FASTARIA_BATCH_IV_IN_FRONT : 0;
    table.tag_len = is_gcm(&table) ? tag_lens[random_below(FA_COUNT(tag_lens))] : 0;
    for (struct row *row = table.rows; row < table.rows + count; row++) {
        vector_resize(&row->cells[AAD], random_below(most_aad + 1));
        row->null = has_nulls && one_in(5);
        if (has_long_rows && one_in(40))
            vector_resize(&row->cells[most_aad && one_in(3) ? AAD : RECORD], random_below(5000));
        if (has_odd_ivs && one_in(10))
            vector_resize(&row->cells[IV], random_below(40));
    }
    for (int column = 0; column < COLUMNS; column++)
        if (one_in(column == AAD ? 3 : 10))
            share_first_cell(&table, column);
    return table;
}

static void damage_some(struct table *table)
{
    for (struct row *row = table->rows; row < table->rows + table->count; row++) {
        struct bytes *cell = &row->cells[one_in(2) ? RECORD : random_below(COLUMNS)];
        if (cell->len == 0 || !one_in(6))
            continue;
        if (one_in(4))
            cell->len = random_below(cell->len);
        else
            cell->data[random_below(cell->len)] ^= (uint8_t)(1 << random_below(8));
    }
}

static void there_and_back(struct table table, oracle_fn *oracle, bool damaged,
                           void (*check)(const struct table *table))
{
    expect(&table, oracle);
    check(&table);
    table_reverse(&table);
    if (damaged)
        damage_some(&table);
    expect(&table, oracle);
    check(&table);
    table_free(&table);
}

static void try_random_tables(oracle_fn *oracle, size_t rounds)
{
    /* Around the lanes of CBC and the groups of GCM. */
    static const size_t counts[] = {0, 1, 2, 3, 17, 191, 192, 193, 255, 256, 257, 700};
    for (size_t i = 0; i < rounds * FA_COUNT(counts); i++)
        FOR_EACH_ENCRYPTION (operation)
            if (test_sampled())
                there_and_back(varied_table(operation, counts[i % FA_COUNT(counts)]), oracle,
                               one_in(2), check_everywhere);
}

void test_batches_equal_single_calls(void)
{
    try_random_tables(by_single_calls, 12);
}

void test_batches_equal_openssl(void)
{
    try_random_tables(by_openssl, 6);
}

/* Each length alone, where it meets the ends of the buffers; then all together, past the longest
 * that shares a stage. */
void test_batches_of_every_length(void)
{
    FOR_EACH_ENCRYPTION (operation) {
        for (size_t len = 0; len <= 150; len++)
            there_and_back(table_random(operation, 1 + len % 3, len, len), by_single_calls, false,
                           check_everywhere);
        struct table table = table_random(operation, 2100, 0, 0);
        for (size_t i = 0; i < table.count; i++)
            vector_resize(&table.rows[i].cells[RECORD], i);
        there_and_back(table, by_single_calls, false, check_everywhere);
    }
}

static void check_on_threads(const struct table *table)
{
    for (unsigned threads = 1; threads <= 8; threads++) {
        fastaria_engine *engine = cpu_engine(threads);
        check_batch(engine, table);
        fastaria_engine_close(engine);
    }
}

void test_batches_on_threads(void)
{
    FOR_EACH_ENCRYPTION (operation) {
        for (size_t i = 0; i < 6; i++)
            there_and_back(varied_table(operation, i < 2 ? i : 9000 + random_below(9000)),
                           by_single_calls, i % 2, check_on_threads);
        there_and_back(table_random(operation, 3, 200000, 300000), by_single_calls, false,
                       check_on_threads);
    }
}

/* A bit of every byte of the nonce, the ciphertext and the tag, in staged rows and in a long one.
 * check_output() finds the neighbours' bytes and zeros, and nothing else. */
void test_forged_rows_release_nothing(void)
{
    static const size_t lens[] = {0, 1, 33, 64, 2100};
    for (size_t i = 0; i < FA_COUNT(lens); i++) {
        const size_t sealed_len = 12 + lens[i] + 16;
        const size_t forgeries = fa_min(sealed_len, 100);
        struct table table = table_random(FASTARIA_BATCH_GCM_SEAL, 2 * forgeries, lens[i], lens[i]);
        table.flags = FASTARIA_BATCH_IV_IN_FRONT;
        expect(&table, by_single_calls);
        table_reverse(&table);
        for (size_t n = 0; n < forgeries; n++) {
            struct row *row = &table.rows[2 * n + 1];
            row->cells[RECORD].data[sealed_len - 1 - n] ^= (uint8_t)(1 << n % 8);
            row->status = FASTARIA_ERR_AUTH;
            row->result.len = 0;
        }
        check_everywhere(&table);
        table_free(&table);
    }
}
