/* The names that `openssl enc` has for ARIA. */
#include "base/bytes.h"

#include <fastaria/enc.h>

#include <strings.h>

#define OID(last) "1.2.410.200046.1.1." #last

/* clang-format off */
#define FAMILY(bits, ecb, cbc, cfb, ofb, ctr)                                                      \
    {{"aria-" #bits "-cbc",  (bits) / 8, 16, FASTARIA_MODE_CBC},    {OID(cbc), "aria" #bits}},     \
    {{"aria-" #bits "-cfb",  (bits) / 8, 16, FASTARIA_MODE_CFB128}, {OID(cfb)}},                   \
    {{"aria-" #bits "-cfb1", (bits) / 8, 16, FASTARIA_MODE_CFB1},   {NULL}},                       \
    {{"aria-" #bits "-cfb8", (bits) / 8, 16, FASTARIA_MODE_CFB8},   {NULL}},                       \
    {{"aria-" #bits "-ctr",  (bits) / 8, 16, FASTARIA_MODE_CTR},    {OID(ctr)}},                   \
    {{"aria-" #bits "-ecb",  (bits) / 8, 0,  FASTARIA_MODE_ECB},    {OID(ecb)}},                   \
    {{"aria-" #bits "-ofb",  (bits) / 8, 16, FASTARIA_MODE_OFB},    {OID(ofb)}}
/* clang-format on */

static const struct {
    fastaria_enc_cipher cipher;
    const char *aliases[2];
} table[] = {
    FAMILY(128, 1, 2, 3, 4, 5),
    FAMILY(192, 6, 7, 8, 9, 10),
    FAMILY(256, 11, 12, 13, 14, 15),
};

const fastaria_enc_cipher *fastaria_enc_cipher_at(size_t i)
{
    return i < FA_COUNT(table) ? &table[i].cipher : NULL;
}

static bool same(const char *a, const char *b)
{
    return a && b && !strcasecmp(a, b);
}

const fastaria_enc_cipher *fastaria_enc_cipher_named(const char *name)
{
    for (size_t i = 0; i < FA_COUNT(table); i++)
        if (same(name, table[i].cipher.name) || same(name, table[i].aliases[0]) ||
            same(name, table[i].aliases[1]))
            return &table[i].cipher;
    return NULL;
}
