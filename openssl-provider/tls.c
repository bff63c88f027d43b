#include "tls.h"

bool fa_tls_take_header(const struct fa_evp *evp, struct fa_tls_header *header,
                        const OSSL_PARAM *param, size_t tag_len)
{
    enum { LENGTH_AT = EVP_AEAD_TLS1_AAD_LEN - 2 };
    if (!fa_evp_holds_bytes(evp, param))
        return false;
    FA_REQUIRE(evp, param->data_size == sizeof header->bytes, INVALID_AAD);

    const uint8_t *given = param->data;
    const size_t len = (size_t)given[LENGTH_AT] << 8 | given[LENGTH_AT + 1];
    const size_t overhead = FA_TLS_EXPLICIT_NONCE + (evp->encrypt ? 0 : tag_len);
    FA_REQUIRE(evp, len >= overhead, INVALID_AAD);

    fa_copy(header->bytes, given, LENGTH_AT);
    header->bytes[LENGTH_AT] = (uint8_t)((len - overhead) >> 8);
    header->bytes[LENGTH_AT + 1] = (uint8_t)(len - overhead);
    header->is_set = true;
    header->tag_len = tag_len;
    return true;
}

enum { MOST_PADDING = 256 }; /* with the byte that gives its length */

/* All ones if a < b. Both are under 2^31. */
static uint32_t mask_below(uint32_t a, uint32_t b)
{
    return fa_opaque(-((a - b) >> 31));
}

/* The padding among the `room` bytes before `end`: n bytes of value n - 1. 0 if it is bad. */
static uint32_t padding_before(const uint8_t *end, uint32_t room)
{
    const uint32_t count = end[-1] + 1U;
    uint32_t wrong = mask_below(room, count) & 1;
    for (uint32_t i = 0; i < room; i++)
        wrong |= mask_below(i, count) & (*(end - 1 - i) ^ (count - 1));
    return count & mask_below(wrong, 1);
}

bool fa_tls_unpad(const struct fa_evp *evp, const uint8_t *record, size_t *len,
                  struct fa_tls_mac *mac)
{
    FA_REQUIRE(evp, *len > mac->len, CIPHER_OPERATION_FAILED);
    const uint32_t room = (uint32_t)fa_min(*len - mac->len, MOST_PADDING);
    const uint32_t padding = padding_before(record + *len, room);
    const uint8_t *last_place = record + *len - mac->len;
    *len -= mac->len + padding;

    /* With no MAC here, the record was authenticated before it was decrypted. */
    if (mac->len == 0) {
        FA_REQUIRE(evp, padding > 0, CIPHER_OPERATION_FAILED);
        return true;
    }
    if (!fa_evp_random(evp, mac->bytes, mac->len))
        return false;
    for (uint32_t guess = 1; guess <= room; guess++) {
        const uint8_t right = (uint8_t)mask_below(fa_opaque(guess) ^ padding, 1);
        for (size_t i = 0; i < mac->len; i++)
            mac->bytes[i] ^= right & (mac->bytes[i] ^ (last_place - guess)[i]);
    }
    return true;
}
