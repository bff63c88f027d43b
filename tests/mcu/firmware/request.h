/* One call of a library, as ../protocol.py asks for it. */
#ifndef TESTS_MCU_REQUEST_H
#define TESTS_MCU_REQUEST_H

#include <stddef.h>
#include <stdint.h>

enum operation {
    QUIT,
    NOTHING,
    ENCRYPT_KEY,
    DECRYPT_KEY,
    WIPE_KEY,
    BLOCK,
    CTR,
    CMAC,
    CMAC_VERIFY,
    CCM_SEAL,
    CCM_OPEN,
    SELFTEST
};

struct request {
    enum operation operation;
    uint8_t measure_stack;
    uint8_t *iv, *aad, *tag, *in, *out;
    size_t iv_len, aad_len, tag_len, len;
    uint16_t stack_used; /* the answer, if it was asked for */
};

/* Returns the library's code, or this. */
enum { UNKNOWN_OPERATION = -128 };
int perform(struct request *r);

#endif
