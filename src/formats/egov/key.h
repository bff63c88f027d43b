#ifndef FA_FORMATS_EGOV_KEY_H
#define FA_FORMATS_EGOV_KEY_H

#include <fastaria/fastaria.h>

/* The key that a JVM whose default charset is `charset` (NULL: UTF-8) makes of a UTF-8 password. */
int fa_egov_key_init(fastaria_key *key, const uint8_t *password, size_t len, const char *charset);

#endif
