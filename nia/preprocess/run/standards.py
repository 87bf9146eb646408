"""Normalising by internal standards, as far as that steadies injections that it has not seen."""

from collections.abc import Iterator, Sequence

import numpy as np

from nia.core.arrays import Bools, Floats, Ints, column_squares
from nia.knowledge.standards import namesakes
from nia.stats.ranks import median, robust_spread

_WORTH_IT = 4.0  # in twice the log likelihood
_RIDGES = (0.3, 0.03, 0.003)  # of the standards' largest variance


def shifts(
    x: Floats,
    names: Sequence[str],
    standards: Floats,
    labels: Sequence[str],
    rows: Bools,
    pools: bool,
) -> tuple[Floats, list[str]]:
    """What to subtract from each cell, and by what each feature is normalised, judged on `rows`.

    Only `pools` may teach a regression: in samples, a standard also follows the matrix.
    """
    z, y = standards - median(standards[rows], axis=0), x[rows] - median(x[rows], axis=0)
    z = np.where(np.isnan(z), np.nan_to_num(median(z, axis=1))[:, None], z)
    limit, seen = 3 * robust_spread(y), ~np.isnan(y)
    own = np.array(namesakes(names, labels))
    ways = list(_ratios(np.nan_to_num(y), z[rows], own))
    ways += _regressions(np.nan_to_num(y).clip(-limit, limit), z[rows]) if pools else []
    errors = [column_squares(seen * rest.clip(-limit, limit)) for _, rest in ways]
    merit = -seen.sum(axis=0) * np.log(np.array(errors) + 1e-12)
    merit[0] += _WORTH_IT
    best, votes = merit.argmax(axis=0), np.exp((merit - merit.max(axis=0)) / 4)
    slopes = np.einsum("wj,wkj->kj", votes / votes.sum(axis=0), np.array([s for s, _ in ways]))
    used = [
        labels[own[j]] if way == 1 else "all standards" if way else "" for j, way in enumerate(best)
    ]
    return z @ (slopes * (best > 0)), used


def _ratios(y: Floats, z: Floats, own: Ints) -> Iterator[tuple[Floats, Floats]]:
    """Slopes and residuals: of no standard, of the feature's own, and of their mean."""
    count = z.shape[1]
    for slopes in 0, np.arange(count)[:, None] == own, 1 / count:
        full = slopes + np.zeros((count, y.shape[1]))
        rest = y - z @ full
        yield full, rest - rest.mean(axis=0)


def _regressions(y: Floats, z: Floats) -> Iterator[tuple[Floats, Floats]]:
    """Ridge regressions on all standards, with each row's residual when it is left out."""
    u, sizes, axes = np.linalg.svd(z - z.mean(axis=0), full_matrices=False)
    y = y - y.mean(axis=0)
    along = u.T @ y
    for ridge in _RIDGES:
        gain = sizes / (sizes**2 + ridge * sizes[0] ** 2 + 1e-12)
        leverage = u**2 @ (gain * sizes) * len(y) / (len(y) - 1)
        rest = (y - u @ ((gain * sizes)[:, None] * along)) / (1 - leverage[:, None]).clip(1e-6)
        yield axes.T @ (gain[:, None] * along), rest
