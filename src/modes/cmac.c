#include "modes/modes.h"

/* Multiplies by x in GF(2^128), as a big-endian number. */
static void double_block(uint8_t block[16])
{
    const uint64_t high = fa_load_be64(block);
    const uint64_t low = fa_load_be64(block + 8);
    const uint32_t carry = fa_opaque(0 - (uint32_t)(high >> 63));
    fa_store_be64(block, high << 1 | low >> 63);
    fa_store_be64(block + 8, low << 1 ^ (carry & 0x87));
}

/* Only checks `tag`, and leaves the full one in `mac`. */
static int cmac(uint8_t mac[16], const fastaria_key *key, const uint8_t *in, size_t len,
                const uint8_t *tag, size_t tag_len)
{
    struct fa_cipher cipher;
    FA_TRY(fa_cipher_of(key, FASTARIA_ENCRYPT, &cipher));
    if (tag_len < 8 || tag_len > FA_BLOCK)
        return FASTARIA_ERR_TAG_LENGTH;
    if (!tag || fa_missing(in, len))
        return FASTARIA_ERR_ARGUMENT;

    const size_t body = len == 0 ? 0 : fa_whole_blocks_of(len - 1);
    const size_t tail = len - body;
    uint8_t last[FA_BLOCK] = {0};
    fa_block(cipher, last, last);
    double_block(last);
    if (tail < FA_BLOCK) {
        double_block(last);
        last[tail] ^= 0x80;
    }
    if (tail > 0)
        fa_xor(last, last, in + body, tail);

    fa_fill(mac, 0, FA_BLOCK);
    fa_cbc_encrypt(cipher, mac, NULL, in, body / FA_BLOCK);
    fa_cbc_encrypt(cipher, mac, NULL, last, 1);
    fa_wipe(last, sizeof last);
    return FASTARIA_OK;
}

int fastaria_cmac(const fastaria_key *key, const uint8_t *in, size_t len, uint8_t *tag,
                  size_t tag_len)
{
    uint8_t mac[FA_BLOCK];
    FA_TRY(cmac(mac, key, in, len, tag, tag_len));
    fa_copy(tag, mac, tag_len);
    fa_wipe(mac, sizeof mac);
    return FASTARIA_OK;
}

int fastaria_cmac_verify(const fastaria_key *key, const uint8_t *in, size_t len, const uint8_t *tag,
                         size_t tag_len)
{
    uint8_t mac[FA_BLOCK];
    FA_TRY(cmac(mac, key, in, len, tag, tag_len));
    const bool authentic = fa_equal(mac, tag, tag_len);
    fa_wipe(mac, sizeof mac);
    return authentic ? FASTARIA_OK : FASTARIA_ERR_AUTH;
}
