"""The evidence of several cohorts on each pair, combined."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import special

from nia.core.arrays import Array, Bools, Floats, Ints, standardise, to_matrix
from nia.infer import Samples
from nia.stats.discoveries import discoveries, two_sided
from nia.stats.nodewise import MOST_NEIGHBOURS, Regressions

HOLDS = 0.05  # the p-value at which a cohort by itself bears an edge out


@dataclass(frozen=True, eq=False)
class CohortEvidence:
    """What one cohort says of its pairs, which stand at `pairs` among those of all cohorts."""

    pairs: Ints
    n: int  # samples
    value: Floats  # the NIA's signed weights, or else its scores
    z: Floats  # signed, and standard normal where there is no edge


def z_scores(p_values: Floats, weights: Floats) -> Floats:
    return np.asarray(-np.sign(weights) * special.ndtri(np.maximum(p_values, 1e-300) / 2))


@dataclass(frozen=True, eq=False)
class PooledEvidence:
    """Pair vectors over the features of all cohorts."""

    findings: Mapping[str, CohortEvidence]
    size: int

    @cached_property
    def n_cohorts(self) -> Ints:
        return self._sum([1 for _ in self.findings]).astype(np.int64)

    @cached_property
    def z(self) -> Floats:
        """Stouffer's z, each cohort weighted by the root of its size."""
        return np.asarray(self._weighted / np.sqrt(np.maximum(self._n, 1)))

    def score(self, signed: bool) -> Floats:
        """A sum, so that each further cohort adds to a pair's case.

        Weights count in units of their cohort's usual size, and those within it count for little.
        """
        values = [one.value for one in self.findings.values()]
        if signed:
            values = [v / max(np.sqrt(np.mean(v**2)), 1e-300) for v in values]
            values = [v**3 / (1 + v**2) for v in values]
        return self._sum(values)

    def p(self) -> Floats:
        return two_sided(self.z)

    def p_without_the_best(self) -> Floats:
        """Small only if two cohorts or more have the edge (Benjamini and Heller 2008)."""
        least = np.abs(self.z)
        for one in self.findings.values():
            rest = self._weighted[one.pairs] - np.sqrt(one.n) * one.z
            rest *= np.sign(self.z[one.pairs]) / np.sqrt(np.maximum(self._n[one.pairs] - one.n, 1))
            least[one.pairs] = np.minimum(least[one.pairs], rest)
        return two_sided(np.maximum(least, 0))

    def heterogeneity(self, pairs: Ints) -> tuple[Floats, Floats]:
        """I² and the p-value of Cochran's Q, for the effects z / √n. NaN for a single cohort."""
        squares = self._sum([one.z**2 for one in self.findings.values()])[pairs]
        q = np.maximum(squares - self.z[pairs] ** 2, 1e-12)
        df = np.where(self.n_cohorts[pairs] > 1, self.n_cohorts[pairs] - 1, np.nan)
        return np.maximum(1 - df / q, 0), special.chdtrc(df, q)

    def own(self, cohort: str, values: Floats) -> Floats:
        """One cohort's values, with NaN for the pairs that it did not measure."""
        spread = np.full(self.size, np.nan)
        spread[self.findings[cohort].pairs] = values
        return spread

    @cached_property
    def _n(self) -> Floats:
        return self._sum([one.n for one in self.findings.values()])

    @cached_property
    def _weighted(self) -> Floats:
        return self._sum([np.sqrt(one.n) * one.z for one in self.findings.values()])

    def _sum(self, terms: Sequence[Array | int]) -> Floats:
        total = np.zeros(self.size)
        for one, term in zip(self.findings.values(), terms, strict=True):
            total[one.pairs] += term
        return total


def retested(pool: PooledEvidence, cohorts: Mapping[str, Samples], tested: Bools) -> PooledEvidence:
    """Each cohort's pairs once more, given the neighbours that the pooled network shows.

    A small cohort misses some neighbours, which leaves a slight association between features two
    steps apart. That is the same in every cohort, so pooling alone would take it for an edge.
    """
    sure = tested.copy()
    sure[tested] = discoveries(two_sided(pool.z[tested]), HOLDS)
    findings = {}
    for name, one in pool.findings.items():
        x, strength = standardise(cohorts[name].x), to_matrix(np.abs(pool.z * sure)[one.pairs])
        most = min(one.n // 4, MOST_NEIGHBOURS, len(strength) - 1)
        chosen = strength > np.sort(strength, axis=1)[:, [-most - 1]]
        r = x.T @ x / (len(x) - 1)
        np.fill_diagonal(r, 1)  # also for a constant feature
        findings[name] = replace(one, z=Regressions(r, chosen).z_scores(one.n))
    return PooledEvidence(findings, pool.size)


def agreed(pools: Sequence[PooledEvidence], p_values: Callable[[PooledEvidence], Floats]) -> Floats:
    """The largest of the pools' p-values, and 1 where they disagree on the sign."""
    alike = np.all([pool.z * pools[0].z > 0 for pool in pools], axis=0)
    return np.where(alike, np.max([p_values(pool) for pool in pools], axis=0), 1)
