"""Correlations of a table, and of many subsets of its rows from sums of products."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import linalg

from nia.core.arrays import Array, Floats, Ints, standardise
from nia.core.jit import kernel, summing_kernel
from nia.core.parallel import TILE, in_tiles

_LONG = 2000  # rows, from which the subsets' products are worth taking in single precision
_CONDITIONED = 1e-3  # the least eigenvalue of the correlations that this precision can bear
_ACCURATE = 1e-3  # the least share of a feature's sum of squares that a difference may leave


def is_wide(n: int, p: int) -> bool:
    """Whether samples x samples is clearly the smaller matrix to work with."""
    return p > 1.5 * n


@dataclass(frozen=True, eq=False)
class Moments:
    """Of standardised rows `z`, which a subset that is not wide does without."""

    n: int
    p: int
    gram: Floats  # z'z / (n - 1), or if wide, zz' / (n - 1)
    fourth: float  # the sum over rows and i ≠ j of z_i² z_j²
    z: Floats | None = None

    @classmethod
    def of(cls, x: Floats) -> Self:
        z, (n, p) = standardise(x), x.shape
        gram = products(z.T if is_wide(n, p) else z)
        gram /= n - 1
        fourth = fourths(np.ascontiguousarray(z), np.arange(n), np.zeros(p), np.ones(p)).sum()
        return cls(n, p, gram, fourth, z)

    def correlations(self) -> Floats:
        """With 1 on the diagonal, also for a constant feature."""
        r = self.gram
        if self.z is not None and is_wide(self.n, self.p):
            r = products(self.z / np.sqrt(self.n - 1))
        np.fill_diagonal(r, 1)
        return r


class Subsets:
    """A large subset's sums of products are the whole table's, less those of the other rows."""

    def __init__(self, x: Floats) -> None:
        self.x = x
        self._z = np.column_stack([standardise(x), np.ones(len(x))])
        self._whole = products(self._z)
        if len(x) >= _LONG and _is_conditioned(self._whole):
            self._z = self._z.astype(np.float32)
        self._squares = self._whole.diagonal().copy()

    def sums(self, rows: Ints) -> Floats:
        if 2 * len(rows) > len(self.x):
            others = _others(rows, len(self.x))
            if len(others) + len(rows) == len(self.x):  # no row is repeated
                return self._whole - self._products(others)
        return self._products(rows)

    def split(self, groups: list[Ints]) -> Iterator[Floats]:
        """The sums of groups that hold every row once."""
        rest = self._whole
        for rows in groups[:-1]:
            yield (sums := self.sums(rows))
            rest = rest - sums
        yield rest

    def correlations(self, rows: Ints, sums: Floats) -> Floats:
        """0 for a feature that is constant in these rows."""
        r, is_accurate = _correlations(sums, self._squares)
        return r if is_accurate else cosine(standardise(self.x[rows]))

    def moments(self, rows: Ints, sums: Floats) -> Moments:
        r, is_accurate = _correlations(sums, self._squares)
        if not is_accurate:
            return Moments.of(self.x[rows])
        return Moments(len(rows), len(r), r, self._fourth(rows, sums))

    def _fourth(self, rows: Ints, sums: Floats) -> float:
        n, p = len(rows), len(sums) - 1
        mean = sums[p, :p] / n
        variance = (sums.diagonal()[:p] - n * mean**2) / (n - 1)
        scale = 1 / np.sqrt(np.where(variance > 0, variance, np.inf))
        kind = self._z.dtype
        return float(fourths(self._z, rows, mean.astype(kind), scale.astype(kind)).sum())

    def _products(self, rows: Ints) -> Floats:
        part = self._z.take(rows, axis=0)
        return np.asarray(products(part), np.float64)


def cosine(columns: Floats) -> Floats:
    """Cosine between columns; 0 for a column of zeros."""
    return scale_gram(products(columns))


def products(columns: Array) -> Array:
    """columns' columns. Many go in tiles, which cores can share and which mirror in cache."""
    p = columns.shape[1]
    if p <= 2 * TILE:
        return columns.T @ columns
    result = np.empty((p, p), columns.dtype)

    def fill(rows: slice, others: slice) -> None:
        tile = result[rows, others] = columns[:, rows].T @ columns[:, others]
        result[others, rows] = tile.T

    in_tiles(fill, p)
    return result


@kernel
def scale_gram(gram: Floats) -> Floats:
    """g_ij / sqrt(g_ii g_jj), in place."""
    p = len(gram)
    inverse = np.zeros(p)
    for i in range(p):
        if gram[i, i] > 0:
            inverse[i] = 1 / np.sqrt(gram[i, i])
    for i in range(p):
        row, own = gram[i], inverse[i]
        for j in range(p):
            row[j] = min(1.0, max(-1.0, row[j] * (own * inverse[j])))
    return gram


def _is_conditioned(whole: Floats) -> bool:
    used = whole.diagonal() > 0
    return bool(np.linalg.eigvalsh(whole[np.ix_(used, used)])[0] > _CONDITIONED * whole[-1, -1])


def _others(rows: Ints, n: int) -> Ints:
    left_out = np.ones(n, np.bool_)
    left_out[rows] = False
    return left_out.nonzero()[0]


@kernel
def _correlations(sums: Floats, squares: Floats) -> tuple[Floats, bool]:
    """From sums of products whose last column is 1s. `squares` are the whole table's."""
    p = len(sums) - 1
    scaled, gram, is_accurate = np.empty(p), np.empty((p, p)), True
    for i in range(p):
        scaled[i] = sums[p, i] / np.sqrt(sums[p, p])
    for i in range(p):
        row, out, own = sums[i], gram[i], scaled[i]
        for j in range(p):
            out[j] = row[j] - own * scaled[j]
        is_accurate &= out[i] >= _ACCURATE * squares[i]
    return scale_gram(gram), is_accurate


@summing_kernel
def fourths(x: Array, rows: Ints, mean: Array, scale: Array) -> Floats:
    """For each row, once standardised, the square of its sum of squares less its fourth powers."""
    result, zero = np.empty(len(rows)), mean[0] - mean[0]  # in the precision of `x`
    for i in range(len(rows)):
        values, squares, powers = x[rows[i]], zero, zero
        for j in range(len(mean)):
            square = ((values[j] - mean[j]) * scale[j]) ** 2
            squares += square
            powers += square * square
        result[i] = float(squares) ** 2 - powers
    return result


def partial_correlations(precision: Floats) -> Floats:
    """-P_ij / sqrt(P_ii P_jj)."""
    partial = scale_gram(np.array(precision, order="C"))
    return np.negative(partial, out=partial)


def invert(positive_definite: Floats) -> Floats:
    """The inverse by Cholesky factors. Raises LinAlgError on a singular matrix."""
    factor, failed = linalg.lapack.dpotrf(positive_definite.T, lower=True)  # LAPACK's own order
    if failed:
        raise np.linalg.LinAlgError("The matrix is not positive definite.")
    lower = linalg.lapack.dpotri(factor, lower=True, overwrite_c=True)[0]
    inverse: Floats = lower.T + lower
    np.fill_diagonal(inverse, lower.diagonal())
    return inverse


def first_components(z: Floats, count: int) -> tuple[Floats, Floats]:
    """The loadings of centred columns, mostly positive, and the share of variance of each."""
    wide = z.shape[1] > len(z)
    gram = z @ z.T if wide else z.T @ z
    values, vectors = linalg.eigh(gram, subset_by_index=(len(gram) - count, len(gram) - 1))
    loadings = (z.T @ vectors if wide else vectors)[:, ::-1]
    loadings = loadings / np.maximum(np.linalg.norm(loadings, axis=0), 1e-300)
    leaning = loadings.sum(axis=0) + 1e-6 * loadings[0]  # two opposed features sum to 0
    return loadings * np.where(leaning < 0, -1, 1), values[::-1] / max(np.trace(gram), 1e-300)
