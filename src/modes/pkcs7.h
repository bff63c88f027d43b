/* PKCS#7 padding. */
#ifndef FA_MODES_PKCS7_H
#define FA_MODES_PKCS7_H

#include "base/secret.h"

/* The bytes of padding that end `block`, 1 to 16, or 0 if it is bad. The result is public.
 *
 * Tests are made in the top bit of each byte, since a comparison might be compiled to a branch. */
FA_INLINE size_t fa_pkcs7_padding(const uint8_t block[16])
{
    const fa_bytes16 from_end = {15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0};
    const uint8_t count = block[15];
    const fa_bytes16 difference = FA_READ(block) ^ count;
    const fa_words16 faults = (fa_words16)((from_end - count) & (difference | -difference));
    const uint64_t wrong =
        ((faults[0] | faults[1]) & UINT64_C(0x8080808080808080)) | (count - 1U) >> 4;
    uint32_t result = count & (fa_opaque((uint32_t)((wrong | -wrong) >> 63)) - 1);
    FA_DECLASSIFY(&result, sizeof result);
    return result;
}

#endif
