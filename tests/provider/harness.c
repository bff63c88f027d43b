#include "harness.h"

#include <openssl/provider.h>

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

EVP_CIPHER *fetch_cipher(const char *provider, const char *name)
{
    char query[64];
    snprintf(query, sizeof query, "provider=%s", provider);
    test_context("%s from %s", name, provider);
    EVP_CIPHER *cipher = EVP_CIPHER_fetch(NULL, name, query);
    CHECK(cipher);
    CHECK(strcmp(OSSL_PROVIDER_get0_name(EVP_CIPHER_get0_provider(cipher)), provider) == 0);
    return cipher;
}

void log_step(const char *format, ...)
{
    static int tracing = -1;
    if (tracing < 0)
        tracing = getenv("FASTARIA_TEST_TRACE") != NULL;
    if (!tracing)
        return;
    va_list arguments;
    va_start(arguments, format);
    vprintf(format, arguments);
    va_end(arguments);
    putchar('\n');
}

bool one_in(size_t n)
{
    return random_below(n) == 0;
}

size_t random_length(size_t limit)
{
    const size_t len = random_below((one_in(8) || limit < 70 ? limit : 70) + 1);
    return one_in(3) ? len / 16 * 16 : len;
}
