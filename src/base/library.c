/* The public functions that belong to no cipher. */
#include "base/secret.h"

#include <fastaria/fastaria.h>

static const char *const descriptions[] = {
    [-FASTARIA_OK] = "success",
    [-FASTARIA_ERR_ARGUMENT] = "an argument is NULL or out of range",
    [-FASTARIA_ERR_KEY_LENGTH] = "not a key length of this cipher",
    [-FASTARIA_ERR_KEY_NOT_SET] = "the key is not set",
    [-FASTARIA_ERR_LENGTH] = "not a data length of this mode",
    [-FASTARIA_ERR_OVERLAP] = "the output and the input overlap in part",
    [-FASTARIA_ERR_NO_ROOM] = "the output buffer is too small",
    [-FASTARIA_ERR_PADDING] = "bad padding: a wrong key, or damaged data",
    [-FASTARIA_ERR_AUTH] = "authentication failed: a wrong key, or changed data",
    [-FASTARIA_ERR_NONCE_LENGTH] = "not a nonce or IV length of this mode",
    [-FASTARIA_ERR_TAG_LENGTH] = "not a tag length of this mode and key",
    [-FASTARIA_ERR_LIMIT] = "over a limit of the standard, the format or the call",
    [-FASTARIA_ERR_WEAK_KEY] = "an XTS key whose halves are equal cannot encrypt",
    [-FASTARIA_ERR_STATE] = "the stream is not started, or the call is out of order",
    [-FASTARIA_ERR_BACKEND] = "the back end is unknown, or does not work on this CPU",
    [-FASTARIA_ERR_ROWS] = "some rows of the batch failed",
    [-FASTARIA_ERR_MEMORY] = "out of memory",
    [-FASTARIA_ERR_IO] = "reading or writing failed",
    [-FASTARIA_ERR_EXISTS] = "the output already exists",
    [-FASTARIA_ERR_DEVICE] = "the GPU is missing, or failed",
    [-FASTARIA_ERR_WRONG_KEY] = "wrong key or passphrase",
    [-FASTARIA_ERR_DAMAGED] = "the input is malformed, or was changed",
    [-FASTARIA_ERR_TRUNCATED] = "the input ends early",
    [-FASTARIA_ERR_NEWER_FORMAT] = "the input needs a newer fastaria",
    [-FASTARIA_ERR_OTHER_FORMAT] = "the input is in another format",
    [-FASTARIA_ERR_UNSUPPORTED] = "this needs a feature or a library that is absent",
    [-FASTARIA_ERR_CANCELLED] = "cancelled",
    [-FASTARIA_ERR_NOT_FOUND] = "the search found no key",
};

const char *fastaria_strerror(int code)
{
    const bool known = code <= 0 && code > -(int)FA_COUNT(descriptions) && descriptions[-code];
    return known ? descriptions[-code] : "unknown error";
}

const char *fastaria_version(void)
{
    return FASTARIA_VERSION;
}

void fastaria_wipe(void *secret, size_t len)
{
    if (secret)
        fa_wipe(secret, len);
}
