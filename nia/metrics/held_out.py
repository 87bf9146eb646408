"""Truth from the table itself: what the samples that a network never saw say of it.

Neither judge is a NIA. Agreement between two fits would favour plain correlation, which is steady
and wrong, so one judge looks for direct associations and the other asks for a good model.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nia.core.arrays import (
    Bools,
    Floats,
    Ints,
    neighbour_lists,
    pair_ends,
    standardise,
    to_matrix,
    to_pairs,
)
from nia.core.jit import kernel
from nia.core.network import Labels
from nia.core.parallel import in_blocks
from nia.stats.discoveries import LEVEL, discoveries, two_sided
from nia.stats.moments import cosine
from nia.stats.nodewise import z_score

FEWEST = 20  # samples that are held out
_MOST_GIVEN, _CANDIDATES = 12, 25  # of each end's strongest correlates
_DENSEST = 12  # edges a feature, beyond which no model is refitted


@dataclass(frozen=True, eq=False)
class HeldOut:
    """Both are normal scores of uncorrelated rows. `free` is what the design leaves of `unseen`."""

    seen: Floats
    unseen: Floats
    free: int

    @cached_property
    def _correlations(self) -> tuple[Floats, Floats]:
        seen, unseen = (cosine(standardise(x)) for x in (self.seen, self.unseen))
        return seen, unseen

    @cached_property
    def labels(self) -> Labels:
        """The pairs that stay associated, at FDR 0.05, given the strongest correlates of both."""
        edge = discoveries(self.p_values, LEVEL)
        return Labels(np.ones(self.seen.shape[1], bool), np.ones(len(edge), bool), edge)

    @cached_property
    def p_values(self) -> Floats:
        r = self._correlations[1]
        p, count = len(r), int(np.clip(self.free // 15, 2, _MOST_GIVEN))
        closest = np.argsort(np.eye(p) - np.abs(r) * (1 - np.eye(p)), axis=1, kind="stable")
        near = np.zeros((p, p), bool)
        np.put_along_axis(near, closest[:, :_CANDIDATES], True, axis=1)
        pairs = np.flatnonzero(to_pairs(near | near.T))
        ends, given = np.column_stack(pair_ends(pairs, p)), closest[:, : min(count + 1, p - 1)]
        z = np.zeros(p * (p - 1) // 2)
        tested = in_blocks(lambda at: _z(r, ends[at], given, self.free), len(pairs), 4 * count**2)
        z[pairs] = np.concatenate(tested)
        return two_sided(z)

    def likelihood(self, keep: Bools) -> float:
        """How much better than no edge the graph's Gaussian model predicts the unseen samples.

        It is in nats for each value. The model is fitted to the seen samples by maximum likelihood
        (Dempster 1972), with their correlations shrunk a little so that it always exists.
        """
        seen, unseen = self._correlations
        p, shrinkage = len(seen), 0.02 + 4 / (4 + len(self.seen))
        if keep.sum() > _DENSEST * p:
            return np.nan
        seen = (1 - shrinkage) * seen
        np.fill_diagonal(seen, 1)
        precision = _refitted(seen, *neighbour_lists(to_matrix(keep)))
        fit = np.linalg.slogdet(precision)[1] - np.vdot(precision, unseen) + np.trace(unseen)
        return float(fit / (2 * p))


def best_pairs(score: Floats, count: int, rng: np.random.Generator) -> Bools:
    """Exactly so many, as ties are broken at random."""
    order, keep = rng.permutation(len(score)), np.zeros(len(score), bool)
    count = min(count, len(score))
    keep[order[np.argpartition(-score[order], count - 1)[:count]]] = True
    return keep


def _z(r: Floats, ends: Ints, closest: Ints, free: int) -> Floats:
    """Of each pair's partial correlation, or 0 if its plain one has the other sign."""
    members = np.hstack([ends, closest[ends[:, 0]], closest[ends[:, 1]]])
    is_new = ~np.tril(members[:, :, None] == members[:, None], -1).any(axis=2)
    blocks = r[members[:, :, None], members[:, None]] * (is_new[:, :, None] & is_new[:, None])
    size = members.shape[1]
    blocks[:, range(size), range(size)] = 1 + 1e-6
    inverse = np.linalg.solve(blocks, np.eye(size)[:, :2])
    partial = -inverse[:, 0, 1] / np.sqrt(inverse[:, 0, 0] * inverse[:, 1, 1])
    agrees = partial * r[ends[:, 0], ends[:, 1]] > 0
    return np.asarray(z_score(partial, free - is_new.sum(axis=1)) * agrees)


@kernel
def _refitted(r: Floats, starts: Ints, neighbours: Ints) -> Floats:
    """The precision matrix with zeros off the graph whose inverse equals `r` on it.

    Each feature is regressed in turn on its neighbours (Hastie et al. 2009, algorithm 17.1).
    """
    p, w = len(r), r.copy()
    precision, row = np.zeros((p, p)), np.empty(p)
    for _ in range(100):
        change = 0.0
        for j in range(p):
            own = neighbours[starts[j] : starts[j + 1]]
            k = len(own)
            block, slopes = np.empty((k, k)), np.empty(k)
            for a in range(k):
                slopes[a] = r[j, own[a]]
                for b in range(k):
                    block[a, b] = w[own[a], own[b]]
            for a in range(k):  # Gauss and Jordan; LAPACK would take seconds to compile
                for b in range(k):
                    share = block[b, a] / block[a, a] if b != a else 0.0
                    slopes[b] -= share * slopes[a]
                    for c in range(a, k):
                        block[b, c] -= share * block[a, c]
            row[:], left = 0.0, 1.0
            for a in range(k):
                slopes[a] /= block[a, a]
                left -= slopes[a] * r[j, own[a]]
                for i in range(p):
                    row[i] += slopes[a] * w[own[a], i]
            row[j], precision[j, j] = 1.0, 1 / left
            for a in range(k):
                precision[j, own[a]] = -slopes[a] / left
            for i in range(p):
                change = max(change, abs(w[j, i] - row[i]))
                w[j, i] = w[i, j] = row[i]
        if change < 1e-4:
            break
    return (precision + precision.T) / 2
