/* What the provider's tests share. With FASTARIA_TEST_TRACE set, they print every EVP call. */
#ifndef TESTS_PROVIDER_HARNESS_H
#define TESTS_PROVIDER_HARNESS_H

#include "support/check.h"
#include "support/random.h"

#include <openssl/evp.h>

/* The cipher of that name from "default" or "fastaria", which must have it. */
EVP_CIPHER *fetch_cipher(const char *provider, const char *name);

__attribute__((format(printf, 1, 2))) void log_step(const char *format, ...);

bool one_in(size_t n);

/* At most `limit`. Mostly short, often whole blocks, and sometimes several of the widest batches.
 */
size_t random_length(size_t limit);

#endif
