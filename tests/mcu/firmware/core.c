/* Performs requests with libfastaria, to show that it runs on a bare Cortex-M. */
#include <fastaria/fastaria.h>
#include <stdbool.h>

#include "request.h"

static fastaria_key key;
static bool decrypts;

int perform(struct request *r)
{
    switch (r->operation) {
    case ENCRYPT_KEY:
    case DECRYPT_KEY:
        decrypts = r->operation == DECRYPT_KEY;
        return fastaria_key_init(&key, r->in, r->len);
    case BLOCK:
        return (decrypts ? fastaria_ecb_decrypt : fastaria_ecb_encrypt)(&key, r->out, r->in, 16);
    case CTR:
        return fastaria_ctr_crypt(&key, r->iv, 0, r->out, r->in, r->len);
    case CMAC:
        return fastaria_cmac(&key, r->in, r->len, r->tag, r->tag_len);
    case CMAC_VERIFY:
        return fastaria_cmac_verify(&key, r->in, r->len, r->tag, r->tag_len);
    case CCM_SEAL:
        return fastaria_ccm_seal(&key, r->iv, r->iv_len, r->aad, r->aad_len, r->out, r->in, r->len,
                                 r->tag, r->tag_len);
    case CCM_OPEN:
        return fastaria_ccm_open(&key, r->iv, r->iv_len, r->aad, r->aad_len, r->out, r->in, r->len,
                                 r->tag, r->tag_len);
    case SELFTEST:
        return fastaria_selftest();
    default:
        return UNKNOWN_OPERATION;
    }
}
