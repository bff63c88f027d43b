"""Rewriting the columns of one Parquet file."""

from __future__ import annotations

import base64
import json
import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from ._columns import Errors, Form, decrypt_column, decrypt_column_cbc, encrypt_column
from .exceptions import InvalidValue

# An encrypted field's metadata says what it was, so that decryption can restore it.
ORIGIN = b"fastaria.origin"
ROWS_AT_ONCE = 2**18


@dataclass(frozen=True)
class LegacyCBC:
    """Stands for a key where the columns are in CBC: the arguments of decrypt_column_cbc()."""

    key: bytes = field(repr=False)
    iv: bytes | None = field(repr=False)
    form: Form = "raw"
    encoding: str | None = None


@dataclass(frozen=True)
class Change:
    """Columns are opened with the old key, if there is one, then sealed with any new one."""

    columns: tuple[str, ...]
    row_ids: str | None
    old_key: bytes | LegacyCBC | None = field(repr=False)
    new_key: bytes | None = field(repr=False)
    errors: Errors = "raise"


def _is_text(kind: Any) -> bool:
    return kind in (pa.string(), pa.large_string(), pa.string_view())


def _is_bytes(kind: Any) -> bool:
    kinds = (pa.binary(), pa.large_binary(), pa.binary_view(), pa.null())
    return kind in kinds or bool(pa.types.is_fixed_size_binary(kind))


def _value_type(kind: Any) -> Any:
    return kind.value_type if pa.types.is_dictionary(kind) else kind


def _check_type(column: Any) -> None:
    """Beside strings and bytes, the types whose text gives the same value back."""
    types = pa.types
    tests = (
        _is_text,
        _is_bytes,
        types.is_integer,
        types.is_decimal,
        types.is_date,
        types.is_boolean,
    )
    if not any(test(_value_type(column.type)) for test in tests):
        raise TypeError(f"column {column.name!r} holds {column.type}: cast it to strings first")


def _to_cells(array: Any) -> Any:
    kind = _value_type(array.type)
    return array if _is_text(kind) or _is_bytes(kind) else array.cast(kind).cast(pa.large_string())


def _from_cells(array: Any, kind: Any) -> Any:
    if pa.types.is_dictionary(kind):
        return _from_cells(array, kind.value_type).dictionary_encode().cast(kind)
    if kind == pa.null():
        return pa.nulls(len(array))
    return (array if _is_bytes(kind) else array.cast(pa.large_string())).cast(kind)


def _opened(column: Any, hint: Any, key: bytes | LegacyCBC) -> tuple[Any, Any]:
    """A field and its entry in pandas' metadata, as they will be after decryption."""
    origin = (column.metadata or {}).get(ORIGIN)
    if origin and not isinstance(key, LegacyCBC):
        saved = json.loads(origin)
        schema = pa.ipc.read_schema(pa.py_buffer(base64.b64decode(saved["field"])))
        return schema.field(0), saved["pandas"]
    is_text = isinstance(key, LegacyCBC) and key.encoding
    return pa.field(column.name, pa.large_string() if is_text else pa.large_binary()), _as_objects(
        hint
    )


def _sealed(column: Any, hint: Any) -> tuple[Any, Any]:
    _check_type(column)
    if pa.types.is_dictionary(column.type):
        # The categories' order could only be kept by listing them in the clear.
        column = column.with_type(pa.dictionary(column.type.index_type, column.type.value_type))
        hint = hint and {**hint, "metadata": {**(hint["metadata"] or {}), "ordered": False}}
    schema = base64.b64encode(pa.schema([column]).serialize()).decode()
    metadata = {ORIGIN: json.dumps({"field": schema, "pandas": hint})}
    return pa.field(column.name, pa.large_binary(), column.nullable, metadata), _as_objects(hint)


def _as_objects(hint: Any) -> Any:
    return hint and {**hint, "pandas_type": "object", "numpy_type": "object", "metadata": None}


def schema_after(schema: Any, change: Change) -> Any:
    for name in (*change.columns, change.row_ids):
        if name is not None and schema.get_field_index(name) < 0:
            raise ValueError(
                f"no one column is named {name!r}; one that names the folders cannot be used"
            )
    if change.row_ids is not None and ORIGIN in (schema.field(change.row_ids).metadata or {}):
        # Values bound to its ciphertext would be lost once it had a new key.
        raise ValueError(f"column {change.row_ids!r} is encrypted, and so cannot be row_ids")
    pandas = schema.pandas_metadata
    hints = {hint.get("field_name"): hint for hint in pandas["columns"]} if pandas else {}
    for name in change.columns:
        column, hint = schema.field(name), hints.get(name)
        if change.old_key is not None:
            column, hint = _opened(column, hint, change.old_key)
        elif ORIGIN in (column.metadata or {}):
            raise ValueError(f"column {name!r} is already encrypted")
        if change.errors == "null":
            column = column.with_nullable(True)
        if change.new_key is not None:
            column, hint = _sealed(column, hint)
        schema = schema.set(schema.get_field_index(name), column)
        if hint:
            hints[name] = hint
    if pandas:
        pandas["columns"] = list(hints.values())
        schema = schema.with_metadata({**schema.metadata, b"pandas": json.dumps(pandas)})
    return schema


def _convert(array: Any, column: Any, row_ids: Any, change: Change) -> Any:
    old, bound = change.old_key, {"name": column.name, "row_ids": row_ids}
    if isinstance(old, LegacyCBC):
        array = decrypt_column_cbc(
            array,
            old.key,
            old.iv,
            form=old.form,
            encoding=old.encoding,
            errors=change.errors,
            threads=1,
        )
    elif old is not None:
        array = decrypt_column(array, old, **bound, errors=change.errors, threads=1)
    if change.new_key is not None:
        array = encrypt_column(_to_cells(array), change.new_key, **bound, threads=1)
    return _from_cells(array, column.type)


def _batches(source: Any, schema: Any, change: Change, path: Path) -> Iterator[Any]:
    start = 0
    for batch in source.iter_batches(ROWS_AT_ONCE, use_threads=False):
        row_ids = None if change.row_ids is None else batch.column(change.row_ids)
        arrays = batch.columns
        for name in change.columns:
            place = schema.get_field_index(name)
            try:
                arrays[place] = _convert(arrays[place], schema.field(place), row_ids, change)
            except InvalidValue as error:
                reason = f"{error.reason}, in column {name!r} of {path}"
                raise InvalidValue(start + error.row, reason) from None
        yield pa.RecordBatch.from_arrays(arrays, schema=schema)
        start += batch.num_rows


def _compression(metadata: Any) -> str:
    name = metadata.row_group(0).column(0).compression if metadata.num_row_groups else "SNAPPY"
    return name if name in ("SNAPPY", "GZIP", "BROTLI", "LZ4", "ZSTD") else "NONE"


def _int96_unit(path: Path) -> str | None:
    """The unit in which to read a file's INT96 timestamps, if it has any.

    Spark and Hive write them. In nanoseconds, Arrow's default, a date such as 9999-12-31 wraps.
    """
    with (
        pq.ParquetFile(path) as fine,
        pq.ParquetFile(path, coerce_int96_timestamp_unit="us") as coarse,
    ):
        pairs = zip(fine.schema_arrow, coarse.schema_arrow, strict=True)
        names = [one.name for one, other in pairs if one.type != other.type]
        if not names:
            return None
        in_nanoseconds = pa.schema(map(fine.schema_arrow.field, names))
        for batch in coarse.iter_batches(columns=names, use_threads=False):
            try:
                batch.cast(in_nanoseconds)
            except pa.ArrowInvalid:
                return "us"
    return "ns"


def rewrite(src: Path, dst: Path, drafts: Path, change: Change) -> int:
    """Returns the number of rows. It may run twice, even at once, and `dst` is whole or absent."""
    draft = drafts / os.urandom(16).hex()
    unit = _int96_unit(src)
    with pq.ParquetFile(src, coerce_int96_timestamp_unit=unit) as source, draft.open("xb") as sink:
        schema = schema_after(source.schema_arrow, change)
        with pq.ParquetWriter(
            sink,
            schema,
            compression=_compression(source.metadata),
            use_deprecated_int96_timestamps=unit is not None,
        ) as writer:
            for batch in _batches(source, schema, change, src):
                writer.write_batch(batch)
        sink.flush()
        os.fsync(sink.fileno())
        rows: int = source.metadata.num_rows
    draft.replace(dst)
    return rows
