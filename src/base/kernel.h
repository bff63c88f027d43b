/* What the ARIA and AES kernels have in common.
 *
 * A kernel works on whole blocks, one or more, and cannot fail. Its buffers have any alignment, and
 * `out` equals `in` or is disjoint from it. It touches no byte past their ends, and wipes what it
 * puts on the stack.
 */
#ifndef FA_BASE_KERNEL_H
#define FA_BASE_KERNEL_H

#include "base/bytes.h"

/* The round keys of one direction, in the order of use and as the standard writes them: ek or dk of
 * RFC 5794, or the keys of FIPS 197's cipher or equivalent inverse cipher. Every back end reads and
 * writes this one form, so a key made by one works with any other. */
struct fa_round_keys {
    uint8_t key[17][16];
    uint64_t rounds;
};

/* `len` is one that the cipher has. `decrypt` may be NULL. */
typedef void fa_expand_fn(struct fa_round_keys *encrypt, struct fa_round_keys *decrypt,
                          const uint8_t *bytes, size_t len);

typedef void fa_ecb_fn(const struct fa_round_keys *keys, uint8_t *out, const uint8_t *in,
                       size_t blocks);

/* XTS without stealing, on `units` adjacent units of `unit_blocks` blocks. `masks` holds the first
 * mask of each, which is its encrypted tweak. Unless `units` is 1, `unit_blocks` is a multiple of
 * FA_XTS_UNIT_GRAIN. */
typedef void fa_xts_fn(const struct fa_round_keys *keys, const uint8_t *masks, size_t units,
                       size_t unit_blocks, uint8_t *out, const uint8_t *in);

#define FA_XTS_UNIT_GRAIN 32

#endif
