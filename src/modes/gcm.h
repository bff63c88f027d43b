/* What GCM's single messages and its batches share. */
#ifndef FA_MODES_GCM_H
#define FA_MODES_GCM_H

#include "modes/modes.h"

#define FA_GCM_MAX_DATA ((UINT64_C(1) << 36) - 32)
#define FA_GCM_MAX_AAD ((UINT64_C(1) << 61) - 1) /* and the longest nonce */
#define FA_GCM_PLAIN_NONCE 12                    /* the one length that is not hashed */

struct fa_gcm_key {
    struct fa_header header;
    struct fa_round_keys keys;
    uint64_t short_tags;
    struct fa_ghash_key hash;
};
FA_ASSERT_FITS(struct fa_gcm_key, fastaria_gcm_key);

/* A key, ready to run. */
struct fa_gcm {
    struct fa_cipher cipher;
    const struct fa_gcm_key *key;
};

/* A stream starts with a copy of its key, so `object` may be either. */
FA_INLINE int fa_gcm_of(const void *object, enum fa_kind kind, struct fa_gcm *gcm)
{
    FA_TRY(fa_backend_of(object, kind, &gcm->cipher.backend));
    gcm->key = object;
    gcm->cipher.keys = &gcm->key->keys;
    return FASTARIA_OK;
}

FA_INLINE void fa_gcm_first_counter(uint8_t counter[16], const uint8_t *plain_nonce)
{
    fa_store_be128(counter, fa_load_be64(plain_nonce),
                   (uint64_t)fa_load_be32(plain_nonce + 8) << 32 | 1);
}

FA_INLINE int fa_gcm_check_tag_length(const struct fa_gcm *gcm, size_t len)
{
    const bool allowed =
        (len >= 12 && len <= 16) || (gcm->key->short_tags && (len == 4 || len == 8));
    return allowed ? FASTARIA_OK : FASTARIA_ERR_TAG_LENGTH;
}

#endif
