/* One message in one mode, with its result; and the files of public ones.
 *
 * A file has one case a line, as `name=value` fields. Lines that start with # are comments.
 */
#ifndef TESTS_SUPPORT_VECTORS_H
#define TESTS_SUPPORT_VECTORS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum mode {
    MODE_ECB,
    MODE_CBC,
    MODE_CBC_PKCS7,
    MODE_CFB1,
    MODE_CFB8,
    MODE_CFB128,
    MODE_OFB,
    MODE_CTR,
    MODE_GCM,
    MODE_CCM,
    MODE_CMAC,
    MODE_KW,
    MODE_KWP,
    MODE_XTS,
    MODE_AES_XTS,
    MODE_COUNT
};

extern const char *const mode_names[MODE_COUNT];

struct bytes {
    uint8_t *data;
    size_t len;
};

/* `iv` is also the counter, the nonce or the tweak. CMAC's message is `pt`. A field that the mode
 * lacks is empty. */
struct vector {
    enum mode mode;
    struct bytes key, iv, aad, pt, ct, tag;
    bool invalid; /* it must fail to decrypt or verify */
};

/* Random key, IV, associated data and plaintext, of lengths that the mode allows. `ct` and `tag`
 * are allocated, for reference_encrypt() or a peer to fill in. */
struct vector vector_random(enum mode mode, size_t len);

/* Replaces one field by `len` random bytes. */
void vector_resize(struct bytes *field, size_t len);

/* From a line of a file. */
struct vector vector_parse(const char *line);

void vector_free(struct vector *vector);

/* The smallest length of plaintext from `len` up that the mode allows. */
size_t mode_round_up(enum mode mode, size_t len);

/* The bytes of the line's field of that name, to be freed. Empty if there is no such field. */
struct bytes line_bytes(const char *line, const char *name);

/* Whether the line has a field that is exactly `field`, such as "result=valid". */
bool line_has(const char *line, const char *field);

/* Calls `visit` on each line of a file in $FASTARIA_VECTORS, and returns how many there were. */
size_t vectors_read(const char *name, void (*visit)(const char *line));

/* The folder of the public vectors. */
const char *vectors_folder(void);

#endif
