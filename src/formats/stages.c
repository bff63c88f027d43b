/* What a format builds its pipeline from. */
#include "formats/pipeline.h"

#include <assert.h>
#include <string.h>

void fa_pipeline_add(fa_pipeline *pipeline, int (*run)(void *, fa_piece *), void *context,
                     bool serial)
{
    size_t count = 0;
    while (count < FA_MAX_STAGES - 1 && pipeline->stages[count].run)
        count++;
    assert(!pipeline->stages[count].run);
    pipeline->stages[count] = (fa_stage){run, context, serial};
}

void fa_piece_swap(fa_piece *piece, size_t len)
{
    piece->data = piece->spare;
    piece->spare = piece->home;
    piece->home = piece->data;
    piece->len = len;
}

int fa_regroup_stage(void *regroup, fa_piece *piece)
{
    fa_regroup *state = regroup;
    piece->data -= state->held_len;
    piece->len += state->held_len;
    memcpy(piece->data, state->held, state->held_len);

    /* At least a byte is held back, in case all that follows is empty. */
    state->held_len = piece->last || piece->len == 0 ? 0 : (piece->len - 1) % state->unit + 1;
    piece->len -= state->held_len;
    memcpy(state->held, piece->data + piece->len, state->held_len);

    piece->offset = state->offset;
    state->offset += piece->len;
    return FASTARIA_OK;
}
