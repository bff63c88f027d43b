/* All sixteen bytes pass through one inversion circuit together. What tells their S-boxes apart is
 * an affine map on either side, whose matrix differs from byte to byte.
 *
 * In between, one word holds every byte's low nibble and another every high nibble. A wire is such
 * a word, shifted: the lowest bit of each nibble counts, and the others are ignored. */
#include "base/substitute.h"

typedef uint64_t wire;

#include "base/circuits/mixed.h"

#define EACH_NIBBLE UINT64_C(0x1111111111111111)

/* From halves to low and high nibbles, or back. */
FA_INLINE struct fa_halves regroup(struct fa_halves x)
{
    const uint64_t moved = (x.first >> 4 ^ x.second) & UINT64_C(0x0f0f0f0f0f0f0f0f);
    return (struct fa_halves){x.first ^ moved << 4, x.second ^ moved};
}

FA_INLINE void to_wires(wire x[8], struct fa_halves nibbles)
{
    FA_UNROLL
    for (unsigned i = 0; i < 4; i++) {
        x[i] = nibbles.first >> i;
        x[i + 4] = nibbles.second >> i;
    }
}

/* `map` holds the matrices' eight columns, then their constants. */
FA_INLINE struct fa_halves apply(const uint64_t map[9][2], const wire x[8])
{
    struct fa_halves sums[2] = {{map[8][0], map[8][1]}, {0, 0}};
    FA_UNROLL
    for (unsigned i = 0; i < 8; i++) {
        /* Adding 7 spreads a bit over its nibble, as 0111 or 1000, in one instruction. */
        const uint64_t select = (x[i] & EACH_NIBBLE) + 7 * EACH_NIBBLE;
        sums[i / 4].first ^= select & map[i][0];
        sums[i / 4].second ^= select & map[i][1];
    }
    return (struct fa_halves){sums[0].first ^ sums[1].first, sums[0].second ^ sums[1].second};
}

struct fa_halves fa_substitute(struct fa_halves block, enum fa_layer layer)
{
    wire x[8];
    to_wires(x, regroup(block));
    to_wires(x, apply(layer_maps[layer][0], x));
    circuit_invert(x);
    return regroup(apply(layer_maps[layer][1], x));
}
