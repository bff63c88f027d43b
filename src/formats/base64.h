/* Base64 as stages of the pipeline: libcrypto's codec, with the lines and the checks around it. */
#ifndef FA_FORMATS_BASE64_H
#define FA_FORMATS_BASE64_H

#include "formats/pipeline.h"

/* Starts as {.line_bytes = N}. */
typedef struct fa_base64_encoder {
    size_t line_bytes; /* of data in a line, which ends in LF; 0 is one line, with no LF */
    fa_regroup regroup;
} fa_base64_encoder;

/* Appends stages that encode pieces of any length, and allows for their growth. */
void fa_base64_add_encoder(fa_pipeline *pipeline, fa_base64_encoder *encoder);

enum {
    FA_BASE64_UNPADDED = 1, /* the final '=' may be left out */
    FA_BASE64_JOINED = 2,   /* more may follow an '=' */
    FA_BASE64_TRAILER = 4   /* a line that starts with "--" ends it, as in PEM and mail */
};

/* Starts as {.name = ..., .flags = ...}, and may be copied to look ahead. White space is skipped,
 * so lines may have any length and ending. */
typedef struct fa_base64_decoder {
    const char *name; /* of the input, for messages */
    unsigned flags;
    uint64_t lines; /* that have ended */
    bool in_line;
    bool padded;
    unsigned dashes;
    size_t group_len;
    uint8_t group[4];
} fa_base64_decoder;

/* Decodes the next part of the text. `out` has room for `len` + 3 bytes. */
int fa_base64_decode(fa_base64_decoder *decoder, uint8_t *out, size_t *out_len, const uint8_t *text,
                     size_t len, bool last);

/* The same, as a serial stage. */
int fa_base64_decode_stage(void *decoder, fa_piece *piece);

/* Steps over a byte order mark, and refuses UTF-16. */
int fa_base64_skip_mark(fastaria_input *input);

/* Steps over the leading lines that are not base64, such as "-----BEGIN ...". `decoder` is the new
 * one that will read the rest. */
int fa_base64_skip_preamble(fa_base64_decoder *decoder, fastaria_input *input, bool *skipped);

#endif
