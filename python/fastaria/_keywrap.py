"""Key wrapping (SP 800-38F)."""

from . import _native
from ._types import Buffer
from .exceptions import InvalidTag, InvalidUnwrap


def _unwrap(wrapping_key: Buffer, wrapped_key: Buffer, padded: bool) -> bytes:
    try:
        return _native.wrap(_native.key(wrapping_key), _native.DECRYPT, padded, wrapped_key)
    except InvalidTag as error:
        raise InvalidUnwrap(*error.args) from None


def aria_key_wrap(wrapping_key: Buffer, key_to_wrap: Buffer) -> bytes:
    """KW, of a multiple of 8 bytes, 16 or more."""
    return _native.wrap(_native.key(wrapping_key), _native.ENCRYPT, False, key_to_wrap)


def aria_key_unwrap(wrapping_key: Buffer, wrapped_key: Buffer) -> bytes:
    """Raises InvalidUnwrap for a wrong key or a change."""
    return _unwrap(wrapping_key, wrapped_key, False)


def aria_key_wrap_with_padding(wrapping_key: Buffer, key_to_wrap: Buffer) -> bytes:
    """KWP, of 1 byte or more."""
    return _native.wrap(_native.key(wrapping_key), _native.ENCRYPT, True, key_to_wrap)


def aria_key_unwrap_with_padding(wrapping_key: Buffer, wrapped_key: Buffer) -> bytes:
    """Raises InvalidUnwrap for a wrong key or a change."""
    return _unwrap(wrapping_key, wrapped_key, True)
