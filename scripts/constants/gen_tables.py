"""The key schedule's constants, and the tables of the `table` back end."""

import c
from definitions import KEY_CONSTANTS, SBOXES


def files() -> dict[str, str]:
    constants = c.array("aria_key_constants", [list(k) for k in KEY_CONSTANTS])
    spread = [[y * (0x01010101 ^ 1 << 8 * i) for y in sbox] for i, sbox in enumerate(SBOXES)]
    about_tables = "SB1 to SB4. Table i has its S-box's value in every byte of a word but byte i."
    headers = {
        "src/aria/key_constants.h": ("C1, C2 and C3 of RFC 5794.", constants),
        "src/aria/tables.h": (about_tables, c.array("aria_tables", spread, 32)),
    }
    return {path: c.header(path, about, body) for path, (about, body) in headers.items()}
