"""Array types, and the layout of pair vectors.

A pair vector holds one value for each unordered pair of p features, in the order of SciPy's
`squareform`: (0,1), (0,2), ... (p-2,p-1).
"""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]
_MASKED = 500  # features, up to which one mask is quicker than a copy of each row
_STRIP = 64  # rows that are mirrored at a time, and stay in the cache meanwhile


def n_pairs(p: int) -> int:
    return p * (p - 1) // 2


def to_pairs(matrix: Array) -> Array:
    """The upper triangle of a square matrix, as a pair vector."""
    if len(matrix) > _MASKED:
        return np.concatenate([row[i + 1 :] for i, row in enumerate(matrix)])
    pairs: Array = matrix[_upper(len(matrix))]
    return pairs


def to_matrix(pairs: Array) -> Array:
    """The symmetric matrix of a pair vector, with a zero diagonal."""
    p = round((1 + (1 + 8 * len(pairs)) ** 0.5) / 2)
    matrix = np.zeros((p, p), pairs.dtype)
    if p <= _MASKED:
        matrix[_upper(p)] = matrix.T[_upper(p)] = pairs
        return matrix
    for i, row in enumerate(np.split(pairs, np.cumsum(np.arange(p - 1, 1, -1)))):
        matrix[i, i + 1 :] = row
    for at in range(0, p, _STRIP):
        strip, corner = slice(at, at + _STRIP), matrix[at : at + _STRIP, at : at + _STRIP]
        corner += corner.T
        matrix[at + _STRIP :, strip] = matrix[strip, at + _STRIP :].T
    return matrix


@lru_cache(8)
def _upper(p: int) -> Bools:
    return ~np.tri(p, dtype=bool)


def pair_index(i: Array, j: Array, p: int) -> Ints:
    """Where the pairs (i, j), in either order, stand in a pair vector."""
    low, high = np.minimum(i, j).astype(np.int64), np.maximum(i, j)
    index: Ints = low * (2 * p - low - 1) // 2 + high - low - 1
    return index


def pair_ends(index: Array, p: int) -> tuple[Ints, Ints]:
    """The features (i, j), i < j, at these positions of a pair vector."""
    rows = np.arange(p - 1)
    starts = pair_index(rows, rows + 1, p)
    i = np.searchsorted(starts, index, side="right") - 1
    return i, index - starts[i] + i + 1


def neighbour_lists(adjacency: Bools) -> tuple[Ints, Ints]:
    """Where each row's neighbours start in one list, and that list."""
    p = len(adjacency)
    rows, neighbours = np.divmod(np.flatnonzero(adjacency), p)
    return np.searchsorted(rows, np.arange(p + 1)), neighbours


def column_squares(x: Floats) -> Floats:
    """Each column's sum of squares."""
    squares: Floats = np.einsum("ij,ij->j", x, x)
    return squares


def spreads(x: Floats) -> Floats:
    """Each column's sample standard deviation, without a copy of the table."""
    mean, parts = x.mean(axis=0), np.array_split(x, 1 + x.size // 2**20)
    return np.asarray(np.sqrt(sum(column_squares(part - mean) for part in parts) / (len(x) - 1)))


def standardise(x: Floats) -> Floats:
    """Columns with mean 0 and sample standard deviation 1; a constant column becomes 0."""
    centred: Floats = x - x.mean(axis=0)
    spread = np.sqrt(column_squares(centred) / (len(x) - 1))
    centred /= np.where(varies(x), spread, np.inf)
    return centred


def paired_correlations(a: Floats, b: Floats) -> Floats:
    """Of each column of `a` with its twin in `b`, on the rows that have both; 0 for under three."""
    both = np.isfinite(a) & np.isfinite(b)
    count = both.sum(axis=0)
    a, b = (both * (v - v.sum(axis=0) / count.clip(1)) for v in np.where(both, [a, b], 0))
    spread = np.sqrt((a * a).sum(axis=0) * (b * b).sum(axis=0)).clip(1e-300)
    return np.where(count >= 3, (a * b).sum(axis=0) / spread, 0)


def half_minimum(x: Floats) -> Floats:
    """Half of each column's least positive value, to stand for a level too low to be detected."""
    least = np.where(x > 0, x, np.inf).min(axis=0)
    return np.where(least < np.inf, least / 2, 1.0)


def varies(x: Array) -> Bools:
    """Which columns are not constant. No tolerance: real concentrations go down to 1e-16."""
    varying: Bools = x[0] != x[-1]
    doubtful = np.flatnonzero(~varying)
    varying[doubtful] = (x[:, doubtful] != x[0, doubtful]).any(axis=0)
    return varying
