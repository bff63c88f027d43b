#include "modes/pkcs7.h"

#include "modes/check.h"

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
