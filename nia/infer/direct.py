"""Direct associations, with p-values that hold at any number of samples and features."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from nia.core.arrays import Array, Bools, Floats, Ints, pair_ends, to_matrix, to_pairs
from nia.core.notes import Note
from nia.core.parallel import in_blocks, in_tiles
from nia.infer.correlation import require_freedom
from nia.infer.genenet import shrinkage, shrunk_partial_correlations
from nia.infer.method import Fit, Linear
from nia.infer.samples import Samples
from nia.stats.discoveries import LEVEL, discoveries
from nia.stats.moments import Moments, Subsets
from nia.stats.nodewise import Regressions, bulk, bulk_spread, entry_threshold, second_look, z_score
from nia.stats.ranks import order_floor

# docs/validation/corrections.md measures what each constant and correction earns.
_LEAST_SHRINKAGE = 0.3  # real cohorts rank their reactions best with more than GeneNet takes
_SMALL_SAMPLE = 1.5  # z is multiplied by 1 - this / n, as few samples miss many neighbours
_IN_POOLS = 2.0  # the z-score from which a correlation in the pools counts
_WORTH_A_LOOK = 1.5  # only saves time: no second look lifts a smaller z-score past a cutoff


@dataclass(frozen=True, eq=False, kw_only=True)
class DirectFit(Fit):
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

    def fit(self, samples: Samples, rng: np.random.Generator) -> DirectFit:
        moments = Moments.of(samples.x)
        weights, regressions = _weights(moments, samples.lost_df)
        return DirectFit(weights, moments=moments, regressions=regressions)

    def of_sums(self, subsets: Subsets, rows: Ints, sums: Floats, lost_df: int) -> Floats:
        return _weights(subsets.moments(rows, sums), lost_df)[0]

    def p_values(self, fit: Fit, samples: Samples, rng: np.random.Generator) -> Floats:
        """Each pair's z-score, lowered for every other thing that could explain it.

        size = (min(beyond the bulk, given the sure neighbours) - normalising + second look - pools)
               x (1 - 1.5 / n), and p = max(2 Φ(-size), the least p that ranks allow).
        """
        assert isinstance(fit, DirectFit)
        n, regressions = samples.n - samples.lost_df, fit.regressions
        require_freedom(n - 2)
        z = regressions.z_scores(n)
        sure, sign = discoveries(_two_sided(np.abs(z)), LEVEL), np.sign(z).astype(np.int8)
        size, inside = _given_sure_neighbours(regressions, sure, n), bulk(z, samples.p)
        shift, spread = _bulk_shift(inside), bulk_spread(inside)

        def lower(some: slice) -> None:
            beyond_bulk = (np.abs(z[some]) - abs(shift) * (sign[some] * shift > 0)) / spread
            size[some] = np.minimum(beyond_bulk, sign[some] * size[some])

        in_blocks(lower, len(z), 4)
        _discount_normalising(size, sign, samples)
        best = _best(size, samples, most=samples.p + 2 * int(sure.sum()))
        _look_again(size, sign, samples, fit, best)
        _discount_pools(size, sign, samples, fit, best)
        size *= 1 - _SMALL_SAMPLE / n
        return np.clip(_two_sided(size), order_floor(n), 1, out=size)

    def describe(self) -> Note:
        return Note(
            method="Pairs of features were tested by nia's direct method: their partial "
            "correlation of normal scores, given the neighbours that stepwise regression chose "
            "for either feature. They were scored by its mean with a shrinkage partial correlation."
        )


def _given_sure_neighbours(regressions: Regressions, sure: Bools, n: int) -> Floats:
    """z again, given only the neighbours at FDR 0.05. One chosen by chance flatters the fit."""
    return replace(regressions, chosen=regressions.chosen & to_matrix(sure)).z_scores(n)


def _bulk_shift(inside: Floats) -> float:
    """c (1 - 1 / (m c²)), for the median c of m z-scores; 0 within one standard error."""
    centre = float(np.median(inside))
    return centre * max(0.0, 1 - 1 / (len(inside) * centre**2 + 1e-12))


def _discount_normalising(size: Floats, sign: Array, samples: Samples) -> None:
    """Dividing k features by one number moves r by -1 / (k - 1), and so z by √n times that."""
    for members in samples.normalised:
        inside = np.array([name in members for name in samples.names])
        bias = np.sqrt(samples.n - samples.lost_df) / (len(members) - 1)
        np.subtract(size, bias, size, where=to_pairs(np.outer(inside, inside)) & (sign < 0))


def _best(size: Floats, samples: Samples, most: int) -> Ints:
    """The pairs that are worth more work, if there is any to do."""
    if samples.imputed is None and samples.noise is None:
        return np.zeros(0, np.int64)
    pairs = np.flatnonzero(size > _WORTH_A_LOOK)
    if len(pairs) > most:
        pairs = pairs[size[pairs] >= np.partition(size[pairs], -most)[-most]]
    return pairs


def _discount_pools(
    size: Floats, sign: Array, samples: Samples, fit: DirectFit, pairs: Ints
) -> None:
    """Take off the correlation that measuring alone gives, as the pools show it."""
    if samples.noise is not None:
        r = samples.noise.correlations(*pair_ends(pairs, samples.p), _IN_POOLS, fit.regressions)
        moved = z_score(np.maximum(sign[pairs] * r, 0), samples.n - samples.lost_df)
        size[pairs] = np.maximum(size[pairs] - moved, 0)


def _look_again(size: Floats, sign: Array, samples: Samples, fit: DirectFit, pairs: Ints) -> None:
    """Move these pairs as far as they do without the rows whose filled cells mislead."""
    if samples.imputed is None or fit.moments.z is None:
        return
    ends, n = pair_ends(pairs, samples.p), samples.n - samples.lost_df
    moves = second_look(fit.moments.z, samples.imputed, fit.regressions, ends, n)
    size[pairs] += sign[pairs] * moves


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
        tile = sparse[rows, columns]
        tile += sparse[columns, rows].T
        return float(np.einsum("ij,ij->", tile, tile)) * (1 if rows == columns else 2) / 4

    # Shrinkage is undone on average; tanh keeps the result a correlation without making ties.
    scale = np.sqrt(sum(in_tiles(average, p)) / max(float(np.vdot(weights, weights)), 1e-300))
    # Shrinkage can turn a neighbour's sign, which must stay that of the test.
    joined = tuple(np.sort(np.divmod(np.flatnonzero(regressions.chosen), p), axis=0))
    turned = tuple(end[weights[joined] * sparse[joined] < 0] for end in joined)
    weights[turned] = weights[turned[::-1]] = 0

    def combine(rows: slice, columns: slice) -> None:
        tile = np.tanh(weights[rows, columns] * scale)
        tile *= 2
        tile += sparse[rows, columns]
        np.multiply(tile, 0.25, out=weights[rows, columns])
        if rows != columns:
            weights[columns, rows] = weights[rows, columns].T

    in_tiles(combine, p)
    return weights, regressions
