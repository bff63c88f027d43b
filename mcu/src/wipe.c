#include "fastaria_tiny.h"

void fastaria_tiny_wipe(void *secret, size_t len)
{
    for (volatile uint8_t *byte = secret; len; len--)
        *byte++ = 0;
}
