"""A guard for cutoffs that rank: even noise has its best pairs, and they can be stable."""

import numpy as np
from scipy import special

from nia.core.arrays import Bools, Floats, standardise, to_pairs
from nia.infer import Samples
from nia.stats.discoveries import LEVEL, discoveries
from nia.stats.nodewise import z_score
from nia.stats.normal_scores import evened, normal_scores
from nia.stats.ranks import order_floor
from nia.stats.subjects import decorrelated

_FOR_CURVES = 0.1  # the share of the level that is spent on relations that are not monotone


def beyond_chance(samples: Samples) -> Bools:
    """The pairs that are related at all, at a false discovery rate of `LEVEL`.

    The test is on normal scores, and on their sizes, which show a U-shaped relation.
    """
    scores = evened(normal_scores(samples.x))
    bends = normal_scores(np.abs(scores))
    if samples.subjects is not None or samples.timeline:
        repeats = samples.subjects, samples.timeline
        scores, bends = (decorrelated(x, *repeats) for x in (scores, bends))
    scores, bends = standardise(scores), standardise(bends)
    n = samples.n - samples.lost_df

    def tested(products: Floats) -> Floats:
        z = np.abs(z_score(to_pairs(products) / (samples.n - 1), n - 2))
        p: Floats = np.maximum(2 * special.ndtr(-z), order_floor(n))
        return p

    mixed = np.abs(bends.T @ scores)
    p = np.minimum(
        tested(scores.T @ scores) / (1 - _FOR_CURVES),
        tested(np.maximum(mixed, mixed.T)) * 2 / _FOR_CURVES,
    )
    return discoveries(p, LEVEL)
