"""Direct associations, with p-values that hold at any number of samples and features."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from nia.core.arrays import Floats, Ints, pair_ends, to_matrix
from nia.core.discoveries import discoveries
from nia.core.notes import Note
from nia.core.parallel import in_blocks, in_tiles
from nia.infer.correlation import order_floor, require_freedom
from nia.infer.genenet import shrinkage, shrunk_partial_correlations
from nia.infer.method import Fit, Linear
from nia.infer.moments import Moments, Subsets
from nia.infer.nodewise import Regressions, entry_threshold, second_look
from nia.infer.samples import Samples

_LEAST_SHRINKAGE = 0.3  # real cohorts rank their reactions best with more than GeneNet takes
_CERTAIN = 0.05  # the false discovery rate of the edges that the second test conditions on
_FEW = 1.5  # few samples miss many neighbours; this margin was set by simulation
_HOPELESS = 1.5  # a second look would not lift such a z-score past any cutoff


@dataclass(frozen=True, eq=False, kw_only=True)
class _DirectFit(Fit):
    moments: Moments
    regressions: Regressions


@dataclass(frozen=True)
class Direct(Linear):
    """Each pair given the neighbours of either end, which stepwise regression finds.

    A feature is independent of all others once its neighbours are known, so the test needs no
    more samples than a feature has neighbours. Each end gives a z-score, and their sum is tested.
    The weight also draws on shrunk partial correlations, which rank weak pairs better.
    """

    name = "direct"
    signed = True
    has_p_values = True
    by_rank = True

    @property
    def tolerates_repeats(self) -> bool:
        return False  # a repeated row would count as evidence twice

    def fit(self, samples: Samples, rng: np.random.Generator) -> Fit:
        moments = Moments.of(samples.x)
        weights, regressions = _weights(moments, samples.lost_df)
        return _DirectFit(weights, moments=moments, regressions=regressions)

    def of_sums(self, subsets: Subsets, rows: Ints, sums: Floats, lost_df: int) -> Floats:
        return _weights(subsets.moments(rows, sums), lost_df)[0]

    def p_values(self, fit: Fit, samples: Samples, rng: np.random.Generator) -> Floats:
        """Each pair's z-score, lowered for every other thing that could explain it."""
        assert isinstance(fit, _DirectFit) and fit.moments.z is not None
        n, regressions = samples.n - samples.lost_df, fit.regressions
        require_freedom(n - 2)
        z = regressions.z_scores(n)
        # Neighbours too weak to be found still move all pairs a little.
        shift, spread = _bulk(z, entry_threshold(samples.p))
        # A neighbour chosen by chance flatters the fit, so test again given only the certain ones.
        sure = discoveries(_two_sided(np.abs(z)), _CERTAIN)
        certain = replace(regressions, chosen=regressions.chosen & to_matrix(sure))
        size, sign = certain.z_scores(n), np.sign(z).astype(np.int8)

        def lower(some: slice) -> None:
            beyond = (np.abs(z[some]) - abs(shift) * (sign[some] * shift > 0)) / spread
            size[some] = np.minimum(beyond, sign[some] * size[some])
            size[some] -= (sign[some] < 0) * (samples.opposition * np.sqrt(n))

        in_blocks(lower, len(z), 4)
        if samples.imputed is not None:
            pairs = _best(size, samples.p + 2 * int(sure.sum()))
            ends = pair_ends(pairs, samples.p)
            size[pairs] += sign[pairs] * second_look(
                fit.moments.z, samples.imputed, regressions, ends, n
            )
        size *= 1 - _FEW / n
        return np.clip(_two_sided(size), order_floor(n), 1, out=size)

    def describe(self) -> Note:
        return Note(
            method="Pairs of features were tested by nia's direct method: their partial "
            "correlation of normal scores, given the neighbours that stepwise regression chose "
            "for either feature. They were scored by its mean with a shrinkage partial correlation."
        )


def _best(size: Floats, most: int) -> Ints:
    pairs = np.flatnonzero(size > _HOPELESS)
    if len(pairs) > most:
        pairs = pairs[size[pairs] >= np.partition(size[pairs], -most)[-most]]
    return pairs


def _two_sided(size: Floats) -> Floats:
    """In place."""
    in_blocks(lambda some: special.erfc(size[some] / np.sqrt(2), out=size[some]), len(size), 4)
    return size


def _weights(moments: Moments, lost_df: int) -> tuple[Floats, Regressions]:
    """The mean of the two ends' partial correlations, averaged with the shrunk one."""
    r, p = moments.correlations(), moments.p
    regressions, sparse = Regressions.stepwise(r, moments.n - lost_df, entry_threshold(p))
    intensity = min(max(shrinkage(moments), _LEAST_SHRINKAGE), 0.99)
    weights = shrunk_partial_correlations(moments, intensity)
    np.fill_diagonal(weights, 0)

    def average(rows: slice, columns: slice) -> float:
        tile = sparse[rows, columns] = (sparse[rows, columns] + sparse[columns, rows].T) / 2
        return float(np.vdot(tile, tile)) * (1 if rows == columns else 2)

    # Shrinkage is undone on average; tanh keeps the result a correlation without making ties.
    scale = np.sqrt(sum(in_tiles(average, p)) / max(float(np.vdot(weights, weights)), 1e-300))

    def combine(rows: slice, columns: slice) -> None:
        tile, own = np.tanh(scale * weights[rows, columns]), sparse[rows, columns]
        # Shrinkage can turn a neighbour's sign, which must stay that of the test.
        joined = regressions.chosen[rows, columns] | regressions.chosen[columns, rows].T
        tile[joined & (tile * own < 0)] = 0
        tile += own
        tile /= 2
        weights[rows, columns] = tile
        if rows != columns:
            weights[columns, rows] = tile.T

    in_tiles(combine, p)
    return weights, regressions


def _bulk(z: Floats, threshold: float) -> tuple[float, float]:
    """The shift and the excess spread that the pairs without an edge clearly show."""
    bulk = z[(z > -threshold) & (z < threshold)]
    if len(bulk) < 3:
        return 0.0, 1.0
    bulk = bulk[:: 1 + len(bulk) // 200_000]
    centre = float(np.median(bulk))
    shift = centre * max(0.0, 1 - 1 / (len(bulk) * centre**2 + 1e-12))
    spread = np.median(np.abs(bulk - centre)) / 0.6745 * (1 - 2.3 / np.sqrt(len(bulk)))
    return shift, max(1.0, spread) ** 2  # what widens the middle of the null widens its tails more
