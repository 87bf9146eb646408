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
from nia.stats.moments import scale_gram
from nia.stats.nodewise import Regressions, entry_threshold
from nia.stats.normal_scores import normal_scores
from nia.stats.ranks import median, robust_range

FEWEST_FEATURES = 4  # any three correlations can be read as dilution
_NETWORK_UP_TO = 400  # features; in a larger table the weights matter too little
_SEARCHES, _STEPS = 4, 8  # for the network, and of EM after each
# docs/validation/corrections.md measures what each of the following earns.
_EDGE_MARGIN = 1.0  # added to the z-score of an edge, as a false one would hide dilution
_LEAST_GAIN = 6.0  # in twice the log pseudo-likelihood
_RIVAL_WEIGHT = 4.0
_ROOT_WEIGHT = 0.65  # a feature with more of the weight may be the cause of the others
_SMALL_PANEL = 20  # features
_TOGETHER, _DENSE = 0.4, 3.5  # a median correlation, and neighbours of a feature
_FOLLOWING = 0.2  # a median correlation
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
    _clip(x)
    size = level.copy()
    if closed:
        size[order] = 10 * x.std() * np.random.default_rng(0).standard_normal(n)
    x += size[:, None]
    if not (varying := varies(x)).all():
        x = x[:, varying]
    if x.shape[1] < FEWEST_FEATURES:
        return None
    x -= x.mean(axis=0)
    if p > _NETWORK_UP_TO:
        model = _without_network(lambda weights: x @ weights @ x / n, column_squares(x) / n)
    else:
        covariance = x.T @ x / n
        model = _without_network(covariance.dot, covariance.diagonal())
        networked, gain = _with_network(covariance, n, model)
        if closed or (not _is_root(networked, gain) and _beats_rival(covariance, n, gain)):
            model = networked
        elif not (_moves_as_one(covariance, n) or _is_unequal(covariance, n, networked)):
            return None
    shared = x @ model.weights
    offset: Floats = level - size + shared - _own_part(shared, model, cohorts)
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
    floor = 1e-14 * squares.mean()  # for a feature that is nothing but dilution
    model = _Model(1 / np.maximum(around, floor), with_level.mean() + floor)
    for _ in range(_STEPS):
        with_d, variance = model.expected(covary)
        model = _Model(1 / np.maximum(squares - 2 * with_d + variance, floor), variance)
    return model


def _with_network(observed: Floats, n: int, model: _Model) -> tuple[_Model, float]:
    """The model, and by how much its cost is below that of a network alone.

    The cost is n Σ log(residual variance) + threshold² for each neighbour.
    """
    p, threshold = len(observed), entry_threshold(len(observed))
    covariance = observed + 1e-9 * observed.diagonal().mean() * np.eye(p)  # a feature may be d
    for step in range(_SEARCHES * _STEPS):
        with_d, variance = model.expected(observed.dot)
        of_y = covariance - with_d - with_d[:, None] + variance
        if step % _STEPS == 0:
            chosen = _network(of_y, n, threshold + _EDGE_MARGIN)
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


def _own_part(shared: Floats, model: _Model, cohorts: Ints) -> Floats:
    """What to put back of the estimate of d: its normal scores, at the spread that y gives it."""
    scores = np.zeros(len(shared))
    for rows in (cohorts == code for code in np.flatnonzero(np.bincount(cohorts) > 1)):
        scores[rows] = normal_scores(shared[rows, None])[:, 0]
    return scores * min(model.shared_spread, float(shared.std()))


def _is_root(model: _Model, gain: float) -> bool:
    """The root of a pathway carries everything with it too, but takes nearly all the weight.

    So does a steady feature under dilution. That is the likelier in a large panel, if the model
    gains 4 or more for each feature.
    """
    p = len(model.sums)
    return bool(model.weights.max() > _ROOT_WEIGHT and (p <= _SMALL_PANEL or gain < 4 * p))


def _beats_rival(covariance: Floats, n: int, gain: float) -> bool:
    """A dense network moves all features together too, but each by its own spread.

    The same model on correlations stands for that. Dilution is accepted if
    gain - 4 n / (n + 60) max(the rival's gain - gain, 0) > 6.
    """
    if gain <= _LEAST_GAIN:
        return False
    r = scale_gram(covariance.copy())
    _, rival = _with_network(r, n, _without_network(r.dot, r.diagonal()))
    return gain - _RIVAL_WEIGHT * n / (n + 60) * max(rival - gain, 0) > _LEAST_GAIN


def _moves_as_one(covariance: Floats, n: int) -> bool:
    """Whether over 20 features have a median r of 0.4, and 3.5 neighbours each to explain it.

    Real networks can be too dense for either model to fit, and then this decides.
    """
    p = len(covariance)
    if p <= _SMALL_PANEL:
        return False
    r = scale_gram(covariance.copy())
    neighbours = _network(r, n, entry_threshold(p)).sum() / p
    return bool(np.median(to_pairs(r)) >= _TOGETHER and neighbours >= _DENSE)


def _is_unequal(covariance: Floats, n: int, model: _Model) -> bool:
    """Whether one cause moves all features, each by a slope of its own.

    A dense network does too, but its median correlation falls as it grows, to about 5 / p.
    """
    p = len(covariance)
    if np.median(to_pairs(scale_gram(covariance.copy()))) < max(_FOLLOWING, 8 / p):
        return False
    slopes = covariance @ model.weights
    slopes = np.maximum(slopes / slopes.mean(), 0.15)
    evened = covariance / np.outer(slopes, slopes)
    model, gain = _with_network(evened, n, _without_network(evened.dot, evened.diagonal()))
    return bool(gain > 2.5 * p and model.weights.max() < _ROOT_WEIGHT)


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


def _clip(x: Floats) -> None:
    """Centre each column, and hold it within 4 robust standard deviations."""
    centre, spread = robust_range(x)
    high = _OUTLYING * spread
    in_blocks(lambda rows: np.clip(x[rows] - centre, -high, high, out=x[rows]), *x.shape)
