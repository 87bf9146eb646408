"""How much of two features' correlation the pools show too, which have no biology."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from nia.core.arrays import Array, Floats, Ints, paired_correlations
from nia.core.dataset import Dataset
from nia.stats.nodewise import Regressions, z_score
from nia.stats.ranks import median, robust_spread

TRUSTED_POOLS = 5  # fewer correct nothing, and drop nothing by default
UNLIKE = 0.85  # a median D-ratio, from which pools cannot be runs of one material


@dataclass(frozen=True, eq=False)
class PoolNoise:
    rest: Floats  # pools x features, in their standard deviations
    shares: Floats  # of each feature's standard deviation in the samples

    @classmethod
    def of(cls, data: Dataset, x: Floats) -> Self | None:
        """`x` holds the adjusted samples, with features in name order."""
        if data.quality is None or len(data.quality.pools) < TRUSTED_POOLS:
            return None
        pools = data.quality.pools.reindex(columns=sorted(data.names)).to_numpy()
        if data.normalised:  # as the samples were
            pools = pools - median(pools, axis=1)[:, None]
        noise = robust_spread(pools)
        shares = np.minimum(noise / robust_spread(x - x.mean(axis=0)), 1)
        if np.median(shares) > UNLIKE:
            return None
        return cls((pools / noise).clip(-4, 4), shares)

    def select(self, columns: Array) -> Self:
        return type(self)(self.rest[:, columns], self.shares[columns])

    def correlations(
        self, a: Ints, b: Ints, least: float, given: Regressions | None = None
    ) -> Floats:
        """What it adds to these pairs', where the pools' own reaches the z-score `least`.

        With `given`, to what each end's other neighbours leave: they take shared noise with them.
        """
        noise = self.rest * self.shares
        first, second, left = noise[:, a], noise[:, b], 1.0
        if given is not None:
            slopes = given.slopes()
            rest, unexplained = (
                noise - np.nan_to_num(noise) @ slopes.T,
                1 - (slopes * given.r).sum(axis=1),
            )
            first, second = rest[:, a] + slopes[a, b] * second, rest[:, b] + slopes[b, a] * first
            one, other = unexplained[a], unexplained[b]
            left = (one + slopes[a, b] ** 2 * other) * (other + slopes[b, a] ** 2 * one)
        r = np.nan_to_num(paired_correlations(first, second))
        is_sure = np.abs(z_score(r, np.isfinite(first + second).sum(axis=0) - 2)) > least
        size = robust_spread(first) * robust_spread(second) / np.sqrt(np.maximum(left, 1e-12))
        return np.asarray(is_sure * r * np.minimum(size, 1))
