"""The S-boxes of the `portable` back end: affine maps around one inversion circuit."""

from collections.abc import Sequence
from typing import NamedTuple

import c
from definitions import INVERT, S1_OF_INVERSE, S2_OF_INVERSE, inverse, multiply, power, table
from inversion import CORE, INPUTS, OUTPUTS, Circuit, X, lightest, planes
from linear import combine, express, independent, xor_program

IDENTITY = list(range(256))
UNITS = [1 << i for i in range(8)]


class Box(NamedTuple):
    """x -> after[1 / before[x]], where both tables are affine."""

    before: Sequence[int]
    after: Sequence[int]


BOXES = (
    Box(IDENTITY, S1_OF_INVERSE),
    Box(IDENTITY, S2_OF_INVERSE),
    Box(inverse(S1_OF_INVERSE), IDENTITY),
    Box(inverse(S2_OF_INVERSE), IDENTITY),
)

# The core's inputs as sums of the bits of x, and the bits of 1/x as sums of its outputs.
INPUT_SUMS = [express(X, signal) for signal in INPUTS]
INVERSE_SUMS = [express(OUTPUTS, signal) for signal in planes(INVERT)]
SQUARINGS = [[power(x, 1 << k) for x in range(256)] for k in range(8)]


def rows(columns: Sequence[int]) -> list[int]:
    return [sum((column >> i & 1) << n for n, column in enumerate(columns)) for i in range(8)]


def top_sums(box: Box, factor: int, k: int) -> list[int]:
    columns = [multiply(factor, SQUARINGS[k][box.before[u] ^ box.before[0]]) for u in UNITS]
    return [combine(rows(columns), selection) for selection in INPUT_SUMS]


def bottom_sums(box: Box, factor: int, k: int) -> list[int]:
    columns = [box.after[SQUARINGS[-k][multiply(factor, u)]] ^ box.after[0] for u in UNITS]
    return [combine(INVERSE_SUMS, row) for row in rows(columns)]


def cheapest_sums(box: Box) -> tuple[list[int], list[int]]:
    """The core may as well invert factor * x^(2^k), which gives 2040 ways to wire up a box."""
    ways = [(factor, k) for factor in range(1, 256) for k in range(8)]
    ways.sort(key=lambda way: sum(s.bit_count() for s in bottom_sums(box, *way)))
    wirings = [(top_sums(box, *way), bottom_sums(box, *way)) for way in ways[:40]]
    return min(wirings, key=lambda wiring: sum(len(xor_program(sums, 2)) for sums in wiring))


def xors(terms: Sequence[str], prefix: str, sums: Sequence[int]) -> tuple[list[str], list[str]]:
    """Statements that compute the sums, and the name of each."""
    circuit = Circuit({1 << i: term for i, term in enumerate(terms)}, prefix)
    circuit.sums([1 << i for i in range(len(terms))], sums, tries=40)
    return circuit.lines, [circuit.names[s] for s in sums]


def function(name: str, top: Sequence[int], bottom: Sequence[int], flips: tuple[int, int]) -> str:
    """`flips` holds the constants that are added before and after."""
    before, after = (["~" * (flip >> i & 1) for i in range(8)] for flip in flips)
    top_lines, inputs = xors([f"x{i}" for i in range(8)], "a", top)
    bottom_lines, outputs = xors([f"out[{i}]" for i in range(len(OUTPUTS))], "b", bottom)
    lines = [
        "const wire " + ", ".join(f"x{i} = {before[i]}x[{i}]" for i in range(8)) + ";",
        *top_lines,
        f"wire out[{len(OUTPUTS)}];",
        f"inversion_core(out, (const wire[]){{{', '.join(inputs)}}});",
        *bottom_lines,
        *(f"x[{i}] = {after[i]}{output};" for i, output in enumerate(outputs)),
    ]
    return f"FA_INLINE void {name}(wire x[8])\n{{\n" + "\n".join(lines) + "\n}\n"


def core() -> str:
    stores = [f"out[{i}] = {CORE.names[signal]};" for i, signal in enumerate(OUTPUTS)]
    arguments = f"wire out[{len(OUTPUTS)}], const wire in[{len(INPUTS)}]"
    body = "\n".join(CORE.lines + stores)
    return f"FA_INLINE void inversion_core({arguments})\n{{\n{body}\n}}\n"


def sliced_boxes() -> str:
    return "\n".join(
        function(f"circuit_sb{n}", *cheapest_sums(box), (list(box.before).index(0), box.after[0]))
        for n, box in enumerate(BOXES, 1)
    )


# Bytes whose S-boxes differ share a bare inversion, in whichever bases make it shortest.
BARE_IN = independent(INPUTS)
BARE_OUT = lightest(OUTPUTS, planes(INVERT))


def coordinates(basis: Sequence[int]) -> list[int]:
    return table(lambda x: sum((signal >> x & 1) << i for i, signal in enumerate(basis)))


def nibble_map(maps: Sequence[Sequence[int]]) -> list[list[int]]:
    """The table with which base/substitute.c applies maps[i] to byte i of each word."""

    def spread(values: Sequence[int]) -> list[int]:
        halves = [bytes((value >> shift & 15) * 0x11 for value in values) for shift in (0, 4)]
        return [int.from_bytes(half * 2, "little") for half in halves]

    columns = [[m[u] ^ m[0] for m in maps] for u in UNITS]
    # The selecting masks have three bits in four inverted, which the constant makes up for.
    constant = [m[0] ^ (m[255] ^ m[0]) & 0x77 for m in maps]
    return [spread(values) for values in [*columns, constant]]


def layer_maps(boxes: Sequence[Box]) -> c.Nested:
    into, inverse_of = coordinates(BARE_IN), inverse(coordinates(BARE_OUT))
    before = nibble_map([[into[y] for y in box.before] for box in boxes])
    after = nibble_map([[box.after[INVERT[x]] for x in inverse_of] for box in boxes])
    return [before, after]


def mixed_boxes() -> str:
    top = [express(BARE_IN, signal) for signal in INPUTS]
    bottom = [express(OUTPUTS, signal) for signal in BARE_OUT]
    layers = (BOXES, BOXES[2:] + BOXES[:2], BOXES[:1] * 4)  # as in `enum fa_layer`
    maps = c.array("layer_maps", [layer_maps(boxes) for boxes in layers], 64)
    return function("circuit_invert", top, bottom, (0, 0)) + "\n" + maps


def files() -> dict[str, str]:
    uses_core = '#include "base/circuits/inversion.h"'
    headers = {
        "inversion": (
            "The nonlinear middle of inversion in GF(2^8), on the includer's type `wire`.",
            core(),
            '#include "base/bytes.h"',
        ),
        "sliced": ("SB1 to SB4 of RFC 5794. x[i] is bit i.", sliced_boxes(), uses_core),
        "mixed": (
            "A bare inversion, and the maps that make S-boxes of it.",
            mixed_boxes(),
            uses_core,
        ),
    }
    paths = {f"src/base/circuits/{name}.h": parts for name, parts in headers.items()}
    return {path: c.header(path, *parts) for path, parts in paths.items()}
