"""Direct associations, with p-values that hold at any number of samples and features."""

from dataclasses import dataclass

import numpy as np
from scipy import linalg, special

from nia.core.arrays import Floats, Ints, pair_ends, standardise, to_matrix
from nia.core.discoveries import discoveries
from nia.core.notes import Note
from nia.infer.correlation import order_floor, require_freedom
from nia.infer.genenet import shrinkage, shrunk_partial_correlations
from nia.infer.method import Fit, Method
from nia.infer.nodewise import Regressions, entry_threshold, second_look
from nia.infer.pcor import partial_correlations
from nia.infer.samples import Samples

_LEAST_SHRINKAGE = 0.3  # real cohorts rank their reactions best with more than GeneNet takes
_CERTAIN = 0.05  # the false discovery rate of the edges that the second test conditions on
_FEW = 1.5  # few samples miss many neighbours; this margin was set by simulation
_HOPELESS = 1.5  # a second look would not lift such a z-score past any cutoff


@dataclass(frozen=True, eq=False, kw_only=True)
class _DirectFit(Fit):
    x: Floats
    r: Floats
    regressions: Regressions


@dataclass(frozen=True)
class Direct(Method):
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
        x = standardise(samples.x)
        r = x.T @ x / (samples.n - 1)
        n = samples.n - samples.lost_df
        regressions = Regressions.stepwise(r, n, entry_threshold(samples.p))
        sparse = regressions.partial + regressions.partial.T
        sparse /= 2
        weights = _shrunk(x, r)
        np.fill_diagonal(weights, 0)
        # Shrinkage is undone on average; tanh keeps the result a correlation without making ties.
        weights *= np.sqrt(np.vdot(sparse, sparse) / max(np.vdot(weights, weights), 1e-300))
        np.tanh(weights, out=weights)
        # Shrinkage can turn a neighbour's sign, which must stay that of the test.
        i, j = np.nonzero(regressions.chosen)
        turned = weights[i, j] * sparse[i, j] < 0
        weights[i[turned], j[turned]] = weights[j[turned], i[turned]] = 0
        weights += sparse
        weights /= 2
        return _DirectFit(weights, x=x, r=r, regressions=regressions)

    def p_values(self, fit: Fit, samples: Samples, rng: np.random.Generator) -> Floats:
        """Each pair's z-score, lowered for every other thing that could explain it."""
        assert isinstance(fit, _DirectFit)
        n, chosen = samples.n - samples.lost_df, fit.regressions.chosen
        require_freedom(n - 2)
        z = fit.regressions.z_scores(n)
        sign = np.sign(z)
        # Neighbours too weak to be found still move all pairs a little.
        size = _beyond_the_bulk(z, entry_threshold(samples.p))
        # A neighbour chosen by chance flatters the fit, so test again given only the certain ones.
        sure = discoveries(_two_sided(np.abs(z)), _CERTAIN)
        certain = Regressions.on(fit.r, chosen & to_matrix(sure))
        size = np.minimum(size, sign * certain.z_scores(n))
        size[sign < 0] -= samples.opposition * np.sqrt(n)
        if samples.imputed is not None:
            pairs = _best(size, samples.p + 2 * int(sure.sum()))
            ends = pair_ends(pairs, samples.p)
            moves = second_look(fit.x, fit.r, samples.imputed, fit.regressions, ends, n)
            size[pairs] += sign[pairs] * moves
        size *= 1 - _FEW / n
        p: Floats = np.clip(_two_sided(size), order_floor(n), 1)
        return p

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
    p: Floats = special.erfc(size / np.sqrt(2))
    return p


def _shrunk(x: Floats, r: Floats) -> Floats:
    """Partial correlations of (1 - λ) R + λ I. A wide table inverts only samples x samples."""
    n, p = x.shape
    intensity = float(np.clip(shrinkage(x, r), _LEAST_SHRINKAGE, 0.99))
    if p <= 2 * n:
        return shrunk_partial_correlations(r, intensity)
    inner = x @ x.T + (n - 1) * intensity / (1 - intensity) * np.eye(n)
    half = linalg.solve_triangular(linalg.cholesky(inner, lower=True), x, lower=True)
    precision = -(half.T @ half)
    precision[np.diag_indices(p)] += 1
    return partial_correlations(precision)


def _beyond_the_bulk(z: Floats, threshold: float) -> Floats:
    """|z|, less the shift and the excess spread that the pairs without an edge clearly show."""
    bulk = z[np.abs(z) < threshold]
    if len(bulk) < 3:
        return np.abs(z)
    bulk = bulk[:: 1 + len(bulk) // 200_000]
    centre = float(np.median(bulk))
    shift = centre * max(0.0, 1 - 1 / (len(bulk) * centre**2 + 1e-12))
    spread = np.median(np.abs(bulk - centre)) / 0.6745 * (1 - 2.3 / np.sqrt(len(bulk)))
    # Squared, as what widens the middle of the null widens its tails more.
    size: Floats = (np.abs(z) - np.where(z * shift > 0, abs(shift), 0)) / max(1.0, spread) ** 2
    return size
