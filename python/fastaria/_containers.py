"""What a column can come in, and so goes back in: a list, an Arrow array or a pandas Series.

Neither library is imported here until the caller has passed one of its objects.
"""

from __future__ import annotations

import operator
import sys
from collections.abc import Iterable, Mapping, Set
from typing import Any

from . import _native
from ._rows import Rows, pack


class NotText(Exception):
    """Some row is not UTF-8."""


class ListColumn:
    def __init__(self, cells: Iterable[object]) -> None:
        self._cells = tuple(cells)

    def __len__(self) -> int:
        return len(self._cells)

    def allocate(self, size: int) -> Any:
        return bytearray(size)

    def parts(self) -> list[Rows]:
        return [pack(self._cells)]

    def labels(self, start: int, length: int, prefix: bytes) -> Rows | None:
        """These rows as ids, with integers in decimal. None if any is null."""
        cells = self._cells[start : start + length]
        if any(cell is None for cell in cells):
            return None
        return pack(prefix + _label(cell) for cell in cells)

    def piece(self, rows: Rows, text: bool) -> Any:
        try:
            return _native.unpack(rows, text)
        except UnicodeDecodeError:
            raise NotText from None

    def join(self, pieces: list[Any], text: bool) -> Any:
        return pieces[0]


def _label(cell: Any) -> bytes:
    if isinstance(cell, str):
        return cell.encode()
    if isinstance(cell, bytes | bytearray | memoryview):
        return bytes(cell)
    if isinstance(cell, bool) or not hasattr(cell, "__index__"):
        raise TypeError(f"a row id is an integer, str or bytes, not {type(cell).__name__}")
    return b"%d" % operator.index(cell)


class ArrowColumn:
    def __init__(self, array: Any) -> None:
        self._pa = sys.modules["pyarrow"]
        self._is_chunked = isinstance(array, self._pa.ChunkedArray)
        self._array = array

    def __len__(self) -> int:
        return len(self._array)

    def allocate(self, size: int) -> Any:
        return self._pa.allocate_buffer(size)

    def parts(self) -> list[Rows]:
        chunks = self._array.chunks if self._is_chunked else [self._array]
        return [self._rows(self._plain(chunk)) for chunk in chunks]

    def labels(self, start: int, length: int, prefix: bytes) -> Rows | None:
        import pyarrow.compute

        pa = self._pa
        array = self._array.slice(start, length)
        if pa.types.is_dictionary(array.type):
            array = array.cast(array.type.value_type)
        if array.null_count:
            return None
        if pa.types.is_integer(array.type):
            array = array.cast(pa.large_string())
        array = self._plain(array).cast(pa.large_binary())
        if self._is_chunked:
            array = array.combine_chunks()
        if prefix:
            first, between = (pa.scalar(part, array.type) for part in (prefix, b""))
            array = pyarrow.compute.call_function(
                "binary_join_element_wise", [first, array, between]
            )
        return self._rows(array)

    def piece(self, rows: Rows, text: bool) -> Any:
        pa = self._pa
        array = pa.Array.from_buffers(
            self._type(rows.wide, text),
            rows.length,
            [
                None if part is None else pa.py_buffer(part)
                for part in (rows.validity, rows.offsets, rows.data)
            ],
        )
        if text:
            try:
                array.validate(full=True)
            except pa.ArrowInvalid:
                raise NotText from None
        return array

    def join(self, pieces: list[Any], text: bool) -> Any:
        if not self._is_chunked:
            return pieces[0]
        large = self._type(True, text)
        if any(piece.type == large for piece in pieces):
            return self._pa.chunked_array([piece.cast(large) for piece in pieces])
        return self._pa.chunked_array(pieces, self._type(self._is_wide(self._array.type), text))

    def _type(self, wide: bool, text: bool) -> Any:
        pa = self._pa
        if text:
            return pa.large_string() if wide else pa.string()
        return pa.large_binary() if wide else pa.binary()

    def _is_wide(self, kind: Any) -> bool:
        return kind not in (self._pa.binary(), self._pa.string())

    def _plain(self, array: Any) -> Any:
        """The array in a type that has offsets."""
        pa = self._pa
        kind = array.type
        if kind in (pa.binary(), pa.string(), pa.large_binary(), pa.large_string()):
            return array
        if pa.types.is_dictionary(kind):
            return self._plain(array.dictionary).take(array.indices)
        if kind in (pa.binary_view(), pa.string_view(), pa.null()) or pa.types.is_fixed_size_binary(
            kind
        ):
            return array.cast(pa.large_binary())
        raise TypeError(f"a column must hold bytes or strings, not {kind}: cast it first")

    def _rows(self, array: Any) -> Rows:
        wide = self._is_wide(array.type)
        if len(array) == 0:  # it need not have buffers
            return Rows(0, b"", bytes(8), wide, None)
        validity, offsets, data = array.buffers()
        return Rows(
            len(array),
            b"" if data is None else data,
            offsets.slice(array.offset * (8 if wide else 4)),
            wide,
            validity if array.null_count else None,
            array.offset,
        )


class ArrowSeries(ArrowColumn):
    def __init__(self, series: Any) -> None:
        super().__init__(series.array.__arrow_array__())
        self._series = series

    def join(self, pieces: list[Any], text: bool) -> Any:
        array = super().join(pieces, text)
        if text:
            return _series_like(self._series, array.to_pandas().array, None)
        return _series_like(
            self._series, sys.modules["pandas"].arrays.ArrowExtensionArray(array), None
        )


class ObjectSeries(ListColumn):
    def __init__(self, series: Any) -> None:
        cells = series.astype(object).to_numpy(copy=True)
        cells[series.isna()] = None
        super().__init__(cells.tolist())
        self._series = series

    def join(self, pieces: list[Any], text: bool) -> Any:
        return _series_like(self._series, pieces[0], None if text else object)


def _series_like(model: Any, values: Any, dtype: type | None) -> Any:
    pandas = sys.modules["pandas"]
    index = model.index if isinstance(model, pandas.Series) else None
    return pandas.Series(values, index=index, name=model.name, dtype=dtype)


def column_of(values: Any, name: str) -> ListColumn | ArrowColumn:
    pa, pandas = sys.modules.get("pyarrow"), sys.modules.get("pandas")
    if pa and isinstance(values, pa.Array | pa.ChunkedArray):
        return ArrowColumn(values)
    if pandas and isinstance(values, pandas.Series | pandas.Index):
        if isinstance(values.array, pandas.arrays.ArrowExtensionArray):
            return ArrowSeries(values)
        return ObjectSeries(values)
    # These iterate, but over something other than rows in order.
    misleading = isinstance(values, str | bytes | bytearray | memoryview | Mapping | Set)
    if misleading or hasattr(values, "columns") or not isinstance(values, Iterable):
        raise TypeError(
            f"{name} must be a list, an Arrow array or a pandas Series, not {type(values).__name__}"
        )
    return ListColumn(values)
