/* Seeded random numbers, the same on every platform. For one thread. */
#ifndef TESTS_SUPPORT_RANDOM_H
#define TESTS_SUPPORT_RANDOM_H

#include <stddef.h>
#include <stdint.h>

void random_seed(uint64_t seed);
uint64_t random_word(void);

/* 0 to `limit` - 1. */
size_t random_below(size_t limit);

void random_fill(void *buffer, size_t len);

#endif
