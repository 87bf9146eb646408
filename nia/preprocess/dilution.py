"""Telling a sample's dilution from what its features truly share.

Log values are x = y + d, with one d for a whole sample. Dividing by a median quotient removes d,
but also the part of y that the features share, which joins every pair of a small panel. So d is
fitted as a hidden variable beside a sparse network of y, and taken out only if that explains the
table better than a network alone. The shared part of y is then put back at its fitted size.
"""

from dataclasses import dataclass

import numpy as np

from nia.core.arrays import Bools, Floats, Ints, standardise, to_pairs, varies
from nia.infer.adjust import normal_scores
from nia.infer.correlation import cosine
from nia.infer.nodewise import Regressions, entry_threshold
from nia.preprocess.edits import median

FEWEST_FEATURES = 4  # any three correlations can be read as dilution
_NETWORK_UP_TO = 400  # features; in a larger table the weights matter too little
_SEARCHES, _STEPS = 4, 8  # for the network, and of EM after each
_MARGIN = 1.0  # added to the z-score of an edge, as a false one would hide dilution
_DECISIVE = 6.0  # a gain in twice the log pseudo-likelihood
_CAUTION = 4.0  # the weight of a better rival explanation, given enough samples to tell
_SMALL_PANEL, _TOGETHER, _DENSE = 20, 0.4, 3.5  # features, median correlation, neighbours
_ROOT = 0.65  # of the weight
_OUTLYING = 4.0  # robust standard deviations


def dilution(x: Floats, closed: bool, order: Ints, cohorts: Ints) -> Floats | None:
    """What to subtract from each row of centred logs, or None if they show no dilution.

    `closed` says that the rows were brought to a common total, which leaves nothing of the shared
    part of y. Random numbers then stand in for it, dealt to the rows in this `order`.
    That part gets the same size in each of the `cohorts` that are to be compared.
    """
    n, p = x.shape
    if p < FEWEST_FEATURES:
        return None
    level = median(x, axis=1)
    x = _clipped(x - level[:, None])
    stand_in = np.empty(n)
    stand_in[order] = np.random.default_rng(0).standard_normal(n)
    size = 10 * x.std() * stand_in if closed else _clipped(level[:, None], 2 * _OUTLYING)[:, 0]
    x = x + size[:, None]
    x = x[:, varies(x)]
    if x.shape[1] < FEWEST_FEATURES:
        return None
    x -= x.mean(axis=0)
    model = _without_network(x)
    if p > _NETWORK_UP_TO:
        if model.variance < model.shared_spread**2:
            return None
    else:
        networked, gain = _with_network(x, model)
        if closed or _is_dilution(x, networked, gain):
            model = networked
        elif not _moves_as_one(x):
            return None
    shared = x @ model.weights
    kept = np.zeros(n)
    for rows in (cohorts == code for code in np.flatnonzero(np.bincount(cohorts) > 1)):
        kept[rows] = normal_scores(shared[rows, None])[:, 0]
    kept *= min(model.shared_spread, shared.std())
    offset: Floats = level - size + shared - kept
    offset -= offset.mean()
    return offset


@dataclass(frozen=True, eq=False)
class _Model:
    sums: Floats  # of the rows of y's precision matrix
    variance: float  # of d

    @property
    def weights(self) -> Floats:
        """Those of the best estimate of d from one sample."""
        weights: Floats = self.sums / self.sums.sum()
        return weights

    @property
    def shared_spread(self) -> float:
        """Of y's own part in that estimate."""
        return float(self.sums.sum() ** -0.5)

    @property
    def doubt(self) -> float:
        """The variance of d that remains once its sample is seen."""
        return float(1 / (1 / self.variance + self.sums.sum()))

    def expected(self, x: Floats) -> tuple[Floats, float]:
        """EM's expectation: each feature's covariance with d, and the variance of d."""
        estimate = x @ (self.doubt * self.sums)
        return estimate @ x / len(x), float(estimate @ estimate / len(x) + self.doubt)


def _without_network(x: Floats) -> _Model:
    level, squares = x.mean(axis=1), (x * x).mean(axis=0)
    floor = _floor(x - level[:, None])
    model = _Model(1 / np.maximum((x - level[:, None]).var(axis=0), floor), level.var() + floor)
    for _ in range(_STEPS):
        with_d, variance = model.expected(x)
        model = _Model(1 / np.maximum(squares - 2 * with_d + variance, floor), variance)
    return model


def _with_network(x: Floats, model: _Model) -> tuple[_Model, float]:
    """The model, and by how much its cost is below that of a network alone."""
    n, p = x.shape
    covariance, threshold = x.T @ x / n, entry_threshold(p)
    covariance += 1e-9 * covariance.diagonal().mean() * np.eye(p)  # a feature may be d itself
    if n > 2 * p:  # fewer rows with the same covariance
        x = np.linalg.qr(x, mode="r") * np.sqrt(p / n)
    for step in range(_SEARCHES * _STEPS):
        with_d, variance = model.expected(x)
        of_y = covariance - with_d - with_d[:, None] + variance
        if step % _STEPS == 0:
            chosen = _network(of_y, n, threshold + _MARGIN)
        sums = _precision(of_y, chosen).sum(axis=1)
        if sums.sum() <= 0:  # the network leaves no room for a shared part
            break
        model = _Model(sums, variance)

    def cost(precision: Floats, chosen: Bools) -> float:
        return float(n * _misfit(covariance, precision) + threshold**2 * chosen.sum())

    chosen, alone = (_network(matrix, n, threshold) for matrix in (of_y, covariance))
    precision = _precision(of_y, chosen)
    sums = precision.sum(axis=1)
    precision -= np.outer(sums, sums) / (1 / model.variance + max(sums.sum(), 0))
    return model, cost(_precision(covariance, alone), alone) - cost(precision, chosen)


def _is_dilution(x: Floats, model: _Model, gain: float) -> bool:
    """Two other things look like it.

    The root of a pathway carries everything with it, but is measured, and so takes nearly all the
    weight. A dense network moves all features together, but each by its own spread.
    """
    p = x.shape[1]
    is_a_root = model.weights.max() > _ROOT and (p <= _SMALL_PANEL or gain < 4 * p)
    if gain <= _DECISIVE or is_a_root:
        return False
    scaled = standardise(x)
    _, rival = _with_network(scaled, _without_network(scaled))
    return gain - _CAUTION * len(x) / (len(x) + 60) * max(rival - gain, 0) > _DECISIVE


def _moves_as_one(x: Floats) -> bool:
    """Whether most features of a large panel rise together, and no sparse network says why.

    Real networks can be too dense for either model to fit, and then this decides.
    """
    n, p = x.shape
    if p <= _SMALL_PANEL:
        return False
    r = cosine(x)
    neighbours = _network(r, n, entry_threshold(p)).sum() / p
    return bool(np.median(to_pairs(r)) >= _TOGETHER and neighbours >= _DENSE)


def _network(covariance: Floats, n: int, threshold: float) -> Bools:
    spread = np.sqrt(covariance.diagonal())
    return Regressions.stepwise(covariance / np.outer(spread, spread), n, threshold).chosen


def _precision(covariance: Floats, chosen: Bools) -> Floats:
    """Row i is feature i's regression on its neighbours, over its residual variance."""
    spread = np.sqrt(covariance.diagonal())
    r = covariance / np.outer(spread, spread)
    slopes = Regressions.on(r, chosen).slopes
    rest = np.maximum(1 - (slopes * r).sum(axis=1), 1e-4)
    precision: Floats = (np.eye(len(r)) - slopes) / np.outer(rest * spread, spread)
    return precision


def _misfit(covariance: Floats, precision: Floats) -> float:
    """The sum of the log variances that remain when each feature is predicted from the others."""
    errors = precision / precision.diagonal()[:, None]
    return float(np.log(((errors @ covariance) * errors).sum(axis=1).clip(1e-300)).sum())


def robust_range(x: Floats) -> tuple[Floats, Floats]:
    """Each column's median, and a standard deviation from its first and last deciles."""
    low, centre, high = np.sort(x, axis=0)[
        np.round(np.array([0.1, 0.5, 0.9]) * (len(x) - 1)).astype(int)
    ]
    return centre, (high - low) / 2.56


def _clipped(x: Floats, limit: float = _OUTLYING) -> Floats:
    centre, spread = robust_range(x)
    clipped: Floats = (x - centre).clip(-limit * spread, limit * spread)
    return clipped


def _floor(x: Floats) -> float:
    """No feature may be so steady that it alone decides the dilution."""
    return 0.05 * float(np.median(x.var(axis=0))) + 1e-300
