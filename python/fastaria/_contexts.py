"""A message in pieces. A context has one user at a time."""

from collections.abc import Callable
from typing import NoReturn, overload

from . import _native
from ._types import Buffer
from .exceptions import AlreadyFinalized, AlreadyUpdated, NotYetFinalized
from .modes import GCM


class CipherContext:
    """What Cipher.encryptor() and Cipher.decryptor() return."""

    _finalized = False
    _updated = False

    @overload
    def update(self, data: Buffer, *, out: None = None) -> bytes: ...
    @overload
    def update(self, data: Buffer, *, out: Buffer) -> int: ...
    def update(self, data: Buffer, *, out: Buffer | None = None) -> bytes | int:
        """Returns the next output, or with `out`, the number of bytes written there. ECB and CBC
        give whole blocks, and so up to 15 bytes more than `data` has."""
        self._check_running()
        result = self._update(data, out)
        self._updated = True
        return result

    def update_into(self, data: Buffer, buf: Buffer) -> int:
        return self.update(data, out=buf)

    def finalize(self) -> bytes:
        """Ends the message, and returns what is left of the output."""
        self._check_running()
        self._finalized = True
        return self._finalize()

    def __reduce__(self) -> NoReturn:
        raise TypeError("an object that holds a key cannot be pickled or copied")

    def _check_running(self) -> None:
        if self._finalized:
            raise AlreadyFinalized("the context is already finalized")

    def _update(self, data: Buffer, out: Buffer | None) -> bytes | int:
        raise NotImplementedError

    def _finalize(self) -> bytes:
        return b""


class StreamContext(CipherContext):
    def __init__(self, stream: _native.Handle) -> None:
        self._stream = stream

    def _update(self, data: Buffer, out: Buffer | None) -> bytes | int:
        return _native.stream_update(self._stream, data, out)

    def _finalize(self) -> bytes:
        return _native.stream_final(self._stream)


class XTSContext(CipherContext):
    def __init__(self, crypt: Callable[[Buffer, Buffer | None], bytes | int]) -> None:
        self._crypt = crypt

    def _update(self, data: Buffer, out: Buffer | None) -> bytes | int:
        if self._updated:
            raise AlreadyUpdated("XTS takes all its data in one update()")
        return self._crypt(data, out)


class _GCMContext(CipherContext):
    _direction: int

    def __init__(self, key: _native.Handle, mode: GCM) -> None:
        self._stream = _native.gcm_stream(key, mode.initialization_vector)
        self._mode = mode
        self._tag = mode.tag

    def authenticate_additional_data(self, data: Buffer) -> None:
        self._check_running()
        if self._updated:
            raise AlreadyUpdated("additional data must come before update()")
        _native.gcm_aad(self._stream, data)

    def _update(self, data: Buffer, out: Buffer | None) -> bytes | int:
        return _native.gcm_update(self._stream, self._direction, data, out)


class AEADEncryptionContext(_GCMContext):
    _direction = _native.ENCRYPT

    @property
    def tag(self) -> bytes:
        if self._tag is None:
            raise NotYetFinalized("there is no tag until finalize()")
        return self._tag

    def _finalize(self) -> bytes:
        self._tag = _native.gcm_tag(self._stream)
        return b""


class AEADDecryptionContext(_GCMContext):
    """What update() returns may be an attacker's until finalize() has succeeded."""

    _direction = _native.DECRYPT

    def finalize(self) -> bytes:
        """Raises InvalidTag if anything was changed."""
        if self._tag is None:
            raise ValueError("there is no tag: give it to GCM(), or call finalize_with_tag()")
        super().finalize()
        _native.gcm_verify(self._stream, self._tag)
        return b""

    def finalize_with_tag(self, tag: Buffer) -> bytes:
        self._check_running()
        if self._tag is not None:
            raise ValueError("the tag was already given to GCM()")
        self._tag = self._mode._checked(tag)
        return self.finalize()
