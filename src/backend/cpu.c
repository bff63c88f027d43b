#include "backend/cpu.h"

#include <stdbool.h>

#if defined(__x86_64__)

#include <cpuid.h>

static bool has(uint32_t bits, uint32_t wanted)
{
    return (bits & wanted) == wanted;
}

uint32_t fa_cpu_features(void)
{
    enum { XCR0_YMM = 0x06, XCR0_ZMM = 0xe6 };
    uint32_t a = 0;
    uint32_t b = 0;
    uint32_t c = 0;
    uint32_t d = 0;
    uint32_t xcr0 = 0;

    /* CPUID says what the CPU has. XCR0 says which registers the operating system saves. */
    if (!__get_cpuid(1, &a, &b, &c, &d) || !has(c, bit_OSXSAVE | bit_AVX))
        return 0;
    __asm__ volatile("xgetbv" : "=a"(xcr0), "=d"(d) : "c"(0));
    if (!has(xcr0, XCR0_YMM))
        return 0;

    uint32_t features = FA_CPU_AVX;
    if (has(c, bit_AES | bit_PCLMUL))
        features |= FA_CPU_AES;
    if (!__get_cpuid_count(7, 0, &a, &b, &c, &d))
        return features;
    if (has(b, bit_AVX2))
        features |= FA_CPU_AVX2;
    if (has(b, bit_AVX512F | bit_AVX512BW | bit_AVX512DQ | bit_AVX512VL) && has(xcr0, XCR0_ZMM))
        features |= FA_CPU_AVX512;
    if (has(c, bit_VAES | bit_VPCLMULQDQ))
        features |= FA_CPU_VAES;
    if (has(c, bit_GFNI))
        features |= FA_CPU_GFNI;
    return features;
}

#else

uint32_t fa_cpu_features(void)
{
    return 0;
}

#endif
