"""Rows that come from one subject."""

import numpy as np
from scipy import sparse

from nia.core.arrays import Floats, Ints
from nia.stats.persistence import Persistence
from nia.stats.timeline import Timeline

_ROUNDING = 1e-10


def _totals(subjects: Ints) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(subjects)), (subjects, np.arange(len(subjects)))))


def means_of(x: Floats, subjects: Ints) -> Floats:
    """Subjects x features, of the values that are not NaN."""
    total, known = _totals(subjects), ~np.isnan(x)
    if known.all():
        return np.asarray(total @ x / np.maximum(np.bincount(subjects), 1)[:, None])
    counts = total @ known
    return np.asarray(total @ np.where(known, x, 0) / np.where(counts > 0, counts, np.nan))


def variance_components(
    x: Floats, subjects: Ints, constant: Floats | None = None
) -> tuple[Floats, Floats, Floats, Floats]:
    """Each subject's level, the rows that it is worth, and the variances within and between.

    A row holds its subject's level times `constant`, which is 1 unless the rows were whitened.
    """
    total = _totals(subjects)
    constant = np.ones((len(x), 1)) if constant is None else constant
    counts = total @ constant**2
    levels = total @ (constant * x) / np.maximum(counts, 1e-300)
    n, seen = counts.sum(axis=0), np.count_nonzero(counts, axis=0)
    free = np.maximum(np.count_nonzero(constant, axis=0) - seen, 1)
    within = ((x - constant * levels[subjects]) ** 2).sum(axis=0) / free
    centred = levels - (counts * levels).sum(axis=0) / n
    among = (counts * centred**2).sum(axis=0) / np.maximum(seen - 1, 1)
    typical = (n - (counts**2).sum(axis=0) / n) / np.maximum(seen - 1, 1)
    return levels, counts, within, np.maximum(among - within, 0) / np.maximum(typical, 1e-3)


def decorrelated(x: Floats, subjects: Ints | None, timeline: Timeline | None = None) -> Floats:
    """Rows that are uncorrelated, by generalised least squares. With a timeline, NaN becomes 0.

    Each row loses what its past predicts. Then each subject's level is shrunk until it varies as
    little as the subject's own rows do.
    """
    subjects = np.zeros(len(x), np.int64) if subjects is None else subjects
    subjects = np.unique(subjects, return_inverse=True)[1]
    if subjects.max() + 1 == len(x):
        return x
    x, constant = x - np.nanmean(x, axis=0), np.ones((len(x), 1))
    if timeline:
        x, constant = Persistence.of(x, timeline).whitened(x, timeline)
    levels, counts, within, between = variance_components(x, subjects, constant)
    kept = np.sqrt(within / np.maximum(within + counts * between, 1e-300))
    result: Floats = x - constant * ((1 - kept) * levels)[subjects]
    result[:, within <= _ROUNDING * between] = 0
    return result


def without_within(design: Floats, x: Floats, subjects: Ints) -> Floats:
    """`x` less the effects that the design has within subjects. NaN stays.

    Where visits were missed, a fit to all rows takes the levels of those who came for a course.
    """
    own = design - means_of(design, subjects)[subjects]
    inverse = np.linalg.pinv(own.T @ own, 1e-9, hermitian=True)
    for _ in range(3 if np.isnan(x).any() else 1):
        x = x - design @ (inverse @ (own.T @ np.nan_to_num(x - means_of(x, subjects)[subjects])))
    return x


def spent_between(design: Floats | None, subjects: Ints) -> int:
    """The degrees of freedom that a design takes from the subjects' means."""
    if design is None:
        return 0
    axes, sizes, _ = np.linalg.svd(design - design.mean(axis=0), full_matrices=False)
    return round(float((means_of(axes[:, sizes > 1e-8], subjects)[subjects] ** 2).sum()))
