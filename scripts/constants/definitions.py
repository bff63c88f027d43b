"""ARIA's and AES's building blocks, computed from their definitions."""

from collections.abc import Callable, Sequence

Bytes = Sequence[int]


def multiply(a: int, b: int) -> int:
    """The product in GF(2^8), modulo x^8 + x^4 + x^3 + x + 1."""
    product = 0
    for i in range(8):
        product ^= a * (b >> i & 1)
        a = a << 1 ^ 0x11B * (a >> 7)
    return product


def power(x: int, n: int) -> int:
    result = 1
    for bit in f"{n:b}":
        result = multiply(multiply(result, result), x if bit == "1" else 1)
    return result


def table(function: Callable[[int], int]) -> list[int]:
    return [function(x) for x in range(256)]


def inverse(permutation: Bytes) -> list[int]:
    return [list(permutation).index(y) for y in range(len(permutation))]


def affine(rows: str, constant: int) -> list[int]:
    """x -> Mx + c. The first row and the first column of M belong to the lowest bit."""
    masks = [int(row[::-1], 2) for row in rows.split()]
    return table(
        lambda x: sum((x & m).bit_count() % 2 << i for i, m in enumerate(masks)) ^ constant
    )


INVERT = table(lambda x: power(x, 254))

_A = affine("10001111 11000111 11100011 11110001 11111000 01111100 00111110 00011111", 0x63)
_B = affine("01011110 00111101 11010111 10011101 00101100 10000001 01011101 11010011", 0xE2)

# S1 is also AES's S-box. RFC 5794 calls these four SB1 to SB4.
S1 = table(lambda x: _A[INVERT[x]])
S2 = table(lambda x: _B[power(x, 247)])
X1 = inverse(S1)
X2 = inverse(S2)
SBOXES = (S1, S2, X1, X2)

# x^247 is the inverse of x, to the eighth power, which is linear. So both S1 and S2 are an affine
# map of the inverse.
S1_OF_INVERSE = table(lambda x: S1[INVERT[x]])
S2_OF_INVERSE = table(lambda x: S2[INVERT[x]])

# The diffusion layer A: output byte i is the sum of these input bytes. It is its own inverse.
DIFFUSION = (
    (3, 4, 6, 8, 9, 13, 14),
    (2, 5, 7, 8, 9, 12, 15),
    (1, 4, 6, 10, 11, 12, 15),
    (0, 5, 7, 10, 11, 13, 14),
    (0, 2, 5, 8, 11, 14, 15),
    (1, 3, 4, 9, 10, 14, 15),
    (0, 2, 7, 9, 10, 12, 13),
    (1, 3, 6, 8, 11, 12, 13),
    (0, 1, 4, 7, 10, 13, 15),
    (0, 1, 5, 6, 11, 12, 14),
    (2, 3, 5, 6, 8, 13, 15),
    (2, 3, 4, 7, 9, 12, 14),
    (1, 2, 6, 7, 9, 11, 12),
    (0, 3, 6, 7, 8, 10, 13),
    (0, 3, 4, 5, 9, 11, 14),
    (1, 2, 4, 5, 8, 10, 15),
)


def _key_constants() -> list[bytes]:
    """C1, C2 and C3: the first 384 bits of the fraction of 1/pi, with pi by Machin's formula."""
    one = 1 << 448

    def arctan_of_inverse(n: int) -> int:
        return sum((-1) ** (k % 2) * (one // n ** (2 * k + 1) // (2 * k + 1)) for k in range(100))

    pi = 16 * arctan_of_inverse(5) - 4 * arctan_of_inverse(239)
    bits = ((one << 384) // pi).to_bytes(48, "big")
    return [bits[i : i + 16] for i in (0, 16, 32)]


KEY_CONSTANTS = _key_constants()
