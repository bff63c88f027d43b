/* RFC 5794, section 2, under its own names. */
#include "support/reference.h"

#include <string.h>

static uint8_t SB1[256], SB2[256], SB3[256], SB4[256];

block block_from(const uint8_t bytes[16])
{
    block b;
    memcpy(b.x, bytes, 16);
    return b;
}

block block_xor(block a, block b)
{
    for (size_t i = 0; i < 16; i++)
        a.x[i] ^= b.x[i];
    return a;
}

block block_add(block a, uint64_t n, size_t width)
{
    unsigned carry = 0;
    for (size_t i = 16; i-- > 16 - width; n >>= 8, carry >>= 8) {
        carry += a.x[i] + (unsigned)(n & 0xff);
        a.x[i] = (uint8_t)carry;
    }
    return a;
}

uint8_t reference_multiply8(uint8_t a, uint8_t b)
{
    uint8_t product = 0;
    for (; b != 0; b >>= 1, a = (uint8_t)(a << 1 ^ (a & 0x80 ? 0x1b : 0)))
        if (b & 1)
            product ^= a;
    return product;
}

/* The matrix is given by its columns, the lowest bit's first. */
static uint8_t affine(const uint8_t columns[8], uint8_t x, uint8_t constant)
{
    for (size_t i = 0; i < 8; i++)
        if (x >> i & 1)
            constant ^= columns[i];
    return constant;
}

/* The RFC prints these tables. The ARIA specification defines them: SB1 is an affine map of x^-1,
 * SB2 one of x^247, and SB3 and SB4 are their inverses. 3 generates the field, so x = 3^i. */
__attribute__((constructor)) static void make_sboxes(void)
{
    static const uint8_t A[8] = {0x1f, 0x3e, 0x7c, 0xf8, 0xf1, 0xe3, 0xc7, 0x8f};
    static const uint8_t B[8] = {0xac, 0xc5, 0x12, 0xcf, 0x5b, 0x5f, 0x85, 0xee};
    uint8_t power[255] = {1};
    for (size_t i = 1; i < 255; i++)
        power[i] = reference_multiply8(power[i - 1], 3);

    SB1[0] = 0x63;
    SB2[0] = 0xe2;
    for (size_t i = 0; i < 255; i++) {
        SB1[power[i]] = affine(A, power[i * 254 % 255], SB1[0]);
        SB2[power[i]] = affine(B, power[i * 247 % 255], SB2[0]);
    }
    for (size_t x = 0; x < 256; x++)
        SB3[SB1[x]] = SB4[SB2[x]] = (uint8_t)x;
}

uint8_t reference_sb1(uint8_t x)
{
    return SB1[x];
}

/* 2.4.2. Substitution layers. */
static block substitute(block b, const uint8_t *s0, const uint8_t *s1, const uint8_t *s2,
                        const uint8_t *s3)
{
    for (size_t i = 0; i < 16; i += 4) {
        b.x[i] = s0[b.x[i]];
        b.x[i + 1] = s1[b.x[i + 1]];
        b.x[i + 2] = s2[b.x[i + 2]];
        b.x[i + 3] = s3[b.x[i + 3]];
    }
    return b;
}

static block SL1(block b)
{
    return substitute(b, SB1, SB2, SB3, SB4);
}

static block SL2(block b)
{
    return substitute(b, SB3, SB4, SB1, SB2);
}

/* 2.4.3. Diffusion layer. */
static block A(block b)
{
    const uint8_t *x = b.x;
    return (block){{
        x[3] ^ x[4] ^ x[6] ^ x[8] ^ x[9] ^ x[13] ^ x[14],
        x[2] ^ x[5] ^ x[7] ^ x[8] ^ x[9] ^ x[12] ^ x[15],
        x[1] ^ x[4] ^ x[6] ^ x[10] ^ x[11] ^ x[12] ^ x[15],
        x[0] ^ x[5] ^ x[7] ^ x[10] ^ x[11] ^ x[13] ^ x[14],
        x[0] ^ x[2] ^ x[5] ^ x[8] ^ x[11] ^ x[14] ^ x[15],
        x[1] ^ x[3] ^ x[4] ^ x[9] ^ x[10] ^ x[14] ^ x[15],
        x[0] ^ x[2] ^ x[7] ^ x[9] ^ x[10] ^ x[12] ^ x[13],
        x[1] ^ x[3] ^ x[6] ^ x[8] ^ x[11] ^ x[12] ^ x[13],
        x[0] ^ x[1] ^ x[4] ^ x[7] ^ x[10] ^ x[13] ^ x[15],
        x[0] ^ x[1] ^ x[5] ^ x[6] ^ x[11] ^ x[12] ^ x[14],
        x[2] ^ x[3] ^ x[5] ^ x[6] ^ x[8] ^ x[13] ^ x[15],
        x[2] ^ x[3] ^ x[4] ^ x[7] ^ x[9] ^ x[12] ^ x[14],
        x[1] ^ x[2] ^ x[6] ^ x[7] ^ x[9] ^ x[11] ^ x[12],
        x[0] ^ x[3] ^ x[6] ^ x[7] ^ x[8] ^ x[10] ^ x[13],
        x[0] ^ x[3] ^ x[4] ^ x[5] ^ x[9] ^ x[11] ^ x[14],
        x[1] ^ x[2] ^ x[4] ^ x[5] ^ x[8] ^ x[10] ^ x[15],
    }};
}

/* 2.4.1. Round functions, odd and even. */
static block FO(block D, block RK)
{
    return A(SL1(block_xor(D, RK)));
}

static block FE(block D, block RK)
{
    return A(SL2(block_xor(D, RK)));
}

static block rotate_right(block b, size_t bits)
{
    block rotated;
    for (size_t i = 0; i < 16; i++) {
        const unsigned pair = (unsigned)b.x[(i + 15) % 16] << 8 | b.x[i];
        rotated.x[(i + bits / 8) % 16] = (uint8_t)(pair >> bits % 8);
    }
    return rotated;
}

/* 2.2. Key scheduling part. */
struct reference_key reference_aria_key(const uint8_t *bytes, size_t len)
{
    static const uint8_t C[3][17] = {
        "\x51\x7c\xc1\xb7\x27\x22\x0a\x94\xfe\x13\xab\xe8\xfa\x9a\x6e\xe0",
        "\x6d\xb1\x4a\xcc\x9e\x21\xc8\x20\xff\x28\xb1\xd5\xef\x5d\xe2\xb0",
        "\xdb\x92\x37\x1d\x21\x26\xe9\x70\x03\x24\x97\x75\x04\xe8\xc9\x0e",
    };
    static const size_t rotations[5] = {19, 31, 128 - 61, 128 - 31, 128 - 19};

    const size_t size = (len - 16) / 8;
    const size_t n = 12 + 2 * size;
    const block CK1 = block_from(C[size]);
    const block CK2 = block_from(C[(size + 1) % 3]);
    const block CK3 = block_from(C[(size + 2) % 3]);
    const block KL = block_from(bytes);
    block KR = {{0}};
    memcpy(KR.x, bytes + 16, len - 16);

    struct reference_key key = {.rounds = n};
    block *W = key.w;
    W[0] = KL;
    W[1] = block_xor(FO(W[0], CK1), KR);
    W[2] = block_xor(FE(W[1], CK2), W[0]);
    W[3] = block_xor(FO(W[2], CK3), W[1]);

    for (size_t i = 0; i <= n; i++)
        key.ek[i] = block_xor(W[i % 4], rotate_right(W[(i + 1) % 4], rotations[i / 4]));
    for (size_t i = 0; i <= n; i++)
        key.dk[i] = i == 0 || i == n ? key.ek[n - i] : A(key.ek[n - i]);
    return key;
}

/* 2.3. Data randomizing part. */
block reference_aria_rounds(const block *keys, size_t count, block p)
{
    for (size_t i = 0; i < count; i++)
        p = i % 2 == 0 ? FO(p, keys[i]) : FE(p, keys[i]);
    return p;
}

static block randomize(const block *keys, size_t n, block p)
{
    p = reference_aria_rounds(keys, n - 1, p);
    return block_xor(SL2(block_xor(p, keys[n - 1])), keys[n]);
}

block reference_aria_encrypt(const struct reference_key *key, block p)
{
    return randomize(key->ek, key->rounds, p);
}

block reference_aria_decrypt(const struct reference_key *key, block c)
{
    return randomize(key->dk, key->rounds, c);
}
