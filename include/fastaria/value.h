/* libfastaria-host: sealed values, the safe default for the cells of a column.
 *
 *     version = 1 (1 byte) | random nonce (12) | ARIA-GCM ciphertext | tag (16)
 *
 * The associated data is the version byte, then the row's `aad`: what the value is bound to. That
 * is one string for the column, or one for each row, so that values cannot be swapped. Since nonces
 * are random, seal at most 2^32 values under one key.
 *
 * The calls take a batch whose `ivs`, `tag_len` and `flags` are left zeroed, and follow the rules
 * of <fastaria/batch.h>. `engine` is one on the CPU, or NULL for every CPU. Sealing uses
 * 24 KiB more stack.
 */
#ifndef FASTARIA_VALUE_H
#define FASTARIA_VALUE_H

#include <fastaria/engine.h>

#ifdef __cplusplus
extern "C" {
#endif

/* How much longer a sealed value is than its contents. */
#define FASTARIA_VALUE_OVERHEAD 29

/* The room that the output needs, to seal (FASTARIA_ENCRYPT) or to open (FASTARIA_DECRYPT). */
FASTARIA_MUST_USE int fastaria_values_room(int direction, const fastaria_batch *batch,
                                           size_t *room);

/* On FASTARIA_ERR_IO the system gave no random numbers, and the output is incomplete. */
FASTARIA_MUST_USE int fastaria_values_seal(fastaria_engine *engine, const fastaria_gcm_key *key,
                                           fastaria_batch_output *out, const fastaria_batch *batch);

/* A row fails with
 *
 *   FASTARIA_ERR_TRUNCATED      if it is too short for a sealed value,
 *   FASTARIA_ERR_OTHER_FORMAT   if it does not start with 1, or
 *   FASTARIA_ERR_AUTH           for a wrong key, a wrong `aad` or a changed value. */
FASTARIA_MUST_USE int fastaria_values_open(fastaria_engine *engine, const fastaria_gcm_key *key,
                                           fastaria_batch_output *out, const fastaria_batch *batch);

#ifdef __cplusplus
}
#endif

#endif
