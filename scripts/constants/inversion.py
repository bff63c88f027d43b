"""A circuit that inverts in GF(2^8), by way of its subfields GF(2^4) and GF(2^2).

Over a subfield of half its bits, x has two coordinates, and 1/x is x's conjugate over x's norm.
The norm takes one product of the coordinates and lies in the subfield, where it is inverted the
same way. Two more products divide by it. A product, by Karatsuba, ANDs the same linear forms of
each factor: 9 in GF(2^4), 3 in GF(2^2).

A signal is its truth table over all 256 values of x, so the XORs between the ANDs are found by
solving linear equations. The first and the last XORs are left to the S-boxes, which merge them
with their affine maps.
"""

import itertools
from collections.abc import Sequence
from functools import cache, reduce

from definitions import INVERT, multiply, power, table
from linear import combine, express, independent, xor_program

GENERATOR = 3


class Circuit:
    """Gates on named signals, as C statements."""

    def __init__(self, inputs: dict[int, str], prefix: str = "t") -> None:
        self.names = dict(inputs)
        self.prefix = prefix
        self.lines: list[str] = []

    def gate(self, a: int, operator: str, b: int) -> int:
        signal = a & b if operator == "&" else a ^ b
        if signal not in self.names:
            self.names[signal] = name = f"{self.prefix}{len(self.lines)}"
            self.lines.append(f"const wire {name} = {self.names[a]} {operator} {self.names[b]};")
        return signal

    def products(self, left: Sequence[int], right: Sequence[int]) -> list[int]:
        return [self.gate(a, "&", b) for a, b in zip(left, right, strict=True)]

    def sums(self, terms: Sequence[int], targets: Sequence[int], tries: int = 20) -> None:
        for a, b in xor_program([express(terms, target) for target in targets], tries):
            self.gate(combine(terms, a), "^", combine(terms, b))


def planes(values: Sequence[int]) -> list[int]:
    """The eight signals of a byte that depends on x."""
    return [sum((y >> i & 1) << x for x, y in enumerate(values)) for i in range(8)]


@cache
def _traces(degree: int) -> list[int]:
    return table(lambda y: reduce(int.__xor__, (power(y, 1 << i) for i in range(degree))))


def forms(values: Sequence[int], degree: int, factors: Sequence[int]) -> list[int]:
    """For each factor, the trace of its product with a value in GF(2^degree)."""
    trace = _traces(degree)
    return [planes([trace[multiply(factor, y)] for y in values])[0] for factor in factors]


def scaled(factor: int, factors: Sequence[int]) -> list[int]:
    return [multiply(factor, other) for other in factors]


def lightest(terms: Sequence[int], signals: Sequence[int]) -> list[int]:
    """The basis of the span of `signals` that takes the fewest `terms`."""
    basis = independent(signals)
    selections = [express(terms, s) for s in basis]
    span = [combine(selections, n) for n in range(1, 1 << len(basis))]
    return [combine(terms, s) for s in independent(sorted(span, key=int.bit_count))]


KARATSUBA_4 = [power(GENERATOR, 85 * i) for i in range(3)]
COSETS_16 = [power(GENERATOR, 51 * i) for i in range(5)]
KARATSUBA_16 = [factor for coset in COSETS_16[:3] for factor in scaled(coset, KARATSUBA_4)]

X = planes(range(256))
NORM_16 = table(lambda x: power(x, 17))
NORM_4 = table(lambda x: power(x, 85))


def _norm_terms(left: Sequence[int], right: Sequence[int], norm: Sequence[int]) -> list[int]:
    """What the bits of a norm need besides the products: squares, which are linear."""
    linear = independent([*left, *right])
    terms = linear + [a & b for a, b in zip(left, right, strict=True)]
    return [combine(linear, express(terms, bit) % (1 << len(linear))) for bit in norm]


def _invert_norm(circuit: Circuit, norm: list[int], cosets: tuple[int, int]) -> list[int]:
    """From four bits of the norm in GF(2^4) to Karatsuba's forms of its inverse."""
    left, right = (forms(NORM_16, 4, scaled(coset, KARATSUBA_4)) for coset in cosets)
    small = forms([INVERT[y] for y in NORM_4], 2, KARATSUBA_4)
    circuit.sums(norm, left + right)
    circuit.sums(circuit.products(left, right) + independent(left + right), small)
    quotients = circuit.products(left, small) + circuit.products(right, small)
    inverse = forms([INVERT[y] for y in NORM_16], 4, KARATSUBA_16)
    circuit.sums(quotients, inverse)
    return inverse


def _build(cosets: tuple[int, int]) -> tuple[list[int], Circuit, list[int]]:
    left, right = (forms(range(256), 8, scaled(a, KARATSUBA_16)) for a in (1, GENERATOR))
    norm_forms = forms(NORM_16, 4, [f for coset in cosets for f in scaled(coset, KARATSUBA_4)])
    norm = independent(norm_forms)
    squares = _norm_terms(left, right, norm)
    inputs = list(dict.fromkeys(left + right + squares))

    circuit = Circuit({s: f"in[{i}]" for i, s in enumerate(inputs)})
    circuit.sums(circuit.products(left, right) + squares, norm)
    inverse = _invert_norm(circuit, norm, cosets)
    return inputs, circuit, circuit.products(left, inverse) + circuit.products(right, inverse)


# INPUTS are linear in x, and the bits of 1/x are linear in OUTPUTS.
INPUTS, CORE, OUTPUTS = min(
    map(_build, itertools.combinations(COSETS_16, 2)), key=lambda built: len(built[1].lines)
)
