"""Groups that were measured with different precision, brought to the same."""

from collections.abc import Sequence

import numpy as np

from nia.core.arrays import Floats, standardise, to_pairs
from nia.stats.subsampling import some_of

_ENOUGH_FEATURES = 300
_POWERS = np.linspace(0, 1, 21)
_NEARLY_ONE = 1 - 1e-9


def attenuations(parts: Sequence[Floats], variances: Floats) -> Floats:
    """For each group and feature, the share of its spread to keep, with noise making up the rest.

    Noise raises variances and weakens all correlations by as much, which is no change of wiring.
    A group gets noise only as far as both the variances and the correlations of the noisiest
    group call for it. So neither a change of scale nor a loss of edges is explained away.
    """
    kept, usable = np.ones_like(variances), (variances > 0).all(axis=0)
    if usable.sum() < 3:
        return kept
    logs = np.log(variances[:, usable])
    noisiest = int(np.median(logs - logs.mean(axis=0), axis=1).argmax())
    some = np.flatnonzero(usable)[some_of(usable.sum(), _ENOUGH_FEATURES)]
    goal = _correlations(parts[noisiest][:, some])
    for group, part in enumerate(parts):
        error = np.sqrt(2 / len(part) + 2 / len(parts[noisiest]))
        low, typical = np.quantile(logs[noisiest] - logs[group], [0.25, 0.5])
        if typical < error / 2 or low < -2 * error:  # noise lowers no variance, but units may
            continue
        noise = np.median((variances[noisiest] - variances[group])[usable])
        own = np.maximum(variances[group], (variances[group] + variances[noisiest] - noise) / 2)
        reliability = np.where(usable, own / (own + max(noise, 1e-300)), 1)
        power = _power(part[:, some], reliability[some], goal)
        kept[group] = reliability ** (power / 2)
    return kept


def _correlations(x: Floats) -> Floats:
    z = standardise(x)
    return to_pairs(z.T @ z / (len(x) - 1)).clip(-_NEARLY_ONE, _NEARLY_ONE)


def _power(x: Floats, reliability: Floats, goal: Floats) -> float:
    """Of the reliabilities, from 0 to 1, that brings the correlations of `x` nearest to the goal.

    They are compared as Fisher's z, on which a little noise moves a close pair far.
    """
    r, kept = _correlations(x), np.sqrt(to_pairs(np.outer(reliability, reliability)))

    def distance(power: float) -> float:
        weakened = r * (share := kept**power)
        chance = (share * (1 - r**2) / (1 - weakened**2)) ** 2 / (len(x) - 1)
        return float(((np.arctanh(weakened) - np.arctanh(goal)) ** 2 - chance).sum())

    return float(min(_POWERS, key=distance))
