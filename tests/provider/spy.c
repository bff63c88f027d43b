/* Stands between the provider and libfastaria's GCM for whole records, by the linker's --wrap.
 *
 *   FASTARIA_SPY_LOG     a file, to which each record adds a line: "seal LENGTH" or "open LENGTH"
 *   FASTARIA_SPY_FAULT   if set, the last byte of each record's text is sealed wrongly
 */
#include <fastaria/fastaria.h>

#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

__typeof__(fastaria_gcm_seal) __real_fastaria_gcm_seal, __wrap_fastaria_gcm_seal;
__typeof__(fastaria_gcm_open) __real_fastaria_gcm_open, __wrap_fastaria_gcm_open;

static int log_file;
static bool faulty;

/* At load, since nginx then clears its environment. */
__attribute__((constructor)) static void read_environment(void)
{
    const char *path = getenv("FASTARIA_SPY_LOG");
    log_file = path ? open(path, O_WRONLY | O_CREAT | O_APPEND, 0600) : -1;
    faulty = getenv("FASTARIA_SPY_FAULT") != NULL;
}

static void report(const char *verb, size_t len)
{
    if (log_file >= 0)
        dprintf(log_file, "%s %zu\n", verb, len);
}

int __wrap_fastaria_gcm_seal(const fastaria_gcm_key *key, const uint8_t *nonce, size_t nonce_len,
                             const uint8_t *aad, size_t aad_len, uint8_t *out, const uint8_t *in,
                             size_t len, uint8_t *tag, size_t tag_len)
{
    const int code =
        __real_fastaria_gcm_seal(key, nonce, nonce_len, aad, aad_len, out, in, len, tag, tag_len);
    if (len > 0 && faulty)
        out[len - 1] ^= 1;
    report("seal", len);
    return code;
}

int __wrap_fastaria_gcm_open(const fastaria_gcm_key *key, const uint8_t *nonce, size_t nonce_len,
                             const uint8_t *aad, size_t aad_len, uint8_t *out, const uint8_t *in,
                             size_t len, const uint8_t *tag, size_t tag_len)
{
    report("open", len);
    return __real_fastaria_gcm_open(key, nonce, nonce_len, aad, aad_len, out, in, len, tag,
                                    tag_len);
}
