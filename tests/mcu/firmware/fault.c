/* A planted fault, linked in with --wrap: half of all blocks come out wrong, and take longer. */
#include <private/design.h>

void __real_fa_tiny_crypt(const fastaria_tiny_key *key, uint8_t out[16], const uint8_t in[16]);
void __wrap_fa_tiny_crypt(const fastaria_tiny_key *key, uint8_t out[16], const uint8_t in[16]);

void __wrap_fa_tiny_crypt(const fastaria_tiny_key *key, uint8_t out[16], const uint8_t in[16])
{
    __real_fa_tiny_crypt(key, out, in);
    if (out[0] & 1)
        out[15]++;
}
