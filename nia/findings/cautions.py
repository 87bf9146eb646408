"""Edges that something other than a link between their two ends would explain."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy import special

from nia.core.arrays import Bools, Floats, Ints, column_squares, standardise, to_pairs
from nia.core.dataset import Dataset
from nia.infer import Samples
from nia.preprocess.hidden import BROAD, breadth
from nia.stats.adjusting import allow_for, unexplained
from nia.stats.discoveries import LEVEL
from nia.stats.moments import first_components
from nia.stats.nodewise import z_score
from nia.stats.ranks import robust_spread
from nia.stats.subsampling import some_of

CAUTIONS = {
    "noisy feature": "touch a feature that fails a limit of quality",
    "pool noise": "vary together in the pools too",
    "broad factor": "would be explained by a factor that moves many features",
    "dilution": "depend on whether the samples differ in dilution",
}
_SMALL_PANEL, _MOST_FACTORS = 15, 5
_ENOUGH_ROWS, _ENOUGH_FEATURES, _MOST_EDGES = 2000, 500, 200_000
_AT_ONCE = 2000


def cautions(edges: pd.DataFrame, samples: Samples, data: Dataset) -> pd.Series:
    """For each edge, those of `CAUTIONS` that hold."""
    edges, place = edges.head(_MOST_EDGES), pd.Index(samples.names).get_indexer
    a, b = place(edges["source"]), place(edges["target"])
    found = pd.Series("", edges.index)
    for name, holds in _tested(a, b, samples, data) if len(edges) else ():
        found[holds] += f"; {name}"
    return found.str.removeprefix("; ").replace("", None).astype("str")


def _tested(a: Ints, b: Ints, samples: Samples, data: Dataset) -> Iterator[tuple[str, Bools]]:
    z = standardise(samples.x[some_of(samples.n, _ENOUGH_ROWS)])
    r, free = _paired(z, a, b), len(z) - samples.lost_by(len(z)) - 2
    if "fails" in data.features:
        fails = data.features["fails"][list(samples.names)].notna().to_numpy()
        yield "noisy feature", fails[a] | fails[b]
    if data.quality and len(pools := data.quality.pools.reindex(columns=list(samples.names))) >= 5:
        yield "pool noise", _in_pools(a, b, r, pools.to_numpy(), data)
    if samples.p >= _SMALL_PANEL:
        if (factors := _broad_factors(z)).size:
            rest = _paired(standardise(unexplained(factors, z)), a, b)
            yield "broad factor", _vanishes(r, rest, free - factors.shape[1])
    elif free > 2 * samples.p > 4 and data.scale == "log":
        yield "dilution", _of_dilution(a, b, data, free - samples.p)


def _paired(z: Floats, a: Ints, b: Ints) -> Floats:
    lines, parts = np.ascontiguousarray(z.T), range(0, len(a), _AT_ONCE)
    sums = [
        np.einsum("ij,ij->i", lines[a[k : k + _AT_ONCE]], lines[b[k : k + _AT_ONCE]]) for k in parts
    ]
    return np.asarray(np.concatenate(sums) / (len(z) - 1))


def _vanishes(r: Floats, rest: Floats, free: int) -> Bools:
    """Whether a clear correlation loses half of its size, and would not be found any more."""
    left = np.sign(r) * rest
    return np.asarray(
        (np.abs(z_score(r, free)) > 2) & (left < np.abs(r) / 2) & (z_score(left, free) < 2.5)
    )


def _in_pools(a: Ints, b: Ints, r: Floats, pools: Floats, data: Dataset) -> Bools:
    """Whether the pools covary beyond chance, and half as much as the samples do."""
    seen, noise = ~np.isnan(pools), robust_spread(pools)
    own = np.nan_to_num(pools / noise).clip(-4, 4)
    if data.normalised:  # as the samples were
        own -= np.nan_to_num(np.nanmedian(np.where(seen, own, np.nan), axis=1))[:, None]
    alike = np.sign(r) * _paired(standardise(own), a, b)
    rest = unexplained(allow_for(data).pending, data.by_name(data.values))
    share = np.minimum(noise / robust_spread(rest), 1)
    free = np.minimum(seen.sum(axis=0)[a], seen.sum(axis=0)[b]) - 2
    is_sure = special.ndtr(-z_score(alike, free)) < LEVEL
    return np.asarray(is_sure & (alike * share[a] * share[b] > np.abs(r) / 2))


def _broad_factors(z: Floats) -> Floats:
    """Leading components that move many features, and stand clear of the later ones."""
    some = z[:, some_of(z.shape[1], _ENOUGH_FEATURES)]
    if (count := min(_MOST_FACTORS + 1, min(some.shape) // 3)) < 2:
        return z[:, :0]
    loadings, shares = first_components(some, count)
    chance = (1 + np.sqrt(some.shape[1] / len(z))) ** 2 / some.shape[1]
    is_factor = (breadth(loadings) > BROAD) & (shares > np.maximum(2 * chance, 1.5 * shares[-1]))
    return np.asarray(some @ loadings[:, is_factor])


def _of_dilution(a: Ints, b: Ints, data: Dataset, free: int) -> Bools:
    """A small panel's data allow any dilution from none up to what all pairs share."""
    x = data.by_name(data.values)
    if data.dilution is not None:
        x = x + data.dilution.sum(axis=1).to_numpy()[:, None]
    x = unexplained(allow_for(data).pending, x)
    covariance = x.T @ x / len(x) + 1e-9 * np.diag(column_squares(x) + 1e-9)
    most = min(np.quantile(to_pairs(covariance), 0.1), 0.9 / np.linalg.inv(covariance).sum())
    partial = []
    for dilution in np.linspace(0, max(most, 0), 5):
        precision = np.linalg.inv(covariance - dilution)
        partial.append(
            -precision[a, b] / np.sqrt(precision.diagonal()[a] * precision.diagonal()[b])
        )
    sizes = np.sign(np.mean(partial, axis=0)) * z_score(np.array(partial), free)
    return np.asarray((sizes.min(axis=0) < 2) & (np.ptp(sizes, axis=0) > 0.5))
