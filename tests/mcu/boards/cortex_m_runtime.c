/* All that libfastaria asks of a C library and of the compiler's runtime. Debian's clang comes with
 * neither for Cortex-M. */
#include <stddef.h>
#include <stdint.h>

void *memmove(void *to, const void *from, size_t len)
{
    uint8_t *out = to;
    const uint8_t *in = from;
    for (size_t i = 0; i < len; i++) {
        size_t at = (uintptr_t)out < (uintptr_t)in ? i : len - 1 - i;
        out[at] = in[at];
    }
    return to;
}

void __aeabi_memset(void *to, size_t len, int value)
{
    for (uint8_t *byte = to; len; len--)
        *byte++ = (uint8_t)value;
}

void __aeabi_memclr(void *to, size_t len)
{
    __aeabi_memset(to, len, 0);
}

#define ALIAS(name, target) __asm__(".global " #name "\n.thumb_set " #name ", " #target)
ALIAS(__aeabi_memcpy, memmove);
ALIAS(__aeabi_memcpy4, memmove);
ALIAS(__aeabi_memcpy8, memmove);
ALIAS(__aeabi_memmove, memmove);
ALIAS(__aeabi_memmove4, memmove);
ALIAS(__aeabi_memmove8, memmove);
ALIAS(__aeabi_memset4, __aeabi_memset);
ALIAS(__aeabi_memset8, __aeabi_memset);
ALIAS(__aeabi_memclr4, __aeabi_memclr);
ALIAS(__aeabi_memclr8, __aeabi_memclr);
