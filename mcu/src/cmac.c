/* CMAC (SP 800-38B). */
#include "private/modes.h"

/* Multiplies by x in GF(2^128). */
static void double_subkey(uint8_t subkey[16])
{
    /* Volatile, or clang turns the mask into a branch on MSP430. */
    volatile uint8_t overflow = (uint8_t)-(subkey[0] >> 7);
    uint8_t carry = overflow & 0x87;
    for (uint8_t i = 16; i--;) {
        uint8_t byte = subkey[i];
        subkey[i] = (uint8_t)(byte << 1) ^ carry;
        carry = byte >> 7;
    }
}

/* Checks the arguments, and leaves the whole tag in mac->block. */
static int compute(fa_tiny_mac *mac, const fastaria_tiny_key *key, const uint8_t *in, size_t len,
                   size_t tag_len)
{
    int status = fa_tiny_check_key(key);
    if (status)
        return status;
    if (tag_len < 8 || tag_len > 16)
        return FASTARIA_TINY_ERR_TAG_LENGTH;

    uint8_t subkey[16];
    fa_tiny_mac_start(mac, key);
    fa_tiny_crypt(key, subkey, mac->block);
    double_subkey(subkey);
    fa_tiny_mac_add(mac, in, len);
    if (mac->used < 16) {
        mac->block[mac->used] ^= 0x80;
        double_subkey(subkey);
    }
    mac->used = 0;
    fa_tiny_mac_add(mac, subkey, sizeof subkey);
    fa_tiny_crypt(key, mac->block, mac->block);
    fastaria_tiny_wipe(subkey, sizeof subkey);
    return FASTARIA_TINY_OK;
}

int fastaria_tiny_cmac(const fastaria_tiny_key *key, const uint8_t *in, size_t len, uint8_t *tag,
                       size_t tag_len)
{
    fa_tiny_mac mac;
    int status = compute(&mac, key, in, len, tag_len);
    if (!status)
        fa_tiny_mac_take(&mac, tag, (uint8_t)tag_len);
    return status;
}

int fastaria_tiny_cmac_verify(const fastaria_tiny_key *key, const uint8_t *in, size_t len,
                              const uint8_t *tag, size_t tag_len)
{
    fa_tiny_mac mac;
    int status = compute(&mac, key, in, len, tag_len);
    return status ? status : fa_tiny_mac_verify(&mac, tag, (uint8_t)tag_len);
}
