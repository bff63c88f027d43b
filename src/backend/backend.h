/* The table of back ends. A key holds the number of its row, never a pointer. */
#ifndef FA_BACKEND_BACKEND_H
#define FA_BACKEND_BACKEND_H

#include "aes/aes.h"
#include "aria/aria.h"
#include "ghash/ghash.h"

struct fa_backend {
    const char *name;
    uint32_t needs; /* FA_CPU_ bits */
    bool constant_time;
    const struct fa_aria_wide *wide;
    const struct fa_aria_serial *serial;
    const struct fa_aes *aes;
    const struct fa_ghash *ghash;
};

/* The row for a key made now, or FASTARIA_ERR_BACKEND. */
int fa_backend_current(void);

/* The row of that name, or FASTARIA_ERR_BACKEND unless this CPU can run it. */
int fa_backend_find(const char *name);

/* NULL unless the row exists and this CPU can run it. */
const struct fa_backend *fa_backend_at(uint32_t row);

#endif
