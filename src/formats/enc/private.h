#ifndef FA_FORMATS_ENC_PRIVATE_H
#define FA_FORMATS_ENC_PRIVATE_H

#include "formats/base64.h"

#include <fastaria/enc.h>

#define FA_ENC_MAGIC "Salted__"
#define FA_ENC_MAGIC_LEN (sizeof FA_ENC_MAGIC - 1)

struct fastaria_enc {
    fastaria_enc_info info;
    fastaria_input *input;
    unsigned flags;
    bool decrypt;
    bool used;
    size_t header_len; /* still to be written, or to be dropped from what is read */
    fa_base64_decoder decoder;
    fastaria_key key;
};

/* Derives info's key and IV from the password and info's salt. */
int fa_enc_derive(fastaria_enc_info *info, const fastaria_enc_options *options);

#endif
