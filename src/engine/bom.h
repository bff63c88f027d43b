/* The byte order marks that editors put before a file's text. */
#ifndef FA_ENGINE_BOM_H
#define FA_ENGINE_BOM_H

#include <stdbool.h>
#include <string.h>

/* The length of UTF-8's mark if `text` starts with it, or else 0. */
static inline size_t fa_bom_len(const void *text, size_t len)
{
    return len >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
}

static inline bool fa_has_utf16_bom(const void *text, size_t len)
{
    return len >= 2 && (memcmp(text, "\xff\xfe", 2) == 0 || memcmp(text, "\xfe\xff", 2) == 0);
}

#endif
