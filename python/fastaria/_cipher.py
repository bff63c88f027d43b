"""An algorithm in a mode."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any, Generic, TypedDict, TypeVar, overload

from . import _cuda, _native
from ._checks import UINT64_MAX, integer
from ._contexts import (
    AEADDecryptionContext,
    AEADEncryptionContext,
    CipherContext,
    StreamContext,
    XTSContext,
)
from ._engine import engine
from ._types import Buffer, CudaArray
from .algorithms import AES, ARIA
from .exceptions import Unsupported
from .modes import CTR, GCM, XTS, Mode, XTSSectors

if TYPE_CHECKING:
    from typing_extensions import Unpack

M = TypeVar("M", bound=Mode, covariant=True)


class _Options(TypedDict, total=False):
    offset: int
    threads: int | None
    device: str | None
    stream: int | None


class Cipher(Generic[M]):
    """Threads may share it. Each call and each context starts again from the mode's IV, so
    encrypt one message only."""

    def __init__(self, algorithm: ARIA | AES, mode: M) -> None:
        if not isinstance(algorithm, ARIA | AES):
            raise TypeError("algorithm must be one of fastaria.algorithms, such as ARIA(key)")
        if not isinstance(mode, Mode):
            raise TypeError("mode must be one of fastaria.modes, such as CTR(nonce)")
        if isinstance(mode, XTS | XTSSectors):
            self._key = algorithm._xts_key
        elif isinstance(algorithm, AES):
            raise Unsupported("AES is offered in XTS only")
        else:
            self._key = algorithm._gcm_key if isinstance(mode, GCM) else algorithm._key
        self._algorithm, self._mode = algorithm, mode

    @property
    def algorithm(self) -> ARIA | AES:
        return self._algorithm

    @property
    def mode(self) -> M:
        return self._mode

    @overload
    def encryptor(self: Cipher[GCM]) -> AEADEncryptionContext: ...
    @overload
    def encryptor(self) -> CipherContext: ...
    def encryptor(self) -> CipherContext:
        """Starts a message that comes in pieces."""
        if not isinstance(self._mode, GCM):
            return self._context(_native.ENCRYPT)
        if self._mode.tag is not None:
            raise ValueError("a tag is given to GCM() only to decrypt")
        return AEADEncryptionContext(self._key, self._mode)

    @overload
    def decryptor(self: Cipher[GCM]) -> AEADDecryptionContext: ...
    @overload
    def decryptor(self) -> CipherContext: ...
    def decryptor(self) -> CipherContext:
        """Starts a message that comes in pieces."""
        if isinstance(self._mode, GCM):
            return AEADDecryptionContext(self._key, self._mode)
        return self._context(_native.DECRYPT)

    @overload
    def encrypt(self, data: Buffer, *, out: None = None, **options: Unpack[_Options]) -> bytes: ...
    @overload
    def encrypt(
        self, data: Buffer | CudaArray, *, out: Buffer | CudaArray, **options: Unpack[_Options]
    ) -> int: ...
    def encrypt(self, data: Any, *, out: Any = None, **options: Unpack[_Options]) -> bytes | int:
        """Returns a whole message's ciphertext, or with `out`, the number of bytes written there.

        `offset` is where in CTR's keystream to start, in bytes. `threads` is every CPU by default.
        `device` is "cpu", "cuda[:N]" or "opencl[:N]". With GPU arrays, `stream` is a CUDA stream
        to queue the work on; without it, the call waits for the work.
        """
        return self._crypt(_native.ENCRYPT, data, out, **options)

    @overload
    def decrypt(self, data: Buffer, *, out: None = None, **options: Unpack[_Options]) -> bytes: ...
    @overload
    def decrypt(
        self, data: Buffer | CudaArray, *, out: Buffer | CudaArray, **options: Unpack[_Options]
    ) -> int: ...
    def decrypt(self, data: Any, *, out: Any = None, **options: Unpack[_Options]) -> bytes | int:
        """The reverse of encrypt(). `out` needs room for any padding too."""
        return self._crypt(_native.DECRYPT, data, out, **options)

    def _context(self, direction: int) -> CipherContext:
        if isinstance(self._mode, XTS | XTSSectors):
            return XTSContext(partial(self._crypt, direction, threads=1, device="cpu"))
        return StreamContext(
            _native.stream(self._key, direction, self._mode._number, self._mode._iv)
        )

    def _crypt(
        self,
        direction: int,
        data: Any,
        out: Any,
        *,
        offset: int = 0,
        threads: int | None = None,
        device: str | None = None,
        stream: int | None = None,
    ) -> bytes | int:
        mode = self._mode
        if isinstance(mode, GCM):
            raise Unsupported("for a whole message in GCM, use ARIAGCM")
        if offset and not isinstance(mode, CTR):
            raise ValueError("only CTR takes an offset")
        arrays = _cuda.arrays(data, out)
        if arrays and device is None:
            device = "cuda"
        if device not in (None, "cpu") and not mode._runs_on_gpu:
            raise Unsupported(f"{mode.name} runs on the CPU only: a GPU does ECB, CTR and XTS")

        place = (
            mode._sectors
            if isinstance(mode, XTSSectors)
            else (integer(offset, "offset", 0, UINT64_MAX), 0, 0)
        )
        job = (engine(device, threads), self._key, direction, mode._number, mode._iv, *place)
        if arrays:
            return _cuda.crypt(job, *arrays, stream)
        if stream is not None:
            raise ValueError("stream is only for data that is on a GPU")
        return _native.crypt_memory(job, data, out)
