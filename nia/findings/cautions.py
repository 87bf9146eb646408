"""Edges that something other than a link between their two ends would explain."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from nia.core.arrays import Bools, Floats, Ints, column_squares, standardise, to_pairs
from nia.core.dataset import Dataset
from nia.findings.two_levels import OPPOSED
from nia.infer import Samples
from nia.preprocess.hidden import BROAD, SMALL_PANEL, breadth
from nia.stats.adjusting import allow_for, unexplained
from nia.stats.moments import first_components
from nia.stats.nodewise import z_score
from nia.stats.subsampling import some_of

CAUTIONS = {
    "noisy feature": "touch a feature that fails a limit of quality",
    "pool noise": "vary together in the pools too",
    "broad factor": "would be explained by a factor that moves many features",
    "dilution": "depend on whether the samples differ in dilution",
    OPPOSED: "go one way within subjects and the other way between them",
}
_MOST_FACTORS = 5
_ENOUGH_ROWS, _ENOUGH_FEATURES, _MOST_EDGES = 2000, 500, 20_000
_MOST_GIVEN = 12
_IN_POOLS, _FOUND = 1.65, 3.0  # z-scores: of a correlation in the pools, and of an edge


def cautions(edges: pd.DataFrame, samples: Samples, data: Dataset) -> pd.Series:
    """For each of the best edges, those of `CAUTIONS` that hold."""
    edges, place = edges.head(_MOST_EDGES), pd.Index(samples.names).get_indexer
    a, b = place(edges["source"]), place(edges["target"])
    found = pd.Series("", edges.index)
    for name, holds in _tested(a, b, samples, data) if len(edges) else ():
        found[holds] += f"; {name}"
    return found.str.removeprefix("; ").replace("", None).astype("str")


def _tested(a: Ints, b: Ints, samples: Samples, data: Dataset) -> Iterator[tuple[str, Bools]]:
    if "fails" in data.features:
        fails = data.features["fails"][list(samples.names)].notna().to_numpy()
        yield "noisy feature", fails[a] | fails[b]
    z = standardise(samples.x[some_of(samples.n, _ENOUGH_ROWS)])
    free = len(z) - samples.lost_by(len(z)) - 2
    factors = _broad_factors(z) if samples.p >= SMALL_PANEL else z[:, :0]
    if samples.noise or factors.size:
        partial = _given_neighbours(z, a, b)
    if samples.noise:
        shared = np.sign(partial) * samples.noise.correlations(a, b, _IN_POOLS)
        yield "pool noise", shared > np.abs(partial) / 2
    if factors.size:
        before = np.abs(z_score(partial, free))
        rest = np.sign(partial) * _given_neighbours(standardise(unexplained(factors, z)), a, b)
        yield "broad factor", z_score(rest, free) < np.minimum(_FOUND, before - 1)
    if samples.p < SMALL_PANEL and free > 2 * samples.p > 4 and data.scale == "log":
        yield "dilution", _of_dilution(a, b, data, free - samples.p)


def _given_neighbours(z: Floats, a: Ints, b: Ints) -> Floats:
    """Each edge's partial correlation given one end's best neighbours, averaged over its ends."""
    lines, total = np.ascontiguousarray(z.T) / np.sqrt(len(z) - 1), np.zeros(len(a))
    owners, others, edges = np.c_[a, b].ravel(), np.c_[b, a].ravel(), np.arange(2 * len(a)) // 2
    most = min(_MOST_GIVEN, len(z) // 10)
    for own, rows in pd.Series(owners).groupby(owners).indices.items():
        near = lines[[own, *others[rows]]]
        given = near[1 : 1 + most]
        # The first are given one another, and the rest are given the first.
        precision = np.linalg.inv(
            near[: 1 + most] @ near[: 1 + most].T + 1e-6 * np.eye(len(given) + 1)
        )
        first = -precision[0, 1:] / np.sqrt(precision[0, 0] * precision.diagonal()[1:])
        total[edges[rows[:most]]] += first / 2
        if len(rows) > most:
            rest = standardise(unexplained(given.T, np.delete(near, range(1, 1 + most), axis=0).T))
            total[edges[rows[most:]]] += rest[:, 0] @ rest[:, 1:] / (len(z) - 1) / 2
    return total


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
    spread, partial = np.sqrt(covariance.diagonal()), []
    leading = np.abs(np.linalg.eigh(covariance / np.outer(spread, spread))[1][:, -1])
    for slopes in np.ones(len(spread)), spread * leading.clip(1e-3):  # equal, or each its own
        shape, room = np.outer(slopes, slopes), slopes @ np.linalg.solve(covariance, slopes)
        most = min(np.quantile(to_pairs(covariance / shape), 0.1), 0.9 / room)
        for size in np.linspace(0, max(most, 0), 5):
            precision = np.linalg.inv(covariance - size * shape)
            own = precision.diagonal()
            partial.append(-precision[a, b] / np.sqrt(own[a] * own[b]))
    sizes = np.sign(np.mean(partial, axis=0)) * z_score(np.array(partial), free)
    return np.asarray((sizes.min(axis=0) < 2) & (np.ptp(sizes, axis=0) > 0.5))
