"""CMAC (SP 800-38B)."""

from __future__ import annotations

from . import _native
from ._checks import integer
from ._types import Buffer
from .algorithms import ARIA
from .exceptions import AlreadyFinalized, InvalidSignature, InvalidTag


class CMAC:
    """The MAC of a message that comes in pieces. It has one user at a time."""

    _state: _native.Handle | None

    def __init__(self, algorithm: ARIA, tag_length: int = 16) -> None:
        if not isinstance(algorithm, ARIA):
            raise TypeError("algorithm must be fastaria.algorithms.ARIA(key)")
        self._tag_length = integer(tag_length, "tag_length", 8, 16)
        self._state = _native.cmac(algorithm._key)

    def update(self, data: Buffer) -> None:
        _native.cmac_update(self._running(), data)

    def finalize(self) -> bytes:
        tag = _native.cmac_final(self._running(), self._tag_length)
        self._state = None
        return tag

    def verify(self, signature: Buffer) -> None:
        """Compares in constant time, and raises InvalidSignature if the tag differs."""
        try:
            _native.cmac_final(self._running(), self._tag_length, signature)
        except InvalidTag as error:
            self._state = None
            raise InvalidSignature(*error.args) from None
        self._state = None

    def copy(self) -> CMAC:
        twin = object.__new__(type(self))
        twin._tag_length = self._tag_length
        twin._state = _native.cmac_copy(self._running())
        return twin

    __copy__ = copy

    def _running(self) -> _native.Handle:
        if self._state is None:
            raise AlreadyFinalized("the CMAC is already finalized")
        return self._state
