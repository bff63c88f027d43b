/* Every one-shot call of the library behind one interface, so that a test can try all the modes. */
#ifndef TESTS_CORE_CALL_H
#define TESTS_CORE_CALL_H

#include "base/bytes.h"
#include "support/check.h"
#include "support/guard.h"
#include "support/random.h"
#include "support/reference.h"

#include <fastaria/fastaria.h>

/* NOLINTBEGIN(bugprone-macro-parentheses): the argument is declared here */
#define FOR_EACH_MODE(each) for (enum mode each = 0; (each) < MODE_COUNT; (each)++)
#define FOR_EACH_DIRECTION(direction)                                                              \
    for (int direction = FASTARIA_ENCRYPT; (direction) <= FASTARIA_DECRYPT; (direction)++)
/* NOLINTEND(bugprone-macro-parentheses) */

union any_key {
    fastaria_key plain;
    fastaria_gcm_key gcm;
    fastaria_xts_key xts;
};

/* For CMAC, decrypting means verifying. */
struct call {
    enum mode mode;
    int direction;
    struct bytes iv, aad, in, tag;
    struct bytes out; /* its length is the room, and after success the bytes written */
};

bool mode_is_xts(enum mode mode);

/* The FASTARIA_MODE_ of a fastaria_stream, or 0 if the mode has none. */
int stream_mode(enum mode mode);

/* GCM keys allow short tags only if the vector has one. */
int key_for(union any_key *key, const struct vector *vector);

/* Copies the vector's inputs into guarded buffers, which last until the next call of this. */
struct call call_for(const struct vector *vector, int direction, enum placement placement,
                     bool in_place);

/* `key` is of the mode's kind. */
int call_run(struct call *call, const void *key);

/* Runs the call that call_for() last made, and fails unless the result is the vector's, and nothing
 * else was written. */
void call_check(struct call *call, const union any_key *key, const struct vector *vector);

/* Both directions, in place and not, against guard pages and at random alignments. */
void check_with_key(const union any_key *key, const struct vector *vector);

/* The same, on every back end. */
void check_vector(const struct vector *vector);

/* A random vector with the reference's result. `len` is rounded up to one that the mode allows. */
struct vector vector_solved(enum mode mode, size_t len);

void describe(const struct vector *vector);

#endif
