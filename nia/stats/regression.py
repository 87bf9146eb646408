"""Linear effects with errors that allow for unequal variances and for subjects, however few."""

from dataclasses import dataclass

import numpy as np
from scipy import linalg, sparse, special

from nia.core.arrays import Bools, Floats, Ints, column_squares, standardise
from nia.core.parallel import in_blocks
from nia.stats.adjusting import unexplained
from nia.stats.subjects import variance_components

_ROUNDING = 1e-9
_MOST_ALIKE = 0.99  # the correlation of a subject's rows; at 1, subjects could not be compared


@dataclass(frozen=True, eq=False)
class Effects:
    """Terms x outcomes. NaN where the design leaves nothing to test."""

    effect: Floats
    error: Floats
    df: Floats  # a column, with one for each term

    @property
    def p(self) -> Floats:
        p: Floats = 2 * special.stdtr(self.df, -np.abs(self.effect) / self.error)
        return p

    def __getitem__(self, outcomes: slice | Bools) -> "Effects":
        return Effects(self.effect[:, outcomes], self.error[:, outcomes], self.df)


def effects(y: Floats, terms: Floats, design: Floats, subjects: Ints | None = None) -> Effects:
    """Regress each column of `y` on `terms`, `design` and a constant, and test each term.

    Errors are the CR2 sandwich over subjects, on Bell and McCaffrey's degrees of freedom. For
    complete pairs that is the paired t-test. Without subjects the ordinary error counts where it
    is larger: a small group with skewed values often shows too little of its spread.
    """
    n, count = terms.shape
    if not y.size:
        return Effects(np.empty((count, 0)), np.empty((count, 0)), np.ones((count, 1)))
    clusters = np.arange(n) if subjects is None else np.unique(subjects, return_inverse=True)[1]
    total = sparse.csr_array((np.ones(n), (clusters, np.arange(n))))
    x = np.column_stack([terms - terms.mean(axis=0), standardise(design), np.ones(n)])
    if clusters.max() + 1 < n:
        y = y - y.mean(axis=0)
        shrink = _subject_shrinkage(unexplained(x, y), clusters)
        x, y = (part - shrink * (total @ part)[clusters] for part in (x, y))
    basis, df, contrasts = linalg.orth(x, _ROUNDING), np.ones((count, 1)), {}
    effect, errors = np.full((2, count, y.shape[1]), np.nan)
    for k in range(count):
        others = linalg.orth(np.delete(x, k, axis=1), _ROUNDING)
        own = x[:, k] - others @ (others.T @ x[:, k])
        if own @ own <= _ROUNDING * (x[:, k] @ x[:, k]):
            continue
        weights = own / (own @ own)
        scaled = total * _without_leverage(weights, basis, clusters)
        sizes, fitted = (scaled * scaled).sum(axis=1), scaled @ basis
        shared = (fitted**2).sum(axis=1)
        # Less than the whole, and some of the estimate's variance shows in no residual.
        is_told = (expected := (sizes - shared).sum()) >= 0.99 * (weights @ weights)
        contrasts[k] = weights, sparse.csr_array(scaled) if is_told else None
        if is_told:
            df[k] = expected**2 / (
                sizes @ sizes - 2 * sizes @ shared + ((fitted.T @ fitted) ** 2).sum()
            )

    def test(some: slice) -> None:
        own = y[:, some] if clusters.max() + 1 < n else y[:, some] - y[:, some].mean(axis=0)
        rest = own - basis @ (basis.T @ own)
        pooled = column_squares(rest) / max(n - basis.shape[1], 1)
        for k, (weights, scaled) in contrasts.items():
            effect[k, some] = weights @ own
            if scaled is not None:
                squares = column_squares(scaled @ rest)
                if subjects is None:
                    squares = np.maximum(squares, pooled * (weights @ weights))
                errors[k, some] = np.maximum(np.sqrt(squares), _ROUNDING * own.std(axis=0) + 1e-300)

    in_blocks(test, y.shape[1], n / 8)
    return Effects(effect, errors, df)


def _subject_shrinkage(rest: Floats, clusters: Ints) -> Floats:
    """The part of its subject's sum to take from each row, for a typical outcome's rows to be
    uncorrelated. This gains power; the sandwich does not rely on it."""
    *_, within, between = variance_components(rest, clusters)
    alike = min(float(np.median(between / (within + between + 1e-300))), _MOST_ALIKE)
    sizes = np.bincount(clusters)[clusters, None]
    shrink: Floats = (1 - np.sqrt((1 - alike) / (1 - alike + sizes * alike))) / sizes
    return shrink


def _without_leverage(weights: Floats, basis: Floats, clusters: Ints) -> Floats:
    """Each cluster's weights times the inverse root of I - H, as fitting shrinks its residuals."""
    order, sizes = np.argsort(clusters, kind="stable"), np.bincount(clusters)
    result = np.empty_like(weights)
    for size in np.unique(sizes):
        rows = order[sizes[clusters[order]] == size].reshape(-1, size)
        axes, lengths, _ = np.linalg.svd(basis[rows], full_matrices=False)
        left = 1 - lengths**2
        gain = np.where(left > _ROUNDING, left, np.inf) ** -0.5 - 1
        along = np.einsum("gik,gi->gk", axes, weights[rows])
        result[rows] = weights[rows] + np.einsum("gik,gk->gi", axes, gain * along)
    return result


def trends(places: Floats, degree: int) -> Floats:
    """Legendre polynomials of these places, from the first degree up."""
    within = 2 * (places - places.min()) / max(np.ptp(places), 1e-300) - 1
    return np.asarray(np.polynomial.legendre.legvander(within, degree)[:, 1:], np.float64)
