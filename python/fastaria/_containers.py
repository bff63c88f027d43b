"""What a column can come in, and so goes back in: a list, an Arrow array or a pandas Series.

Neither library is imported here until the caller has passed one of its objects.
"""

from __future__ import annotations

import math
import operator
import sys
from collections.abc import Iterable, Iterator, Mapping, Set
from functools import cached_property
from typing import Any

from . import _native
from ._rows import Rows, nulls, pack

# So few that their buffers stay in the cache, and their memory is used again.
_CELLS_AT_ONCE = 2**13


class ListColumn:
    def __init__(self, cells: Iterable[object]) -> None:
        self._cells = cells if type(cells) is list else list(cells)
        self._length = len(self._cells)

    def __len__(self) -> int:
        return self._length

    def allocate(self, size: int) -> Any:
        return bytearray(size)

    def parts(self) -> Iterator[Rows]:
        for start in range(0, self._length, _CELLS_AT_ONCE):
            yield pack(self._cells, start, min(_CELLS_AT_ONCE, self._length - start))

    def labels(self, start: int, length: int, prefix: bytes) -> Rows | None:
        """These rows as ids, with integers in decimal. None if any is null."""
        cells = self._cells[start : start + length]
        kinds = set(map(type, cells))
        if kinds == {int}:
            pattern = prefix.replace(b"%", b"%%") + b"%d"
            return pack([pattern % cell for cell in cells])
        if not kinds.isdisjoint(map(type, nulls())) or (
            float in kinds and any(type(cell) is float and math.isnan(cell) for cell in cells)
        ):
            return None
        return pack([prefix + _label(cell) for cell in cells])

    def put(self, start: int, rows: Rows, text: bool) -> bool:
        """Takes the result's next rows. False if they are to be text, and one is not UTF-8."""
        try:
            _native.unpack(rows, text, self._results, start)
        except UnicodeDecodeError:
            return False
        return True

    def result(self, text: bool) -> Any:
        return self._results

    @cached_property
    def _results(self) -> list[Any]:
        return [None] * self._length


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
        self._pieces: list[Any] = []

    def __len__(self) -> int:
        return len(self._array)

    def allocate(self, size: int) -> Any:
        return self._pa.allocate_buffer(size)

    def parts(self) -> Iterator[Rows]:
        chunks = self._array.chunks if self._is_chunked else [self._array]
        return (self._rows(self._plain(chunk)) for chunk in chunks)

    def labels(self, start: int, length: int, prefix: bytes) -> Rows | None:
        import pyarrow.compute

        pa = self._pa
        array = self._array.slice(start, length)
        if self._is_chunked:
            chunks = [self._ids(chunk) for chunk in array.chunks]
            array = pa.chunked_array(chunks, pa.large_binary()).combine_chunks()
        else:
            array = self._ids(array)
        if array.null_count:
            return None
        if prefix:
            first, between = (pa.scalar(part, array.type) for part in (prefix, b""))
            array = pyarrow.compute.call_function(
                "binary_join_element_wise", [first, array, between]
            )
        return self._rows(array)

    def put(self, start: int, rows: Rows, text: bool) -> bool:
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
                return False
        self._pieces.append(array)
        return True

    def result(self, text: bool) -> Any:
        kind = self._array.type
        wide = self._is_wide(kind.value_type if self._pa.types.is_dictionary(kind) else kind)
        wide = wide or any(piece.buffers()[2].size >= 2**31 for piece in self._pieces)
        kind = self._type(wide, text)
        pieces = [piece if piece.type == kind else piece.cast(kind) for piece in self._pieces]
        return self._pa.chunked_array(pieces, kind) if self._is_chunked else pieces[0]

    def _ids(self, array: Any) -> Any:
        pa = self._pa
        if pa.types.is_dictionary(array.type):
            return self._ids(array.dictionary).take(array.indices)
        if pa.types.is_integer(array.type):
            array = array.cast(pa.large_string())
        try:
            return self._plain(array).cast(pa.large_binary())
        except TypeError:
            raise TypeError(f"a row id is an integer, str or bytes, not {array.type}") from None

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

    def result(self, text: bool) -> Any:
        array = super().result(text)
        if text:
            return _series_like(self._series, array.to_pandas().array, None)
        return _series_like(
            self._series, sys.modules["pandas"].arrays.ArrowExtensionArray(array), None
        )


class ObjectSeries(ListColumn):
    def __init__(self, series: Any) -> None:
        super().__init__(series.astype(object).tolist())
        self._series = series

    def result(self, text: bool) -> Any:
        return _series_like(self._series, super().result(text), None if text else object)


def _series_like(model: Any, values: Any, dtype: type | None) -> Any:
    pandas = sys.modules["pandas"]
    index = model.index if isinstance(model, pandas.Series) else None
    return pandas.Series(values, index=index, name=model.name, dtype=dtype)


def column_of(values: Any, name: str) -> ListColumn | ArrowColumn:
    pa, pandas = sys.modules.get("pyarrow"), sys.modules.get("pandas")
    if pa and isinstance(values, pa.Array | pa.ChunkedArray):
        return ArrowColumn(values)
    if pandas and isinstance(values, pandas.Series | pandas.Index):
        if isinstance(values, pandas.MultiIndex):
            raise TypeError(f"{name} is a MultiIndex: choose one of its levels")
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


def labels_of(values: Any, name: str) -> ListColumn | ArrowColumn:
    """The same, for row ids. Arrow writes an array of integers in decimal with no objects."""
    pa, numpy = sys.modules.get("pyarrow"), sys.modules.get("numpy")
    kind = getattr(values, "dtype", None)
    is_integers = numpy and isinstance(kind, numpy.dtype) and kind.kind in "iu" and kind.isnative
    if pa and is_integers and values.ndim == 1:
        values = pa.array(values)
    return column_of(values, name)
