/* A header says how much work its key slots and its digest take, and a hostile one says years. */
#ifndef FA_FORMATS_LUKS_COST_H
#define FA_FORMATS_LUKS_COST_H

#include "base/bytes.h"
#include "formats/luks/cryptsetup.h"

/* Work counts the KiB that Argon2 passes over. The bounds are cryptsetup's own for memory, and
 * dozens of times its defaults for time. */
#define FA_LUKS_ITERATION_WORK UINT64_C(4) /* one of PBKDF2 */
#define FA_LUKS_THREAD_WORK UINT64_C(64)   /* Argon2 starts its threads anew within each pass */
#define FA_LUKS_MAX_THREADS 64
#define FA_LUKS_MAX_WORK (UINT64_C(1) << 31)
#define FA_LUKS_MAX_MEMORY_KIB (UINT32_C(4) << 20)
#define FA_LUKS_MAX_SLOT_KEY 64
#define FA_LUKS_MAX_DIGEST_ITERATIONS (FA_LUKS_MAX_WORK / FA_LUKS_ITERATION_WORK / 8)

static inline uint64_t fa_luks_work(const struct fa_crypt_pbkdf_type *pbkdf)
{
    const uint64_t threads = fa_min(pbkdf->parallel_threads, FA_LUKS_MAX_THREADS);
    const uint64_t pass = pbkdf->max_memory_kb + threads * FA_LUKS_THREAD_WORK;
    return pbkdf->iterations * (pass > FA_LUKS_ITERATION_WORK ? pass : FA_LUKS_ITERATION_WORK);
}

#endif
