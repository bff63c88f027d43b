"""The GPU kernels' tables."""

import c
from definitions import DIFFUSION, KEY_CONSTANTS, S1, SBOXES, X1, multiply

PATH = "src/engine/gpu/kernels/constants.h"


def words(name: str, about: str, columns: list[list[int]]) -> str:
    entries = [int.from_bytes(bytes(row), "little") for row in zip(*columns, strict=True)]
    return f"/* {about} */\nCONSTANT u32 {name}[256] = {c.initializer(entries, 8)};\n"


def mixed(sbox: list[int], factors: tuple[int, ...]) -> list[list[int]]:
    return [[multiply(s, factor) for s in sbox] for factor in factors]


def files() -> dict[str, str]:
    reach = "".join(
        f"#define REACH_{n} 0x{sum(1 << i for i in DIFFUSION[n]):04x}\n" for n in (7, 14, 15)
    )
    constants = [
        [int.from_bytes(k[i : i + 4], "big") for i in range(0, 16, 4)] for k in KEY_CONSTANTS
    ]
    parts = [
        f"/* The bytes that ARIA's diffusion layer spreads byte n to, a bit for each. */\n{reach}",
        "/* C1 to C3 of ARIA's key schedule, in big-endian words. */\n"
        f"CONSTANT u32 aria_key_constants[3][4] = {c.initializer(constants, 8)};\n",
        words("aria_sboxes", "S1, S2, X1 and X2, from the low byte up.", list(SBOXES)),
        words(
            "aes_encrypt_table",
            "SubBytes and MixColumns of a column's first byte.",
            mixed(S1, (2, 1, 1, 3)),
        ),
        words("aes_decrypt_table", "Their inverses.", mixed(X1, (14, 9, 13, 11))),
    ]
    return {PATH: c.header(PATH, "The GPU kernels' tables.", "\n".join(parts), includes="")}
