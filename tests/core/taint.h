/* Secrets as uninitialised memory, which valgrind and MemorySanitizer follow into every branch and
 * address. The constant-time builds include this first in every file. */
#ifndef TESTS_CORE_TAINT_H
#define TESTS_CORE_TAINT_H

#ifdef TAINT_BY_MSAN

#include <sanitizer/msan_interface.h>

#define TAINT __msan_poison
#define UNTAINT __msan_unpoison

static inline int is_tainted(const void *bytes, size_t len)
{
    return __msan_test_shadow(bytes, len) >= 0;
}

#else

#include <stddef.h>
#include <valgrind/memcheck.h>

#define TAINT (void)VALGRIND_MAKE_MEM_UNDEFINED
#define UNTAINT (void)VALGRIND_MAKE_MEM_DEFINED

static inline int is_tainted(const void *bytes, size_t len)
{
    unsigned char undefined_bits = 0;
    for (size_t i = 0; i < len && undefined_bits == 0; i++)
        (void)VALGRIND_GET_VBITS((const char *)bytes + i, &undefined_bits, 1);
    return undefined_bits != 0;
}

#endif

#define FA_DECLASSIFY(address, len) UNTAINT(address, len)

#endif
