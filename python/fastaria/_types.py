"""Names for annotations."""

import os
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias


class _HasArrayInterface(Protocol):
    @property
    def __array_interface__(self) -> dict[str, Any]: ...


class CudaArray(Protocol):
    @property
    def __cuda_array_interface__(self) -> dict[str, Any]: ...


if TYPE_CHECKING:
    import typing_extensions

    # Before Python 3.12, NumPy's hints do not say that an array is a buffer.
    Buffer: TypeAlias = typing_extensions.Buffer | _HasArrayInterface
else:
    Buffer = bytes | bytearray | memoryview

Path: TypeAlias = str | bytes | os.PathLike[str] | os.PathLike[bytes]
