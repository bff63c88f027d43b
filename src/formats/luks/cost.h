/* A header says how much work its key slots and its digest take, and a hostile one says years. */
#ifndef FA_FORMATS_LUKS_COST_H
#define FA_FORMATS_LUKS_COST_H

#include "formats/luks/cryptsetup.h"

/* Work counts the KiB that Argon2 passes over. The bounds are cryptsetup's own for memory, and
 * dozens of times its defaults for time. */
#define FA_LUKS_ITERATION_WORK UINT64_C(4) /* one of PBKDF2 */
#define FA_LUKS_MAX_WORK (UINT64_C(1) << 31)
#define FA_LUKS_MAX_MEMORY_KIB (UINT32_C(4) << 20)
#define FA_LUKS_MAX_DIGEST_ITERATIONS (FA_LUKS_MAX_WORK / FA_LUKS_ITERATION_WORK / 8)

static inline uint64_t fa_luks_work(const struct fa_crypt_pbkdf_type *pbkdf)
{
    const uint64_t memory = pbkdf->max_memory_kb;
    return pbkdf->iterations * (memory > FA_LUKS_ITERATION_WORK ? memory : FA_LUKS_ITERATION_WORK);
}

static inline bool fa_luks_is_too_costly(const struct fa_crypt_pbkdf_type *pbkdf)
{
    return pbkdf->max_memory_kb > FA_LUKS_MAX_MEMORY_KIB || fa_luks_work(pbkdf) > FA_LUKS_MAX_WORK;
}

#endif
