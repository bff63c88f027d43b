"""Where work runs: `threads=` and `device=`."""

import atexit
import contextlib
from dataclasses import dataclass
from functools import lru_cache

from . import _native
from ._checks import integer
from .exceptions import DeviceError


@dataclass(frozen=True)
class GPU:
    """`device` is what to pass as `device=`, and `memory` is in bytes."""

    device: str
    name: str
    memory: int


def gpus() -> list[GPU]:
    """The CUDA and OpenCL devices. An OpenCL device may be a CPU."""
    found: list[GPU] = []
    for api in "cuda", "opencl":
        with contextlib.suppress(DeviceError):
            found += (GPU(*row) for row in _native.gpus(api))
    return found


def engine(device: str | None, threads: int | None) -> _native.Handle:
    if device is not None and not isinstance(device, str):
        raise TypeError(f"device must be a str such as 'cuda:0', not {type(device).__name__}")
    count = 0 if threads is None else integer(threads, "threads", 1, _native.MAX_THREADS)
    return _kept_engine("cpu" if device is None else device, count)


# Engines are kept, since one on a GPU takes long to open, and one on the CPU has threads waiting.
_kept_engine = lru_cache(maxsize=32)(_native.engine)

# While the drivers are still loaded.
atexit.register(_kept_engine.cache_clear)
