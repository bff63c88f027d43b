/* However a message is cut into pieces, a stream gives the one-shot result. */
#include "core/tests.h"
#include "modes/private.h"

/* Where each piece but the last ends, in rising order. */
struct cuts {
    size_t count;
    size_t at[12];
};

static struct guard in_guard, out_guard;

static struct bytes piece_of(struct bytes whole, const struct cuts *cuts, size_t i)
{
    const size_t start = i == 0 ? 0 : fa_min(cuts->at[i - 1], whole.len);
    const size_t end = i == cuts->count ? whole.len : fa_min(cuts->at[i], whole.len);
    return (struct bytes){whole.data + start, end - start};
}

/* Returns the piece's copy, and gives an output buffer. */
static const uint8_t *place(struct bytes piece, size_t room, bool in_place, uint8_t **out)
{
    *out = guard_place(&out_guard, PLACE_AT_END, room);
    return in_place ? memcpy(*out, piece.data, piece.len)
                    : guard_copy(&in_guard, PLACE_AT_END, piece.data, piece.len);
}

/* Between calls a stream may move, and may change between `portable` and its own back end. */
static void *disturb(void *stream, size_t size)
{
    static union {
        fastaria_stream plain;
        fastaria_gcm_stream gcm;
        fastaria_cmac_stream cmac;
    } homes[2];
    void *moved = memcpy(stream == &homes[0] ? &homes[1] : &homes[0], stream, size);
    memset(stream, GUARD_FILL, size);
    CHECK_OK(fastaria_private_use_portable(moved, random_below(8) == 0));
    return moved;
}

static void run_stream(const struct vector *vector, int mode, union any_key key, int direction,
                       const struct cuts *cuts, bool in_place)
{
    const struct bytes input = direction == FASTARIA_ENCRYPT ? vector->pt : vector->ct;
    const struct bytes want = direction == FASTARIA_ENCRYPT ? vector->ct : vector->pt;
    const bool holds_back = vector->mode <= MODE_CBC_PKCS7;
    fastaria_stream first;
    fastaria_stream *stream = &first;
    CHECK_OK(fastaria_stream_init(stream, &key.plain, mode, direction,
                                  vector->iv.len > 0 ? vector->iv.data : NULL));
    fastaria_wipe(&key, sizeof key);

    size_t done = 0;
    for (size_t i = 0; i <= cuts->count + 1; i++) {
        const bool final = i > cuts->count;
        const struct bytes piece = final ? (struct bytes){input.data, 0} : piece_of(input, cuts, i);
        const size_t room = piece.len + (!holds_back ? 0 : final ? 16 : 15);
        size_t written = room;
        uint8_t *out = NULL;
        const uint8_t *in = place(piece, room, in_place, &out);
        stream = disturb(stream, sizeof *stream);
        CHECK_OK(final ? fastaria_stream_final(stream, out, &written)
                       : fastaria_stream_update(stream, out, &written, in, piece.len));
        CHECK(written <= room && done + written <= want.len);
        CHECK(holds_back || written == piece.len);
        CHECK_BYTES(out, want.data + done, written);
        guard_check(&out_guard);
        done += written;
    }
    CHECK_INT(done, want.len);
    CHECK_FILLED(stream, 0, sizeof *stream);
}

static void run_gcm_stream(const struct vector *vector, union any_key key, int direction,
                           const struct cuts *cuts, bool in_place)
{
    const bool encrypt = direction == FASTARIA_ENCRYPT;
    fastaria_gcm_stream first;
    fastaria_gcm_stream *stream = &first;
    uint8_t *out = NULL;
    CHECK_OK(fastaria_gcm_stream_init(stream, &key.gcm, vector->iv.data, vector->iv.len));
    fastaria_wipe(&key, sizeof key);

    for (size_t i = 0; i <= cuts->count; i++) {
        const struct bytes piece = piece_of(vector->aad, cuts, i);
        stream = disturb(stream, sizeof *stream);
        CHECK_OK(fastaria_gcm_stream_aad(stream, place(piece, 0, false, &out), piece.len));
    }
    for (size_t i = 0; i <= cuts->count; i++) {
        const struct bytes piece = piece_of(encrypt ? vector->pt : vector->ct, cuts, i);
        const uint8_t *in = place(piece, piece.len, in_place, &out);
        stream = disturb(stream, sizeof *stream);
        CHECK_OK(encrypt ? fastaria_gcm_stream_encrypt(stream, out, in, piece.len)
                         : fastaria_gcm_stream_decrypt_unverified(stream, out, in, piece.len));
        CHECK_BYTES(out, piece_of(encrypt ? vector->ct : vector->pt, cuts, i).data, piece.len);
        guard_check(&out_guard);
    }
    const uint8_t *tag = place(vector->tag, vector->tag.len, false, &out);
    CHECK_OK(encrypt ? fastaria_gcm_stream_tag(stream, out, vector->tag.len)
                     : fastaria_gcm_stream_verify(stream, tag, vector->tag.len));
    CHECK_BYTES(encrypt ? out : tag, vector->tag.data, vector->tag.len);
    CHECK_FILLED(stream, 0, sizeof *stream);
}

static void run_cmac_stream(const struct vector *vector, union any_key key, int direction,
                            const struct cuts *cuts)
{
    const bool verify = direction == FASTARIA_DECRYPT;
    fastaria_cmac_stream first;
    fastaria_cmac_stream *stream = &first;
    uint8_t *out = NULL;
    CHECK_OK(fastaria_cmac_stream_init(stream, &key.plain));
    fastaria_wipe(&key, sizeof key);

    for (size_t i = 0; i <= cuts->count; i++) {
        const struct bytes piece = piece_of(vector->pt, cuts, i);
        stream = disturb(stream, sizeof *stream);
        CHECK_OK(fastaria_cmac_stream_update(stream, place(piece, 0, false, &out), piece.len));
    }
    const uint8_t *tag = place(vector->tag, vector->tag.len, false, &out);
    CHECK_OK(verify ? fastaria_cmac_stream_verify(stream, tag, vector->tag.len)
                    : fastaria_cmac_stream_tag(stream, out, vector->tag.len));
    CHECK_BYTES(verify ? tag : out, vector->tag.data, vector->tag.len);
    guard_check(&out_guard);
    CHECK_FILLED(stream, 0, sizeof *stream);
}

/* `mode` is a FASTARIA_MODE_, or 0 for GCM and CMAC. */
static void check_cuts(const struct vector *vector, int mode, const struct cuts *cuts)
{
    if (!test_sampled())
        return;
    test_context("%s (stream mode %d), %zu bytes, %zu cuts, first at %zu and %zu",
                 mode_names[vector->mode], mode, vector->pt.len, cuts->count, cuts->at[0],
                 cuts->at[1]);
    FOR_EACH_BACKEND (backend) {
        union any_key key;
        CHECK_OK(key_for(&key, vector));
        FOR_EACH_DIRECTION (direction) {
            if (vector->mode == MODE_CMAC) {
                run_cmac_stream(vector, key, direction, cuts);
                continue;
            }
            for (int in_place = 0; in_place < 2; in_place++) {
                if (mode == 0)
                    run_gcm_stream(vector, key, direction, cuts, in_place);
                else
                    run_stream(vector, mode, key, direction, cuts, in_place);
            }
        }
    }
}

/* ECB with padding is ECB of the padded message, which is then shortened again. */
static struct vector message_for(enum mode mode, int streamed, size_t len)
{
    if (streamed != FASTARIA_MODE_ECB_PKCS7) {
        struct vector vector = vector_random(mode, mode_round_up(mode, len));
        if (mode == MODE_GCM)
            vector_resize(&vector.aad, random_below(2) ? len : random_below(len + 1));
        reference_encrypt(&vector);
        return vector;
    }
    const size_t padding = 16 - len % 16;
    struct vector vector = vector_random(MODE_ECB, len + padding);
    memset(vector.pt.data + len, (int)padding, padding);
    reference_encrypt(&vector);
    vector.pt.len = len;
    return vector;
}

static void check_mode(enum mode mode, int streamed)
{
    const size_t bytes_a_block = mode == MODE_CFB1 || mode == MODE_CFB8 ? 1 : 16;

    /* Every cut in two. */
    static const size_t lengths[] = {0, 1, 15, 16, 17, 48, 67};
    for (size_t i = 0; i < FA_COUNT(lengths) && (mode != MODE_CFB1 || lengths[i] <= 17); i++) {
        struct vector vector = message_for(mode, streamed, lengths[i]);
        for (size_t at = 0; at <= (mode == MODE_CMAC ? vector.pt : vector.ct).len; at++)
            check_cuts(&vector, streamed, &(struct cuts){1, {at}});
        vector_free(&vector);
    }

    /* Every piece of up to two blocks, after every partial block. */
    struct vector vector = message_for(mode, streamed, 50);
    for (size_t held = 1; held <= 16 && bytes_a_block == 16; held++)
        for (size_t len = 0; len <= 33; len++)
            check_cuts(&vector, streamed, &(struct cuts){2, {held, held + len}});
    vector_free(&vector);

    /* Long pieces, which reach the wide kernels at odd places. */
    for (size_t round = 0; round < (mode == MODE_CFB1 ? 1 : 6); round++) {
        struct cuts cuts = {.count = FA_COUNT(cuts.at)};
        size_t len = 0;
        for (size_t i = 0; i < cuts.count; i++)
            cuts.at[i] = len +=
                random_below(bytes_a_block << random_below(mode == MODE_CFB1 ? 6 : 10));
        vector = message_for(mode, streamed, len + random_below(40));
        check_cuts(&vector, streamed, &cuts);
        vector_free(&vector);
    }
}

void test_streams(void)
{
    FOR_EACH_MODE (mode)
        if (stream_mode(mode) != 0 || mode == MODE_GCM || mode == MODE_CMAC)
            check_mode(mode, stream_mode(mode));
    check_mode(MODE_ECB, FASTARIA_MODE_ECB_PKCS7);
}
