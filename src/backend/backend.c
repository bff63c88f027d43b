#include "backend/backend.h"

#include "backend/cpu.h"

#include <fastaria/fastaria.h>

#if __STDC_HOSTED__
#include <stdlib.h>
/* The user of a set-user-ID program may not send it to `table`. */
#if defined(__linux__) && defined(_GNU_SOURCE)
#define read_environment secure_getenv
#else
#define read_environment getenv
#endif
#endif

/* The Linux module leaves out what it never calls. */
#ifdef FA_WITHOUT_AES
#define AES_KERNEL(isa) NULL
#else
#define AES_KERNEL(isa) &fa_aes_##isa
#endif

#define ROW(name, needs, constant_time, wide, serial, aes, ghash)                                  \
    {name,                                                                                         \
     needs,                                                                                        \
     constant_time,                                                                                \
     &fa_aria_wide_##wide,                                                                         \
     &fa_aria_serial_##serial,                                                                     \
     AES_KERNEL(aes),                                                                              \
     &fa_ghash_##ghash}

/* Every x86 row uses AES-NI and PCLMULQDQ, for AES and GHASH if not for ARIA. */
enum { AVX = FA_CPU_AVX | FA_CPU_AES, AVX2 = AVX | FA_CPU_AVX2, AVX512 = AVX2 | FA_CPU_AVX512 };

/* Fastest first. `portable` needs nothing, so the automatic choice never reaches `table`. */
static const struct fa_backend backends[] = {
#if defined(__x86_64__)
    ROW("avx512-gfni", AVX512 | FA_CPU_VAES | FA_CPU_GFNI, true, avx512_gfni, avx512vl_gfni,
        avx512_vaes, avx512_vaes),
    ROW("avx2-gfni", AVX2 | FA_CPU_VAES | FA_CPU_GFNI, true, avx2_gfni, avx_gfni, avx2_vaes,
        avx2_vaes),
    ROW("avx512-aesni", AVX512, true, avx512_aesni, avx512vl_aesni, avx_aesni, avx_aesni),
    ROW("avx2-vaes", AVX2 | FA_CPU_VAES, true, avx2_vaes, avx_aesni, avx2_vaes, avx2_vaes),
    ROW("avx2-aesni", AVX2, true, avx2_aesni, avx_aesni, avx_aesni, avx_aesni),
    ROW("avx-gfni", AVX | FA_CPU_GFNI, true, avx_gfni, avx_gfni, avx_aesni, avx_aesni),
    ROW("avx-aesni", AVX, true, avx_aesni, avx_aesni, avx_aesni, avx_aesni),
#elif defined(__AARCH64EL__)
    ROW("neon-aes", FA_CPU_AES, true, neon_aes, neon_aes, neon_aes, neon_aes),
#endif
    ROW("portable", 0, true, portable, portable, portable, portable),
#ifndef FA_WITHOUT_TABLE
    ROW("table", 0, false, table, table, portable, portable),
#endif
};

/* Both are 0 until first needed. Threads that race to fill them in compute the same values. */
static uint32_t usable_rows; /* one bit a row */
static int chosen_row;       /* the row plus 1 */

static uint32_t usable(void)
{
    uint32_t rows = __atomic_load_n(&usable_rows, __ATOMIC_RELAXED);
    if (rows == 0) {
        const uint32_t features = fa_cpu_features();
        for (size_t row = 0; row < FA_COUNT(backends); row++)
            if ((backends[row].needs & ~features) == 0)
                rows |= UINT32_C(1) << row;
        __atomic_store_n(&usable_rows, rows, __ATOMIC_RELAXED);
    }
    return rows;
}

const struct fa_backend *fa_backend_at(uint32_t row)
{
    return row < FA_COUNT(backends) && (usable() >> row & 1) ? &backends[row] : NULL;
}

static bool same_name(const char *a, const char *b)
{
    for (; *a == *b; a++, b++)
        if (*a == '\0')
            return true;
    return false;
}

int fa_backend_find(const char *name)
{
    for (uint32_t row = 0; row < FA_COUNT(backends); row++)
        if (fa_backend_at(row) && same_name(backends[row].name, name))
            return (int)row;
    return FASTARIA_ERR_BACKEND;
}

static int automatic_row(void)
{
#if __STDC_HOSTED__
    const char *name = read_environment("FASTARIA_BACKEND");
    if (name && *name)
        return fa_backend_find(name);
#endif
    return __builtin_ctz(usable());
}

int fa_backend_current(void)
{
    int chosen = __atomic_load_n(&chosen_row, __ATOMIC_RELAXED);
    if (chosen == 0) {
        const int row = automatic_row();
        /* A selection that another thread made meanwhile wins. */
        if (row < 0 || __atomic_compare_exchange_n(&chosen_row, &chosen, row + 1, false,
                                                   __ATOMIC_RELAXED, __ATOMIC_RELAXED))
            return row;
    }
    return chosen - 1;
}

const char *fastaria_backend_name(size_t i)
{
    for (uint32_t row = 0; row < FA_COUNT(backends); row++)
        if (fa_backend_at(row) && i-- == 0)
            return backends[row].name;
    return NULL;
}

int fastaria_backend_select(const char *name)
{
    const int row = name ? fa_backend_find(name) : automatic_row();
    if (row < 0)
        return row;
    __atomic_store_n(&chosen_row, row + 1, __ATOMIC_RELAXED);
    return FASTARIA_OK;
}

const char *fastaria_backend_current(void)
{
    const int row = fa_backend_current();
    return row < 0 ? NULL : backends[row].name;
}

int fastaria_backend_is_constant_time(const char *name)
{
    for (size_t row = 0; name && row < FA_COUNT(backends); row++)
        if (same_name(backends[row].name, name))
            return backends[row].constant_time;
    return 0;
}
