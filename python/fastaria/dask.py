"""Parquet data sets and key searches, on a Dask `distributed` cluster.

Keys travel inside the tasks, through the scheduler, so the cluster needs TLS. They are in no
task's name or repr, and so in no log.
"""

from __future__ import annotations

import contextlib
import errno
import os
import shutil
import time
import uuid
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeAlias
from urllib.parse import urlsplit

import pyarrow.parquet as pq
from distributed import Client, Event, as_completed, get_client

from . import _native, _parquet, _search
from ._checks import exact_bytes, integer
from ._columns import Errors
from ._parquet import Change, LegacyCBC
from ._types import Buffer

__all__ = ["LegacyCBC", "decrypt_parquet", "encrypt_parquet", "rekey_parquet", "search_key"]

Folder: TypeAlias = str | os.PathLike[str]

_POLL_SECONDS = 0.25
_SHARDS_PER_THREAD = 16


def _connect(client: Client | None) -> Any:
    chosen: Any = client or get_client()
    address = urlsplit(chosen.scheduler.address)
    is_local = address.hostname in ("127.0.0.1", "::1", "localhost")
    if address.scheme not in ("tls", "wss", "inproc", "gateway") and not is_local:
        message = f"the cluster at {address.netloc} has no TLS: keys cross the network in the clear"
        warnings.warn(message, RuntimeWarning, stacklevel=3)
    return chosen


@contextlib.contextmanager
def _results(
    client: Any, name: str, task: Callable[..., Any], *lists: Sequence[Any]
) -> Iterator[Any]:
    """The results, as they come. Leaving cancels the tasks that remain."""
    # Named at random: Dask's own names are hashes of the arguments, and so of the key.
    job = uuid.uuid4().hex
    names = [f"fastaria-{name}-{job}-{i}" for i in range(len(lists[0]))]
    futures = client.map(task, *lists, key=names, pure=False)
    try:
        yield (future.result() for future in as_completed(futures, loop=client.loop))
    finally:
        client.cancel(futures)


# ---- Parquet ----


def _data_files(root: Path) -> list[Path]:
    """As Arrow finds them. `_metadata` is among those left out: it holds plaintext statistics."""

    def fail(error: OSError) -> None:
        raise error

    found: list[Path] = []
    for folder, folders, files in os.walk(root, onerror=fail, followlinks=True):
        folders[:] = (name for name in folders if not name.startswith((".", "_")))
        found += (Path(folder, name) for name in files if not name.startswith((".", "_")))
    if not found:
        raise ValueError(f"{root} has no Parquet files")
    return sorted(found)


def _sync_folder(folder: Folder) -> None:
    """Without it, a crash could lose the names of files whose contents are on the disk."""
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        os.fsync(descriptor)
    except OSError as error:
        if error.errno not in (errno.EINVAL, errno.ENOTSUP):  # some file systems cannot
            raise
    finally:
        os.close(descriptor)


def _checked_key(key: Buffer) -> bytes:
    _native.key(key)
    return _native.to_bytes(key, "key")


def _checked_old_key(key: Buffer | LegacyCBC) -> bytes | LegacyCBC:
    if not isinstance(key, LegacyCBC):
        return _checked_key(key)
    iv = None if key.iv is None else exact_bytes(key.iv, "iv", 16)
    return LegacyCBC(_checked_key(key.key), iv, key.form, key.encoding)


def _names(columns: str | Sequence[str]) -> tuple[str, ...]:
    return (columns,) if isinstance(columns, str) else tuple(dict.fromkeys(columns))


def _rewrite(src: Folder, dst: Folder, change: Change, client: Any) -> int:
    if not change.columns or change.row_ids in change.columns:
        raise ValueError("columns must name one column or more, and not that of row_ids")
    if any("://" in os.fspath(folder) for folder in (src, dst)):
        raise ValueError("src and dst must be folders that the client and all workers share")
    source, target = Path(src).absolute(), Path(dst).absolute()
    if os.path.lexists(target):
        raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST), os.fspath(dst))
    files = _data_files(source)
    _parquet.schema_after(pq.read_schema(files[0]), change)  # mistakes show before any work

    staging = target.with_name(f".{target.name}.{uuid.uuid4().hex}.partial")
    outputs = [staging / "data" / file.relative_to(source) for file in files]
    staging.mkdir()
    try:
        for folder in {output.parent for output in outputs}:
            folder.mkdir(parents=True, exist_ok=True)
        count = len(files)
        arguments = (files, outputs, [staging] * count, [change] * count)
        with _results(client, "parquet", _parquet.rewrite, *arguments) as results:
            rows: int = sum(results)
        for place, _, _ in os.walk(staging / "data"):
            _sync_folder(place)
        (staging / "data").rename(target)
        # It is in place by now, so a parent that cannot be synced is no reason to fail.
        with contextlib.suppress(OSError):
            _sync_folder(target.parent)
        return rows
    finally:
        # Moved first, so that tasks that still run can add nothing to it.
        shutil.rmtree(staging.rename(staging.with_suffix(".old")), ignore_errors=True)


def encrypt_parquet(
    src: Folder,
    dst: Folder,
    columns: str | Sequence[str],
    key: Buffer,
    *,
    row_ids: str | None = None,
    client: Client | None = None,
) -> int:
    """Copies the data set `src` to the new folder `dst`, with sealed values in `columns`.

    Each value is bound to its column's name, and to its entry in the column `row_ids`, if that is
    given. `dst` appears only once it is whole. Returns the number of rows.
    """
    change = Change(_names(columns), row_ids, None, _checked_key(key))
    return _rewrite(src, dst, change, _connect(client))


def decrypt_parquet(
    src: Folder,
    dst: Folder,
    columns: str | Sequence[str],
    key: Buffer | LegacyCBC,
    *,
    row_ids: str | None = None,
    errors: Errors = "raise",
    client: Client | None = None,
) -> int:
    """The reverse of encrypt_parquet(). The columns get their types back."""
    change = Change(_names(columns), row_ids, _checked_old_key(key), None, errors)
    return _rewrite(src, dst, change, _connect(client))


def rekey_parquet(
    src: Folder,
    dst: Folder,
    columns: str | Sequence[str],
    old_key: Buffer | LegacyCBC,
    new_key: Buffer,
    *,
    row_ids: str | None = None,
    errors: Errors = "raise",
    client: Client | None = None,
) -> int:
    """Decrypts and encrypts in one pass, which writes no plaintext."""
    change = Change(
        _names(columns), row_ids, _checked_old_key(old_key), _checked_key(new_key), errors
    )
    return _rewrite(src, dst, change, _connect(client))


# ---- Key search ----


@dataclass(frozen=True)
class _Found:
    key: bytes = field(repr=False)


@dataclass(frozen=True)
class _Search:
    problem: tuple[bytes, bytes, bytes, bytes] = field(repr=False)
    shards: int
    threads: int | None
    device: str | None
    event: str  # is set for as long as the answer is wanted


class _Unwanted(Exception):
    pass


def _search_shard(search: _Search, index: int) -> _Found | None:
    wanted: Any = Event(search.event)
    next_poll = 0.0

    def poll(tried: float, total: float) -> None:
        nonlocal next_poll
        if time.monotonic() >= next_poll:
            if not wanted.is_set():
                raise _Unwanted
            next_poll = time.monotonic() + _POLL_SECONDS

    try:
        key = _search.search_key(
            *search.problem,
            shard=(index, search.shards),
            threads=search.threads,
            device=search.device,
            progress=poll,
        )
    except _Unwanted:
        return None
    return None if key is None else _Found(key)


def search_key(
    plaintext: Buffer,
    ciphertext: Buffer,
    key: str | Buffer,
    unknown: Buffer | None = None,
    *,
    shards: int | None = None,
    threads: int | None = 1,
    device: str | None = None,
    client: Client | None = None,
) -> bytes | None:
    """fastaria.search_key(), with a task for each shard. All stop at the hit.

    `threads` and `device` are each task's. A shard whose worker is lost starts again elsewhere.
    """
    problem = (
        exact_bytes(plaintext, "plaintext", 16),
        exact_bytes(ciphertext, "ciphertext", 16),
        *_search.known_and_unknown(key, unknown),
    )
    cluster = _connect(client)
    if shards is None:
        shards = _SHARDS_PER_THREAD * max(sum(cluster.nthreads().values()), 1)
    shards = integer(shards, "shards", 1, 2**20)
    search = _Search(problem, shards, threads, device, f"fastaria-{uuid.uuid4().hex}")

    wanted: Any = Event(search.event, cluster)
    wanted.set()
    try:
        arguments = ([search] * shards, range(1, shards + 1))
        with _results(cluster, "search", _search_shard, *arguments) as results:
            return next((found.key for found in results if found), None)
    finally:
        wanted.clear()
