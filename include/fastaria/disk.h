/* libfastaria-host: disk images in raw XTS, byte for byte as dm-crypt writes them.
 *
 * XTS is not authenticated: a wrong key or option decrypts "successfully" to junk.
 */
#ifndef FASTARIA_DISK_H
#define FASTARIA_DISK_H

#include <fastaria/io.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
    /* Tweaks count sectors, not units of 512 bytes: dm-crypt's iv_large_sectors. It is implied
     * for a sector size that is not a multiple of 512. */
    FASTARIA_DISK_IV_LARGE_SECTORS = 1
};

/* Start from {0}. It needs a cipher and a key. */
typedef struct fastaria_disk_options {
    /* "aes-xts-plain64" or "aria-xts-plain64"; or with "plain", whose tweaks wrap at 2^32 */
    const char *cipher;
    const uint8_t *key; /* the data key, then the tweak key */
    size_t key_len;
    uint32_t sector_size; /* 16 to FASTARIA_XTS_MAX_UNIT; 0 means 512 */
    unsigned flags;
    /* The bytes before the first sector in the encrypted image. Encryption writes zeros there, and
     * so refuses a device, whose contents it would erase. */
    uint64_t data_offset;
    /* Added to each tweak. As in dm-crypt it counts units of 512 bytes, even with large sectors;
     * it counts sectors only if their size is not a multiple of 512. */
    uint64_t iv_offset;
    uint64_t reserved[8]; /* zero */
} fastaria_disk_options;

/* The input is a whole number of sectors. Both calls can use a GPU. */
FASTARIA_MUST_USE int fastaria_disk_encrypt(const fastaria_job *job,
                                            const fastaria_disk_options *options,
                                            fastaria_output *output, fastaria_input *input);

/* Reads only the sectors that `range` touches. A range is cut short at the end of the data.
 * FASTARIA_ERR_OTHER_FORMAT if the first sector is a LUKS header. */
FASTARIA_MUST_USE int fastaria_disk_decrypt(const fastaria_job *job,
                                            const fastaria_disk_options *options,
                                            const fastaria_range *range, fastaria_output *output,
                                            fastaria_input *input);

#ifdef __cplusplus
}
#endif

#endif
