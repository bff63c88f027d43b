/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* What the files of the kernel module share.
 *
 * Every transform holds its key twice: [false] runs on `portable`, and [true] on the chosen back
 * end. A request asks once whether it may use vector registers, and that picks its key.
 */
#ifndef FA_LINUX_MODULE_H
#define FA_LINUX_MODULE_H

#define pr_fmt(format) "fastaria: " format

#ifndef CONFIG_X86_64
#error "fastaria's kernel module is for x86-64"
#endif

#include <asm/simd.h>
#include <crypto/internal/aead.h>
#include <crypto/internal/simd.h>
#include <crypto/internal/skcipher.h>
#include <linux/module.h>

#include "backend/backend.h"
#include "modes/private.h"

/* The kernel's own ARIA goes up to 600. A template takes the priority of what it is built on, so
 * each of our modes ranks above a template over our simpler ones. */
enum { FA_PRIORITY_CIPHER = 700, FA_PRIORITY_MODE = 800, FA_PRIORITY_COMPOUND = 900 };

#define FA_ALGORITHM(name, driver, priority, block_size, key_type)                                 \
    {                                                                                              \
        .cra_name = (name),                                                                        \
        .cra_driver_name = driver "-fastaria",                                                     \
        .cra_priority = (priority),                                                                \
        .cra_blocksize = (block_size),                                                             \
        .cra_ctxsize = 2 * sizeof(key_type),                                                       \
        .cra_module = THIS_MODULE,                                                                 \
    }

/* A mode in one form, for requests and for the check at load time. Both return the core's codes. */
struct fa_mode {
    const char *name;
    size_t key_size;   /* of the core's struct */
    size_t key_parts;  /* how many ARIA keys the key is */
    bool whole_blocks; /* it takes no partial block */
    int (*init)(void *key, int row, const u8 *bytes, size_t len);
    /* Does the `len` bytes that follow the first `done` of a message, and updates `iv`. */
    int (*step)(const void *key, int direction, u8 *iv, size_t done, u8 *out, const u8 *in,
                size_t len);
};

extern const struct fa_mode fa_mode_ecb, fa_mode_cbc, fa_mode_ctr, fa_mode_xts, fa_mode_gcm;

/* Rows of the table of back ends, fixed at load time. */
extern int fa_chosen_row, fa_portable_row;

/* Sets them, starting from the back end named `first`, or from the fastest if that is empty. */
int fa_choose_backend(const char *first);

/* Fills in both of a transform's keys. */
int fa_set_keys(const struct fa_mode *mode, void *keys, const u8 *bytes, unsigned int len);

int fa_register_cipher(void);
int fa_register_skciphers(void);
int fa_register_gcm(void);
void fa_unregister_cipher(void);
void fa_unregister_skciphers(void);
void fa_unregister_gcm(void);

static inline bool fa_may_use_vectors(void)
{
    return fa_chosen_row != fa_portable_row && crypto_simd_usable();
}

/* Preemption is off between these two, so they hold at most a page of work and nothing that sleeps.
 */
static inline void fa_begin(bool vectors)
{
    if (vectors)
        kernel_fpu_begin();
}

static inline void fa_end(bool vectors)
{
    if (vectors)
        kernel_fpu_end();
}

/* How much of a walk's step to take: it lies within a page, and only the last may end in a partial
 * block. */
static inline unsigned int fa_step_length(const struct skcipher_walk *walk)
{
    return walk->nbytes < walk->total ? round_down(walk->nbytes, FASTARIA_BLOCK_SIZE)
                                      : walk->nbytes;
}

static inline int fa_errno(int code)
{
    return code == FASTARIA_OK ? 0 : code == FASTARIA_ERR_AUTH ? -EBADMSG : -EINVAL;
}

#endif
