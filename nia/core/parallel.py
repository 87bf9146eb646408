"""Loops that share one thread budget and report their progress."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from dataclasses import dataclass, replace
from itertools import combinations_with_replacement
from threading import Event
from typing import TypeVar

Item = TypeVar("Item")
Value = TypeVar("Value")
Progress = Callable[[str, int, int], None]  # label, done, total; a total of 0 is not known
TILE = 256
_CELLS_AT_ONCE = 1 << 17  # a few arrays of this size fit in a core's cache


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@dataclass(frozen=True)
class _Budget:
    threads: Callable[[], int] = available_cores
    progress: Progress | None = None
    abandoned: Callable[[], bool] = lambda: False  # after Ctrl-C or an error in another thread


_budget = ContextVar("budget", default=_Budget())  # noqa: B039 (frozen)


@contextmanager
def budget(threads: int | Callable[[], int], progress: Progress | None = None) -> Iterator[None]:
    """Limit the loops inside to so many threads. A callable is asked again as each loop starts."""
    token = _budget.set(_Budget(threads if callable(threads) else lambda: threads, progress))
    try:
        yield
    finally:
        _budget.reset(token)


def parallel_map(
    function: Callable[[Item], Value], items: Iterable[Item], label: str = "", threads: bool = True
) -> Iterator[Value]:
    """Yield `function(item)` in order. Only the outermost loop with a label reports progress.

    `threads=False` is for work that holds the GIL or is not thread-safe.
    """
    work, outer = list(items), _budget.get()
    if len(work) == 1:
        yield function(work[0])
        return
    workers = min(outer.threads(), len(work)) if threads else 1
    inner = replace(outer, progress=None) if label else outer
    ended = Event()
    if workers > 1:
        inner = _Budget(lambda: 1, abandoned=ended.is_set)
    context = copy_context()
    context.run(_budget.set, inner)

    def call(item: Item) -> Value:
        if outer.abandoned() or ended.is_set():
            raise CancelledError
        return context.copy().run(function, item)

    with ThreadPoolExecutor(max(workers, 1)) as pool:
        try:
            if label and outer.progress and work:
                outer.progress(label, 0, len(work))
            values = _ahead(pool, call, work, 4 * workers) if workers > 1 else map(call, work)
            for done, value in enumerate(values, 1):
                if label and outer.progress:
                    outer.progress(label, done, len(work))
                yield value
        except GeneratorExit:  # the caller has seen enough
            if label and outer.progress:
                outer.progress(label, len(work), len(work))
            raise
        finally:
            ended.set()


def _ahead(
    pool: ThreadPoolExecutor, function: Callable[[Item], Value], work: list[Item], most: int
) -> Iterator[Value]:
    """As `pool.map`, but at most so many results wait in memory for a slower caller."""
    started: deque[Future[Value]] = deque()
    for item in work:
        started.append(pool.submit(function, item))
        if len(started) > most:
            yield started.popleft().result()
    while started:
        yield started.popleft().result()


def in_blocks(function: Callable[[slice], Value], count: int, width: float) -> list[Value]:
    """`function` of slices that cover `count` lines of `width` cells each, a cacheful at a time.

    The slices depend on the sizes alone, so results are the same on any number of cores.
    """
    step = max(8, int(_CELLS_AT_ONCE / (width or 1)))  # eight columns share a line of the cache
    if count <= step:
        return [function(slice(0, count))]
    starts = range(0, count, step)
    return list(parallel_map(function, (slice(at, min(at + step, count)) for at in starts)))


def in_tiles(function: Callable[[slice, slice], Value], p: int) -> list[Value]:
    """`function` of the rows and columns of square tiles that cover a p x p upper triangle."""
    if p <= TILE:
        return [function(slice(0, p), slice(0, p))]
    sides = [slice(at, min(at + TILE, p)) for at in range(0, p, TILE)]
    tiles = combinations_with_replacement(sides, 2)
    return list(parallel_map(lambda tile: function(*tile), tiles))


@contextmanager
def stage(label: str) -> Iterator[None]:
    """Work that may take a while, and has no steps to count."""
    report(label, 0, 0)
    try:
        yield
    finally:
        report(label, 1, 1)


def stop_if_abandoned() -> None:
    """For work that waits long in one of the threads."""
    if _budget.get().abandoned():
        raise CancelledError


def report(label: str, done: int, total: int) -> None:
    """Progress of work that is not a loop, such as a download."""
    if progress := _budget.get().progress:
        progress(label, done, total)
