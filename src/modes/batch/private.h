/* A batch in steps and by ranges of rows, for the engine. Not installed, and not stable.
 *
 * Measure every row, check the whole, run every row, and finish. */
#ifndef FA_MODES_BATCH_PRIVATE_H
#define FA_MODES_BATCH_PRIVATE_H

#include "modes/batch/column.h"

struct fa_batch_job {
    int operation;
    const void *key;
    const fastaria_batch *batch;
    /* GCM, unless 0: a byte that starts both the encrypted record and its associated data. */
    uint8_t label;
    /* Row i's IV is row i - `first_iv_row` of its column. */
    size_t first_iv_row;
};

/* Rows, and the part of the output's data that they may touch. */
struct fa_batch_part {
    size_t first_row;
    size_t end_row;
    size_t start;
    size_t room;
    size_t len;    /* used, once run */
    size_t failed; /* once run */
};

/* Checks the batch's fields and the part's offsets, and sets its `room`. */
FASTARIA_MUST_USE int fastaria_private_batch_measure(const struct fa_batch_job *job,
                                                     struct fa_batch_part *part);

/* Checks the key, and an output for `room` bytes. */
FASTARIA_MUST_USE int fastaria_private_batch_check(const struct fa_batch_job *job,
                                                   const fastaria_batch_output *out, size_t room);

/* Writes the part's data and statuses, and the offsets at which its rows end. */
FASTARIA_MUST_USE int fastaria_private_batch_run(const struct fa_batch_job *job,
                                                 const fastaria_batch_output *out,
                                                 struct fa_batch_part *part);

/* Closes the gaps between the parts, fills in the rest of `out`, and returns the call's result. */
FASTARIA_MUST_USE int fastaria_private_batch_finish(fastaria_batch_output *out,
                                                    const struct fa_batch_part *parts,
                                                    size_t count);

#endif
