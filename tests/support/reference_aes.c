/* FIPS 197's cipher. Byte r + 4c of a block is row r of column c. */
#include "support/reference.h"

#include <string.h>

struct reference_key reference_aes_key(const uint8_t *bytes, size_t len)
{
    const size_t Nk = len / 4;
    struct reference_key key = {.rounds = Nk + 6};
    uint8_t w[60][4];
    uint8_t Rcon = 1;
    memcpy(w, bytes, len);
    for (size_t i = Nk; i < 4 * (key.rounds + 1); i++) {
        for (size_t r = 0; r < 4; r++) {
            uint8_t temp = w[i - 1][r];
            if (i % Nk == 0)
                temp = reference_sb1(w[i - 1][(r + 1) % 4]) ^ (r == 0 ? Rcon : 0);
            else if (Nk > 6 && i % Nk == 4)
                temp = reference_sb1(temp);
            w[i][r] = w[i - Nk][r] ^ temp;
        }
        if (i % Nk == 0)
            Rcon = reference_multiply8(Rcon, 2);
    }
    memcpy(key.ek, w, 16 * (key.rounds + 1));
    return key;
}

static block sub_bytes_and_shift_rows(block s)
{
    block next;
    for (size_t c = 0; c < 4; c++)
        for (size_t r = 0; r < 4; r++)
            next.x[r + 4 * c] = reference_sb1(s.x[r + 4 * ((c + r) % 4)]);
    return next;
}

static block mix_columns(block s)
{
    block next;
    for (size_t c = 0; c < 4; c++) {
        const uint8_t *column = &s.x[4 * c];
        for (size_t r = 0; r < 4; r++)
            next.x[r + 4 * c] = reference_multiply8(column[r], 2) ^
                                reference_multiply8(column[(r + 1) % 4], 3) ^ column[(r + 2) % 4] ^
                                column[(r + 3) % 4];
    }
    return next;
}

block reference_aes_encrypt(const struct reference_key *key, block p)
{
    block state = block_xor(p, key->ek[0]);
    for (size_t round = 1; round < key->rounds; round++)
        state = block_xor(mix_columns(sub_bytes_and_shift_rows(state)), key->ek[round]);
    return block_xor(sub_bytes_and_shift_rows(state), key->ek[key->rounds]);
}
