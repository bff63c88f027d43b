/* What libFuzzer calls, once for each input. A target aborts if it finds a wrong result. */
#ifndef TESTS_FUZZ_FUZZ_H
#define TESTS_FUZZ_FUZZ_H

#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t len);

#define REQUIRE(condition) ((condition) ? (void)0 : abort())

#endif
