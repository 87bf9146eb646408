"""Telling a sample's dilution from what its features truly share.

Log values are x = y + d, with one d for a whole sample. Dividing by a median quotient removes d,
but also the part of y that the features share, which joins every pair of a small panel. So d is
fitted as a hidden variable beside a sparse network of y, and taken out only if that explains the
table better than a network alone. The shared part of y is then put back at its fitted size.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from nia.core.arrays import Bools, Floats, Ints, column_squares, to_pairs, varies
from nia.core.parallel import in_blocks
from nia.core.ranks import median, robust_range
from nia.infer.adjust import normal_scores
from nia.infer.moments import scale_gram
from nia.infer.nodewise import Regressions, entry_threshold

FEWEST_FEATURES = 4  # any three correlations can be read as dilution
_NETWORK_UP_TO = 400  # features; in a larger table the weights matter too little
_SEARCHES, _STEPS = 4, 8  # for the network, and of EM after each
_MARGIN = 1.0  # added to the z-score of an edge, as a false one would hide dilution
_DECISIVE = 6.0  # a gain in twice the log pseudo-likelihood
_CAUTION = 4.0  # the weight of a better rival explanation, given enough samples to tell
_SMALL_PANEL, _TOGETHER, _DENSE = 20, 0.4, 3.5  # features, median correlation, neighbours
_ROOT = 0.65  # of the weight
_OUTLYING = 4.0  # robust standard deviations
Covary = Callable[[Floats], Floats]  # the covariance of each feature with a weighted sum of all


def dilution(x: Floats, closed: bool, order: Ints, cohorts: Ints) -> Floats | None:
    """What to subtract from each row of centred logs, or None if they show no dilution.

    `closed` says that the rows were brought to a common total, which leaves nothing of the shared
    part of y. Random numbers then stand in for it, dealt to the rows in this `order`.
    That part gets the same size in each of the `cohorts` that are to be compared. `x` is used up.
    """
    n, p = x.shape
    if p < FEWEST_FEATURES:
        return None
    level = median(x, axis=1)
    x -= level[:, None]
    _clip(x, _OUTLYING)
    size = level.copy()
    if closed:
        size[order] = 10 * x.std() * np.random.default_rng(0).standard_normal(n)
    else:
        _clip(size[:, None], 2 * _OUTLYING)
    x += size[:, None]
    if not (varying := varies(x)).all():
        x = x[:, varying]
    if x.shape[1] < FEWEST_FEATURES:
        return None
    x -= x.mean(axis=0)
    if p > _NETWORK_UP_TO:
        model = _without_network(lambda weights: x @ weights @ x / n, column_squares(x) / n)
        if model.variance < model.shared_spread**2:
            return None
    else:
        covariance = x.T @ x / n
        model = _without_network(covariance.dot, covariance.diagonal())
        networked, gain = _with_network(covariance, n, model)
        if closed or _is_dilution(covariance, n, networked, gain):
            model = networked
        elif not _moves_as_one(covariance, n):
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

    def expected(self, covary: Covary) -> tuple[Floats, float]:
        """EM's expectation: each feature's covariance with d, and the variance of d."""
        weights = self.doubt * self.sums
        with_d = covary(weights)
        return with_d, float(weights @ with_d + self.doubt)


def _without_network(covary: Covary, squares: Floats) -> _Model:
    """`squares` are the features' variances."""
    with_level = covary(np.full(len(squares), 1 / len(squares)))
    around = np.maximum(squares - 2 * with_level + with_level.mean(), 0)
    # No feature may be so steady that it alone decides the dilution.
    floor = 0.05 * float(np.median(around)) + 1e-14 * squares.mean()
    model = _Model(1 / np.maximum(around, floor), with_level.mean() + floor)
    for _ in range(_STEPS):
        with_d, variance = model.expected(covary)
        model = _Model(1 / np.maximum(squares - 2 * with_d + variance, floor), variance)
    return model


def _with_network(observed: Floats, n: int, model: _Model) -> tuple[_Model, float]:
    """The model, and by how much its cost is below that of a network alone."""
    p, threshold = len(observed), entry_threshold(len(observed))
    covariance = observed + 1e-9 * observed.diagonal().mean() * np.eye(p)  # a feature may be d
    for step in range(_SEARCHES * _STEPS):
        with_d, variance = model.expected(observed.dot)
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


def _is_dilution(covariance: Floats, n: int, model: _Model, gain: float) -> bool:
    """Two other things look like it.

    The root of a pathway carries everything with it, but is measured, and so takes nearly all the
    weight. A dense network moves all features together, but each by its own spread.
    """
    p = len(covariance)
    is_a_root = model.weights.max() > _ROOT and (p <= _SMALL_PANEL or gain < 4 * p)
    if gain <= _DECISIVE or is_a_root:
        return False
    r = scale_gram(covariance.copy())
    _, rival = _with_network(r, n, _without_network(r.dot, r.diagonal()))
    return gain - _CAUTION * n / (n + 60) * max(rival - gain, 0) > _DECISIVE


def _moves_as_one(covariance: Floats, n: int) -> bool:
    """Whether most features of a large panel rise together, and no sparse network says why.

    Real networks can be too dense for either model to fit, and then this decides.
    """
    p = len(covariance)
    if p <= _SMALL_PANEL:
        return False
    r = scale_gram(covariance.copy())
    neighbours = _network(r, n, entry_threshold(p)).sum() / p
    return bool(np.median(to_pairs(r)) >= _TOGETHER and neighbours >= _DENSE)


def _network(covariance: Floats, n: int, threshold: float) -> Bools:
    spread = np.sqrt(covariance.diagonal())
    return Regressions.stepwise(covariance / np.outer(spread, spread), n, threshold)[0].chosen


def _precision(covariance: Floats, chosen: Bools) -> Floats:
    """Row i is feature i's regression on its neighbours, over its residual variance."""
    spread = np.sqrt(covariance.diagonal())
    r = covariance / np.outer(spread, spread)
    slopes = Regressions(r, chosen).slopes()
    rest = np.maximum(1 - (slopes * r).sum(axis=1), 1e-4)
    precision: Floats = (np.eye(len(r)) - slopes) / np.outer(rest * spread, spread)
    return precision


def _misfit(covariance: Floats, precision: Floats) -> float:
    """The sum of the log variances that remain when each feature is predicted from the others."""
    errors = precision / precision.diagonal()[:, None]
    return float(np.log(((errors @ covariance) * errors).sum(axis=1).clip(1e-300)).sum())


def _clip(x: Floats, limit: float) -> None:
    """Centre each column, and hold it within so many robust standard deviations."""
    centre, spread = robust_range(x)
    high = limit * spread
    in_blocks(lambda rows: np.clip(x[rows] - centre, -high, high, out=x[rows]), *x.shape)
