"""Linear algebra over GF(2), and short XOR programs. A vector is an int."""

import itertools
import random
from collections.abc import Iterable, Sequence

# Each step XORs two vectors, which are inputs or the results of earlier steps.
Program = list[tuple[int, int]]


def bits(vector: int) -> list[int]:
    return [i for i in range(vector.bit_length()) if vector >> i & 1]


def combine(vectors: Sequence[int], selection: int) -> int:
    total = 0
    for i in bits(selection):
        total ^= vectors[i]
    return total


def solve(vectors: Sequence[int], target: int) -> int | None:
    """A selection of `vectors` that sums to `target`, or None."""
    rows: list[tuple[int, int]] = []
    for i, vector in enumerate([*vectors, target]):
        rest, selection = vector, 1 << i
        for row, parts in rows:
            if rest ^ row < rest:
                rest, selection = rest ^ row, selection ^ parts
        if rest:
            rows.append((rest, selection))
    return None if rest else selection ^ 1 << len(vectors)


def express(vectors: Sequence[int], target: int) -> int:
    selection = solve(vectors, target)
    if selection is None:
        raise ValueError("the target is outside the span")
    return selection


def independent(vectors: Iterable[int]) -> list[int]:
    """The first basis among `vectors`."""
    basis: list[int] = []
    for vector in vectors:
        if solve(basis, vector) is None:
            basis.append(vector)
    return basis


def _share_pairs(targets: Sequence[int], chance: random.Random) -> Program:
    """Paar's heuristic: add the two terms that occur together most often."""
    users = {
        1 << i: sum((t >> i & 1) << n for n, t in enumerate(targets))
        for i in range(max(targets).bit_length())
    }
    program: Program = []
    while True:
        pairs = itertools.combinations([term for term in users if users[term]], 2)
        scored = [((users[a] & users[b]).bit_count(), chance.random(), a, b) for a, b in pairs]
        count, _, a, b = max(scored, default=(0, 0.0, 0, 0))
        if count == 0:
            return program
        program.append((a, b))
        users[a ^ b] = users[a] & users[b]
        users[a] ^= users[a ^ b]
        users[b] ^= users[a ^ b]


def _close_distances(targets: Sequence[int], chance: random.Random) -> Program:
    """Boyar and Peralta's heuristic: add whichever sum brings the targets nearest."""
    size = max(targets).bit_length()
    known = [1 << i for i in range(size)]
    terms = [vector.bit_count() for vector in range(1 << size)]
    program: Program = []
    while missing := [t for t in targets if terms[t] > 1]:
        sums = {a ^ b: (a, b) for a, b in itertools.combinations(known, 2) if terms[a ^ b] > 1}
        choices = [t for t in missing if t in sums][:1] or list(sums)
        *_, new = min(
            (sum(min(terms[t], terms[t ^ s] + 1) for t in missing), chance.random(), s)
            for s in choices
        )
        known.append(new)
        program.append(sums[new])
        terms = [min(count, terms[vector ^ new] + 1) for vector, count in enumerate(terms)]
    return program


def xor_program(targets: Sequence[int], tries: int) -> Program:
    """Computes `targets` from the unit vectors. The same arguments give the same program."""
    heuristic = _close_distances if max(targets) < 256 else _share_pairs
    return min((heuristic(targets, random.Random(seed)) for seed in range(tries)), key=len)
