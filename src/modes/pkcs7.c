#include "modes/modes.h"

/* The bytes of `word` that are at or past place `first` of the block, where `places` holds the
 * place of each byte. Bit 7 of (0x80 + place - first) says so, and no byte borrows. */
FA_INLINE uint64_t bytes_from(uint64_t word, uint64_t places, uint64_t first)
{
    const uint64_t high_bits = UINT64_C(0x8080808080808080);
    const uint64_t chosen = ((places | high_bits) - first) & high_bits;
    return word & (chosen | (chosen - (chosen >> 7)));
}

size_t fa_pkcs7_padding(const uint8_t block[16])
{
    const uint64_t every_byte = UINT64_C(0x0101010101010101);
    const uint32_t count = block[15];
    const uint64_t padding = count * every_byte;
    const uint64_t first = ((16 - count) & 15) * every_byte;

    const uint64_t wrong =
        bytes_from(fa_load_le64(block) ^ padding, UINT64_C(0x0706050403020100), first) |
        bytes_from(fa_load_le64(block + 8) ^ padding, UINT64_C(0x0f0e0d0c0b0a0908), first) |
        (count - 1) >> 4;
    const uint32_t bad = fa_opaque((uint32_t)((wrong | -wrong) >> 63));
    uint32_t result = count & (bad - 1);
    FA_DECLASSIFY(&result, sizeof result);
    return result;
}

int fastaria_pkcs7_unpad(const uint8_t *data, size_t len, size_t *unpadded_len)
{
    if (fa_missing(data, len) || !unpadded_len)
        return FASTARIA_ERR_ARGUMENT;
    if (len == 0 || len % FA_BLOCK != 0)
        return FASTARIA_ERR_LENGTH;
    const size_t padding = fa_pkcs7_padding(data + len - FA_BLOCK);
    if (padding == 0)
        return FASTARIA_ERR_PADDING;
    *unpadded_len = len - padding;
    return FASTARIA_OK;
}
