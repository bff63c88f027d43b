/* Buffers between two pages that fault, so that a read or a write outside them is caught. */
#ifndef TESTS_SUPPORT_GUARD_H
#define TESTS_SUPPORT_GUARD_H

#include <stddef.h>
#include <stdint.h>

/* What a new buffer and its surroundings are filled with. */
#define GUARD_FILL 0xa5

enum placement {
    PLACE_AT_END,   /* it ends at a guard page */
    PLACE_AT_START, /* it starts at one */
    PLACE_ANYWHERE  /* at a random alignment */
};

/* Holds one buffer at a time. Start it zeroed; it maps what it needs, and keeps that for reuse. */
struct guard {
    uint8_t *pages;
    size_t capacity;
    uint8_t *buffer;
    size_t len;
};

/* A new buffer, which replaces the last one. */
uint8_t *guard_place(struct guard *guard, enum placement placement, size_t len);

/* The same, holding a copy of `bytes`. */
uint8_t *guard_copy(struct guard *guard, enum placement placement, const void *bytes, size_t len);

/* Fails if bytes next to the buffer have changed. */
void guard_check(const struct guard *guard);

void guard_free(struct guard *guard);

/* An address at which any access faults. */
uint8_t *guard_page(void);

#endif
