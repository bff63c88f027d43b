/* Random messages at the lengths and counters where kernels go wrong, on every back end, against
 * another implementation. */
#ifndef TESTS_CORE_SWEEPS_H
#define TESTS_CORE_SWEEPS_H

#include "core/call.h"

/* Writes the vector's `ct` and `tag`. */
typedef void oracle_fn(struct vector *vector);

/* Every short length, every count of blocks to past the CTR cache, each byte around the batch
 * sizes, and a few long ones. */
void sweep_lengths(enum mode mode, oracle_fn *oracle);

/* GCM's and CCM's associated data, nonces and tags. */
void sweep_parameters(oracle_fn *oracle);

/* A carry out of 8, 16, 32, 64 and 128 bits in every lane, and GCM's wrap at 32 bits. */
void sweep_counters(oracle_fn *oracle);

#endif
