/* Assertions, and the main() of a test program. The first failure ends the program, and says which
 * test, back end, seed and context it was in; so does a crash.
 *
 *   FASTARIA_TEST_BACKENDS   the back ends to test, separated by spaces; by default, all usable
 *   FASTARIA_TEST_WORK       the percentage of long sweeps to run, for emulators; by default 100
 *   FASTARIA_TEST_SEED       another seed for the random numbers
 */
#ifndef TESTS_SUPPORT_CHECK_H
#define TESTS_SUPPORT_CHECK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define FAIL(...) test_fail(__FILE__, __LINE__, __VA_ARGS__)
#define CHECK(condition) ((condition) ? (void)0 : FAIL("%s is false", #condition))
#define CHECK_INT(got, want) test_int(__FILE__, __LINE__, #got, (int64_t)(got), (int64_t)(want))
#define CHECK_OK(call) test_int(__FILE__, __LINE__, #call, (call), 0)
#define CHECK_BYTES(got, want, len) test_bytes(__FILE__, __LINE__, #got, got, want, len)
#define CHECK_FILLED(got, byte, len) test_filled(__FILE__, __LINE__, #got, got, byte, len)

/* Runs its body with each back end selected in turn, and then restores the automatic choice. */
/* NOLINTBEGIN(bugprone-macro-parentheses): the argument is declared here */
#define FOR_EACH_BACKEND(name)                                                                     \
    for (const char *name = test_next_backend(NULL); name; (name) = test_next_backend(name))
/* NOLINTEND(bugprone-macro-parentheses) */

struct test {
    const char *name;
    void (*run)(void);
};

/* Runs the tests that the arguments name, or all of them. `--list` prints the names. Each test
 * starts from the same seed, so it does the same alone as among the others. */
int test_main(int argc, char **argv, const struct test *tests, size_t count);

/* Says what is being tried, for the message of a later failure. */
__attribute__((format(printf, 1, 2))) void test_context(const char *format, ...);

/* Whether to run this step of a long sweep: true FASTARIA_TEST_WORK times in 100. */
bool test_sampled(void);

__attribute__((format(printf, 3, 4))) _Noreturn void test_fail(const char *file, int line,
                                                               const char *format, ...);
void test_int(const char *file, int line, const char *what, int64_t got, int64_t want);
void test_bytes(const char *file, int line, const char *what, const void *got, const void *want,
                size_t len);
void test_filled(const char *file, int line, const char *what, const void *got, uint8_t byte,
                 size_t len);
const char *test_next_backend(const char *previous);

#endif
