/* Checks of arguments. They are inline so that the engine, in another library, can refuse a job
 * exactly as the mode would before it starts on any part of it. */
#ifndef FA_MODES_CHECK_H
#define FA_MODES_CHECK_H

#include "base/bytes.h"

#include <fastaria/fastaria.h>

/* Returns from the caller with any code but FASTARIA_OK. */
#define FA_TRY(call)                                                                               \
    do {                                                                                           \
        const int fa_code = (call);                                                                \
        if (fa_code != FASTARIA_OK)                                                                \
            return fa_code;                                                                        \
    } while (0)

FA_INLINE bool fa_missing(const void *buffer, size_t len)
{
    return !buffer && len != 0;
}

FA_INLINE bool fa_overlap(const void *a, size_t a_len, const void *b, size_t b_len)
{
    const uintptr_t a_to_b = (uintptr_t)b - (uintptr_t)a;
    return a_len != 0 && b_len != 0 && (a_to_b < a_len || -a_to_b < b_len);
}

FA_INLINE int fa_check_buffers(const uint8_t *out, size_t out_len, const uint8_t *in, size_t in_len)
{
    if (fa_missing(out, out_len) || fa_missing(in, in_len))
        return FASTARIA_ERR_ARGUMENT;
    return out != in && fa_overlap(out, out_len, in, in_len) ? FASTARIA_ERR_OVERLAP : FASTARIA_OK;
}

FA_INLINE int fa_check_bytes(const uint8_t *out, const uint8_t *in, size_t len)
{
    return fa_check_buffers(out, len, in, len);
}

FA_INLINE int fa_check_blocks(const uint8_t *out, const uint8_t *in, size_t len)
{
    return len % FA_BLOCK ? FASTARIA_ERR_LENGTH : fa_check_bytes(out, in, len);
}

FA_INLINE int fa_check_given(const void *pointer)
{
    return pointer ? FASTARIA_OK : FASTARIA_ERR_ARGUMENT;
}

FA_INLINE bool fa_is_direction(int direction)
{
    return direction == FASTARIA_ENCRYPT || direction == FASTARIA_DECRYPT;
}

FA_INLINE int fa_check_xts_size(size_t unit_size)
{
    if (unit_size < FA_BLOCK)
        return FASTARIA_ERR_LENGTH;
    return unit_size > FASTARIA_XTS_MAX_UNIT ? FASTARIA_ERR_LIMIT : FASTARIA_OK;
}

FA_INLINE int fa_check_xts_unit(const uint8_t *tweak, const uint8_t *out, const uint8_t *in,
                                size_t len)
{
    FA_TRY(fa_check_given(tweak));
    FA_TRY(fa_check_xts_size(len));
    return fa_check_bytes(out, in, len);
}

FA_INLINE int fa_check_xts_sectors(size_t sector_size, const uint8_t *out, const uint8_t *in,
                                   size_t len)
{
    FA_TRY(fa_check_xts_size(sector_size));
    return len % sector_size ? FASTARIA_ERR_LENGTH : fa_check_bytes(out, in, len);
}

#endif
