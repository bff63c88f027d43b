/* Compares the microcontroller library with OpenSSL, on random inputs. Every buffer is a heap block
 * of its exact size, or NULL when empty, so that the sanitizers see any access outside it. */
#include <fastaria_tiny.h>
#include <openssl/evp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/random.h"

#define REQUIRE(condition) ((condition) ? (void)0 : fail(#condition, __LINE__))

static _Noreturn void fail(const char *what, int line)
{
    fprintf(stderr, "differential.c:%d: %s is false\n", line, what);
    exit(1);
}

static void *buffers[16];
static size_t buffer_count;

static uint8_t *random_buffer(size_t len)
{
    if (!len)
        return NULL;
    uint8_t *buffer = buffers[buffer_count++] = malloc(len);
    REQUIRE(buffer);
    random_fill(buffer, len);
    return buffer;
}

static void free_buffers(void)
{
    while (buffer_count)
        free(buffers[--buffer_count]);
}

static int equal(const uint8_t *a, const uint8_t *b, size_t len)
{
    return !len || !memcmp(a, b, len);
}

struct keys {
    uint8_t *bytes;
    size_t len;
    fastaria_tiny_key tiny;
};

static void random_keys(struct keys *keys)
{
    keys->len = 16 + 8 * random_below(3);
    keys->bytes = random_buffer(keys->len);
    REQUIRE(!fastaria_tiny_encrypt_key(&keys->tiny, keys->bytes, keys->len));
}

static const char *cipher_name(const struct keys *keys, const char *mode)
{
    static char name[32];
    snprintf(name, sizeof name, "ARIA-%zu-%s", 8 * keys->len, mode);
    return name;
}

static EVP_CIPHER_CTX *peer_for(const struct keys *keys, const char *mode)
{
    EVP_CIPHER_CTX *peer = EVP_CIPHER_CTX_new();
    const EVP_CIPHER *cipher = EVP_get_cipherbyname(cipher_name(keys, mode));
    REQUIRE(peer && EVP_EncryptInit_ex(peer, cipher, NULL, NULL, NULL));
    return peer;
}

/* To OpenSSL's CCM, a NULL pointer means something other than an empty buffer. */
static void peer_encrypt(EVP_CIPHER_CTX *peer, uint8_t *out, const uint8_t *in, size_t len)
{
    uint8_t empty = 0;
    int written;
    REQUIRE(EVP_EncryptUpdate(peer, len ? out : &empty, &written, len ? in : &empty, (int)len));
}

static void compare_block(void)
{
    struct keys keys;
    random_keys(&keys);
    uint8_t *in = random_buffer(16), *out = random_buffer(16), want[16];
    EVP_CIPHER_CTX *peer = peer_for(&keys, "ECB");
    REQUIRE(EVP_EncryptInit_ex(peer, NULL, NULL, keys.bytes, NULL));
    peer_encrypt(peer, want, in, 16);
    EVP_CIPHER_CTX_free(peer);

    REQUIRE(!fastaria_tiny_block(&keys.tiny, out, in) && equal(out, want, 16));
    REQUIRE(!fastaria_tiny_decrypt_key(&keys.tiny, keys.bytes, keys.len));
    REQUIRE(!fastaria_tiny_block(&keys.tiny, out, out) && equal(out, in, 16));
    free_buffers();
}

/* A second call must go on with the next whole block of keystream, across any carry. */
static void compare_ctr(size_t len)
{
    struct keys keys;
    random_keys(&keys);
    uint8_t *counter = random_buffer(16);
    size_t carries = random_below(17);
    memset(counter + 16 - carries, 0xff, carries);
    uint8_t *in = random_buffer(len), *out = random_buffer(len), *want = random_buffer(len);
    uint8_t next[16] = {0}, want_next[16] = {0}, unused[16] = {0};

    EVP_CIPHER_CTX *peer = peer_for(&keys, "CTR");
    REQUIRE(EVP_EncryptInit_ex(peer, NULL, NULL, keys.bytes, counter));
    peer_encrypt(peer, want, in, len);
    peer_encrypt(peer, unused, unused, -len % 16);
    peer_encrypt(peer, want_next, want_next, 16);
    EVP_CIPHER_CTX_free(peer);

    REQUIRE(!fastaria_tiny_ctr(&keys.tiny, counter, out, in, len) && equal(out, want, len));
    REQUIRE(!fastaria_tiny_ctr(&keys.tiny, counter, next, next, 16) && equal(next, want_next, 16));
    free_buffers();
}

static void compare_cmac(size_t len)
{
    struct keys keys;
    random_keys(&keys);
    size_t tag_len = 8 + random_below(9);
    uint8_t *in = random_buffer(len), *tag = random_buffer(tag_len), want[16];
    REQUIRE(EVP_Q_mac(NULL, "CMAC", NULL, cipher_name(&keys, "CBC"), NULL, keys.bytes, keys.len, in,
                      len, want, sizeof want, NULL));

    REQUIRE(!fastaria_tiny_cmac(&keys.tiny, in, len, tag, tag_len) && equal(tag, want, tag_len));
    REQUIRE(!fastaria_tiny_cmac_verify(&keys.tiny, in, len, tag, tag_len));
    tag[random_below(tag_len)] ^= 1 << random_below(8);
    REQUIRE(fastaria_tiny_cmac_verify(&keys.tiny, in, len, tag, tag_len) == FASTARIA_TINY_ERR_AUTH);
    free_buffers();
}

static void compare_ccm(size_t nonce_len, size_t aad_len, size_t len)
{
    struct keys keys;
    random_keys(&keys);
    size_t tag_len = 4 + 2 * random_below(7);
    uint8_t *nonce = random_buffer(nonce_len), *aad = random_buffer(aad_len);
    uint8_t *in = random_buffer(len), *out = random_buffer(len), *want = random_buffer(len);
    uint8_t *tag = random_buffer(tag_len), want_tag[16];

    int written;
    EVP_CIPHER_CTX *peer = peer_for(&keys, "CCM");
    REQUIRE(EVP_CIPHER_CTX_ctrl(peer, EVP_CTRL_AEAD_SET_IVLEN, (int)nonce_len, NULL));
    REQUIRE(EVP_CIPHER_CTX_ctrl(peer, EVP_CTRL_AEAD_SET_TAG, (int)tag_len, NULL));
    REQUIRE(EVP_EncryptInit_ex(peer, NULL, NULL, keys.bytes, nonce));
    REQUIRE(EVP_EncryptUpdate(peer, NULL, &written, NULL, (int)len));
    REQUIRE(!aad_len || EVP_EncryptUpdate(peer, NULL, &written, aad, (int)aad_len));
    peer_encrypt(peer, want, in, len);
    REQUIRE(EVP_CIPHER_CTX_ctrl(peer, EVP_CTRL_AEAD_GET_TAG, (int)tag_len, want_tag));
    EVP_CIPHER_CTX_free(peer);

#define CCM(verb, to, from)                                                                        \
    fastaria_tiny_ccm_##verb(&keys.tiny, nonce, nonce_len, aad, aad_len, to, from, len, tag,       \
                             tag_len)
    REQUIRE(!CCM(seal, out, in) && equal(out, want, len) && equal(tag, want_tag, tag_len));
    REQUIRE(!CCM(open, out, out) && equal(out, in, len));
    tag[random_below(tag_len)] ^= 1 << random_below(8);
    REQUIRE(CCM(open, out, want) == FASTARIA_TINY_ERR_AUTH);
    for (size_t i = 0; i < len; i++)
        REQUIRE(out[i] == 0);
    free_buffers();
}

static void check_ccm_limit(void)
{
    struct keys keys;
    random_keys(&keys);
    uint8_t *data = random_buffer(65536), nonce[13] = {0}, tag[8] = {0};
    REQUIRE(fastaria_tiny_ccm_seal(&keys.tiny, nonce, 13, NULL, 0, data, data, 65536, tag, 8) ==
            FASTARIA_TINY_ERR_LIMIT);
    REQUIRE(fastaria_tiny_ccm_open(&keys.tiny, nonce, 13, NULL, 0, data, data, 65536, tag, 8) ==
            FASTARIA_TINY_ERR_LIMIT);
    free_buffers();
}

int main(void)
{
    random_seed(1);
    for (size_t i = 0; i < 1200; i++) {
        compare_block();
        compare_ctr(i % 300);
        compare_cmac(i % 300);
        compare_ccm(7 + random_below(7), i % 49, i % 100);
    }
    /* Where the encoding of a length changes, or runs out. */
    compare_ccm(13, 0xfeff, 65535);
    compare_ccm(12, 0xff00, 65536);
    compare_ccm(7, 0x10001, 1);
    check_ccm_limit();
    return 0;
}
