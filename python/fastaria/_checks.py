"""Checks of arguments that are shared."""

import operator

from . import _native

UINT64_MAX = 2**64 - 1


def integer(value: int, name: str, least: int, most: int) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be an integer, not {type(value).__name__}") from None
    if not least <= number <= most:
        raise ValueError(f"{name} must be from {least} to {most}, not {number}")
    return number


def exact_bytes(value: object, name: str, length: int) -> bytes:
    data = _native.to_bytes(value, name)
    if len(data) != length:
        raise ValueError(f"{name} must have {length} bytes, not {len(data)}")
    return data
