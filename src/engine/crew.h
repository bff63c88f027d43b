/* The threads that help a caller with the pieces of a job. */
#ifndef FA_ENGINE_CREW_H
#define FA_ENGINE_CREW_H

#include <stddef.h>

/* Starts as NULL, and is made when first needed, anew in each process. */
typedef _Atomic(struct fa_crew *) fa_crew_slot;

/* Returns FASTARIA_OK or an error's code. */
typedef int fa_piece_fn(void *context, size_t piece);

/* Runs pieces 0 to `pieces` - 1 on up to `threads` threads, of which the caller is one. It works
 * alone if the crew is busy with another caller, or cannot be started. Returns the code of a piece
 * that failed, if any did. */
int fa_crew_run(fa_crew_slot *slot, unsigned threads, size_t pieces, fa_piece_fn *run,
                void *context);

/* Ends the threads. No job may be running. */
void fa_crew_dismiss(fa_crew_slot *slot);

#endif
