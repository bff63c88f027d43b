/* The calls that estimate.py traces. Each is announced on standard output, and bracketed by mark().
 */
#include <fastaria/fastaria.h>

#include <stdio.h>

enum { LEN = 4096 };

static __attribute__((noinline)) void mark(void)
{
    __asm__ volatile("" : : : "memory");
}

#define TRACE(name, call)                                                                          \
    do {                                                                                           \
        printf("%d %s\n", LEN, name);                                                              \
        mark();                                                                                    \
        failed |= (call);                                                                          \
        mark();                                                                                    \
    } while (0)

int main(void)
{
    static uint8_t data[LEN];
    static fastaria_key key;
    static fastaria_gcm_key gcm;
    static fastaria_xts_key aria_xts;
    static fastaria_xts_key aes_xts;
    const uint8_t bytes[32] = {1};
    uint8_t iv[16] = {0};
    uint8_t tag[16];
    if (fastaria_key_init(&key, bytes, 16) || fastaria_gcm_key_init(&gcm, bytes, 16) ||
        fastaria_xts_key_init(&aria_xts, FASTARIA_ARIA, bytes, 32) ||
        fastaria_xts_key_init(&aes_xts, FASTARIA_AES, bytes, 32))
        return 1;

    int failed = 0;
    TRACE("ARIA-ECB", fastaria_ecb_encrypt(&key, data, data, LEN));
    TRACE("ARIA-CTR", fastaria_ctr_crypt(&key, iv, 0, data, data, LEN));
    TRACE("ARIA-CBC encryption", fastaria_cbc_encrypt(&key, iv, data, data, LEN));
    TRACE("ARIA-GCM", fastaria_gcm_seal(&gcm, iv, 12, NULL, 0, data, data, LEN, tag, 16));
    TRACE("ARIA-XTS", fastaria_xts_encrypt(&aria_xts, iv, data, data, LEN));
    TRACE("AES-XTS", fastaria_xts_encrypt(&aes_xts, iv, data, data, LEN));
    return failed != 0;
}
