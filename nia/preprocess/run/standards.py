"""Normalising by internal standards, as far as that steadies injections that it has not seen."""

from collections.abc import Iterator

import numpy as np

from nia.core.arrays import Bools, Floats, Ints
from nia.stats.ranks import median, robust_spread
from nia.stats.subsampling import some_of

_WORTH_IT = 4.0  # in twice the log likelihood
_SAY, _ENOUGH_SAMPLES = 0.1, 400  # of a sample beside a pool
_RIDGES = (0.3, 0.03, 0.003)  # of the standards' largest variance


def shifts(
    x: Floats, standards: Floats, own: Ints, pools: Bools, samples: Bools
) -> tuple[Floats, Ints]:
    """What to subtract from each cell, and each feature's way: 0 for none, 1 for its `own`.

    Only pools teach a regression, since in samples a standard also follows the matrix. Both judge
    it: whatever steadies the pools must not unsettle the samples.
    """
    z = standards - median(standards[samples], axis=0)
    z = np.where(np.isnan(z), np.nan_to_num(median(z, axis=1))[:, None], z)
    count, p = z.shape[1], x.shape[1]
    ways = [np.zeros((count, p)) + s for s in (0, np.arange(count)[:, None] == own, 1 / count)]
    unseen = [z[pools] @ slopes for slopes in ways]
    if pools.any():
        y = x[pools] - median(x[pools], axis=0)
        limit = 3 * robust_spread(y)
        for slopes, predicted in _regressions(np.nan_to_num(y).clip(-limit, limit), z[pools]):
            ways, unseen = [*ways, slopes], [*unseen, predicted]
    some = np.flatnonzero(samples)[some_of(samples.sum(), _ENOUGH_SAMPLES)]
    merit = in_samples = np.array([_merit(x[some] - z[some] @ slopes) for slopes in ways])
    if pools.any():
        merit = np.array([_merit(x[pools] - shift) for shift in unseen]) + _SAY * in_samples
        merit[in_samples < in_samples[0] - _WORTH_IT] = -np.inf
    merit[0] += _WORTH_IT
    best, votes = merit.argmax(axis=0), np.exp((merit - merit.max(axis=0)) / 4)
    votes *= (best > 0) / votes.sum(axis=0)
    found = z @ np.einsum("wj,wkj->kj", votes, ways)
    found[pools] = np.einsum("wj,wij->ij", votes, unseen)
    return found, best


def _merit(rest: Floats) -> Floats:
    """Twice the log likelihood of each column."""
    spread = robust_spread(rest - median(rest, axis=0))
    return np.asarray(-2 * (~np.isnan(rest)).sum(axis=0) * np.log(spread))


def _regressions(y: Floats, z: Floats) -> Iterator[tuple[Floats, Floats]]:
    """Ridge regressions on all standards: the slopes, and each row as the others predict it."""
    u, sizes, axes = np.linalg.svd(z - z.mean(axis=0), full_matrices=False)
    y = y - y.mean(axis=0)
    along = u.T @ y
    for ridge in _RIDGES:
        gain = sizes / (sizes**2 + ridge * sizes[0] ** 2 + 1e-12)
        slopes = axes.T @ (gain[:, None] * along)
        leverage = (u**2 @ (gain * sizes) * len(y) / (len(y) - 1)).clip(max=0.999)[:, None]
        fitted = u @ ((gain * sizes)[:, None] * along)
        yield slopes, z.mean(axis=0) @ slopes + (fitted - leverage * y) / (1 - leverage)
