"""Modes, for Cipher. Only GCM authenticates: with the others, a change goes unnoticed."""

from typing import ClassVar

from . import _native
from ._checks import UINT64_MAX, exact_bytes, integer
from ._types import Buffer

__all__ = ["CBC", "CFB", "CFB1", "CFB8", "CTR", "ECB", "GCM", "OFB", "XTS", "Mode", "XTSSectors"]


class Mode:
    """The base of the modes."""

    _number: int
    _iv = bytes(16)
    _runs_on_gpu: ClassVar[bool] = False

    @property
    def name(self) -> str:
        return type(self).__name__


class _WithIV(Mode):
    def __init__(self, initialization_vector: Buffer) -> None:
        self._iv = exact_bytes(initialization_vector, "initialization_vector", 16)

    @property
    def initialization_vector(self) -> bytes:
        return self._iv


class ECB(Mode):
    """Whole blocks, or any length with PKCS#7 `padding`. Equal blocks stay equal."""

    _runs_on_gpu = True

    def __init__(self, *, padding: bool = False) -> None:
        self._number = _native.MODE_ECB_PKCS7 if padding else _native.MODE_ECB


class CBC(_WithIV):
    """Whole blocks, or any length with PKCS#7 `padding`."""

    def __init__(self, initialization_vector: Buffer, *, padding: bool = False) -> None:
        super().__init__(initialization_vector)
        self._number = _native.MODE_CBC_PKCS7 if padding else _native.MODE_CBC


class CFB(_WithIV):
    """CFB with segments of 128 bits."""

    _number = _native.MODE_CFB128


class CFB8(_WithIV):
    _number = _native.MODE_CFB8


class CFB1(_WithIV):
    _number = _native.MODE_CFB1


class OFB(_WithIV):
    _number = _native.MODE_OFB


class CTR(Mode):
    """`nonce` is the first counter: a 128-bit big-endian number, which wraps."""

    _number = _native.MODE_CTR
    _runs_on_gpu = True

    def __init__(self, nonce: Buffer) -> None:
        self._iv = exact_bytes(nonce, "nonce", 16)

    @property
    def nonce(self) -> bytes:
        return self._iv


class XTS(Mode):
    """One unit, of 16 bytes to 16 MiB."""

    _number = _native.MODE_XTS
    _runs_on_gpu = True

    def __init__(self, tweak: Buffer) -> None:
        self._iv = exact_bytes(tweak, "tweak", 16)

    @property
    def tweak(self) -> bytes:
        return self._iv


class XTSSectors(Mode):
    """Whole sectors, of which number i has the tweak first_tweak + i * tweak_step: dm-crypt's
    plain64."""

    _number = _native.MODE_XTS_SECTORS
    _runs_on_gpu = True

    def __init__(self, sector_size: int, first_tweak: int = 0, tweak_step: int = 1) -> None:
        self._sectors = (
            integer(first_tweak, "first_tweak", 0, UINT64_MAX),
            integer(tweak_step, "tweak_step", 0, UINT64_MAX),
            integer(sector_size, "sector_size", 16, _native.XTS_MAX_UNIT),
        )


class GCM(_WithIV):
    """For a message in pieces; ARIAGCM takes a whole one. `tag` is for decryption."""

    def __init__(
        self, initialization_vector: Buffer, tag: Buffer | None = None, min_tag_length: int = 16
    ) -> None:
        self._iv = _native.to_bytes(initialization_vector, "initialization_vector")
        self._min_tag_length = integer(min_tag_length, "min_tag_length", 4, 16)
        self._tag = None if tag is None else self._checked(tag)

    @property
    def tag(self) -> bytes | None:
        return self._tag

    def _checked(self, tag: Buffer) -> bytes:
        data = _native.to_bytes(tag, "tag")
        if len(data) < self._min_tag_length:
            raise ValueError(
                f"tag has {len(data)} bytes, and min_tag_length is {self._min_tag_length}"
            )
        return data
