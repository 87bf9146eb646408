"""Making rows look like independent draws from one normal distribution, as most NIAs assume."""

import numpy as np
from scipy import linalg, sparse, special

from nia.core.arrays import Bools, Floats, Ints, column_squares, standardise, varies
from nia.core.jit import kernel
from nia.core.parallel import in_blocks

_ROUNDING = 1e-10  # residuals this small a part of a feature's spread are rounding error
_ENOUGH_ROWS, _ENOUGH_FEATURES = 2000, 400  # to tell how uneven the rows are


def basis_of(design: Floats) -> Floats:
    """Orthonormal columns that span the design, apart from its mean."""
    basis: Floats = linalg.orth(standardise(design)) if design.size else design
    return basis


def unexplained(design: Floats, x: Floats) -> Floats:
    """Least-squares residuals on a design and a constant; 0 for a feature that it explains."""
    rest: Floats = np.subtract(x, x.mean(axis=0), order="C")
    basis = basis_of(design)
    slopes = basis.T @ rest

    def subtract(rows: slice) -> Floats:
        rest[rows] -= basis[rows] @ slopes
        return column_squares(rest[rows])

    left = np.sum(in_blocks(subtract, *rest.shape), axis=0)
    rest[:, (left <= _ROUNDING**2 * (left + column_squares(slopes))) | ~varies(x)] = 0
    return rest


def beside_groups(design: Floats, groups: Floats, x: Floats) -> Floats:
    """Remove the design's effects as they show within the groups, whose differences stay."""
    design = standardise(design)
    slopes = np.linalg.lstsq(unexplained(groups, design), x - x.mean(axis=0), rcond=1e-8)[0]
    adjusted: Floats = x - design @ slopes
    return adjusted


def normal_scores(x: Floats, unknown: Bools | None = None) -> Floats:
    """Each value as the mean normal quantile of its ranks in its feature; 0 where unknown."""
    n, p = x.shape
    scores = np.empty((p, n))
    quantiles = special.ndtri((np.arange(n) + 0.625) / (n + 0.25))

    def rank(block: slice) -> None:
        columns = np.array(x[:, block].T, np.float64, order="C")
        if unknown is not None:
            columns[unknown[:, block].T] = np.inf
        _score(columns, np.argsort(columns, axis=1), quantiles, scores[block])

    in_blocks(rank, p, n)
    return scores.T


@kernel
def _score(columns: Floats, orders: Ints, quantiles: Floats, scores: Floats) -> None:
    """With gaps, the known values are spread evenly over the same quantiles."""
    p, n = columns.shape
    for j in range(p):
        column, order, known = columns[j], orders[j], n
        while known and column[order[known - 1]] == np.inf:
            known -= 1
            scores[j, order[known]] = 0.0
        start, total = 0, 0.0
        for end in range(1, known + 1):
            at = (end - 0.5) * n / known - 0.5
            below = min(int(at), n - 2)
            total += quantiles[below] + (at - below) * (quantiles[below + 1] - quantiles[below])
            if end == known or column[order[end]] != column[order[start]]:
                for k in range(start, end):
                    scores[j, order[k]] = total / (end - start)
                start, total = end, 0.0


def evened(z: Floats) -> Floats:
    """Scale down the rows that are extreme in most features at once, such as a failed injection.

    Such rows widen the null of every correlation. They are weighted as a multivariate t
    distribution would weight them, and only if rows differ more than chance allows.
    """
    n, p = z.shape
    sizes = np.einsum("ij,ij->i", z, z)
    sizes /= max(sizes.mean(), 1e-300)
    some = standardise(z[:: 1 + n // _ENOUGH_ROWS, :: 1 + p // _ENOUGH_FEATURES])
    m, q = some.shape
    gram = (some.T @ some if q < m else some @ some.T) / (m - 1)
    shared = max(0.0, (np.vdot(gram, gram) - q) / max(q * (q - 1), 1) - 1 / (m - 1))
    by_chance = 2 * (1 / p + shared)  # the variance of the sizes, were the rows normal
    excess = sizes.var() - by_chance
    if excess < max(0.02, by_chance * 4 * np.sqrt((2 + 6 * by_chance) / n)):
        return z
    trust = excess / (excess + by_chance * (1 + excess))
    weighted: Floats = z / np.sqrt(1 - trust + trust * np.maximum(sizes, 0.5))[:, None]
    return weighted


def variance_components(x: Floats, subjects: Ints) -> tuple[Floats, Floats, Floats]:
    """Each subject's means, and each feature's variance within and between subjects."""
    n, counts = len(x), np.bincount(subjects)
    means = sparse.csr_array((1 / counts[subjects], (subjects, np.arange(n)))) @ x
    within = ((x - means[subjects]) ** 2).sum(axis=0) / max(n - len(counts), 1)
    among = counts @ (means - x.mean(axis=0)) ** 2 / max(len(counts) - 1, 1)
    typical = max(1.0, (n - counts @ counts / n) / max(len(counts) - 1, 1))
    return means, within, np.maximum(among - within, 0) / typical


def decorrelated(x: Floats, subjects: Ints) -> Floats:
    """Shrink each subject's mean until it varies as little as the subject's own rows do.

    This is generalised least squares for a random intercept, after which rows are uncorrelated.
    """
    subjects = np.unique(subjects, return_inverse=True)[1]
    counts = np.bincount(subjects)
    if counts.max() == 1:
        return x
    means, within, between = variance_components(x, subjects)
    kept = np.sqrt(within / np.maximum(within + counts[:, None] * between, 1e-300))
    centre = x.mean(axis=0)
    result: Floats = x - centre - ((1 - kept) * (means - centre))[subjects]
    result[:, within <= _ROUNDING * between] = 0
    return result
