"""The one way kernels are compiled.

Kernels are serial and release the GIL, so `nia.core.parallel` alone decides how many cores run.
A kernel may call only kernels of its own file: numba's cache does not see changes elsewhere.
"""

import pickle
import time
import zlib
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.extending import intrinsic

from nia.core.parallel import report

_COMPILING = "Compiling, on first use only"
_ALWAYS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    return _compiled(function, fastmath=False)


def part(function: Function) -> Function:
    """One that only other kernels call. It compiles sooner without a way in from Python."""
    return cast(Function, numba.njit(**_ALWAYS, no_cpython_wrapper=True)(function))


def summing_kernel(function: Function) -> Function:
    """One whose sums may be reordered, so that they vectorise. Last bits then vary by machine."""
    return _compiled(function, fastmath={"reassoc"})


class _CheckedFiles(IndexDataCacheFile):  # type: ignore[misc]
    """Damaged machine code would crash the process. zlib adds a checksum."""

    def _save_data(self, name: str, data: object) -> None:
        super()._save_data(name, zlib.compress(self._dump(data), 0))

    def _load_data(self, name: str) -> Any:
        return pickle.loads(zlib.decompress(super()._load_data(name)))


class _ForgivingCache(FunctionCache):  # type: ignore[misc]
    """A cache only saves time, so a damaged file or a full disk must not stop a run."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file.__class__ = _CheckedFiles

    def load_overload(self, *details: Any) -> Any:
        try:
            return super().load_overload(*details)
        except Exception:  # unpickling can raise anything
            with suppress(OSError):
                self.flush()  # so that the next save replaces it
            return None

    def save_overload(self, *details: Any) -> None:
        with suppress(Exception):
            super().save_overload(*details)


def _compiled(function: Function, **options: Any) -> Function:
    compiled = numba.njit(**_ALWAYS, **options)(function)
    with suppress(RuntimeError):  # where package and home are read-only, each process compiles
        compiled._cache = _ForgivingCache(function)
    return cast(Function, compiled)


def inlined(function: Function) -> Function:
    """A part of a kernel, compiled into its caller."""
    return cast(Function, numba.njit(forceinline=True, error_model="numpy", _nrt=False)(function))


@intrinsic  # type: ignore[untyped-decorator]
def multiply_add(_: object, a: Any, b: Any, c: Any) -> Any:
    """In a kernel, a * b + c with one rounding."""
    return a(a, b, c), lambda context, builder, signature, values: builder.fma(*values)


class _Stopwatch(event.Listener):  # type: ignore[misc]
    """Stands still while any thread compiles a kernel or loads one from the cache."""

    compiling = 0
    stopped_at = lost = 0.0

    def on_start(self, _: object) -> None:
        if not self.compiling:
            self.stopped_at = time.perf_counter()
        self.compiling += 1

    def on_end(self, _: object) -> None:
        self.compiling -= 1
        if not self.compiling:
            self.lost += time.perf_counter() - self.stopped_at


class _Announcer(event.Listener):  # type: ignore[misc]
    """Compiling takes seconds, and a user should know that it will not happen again."""

    depth = 0

    def on_start(self, _: object) -> None:
        self.depth += 1
        report(_COMPILING, 0, 0)

    def on_end(self, _: object) -> None:
        self.depth -= 1
        if not self.depth:
            report(_COMPILING, 1, 1)


event.register("numba:compile", _Announcer())
_stopwatch = _Stopwatch()
event.register("numba:compiler_lock", _stopwatch)


def clock() -> float:
    """Seconds, with compiling left out."""
    return (
        _stopwatch.stopped_at if _stopwatch.compiling else time.perf_counter()
    ) - _stopwatch.lost
