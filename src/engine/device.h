/* What a GPU stands behind. The engine checks every argument; a device does whole jobs. */
#ifndef FA_ENGINE_DEVICE_H
#define FA_ENGINE_DEVICE_H

#include "modes/private.h"

enum fa_device_mode { FA_DEVICE_ECB, FA_DEVICE_CTR, FA_DEVICE_XTS_UNIT, FA_DEVICE_XTS_SECTORS };

struct fa_device_job {
    enum fa_device_mode mode;
    int cipher;                             /* FASTARIA_ARIA, or in XTS also FASTARIA_AES */
    int direction;                          /* FASTARIA_ENCRYPT in CTR */
    const struct fa_round_keys *keys;       /* for that direction */
    const struct fa_round_keys *tweak_keys; /* XTS */

    const uint8_t *iv;    /* 16 bytes: CTR's counter, or the tweak of a unit */
    uint64_t byte_offset; /* CTR */
    uint64_t first_tweak; /* sectors */
    uint64_t tweak_step;  /* sectors */
    size_t unit_size;     /* XTS: a sector's size, or `len`. It may end in a partial block. */

    uint8_t *out; /* equal to `in`, or disjoint from it */
    const uint8_t *in;
    size_t len; /* never 0 */
};

/* The first member of a device's own state. */
struct fa_device {
    /* FASTARIA_OK once `out` is complete, or the result of fa_fail(). Several threads may call it
     * at once. */
    int (*run)(struct fa_device *device, const struct fa_device_job *job);
    void (*close)(struct fa_device *device);
};

#endif
