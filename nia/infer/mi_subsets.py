"""Kraskov's estimate in many subsets of the same samples, as PCLRC needs it.

A sample's neighbours are put in order once. In each subset its k-th is the k-th of them that was
drawn, and the drawn samples within that distance are a difference of two running counts. So the
innermost loops run over the subsets, a byte each.
"""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import DTypeLike
from scipy.special import digamma

from nia.core.arrays import Array, Floats, Ints, n_pairs, pair_index, to_matrix
from nia.core.jit import inlined, kernel
from nia.core.parallel import parallel_map

K = 3
_FEWEST, _VECTORS, _MOST = 48, 256, 1024  # subsets at once
_MOST_ROWS = 3000
_BYTES = 250_000_000


def rounded(estimates: Floats) -> Floats:
    """Or the order of summation would split ties, and lift a true 0 above 0."""
    return estimates.round(11).clip(min=0)


def at_once(n: int, p: int) -> int:
    """How many subsets to ask for together."""
    fitting = min(_MOST, _BYTES // (8 * n_pairs(p) + 2 * n * p))
    return fitting if is_worth_sharing(fitting, n) else 1


def is_worth_sharing(subsets: int, n: int) -> bool:
    return n <= _MOST_ROWS and subsets >= _FEWEST + n // 16


def shared_estimates(values: Array, order: Array, subsets: list[Ints]) -> Iterator[Floats]:
    """`values` has features as rows, without ties, and `order` sorts each."""
    p, n = values.shape
    count = len(subsets)
    width = -(-count // _VECTORS) * _VECTORS  # whole vectors leave no slow ends
    drawn = _aligned((n, width), np.uint8 if n < 256 else np.uint16)
    for column, rows in zip(drawn.T, subsets, strict=False):
        column[rows] = 1
    counts = _aligned((p, n + 1, width), drawn.dtype)
    np.cumsum(drawn[order], axis=1, out=counts[:, 1:])
    psi, sizes = np.r_[0, digamma(np.arange(1, n + 1))], counts[0, n, :count]
    both = np.add.outer(psi, psi).ravel()  # one look-up in place of two
    estimates = np.empty((n_pairs(p), count))

    def fill(a: int) -> None:
        sums = _sums_of_psi(a, values, drawn, counts, both)[:, :count]
        first = int(pair_index(np.array(a), np.array(a + 1), p))
        estimates[first : first + len(sums)] = rounded(psi[K] + psi[sizes] - sums / sizes)

    list(parallel_map(fill, range(p - 1), f"{count} resamples"))
    return map(to_matrix, estimates.T)


def _aligned(shape: tuple[int, ...], kind: DTypeLike) -> Array:
    """Zeros that start at a line of the cache, so that no vector of them lies across two."""
    size = math.prod(shape) * np.dtype(kind).itemsize
    room = np.zeros(size + 64, np.uint8)
    return room[-room.ctypes.data % 64 :][:size].view(kind).reshape(shape)


@kernel
def _sums_of_psi(a: int, values: Array, drawn: Array, counts: Array, psi: Floats) -> Floats:
    """For each later feature and each subset, Σ ψ(n_x + 1) + ψ(n_y + 1). `psi` has such sums."""
    (p, n), subsets = values.shape, drawn.shape[1]
    sums, distances = np.zeros((p - a - 1, subsets)), np.empty(n)
    # The bits of positive numbers are in the order of the numbers.
    work = distances, distances.view(np.uint64), np.empty(subsets, np.uint32)
    state = np.empty((3, subsets), drawn.dtype)
    for b in range(a + 1, p):
        _add_pair(a, b, values, drawn, counts, psi, work, state, sums[b - a - 1])
    return sums


@inlined
def _add_pair(
    a: int,
    b: int,
    values: Array,
    drawn: Array,
    counts: Array,
    psi: Floats,
    work: tuple[Floats, Array, Array],
    state: Array,
    total: Floats,
) -> None:
    (distances, bits, cells), x, y = work, values[a], values[b]
    lacking, near_x, near_y = state[0], state[1], state[2]
    for i in range(len(x)):
        own_x, own_y, own = x[i], y[i], drawn[i]
        for j in range(len(x)):
            distances[j] = max(abs(x[j] - own_x), abs(y[j] - own_y))
        for s in range(len(own)):
            lacking[s], near_x[s], near_y[s] = K * own[s], 0, 0
        distances[i], met, is_open = np.inf, 0, True
        while is_open:
            j, met = _least(bits), met + 1
            if met >= K:
                low, high = _within(x, own_x, distances[j])
                _count(lacking, counts[a, low], counts[a, high], near_x)
                low, high = _within(y, own_y, distances[j])
                _count(lacking, counts[b, low], counts[b, high], near_y)
            distances[j], is_open = np.inf, _meet(lacking, drawn[j])
        for s in range(len(own)):
            cells[s] = near_x[s] * (len(x) + 1) + near_y[s]
        for s in range(len(own)):
            total[s] += psi[cells[s]]


@inlined
def _least(bits: Array) -> int:
    """Where the least stands, in two passes that vectorise."""
    least, place = bits[0], 0
    for j in range(len(bits)):
        least = min(least, bits[j])
    for j in range(len(bits)):
        place = max(place, j if bits[j] == least else 0)
    return place


@inlined
def _within(values: Array, own: float, distance: float) -> tuple[int, int]:
    """The ranks from which and up to which values are nearer to `own`. Counting needs no branch."""
    reach, low, high = values.dtype.type(distance), np.int32(0), np.int32(0)
    for j in range(len(values)):
        low = np.int32(low + (own - values[j] >= reach))
        high = np.int32(high + (values[j] - own < reach))
    return int(low), int(high)


@inlined
def _count(lacking: Array, before: Array, through: Array, near: Array) -> None:
    for s in range(len(near)):
        between, earlier = near.dtype.type(through[s] - before[s]), near[s]
        near[s] = between if lacking[s] else earlier


@inlined
def _meet(lacking: Array, drawn: Array) -> bool:
    """Count a neighbour in the subsets that have it. Returns whether any still lacks some."""
    kind = lacking.dtype.type
    rest = kind(0)
    for s in range(len(lacking)):
        lacking[s] = left = kind(lacking[s] - min(lacking[s], drawn[s]))
        rest = max(rest, left)
    return bool(rest > 0)
