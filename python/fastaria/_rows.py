"""A run of a column's rows, as the batch calls take it: Arrow's layout of a binary array."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from . import _native


class Rows(NamedTuple):
    length: int
    data: Any
    offsets: Any
    wide: bool  # the offsets have 64 bits, not 32
    validity: Any
    validity_offset: int = 0

    def __repr__(self) -> str:
        return f"<{self.length} rows>"


def pack(cells: Iterable[object]) -> Rows:
    """From bytes, str, and None or NaN for null."""
    frozen = tuple(cells)
    data, offsets, validity = _native.pack(frozen)
    return Rows(len(frozen), data, offsets, True, validity)
