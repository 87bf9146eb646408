"""Array types, and the layout of pair vectors.

A pair vector holds one value for each unordered pair of p features, in the order of SciPy's
`squareform`: (0,1), (0,2), ... (p-2,p-1).
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]


def n_pairs(p: int) -> int:
    return p * (p - 1) // 2


def to_pairs(matrix: Array) -> Array:
    """The upper triangle of a square matrix, as a pair vector."""
    pairs: Array = matrix[~np.tri(len(matrix), dtype=bool)]
    return pairs


def to_matrix(pairs: Array) -> Array:
    """The symmetric matrix of a pair vector, with a zero diagonal."""
    p = round((1 + (1 + 8 * len(pairs)) ** 0.5) / 2)
    upper = ~np.tri(p, dtype=bool)
    matrix = np.zeros((p, p), pairs.dtype)
    matrix[upper] = matrix.T[upper] = pairs
    return matrix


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


def column_squares(x: Floats) -> Floats:
    """Each column's sum of squares."""
    squares: Floats = np.einsum("ij,ij->j", x, x)
    return squares


def standardise(x: Floats) -> Floats:
    """Columns with mean 0 and sample standard deviation 1; a constant column becomes 0."""
    centred: Floats = x - x.mean(axis=0)
    spread = np.sqrt(column_squares(centred) / (len(x) - 1))
    centred /= np.where(varies(x), spread, np.inf)
    return centred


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
