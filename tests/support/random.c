#include "support/random.h"

static uint64_t state;

void random_seed(uint64_t seed)
{
    state = seed;
}

/* SplitMix64. */
uint64_t random_word(void)
{
    uint64_t x = state += 0x9e3779b97f4a7c15;
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
    x = (x ^ x >> 27) * 0x94d049bb133111eb;
    return x ^ x >> 31;
}

size_t random_below(size_t limit)
{
    return (size_t)(random_word() % limit);
}

void random_fill(void *buffer, size_t len)
{
    uint8_t *bytes = buffer;
    uint64_t word = 0;
    for (size_t i = 0; i < len; i++) {
        word = i % 8 == 0 ? random_word() : word >> 8;
        bytes[i] = (uint8_t)word;
    }
}
