/* Runs inside the emulated machine, and compares its kernel's ARIA with the library's. */
#include "support/check.h"
#include "support/random.h"

#include <fastaria/fastaria.h>

#include <errno.h>
#include <linux/if_alg.h>
#include <linux/tls.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { ROUNDS = 36, LONGEST = 20000, ROOM = LONGEST + 200 };

static uint8_t key[64], iv[16], plain[ROOM], expected[ROOM], got[ROOM];

/* ---- AF_ALG ---- */

/* A socket for requests, or -1 if the key is refused. */
static int open_algorithm(const char *type, const char *name, size_t key_len, size_t tag_len)
{
    struct sockaddr_alg address = {.salg_family = AF_ALG};
    snprintf((char *)address.salg_type, sizeof address.salg_type, "%s", type);
    snprintf((char *)address.salg_name, sizeof address.salg_name, "%s", name);
    const int parent = socket(AF_ALG, SOCK_SEQPACKET, 0);
    CHECK(parent >= 0);
    CHECK_OK(bind(parent, (struct sockaddr *)&address, sizeof address));
    int child = -1;
    if (setsockopt(parent, SOL_ALG, ALG_SET_KEY, key, key_len) == 0) {
        if (tag_len > 0) /* only the length of this option counts */
            CHECK_OK(setsockopt(parent, SOL_ALG, ALG_SET_AEAD_AUTHSIZE, iv, tag_len));
        child = accept(parent, NULL, NULL);
    }
    close(parent);
    return child;
}

static void add_option(struct msghdr *message, int type, const void *value, size_t len)
{
    struct cmsghdr *option = (void *)((char *)message->msg_control + message->msg_controllen);
    *option = (struct cmsghdr){.cmsg_len = CMSG_LEN(len), .cmsg_level = SOL_ALG, .cmsg_type = type};
    memcpy(CMSG_DATA(option), value, len);
    message->msg_controllen += CMSG_SPACE(len);
}

/* One request, whose result goes to `got`. Returns 0 or an errno. */
static int request(int socket, uint32_t operation, uint32_t iv_len, uint32_t aad_len,
                   const uint8_t *in, size_t in_len, size_t out_len)
{
    _Alignas(struct cmsghdr) char options[128] = {0};
    struct iovec data = {(void *)in, in_len};
    struct msghdr message = {.msg_iov = &data, .msg_iovlen = 1, .msg_control = options};
    uint8_t counted_iv[sizeof iv_len + sizeof iv];
    memcpy(counted_iv, &iv_len, sizeof iv_len);
    memcpy(counted_iv + sizeof iv_len, iv, sizeof iv);
    add_option(&message, ALG_SET_OP, &operation, sizeof operation);
    add_option(&message, ALG_SET_IV, counted_iv, sizeof counted_iv);
    add_option(&message, ALG_SET_AEAD_ASSOCLEN, &aad_len, sizeof aad_len);
    CHECK(socket >= 0);
    CHECK_INT(sendmsg(socket, &message, 0), in_len);

    const ssize_t received = read(socket, got, out_len);
    if (received < 0)
        return errno;
    CHECK_INT(received, out_len);
    return 0;
}

static size_t start_round(const char *name, int round)
{
    const size_t len = 16 + random_below(round % 4 == 0 ? LONGEST - 16 : 600);
    test_context("%s, round %d", name, round);
    random_fill(key, sizeof key);
    random_fill(iv, sizeof iv);
    random_fill(plain, len + 100);
    return len;
}

enum plain_mode { ECB, CBC, CTR, XTS };

static int encrypt_here(enum plain_mode mode, size_t key_len, size_t len)
{
    fastaria_key k;
    fastaria_xts_key xts;
    uint8_t chain[16];
    if (mode == XTS) {
        CHECK_OK(fastaria_xts_key_init(&xts, FASTARIA_ARIA, key, key_len));
        return fastaria_xts_encrypt(&xts, iv, expected, plain, len);
    }
    CHECK_OK(fastaria_key_init(&k, key, key_len));
    memcpy(chain, iv, sizeof iv);
    return mode == ECB   ? fastaria_ecb_encrypt(&k, expected, plain, len)
           : mode == CBC ? fastaria_cbc_encrypt(&k, chain, expected, plain, len)
                         : fastaria_ctr_crypt(&k, iv, 0, expected, plain, len);
}

static void compare_plain_mode(enum plain_mode mode, const char *name)
{
    const uint32_t iv_len = mode == ECB ? 0 : 16;
    for (int round = 0; round < ROUNDS; round++) {
        const size_t key_len = (16 + 8 * (size_t)(round % 3)) * (mode == XTS ? 2 : 1);
        const size_t len = start_round(name, round) & (mode <= CBC ? ~(size_t)15 : SIZE_MAX);
        const int socket = open_algorithm("skcipher", name, key_len, 0);
        CHECK_OK(encrypt_here(mode, key_len, len));
        CHECK_OK(request(socket, ALG_OP_ENCRYPT, iv_len, 0, plain, len, len));
        CHECK_BYTES(got, expected, len);
        CHECK_OK(request(socket, ALG_OP_DECRYPT, iv_len, 0, expected, len, len));
        CHECK_BYTES(got, plain, len);
        close(socket);
    }
}

static void test_plain_modes(void)
{
    compare_plain_mode(XTS, "xts-aria-fastaria");
    compare_plain_mode(ECB, "ecb-aria-fastaria");
    compare_plain_mode(CBC, "cbc-aria-fastaria");
    compare_plain_mode(CTR, "ctr-aria-fastaria");
}

static void test_gcm(void)
{
    for (int round = 0; round < ROUNDS; round++) {
        const size_t key_len = 16 + 8 * (size_t)(round % 3);
        const size_t len = start_round("GCM", round) - 15;
        const uint32_t aad_len = (uint32_t)random_below(100);
        const size_t tag_len = 12 + random_below(5);
        const size_t end = aad_len + len;
        const int socket = open_algorithm("aead", "gcm-aria-fastaria", key_len, tag_len);
        fastaria_gcm_key k;
        memcpy(expected, plain, aad_len);
        CHECK_OK(fastaria_gcm_key_init(&k, key, key_len));
        CHECK_OK(fastaria_gcm_seal(&k, iv, 12, plain, aad_len, expected + aad_len, plain + aad_len,
                                   len, expected + end, tag_len));

        CHECK_OK(request(socket, ALG_OP_ENCRYPT, 12, aad_len, plain, end, end + tag_len));
        CHECK_BYTES(got, expected, end + tag_len);
        CHECK_OK(request(socket, ALG_OP_DECRYPT, 12, aad_len, expected, end + tag_len, end));
        CHECK_BYTES(got, plain, end);
        expected[random_below(end + tag_len)] ^= 1;
        CHECK_INT(request(socket, ALG_OP_DECRYPT, 12, aad_len, expected, end + tag_len, end),
                  EBADMSG);
        close(socket);
    }
}

/* The single block, through one of the kernel's templates. */
static void test_cmac(void)
{
    const size_t len = start_round("CMAC", 1);
    const int socket = open_algorithm("hash", "cmac(aria-fastaria)", 24, 0);
    fastaria_key k;
    CHECK_OK(fastaria_key_init(&k, key, 24));
    CHECK_INT(write(socket, plain, len), len);
    CHECK_INT(read(socket, got, 16), 16);
    CHECK_OK(fastaria_cmac_verify(&k, plain, len, got, 16));
    close(socket);
}

static int verdict_on(const char *name, size_t key_len, uint32_t operation, size_t len)
{
    const int socket = open_algorithm("skcipher", name, key_len, 0);
    const int error = request(socket, operation, 16, 0, plain, len, len);
    close(socket);
    return error;
}

static void test_refusals(void)
{
    static const size_t bad_key_lengths[] = {2, 15, 17, 33, 40};
    start_round("refusals", 1);
    for (size_t i = 0; i < sizeof bad_key_lengths / sizeof *bad_key_lengths; i++) {
        CHECK_INT(open_algorithm("skcipher", "ctr(aria)", bad_key_lengths[i], 0), -1);
        CHECK_INT(open_algorithm("skcipher", "xts(aria)", bad_key_lengths[i], 0), -1);
        CHECK_INT(open_algorithm("aead", "gcm(aria)", bad_key_lengths[i], 0), -1);
    }
    CHECK_INT(verdict_on("cbc(aria)", 16, ALG_OP_ENCRYPT, 17), EINVAL);
    CHECK_INT(verdict_on("xts(aria)", 32, ALG_OP_ENCRYPT, 15), EINVAL);
    memcpy(key + 16, key, 16);
    CHECK_INT(verdict_on("xts(aria)", 32, ALG_OP_ENCRYPT, 512), EINVAL);
    CHECK_INT(verdict_on("xts(aria)", 32, ALG_OP_DECRYPT, 512), 0);
}

/* ---- Kernel TLS ---- */

static void connect_pair(int ends[2])
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t len = sizeof address;
    const int listener = socket(AF_INET, SOCK_STREAM, 0);
    ends[0] = socket(AF_INET, SOCK_STREAM, 0);
    CHECK(listener >= 0 && ends[0] >= 0);
    CHECK_OK(bind(listener, (struct sockaddr *)&address, len));
    CHECK_OK(listen(listener, 1));
    CHECK_OK(getsockname(listener, (struct sockaddr *)&address, &len));
    CHECK_OK(connect(ends[0], (struct sockaddr *)&address, len));
    ends[1] = accept(listener, NULL, NULL);
    CHECK(ends[1] >= 0);
    close(listener);
}

/* The nonce is iv[0..12), and records are numbered from 0. */
static void start_tls(int socket, int direction)
{
    struct tls12_crypto_info_aria_gcm_256 info = {
        .info = {TLS_1_2_VERSION, TLS_CIPHER_ARIA_GCM_256}};
    memcpy(info.key, key, sizeof info.key);
    memcpy(info.salt, iv, sizeof info.salt);
    memcpy(info.iv, iv + sizeof info.salt, sizeof info.iv);
    CHECK(setsockopt(socket, SOL_TCP, TCP_ULP, "tls", 3) == 0 || errno == EEXIST);
    CHECK_OK(setsockopt(socket, SOL_TLS, direction, &info, sizeof info));
}

static void test_tls_exchange(void)
{
    int ends[2];
    start_round("kTLS", 0);
    connect_pair(ends);
    for (int end = 0; end < 2; end++) {
        start_tls(ends[end], TLS_TX);
        start_tls(ends[end], TLS_RX);
    }
    for (int round = 0; round < ROUNDS; round++) {
        const size_t len = 1 + random_below(LONGEST);
        random_fill(plain, len);
        CHECK_INT(send(ends[round % 2], plain, len, 0), len);
        CHECK_INT(recv(ends[1 - round % 2], got, len, MSG_WAITALL), len);
        CHECK_BYTES(got, plain, len);
    }
}

/* Two ends that agree could both be wrong, so the library opens a record off the wire. */
static void test_tls_record(void)
{
    enum { LEN = 5000, HEADER = 5, EXPLICIT = 8, RECORD = HEADER + EXPLICIT + LEN + 16 };
    const uint8_t aad[13] = {[8] = 23, 3, 3, LEN >> 8, LEN & 0xff};
    uint8_t *text = got + HEADER + EXPLICIT;
    fastaria_gcm_key k;
    int ends[2];
    start_round("a kTLS record", 0);
    random_fill(plain, LEN);
    connect_pair(ends);
    start_tls(ends[0], TLS_TX);
    CHECK_INT(send(ends[0], plain, LEN, 0), LEN);
    CHECK_INT(recv(ends[1], got, RECORD, MSG_WAITALL), RECORD);
    CHECK_OK(fastaria_gcm_key_init(&k, key, 32));
    CHECK_OK(fastaria_gcm_open(&k, iv, 12, aad, sizeof aad, text, text, LEN, text + LEN, 16));
    CHECK_BYTES(text, plain, LEN);
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        {"plain", test_plain_modes},
        {"gcm", test_gcm},
        {"cmac", test_cmac},
        {"refusals", test_refusals},
        {"tls-exchange", test_tls_exchange},
        {"tls-record", test_tls_record},
    };
    /* The one back end that shares no kernel of ARIA with the module. */
    CHECK_OK(fastaria_backend_select("table"));
    return test_main(argc, argv, tests, sizeof tests / sizeof *tests);
}
