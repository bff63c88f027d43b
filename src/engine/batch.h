/* Batches on threads, for the formats. */
#ifndef FA_ENGINE_BATCH_H
#define FA_ENGINE_BATCH_H

#include "engine/engine.h"
#include "modes/batch/private.h"

/* Does what fastaria_private_batch_run() does, on any thread. */
typedef int fa_batch_part_fn(const struct fa_batch_job *job, const fastaria_batch_output *out,
                             struct fa_batch_part *part);

/* Checks the job, and runs its parts. Records the reason for any result but FASTARIA_OK. */
int fa_engine_batch(fastaria_engine *engine, const struct fa_batch_job *job,
                    fastaria_batch_output *out, fa_batch_part_fn *run);

#endif
