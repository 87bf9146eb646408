"""The overlap of a network with priors at every cutoff, over resamples (Benedetti et al. 2020).

Each resample is fitted once. One pass then gives every pair the strictest cutoff that it passes,
from which the 2x2 tables of any number of priors follow by counting.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, Self

import numpy as np
import pandas as pd

from nia.core.arrays import Array, Bools, Floats, Ints, pair_ends, pair_index
from nia.core.errors import NotApplicable
from nia.core.jit import kernel
from nia.core.network import Labels
from nia.core.notes import Note
from nia.core.parallel import parallel_map
from nia.core.seeds import stream
from nia.cutoff.base import Evidence
from nia.infer import infer
from nia.metrics.confusion import Confusion
from nia.metrics.fisher import overlap

Axis = Literal["edges", "score"]
SUBSAMPLE = 0.8  # of the samples, for a NIA that repeated rows would ruin
BAND = (0.025, 0.975)
_BATCH = 2_000_000  # shuffled edges held at a time


@dataclass(frozen=True, eq=False)
class Priors:
    """One prior, or several draws of one, over the same pairs."""

    known: Bools
    draws: Sequence[Ints]  # the edges of each, as positions in a pair vector

    @classmethod
    def of(cls, labels: Labels) -> Self:
        return cls(labels.known, [np.flatnonzero(labels.edge)])

    @cached_property
    def sizes(self) -> Ints:
        return np.array([len(edges) for edges in self.draws])

    @cached_property
    def edges(self) -> Ints:
        return np.concatenate(self.draws)


@dataclass(frozen=True, eq=False)
class Ladder:
    """One network cut at a series of cutoffs, from the strictest down."""

    cutoffs: Floats
    score: Floats
    ordered: Floats  # the scores, ascending

    @classmethod
    def of(cls, score: Floats, grid: Array, axis: Axis) -> Self:
        ordered = np.sort(score)
        return cls(ordered[len(score) - grid] if axis == "edges" else grid, score, ordered)

    @cached_property
    def rungs(self) -> Array:
        """For each pair the first cutoff that it passes, or one past the last."""
        return _rungs(self.score, self.cutoffs)

    @cached_property
    def n_edges(self) -> Ints:
        return self._passing(self.ordered)

    def overlap(self, priors: Priors, two_sided: bool = False) -> Floats:
        """-log10 p, draws x cutoffs."""
        known = self.ordered if priors.known.all() else np.sort(self.score[priors.known])
        if len(priors.edges) < len(self.score):
            rungs = _rungs(self.score[priors.edges], self.cutoffs)
        else:
            rungs = _rungs(self.score, self.cutoffs)[priors.edges]
        tp = _count(rungs, priors.sizes, len(self.cutoffs))
        fp, size = self._passing(known) - tp, priors.sizes[:, None]
        return overlap(Confusion(tp, fp, size - tp, len(known) - size - fp), two_sided)

    def shuffle_p(self, priors: Priors, nodes: Bools, shuffles: int, seed: int) -> Floats:
        """For each draw, how often a prior with its names shuffled peaks as high.

        The peak is the best of many tests, on pairs that are not independent, so Fisher's own p
        is too small. Shuffling the names keeps the prior's shape, and repeats the search.
        """
        rng, members, p = stream(seed, "shuffle"), np.flatnonzero(nodes), len(nodes)
        ends = [pair_ends(edges, p) for edges in priors.draws]

        def shuffled(number: int) -> Ints:
            renamed, (source, target) = np.arange(p), ends[number % len(ends)]
            renamed[members] = rng.permutation(members)
            return pair_index(renamed[source], renamed[target], p)

        batches = np.array_split(np.arange(shuffles), 1 + shuffles * priors.sizes.max() // _BATCH)
        peaks = np.concatenate(
            [
                self.overlap(Priors(priors.known, [shuffled(i) for i in batch])).max(axis=1)
                for batch in batches[:shuffles]
            ]
        )
        as_high = peaks >= self.overlap(priors).max(axis=1, keepdims=True)
        p_values: Floats = (1 + as_high.sum(axis=1)) / (1 + shuffles)
        return p_values

    def _passing(self, ordered: Floats) -> Ints:
        zeros = ordered.searchsorted(0, "right") - ordered.searchsorted(0)
        passing: Ints = len(ordered) - ordered.searchsorted(self.cutoffs)
        return passing - zeros * (self.cutoffs <= 0)


@dataclass(frozen=True, eq=False)
class Curve:
    """Overlap along the full data's ladder. The arrays' last axis runs over its cutoffs."""

    ladder: Ladder
    full_data: Floats  # the mean over draws
    draws: Floats  # each draw's mean over resamples
    resamples: Floats  # each resample against one draw, taken in turn

    @cached_property
    def mean(self) -> Floats:
        mean: Floats = self.draws.mean(axis=0)
        return mean

    @property
    def best(self) -> int:
        return int(self.mean.argmax())

    @property
    def cutoff(self) -> float:
        return float(self.ladder.cutoffs[self.best])

    @property
    def keep(self) -> Bools:
        return self.ladder.rungs <= self.best

    @property
    def interval(self) -> tuple[int, int]:
        return self.span(self.resamples.argmax(axis=1))

    def span(self, optima: Array) -> tuple[int, int]:
        """The strictest and the loosest of the central 95% of `optima`, and of the best."""
        strict, loose = np.quantile(optima, BAND, method="nearest")
        return min(int(strict), self.best), max(int(loose), self.best)

    def table(self) -> pd.DataFrame:
        low, high = np.quantile(self.resamples, BAND, axis=0)
        return pd.DataFrame(
            {
                "cutoff": self.ladder.cutoffs,
                "n_edges": self.ladder.n_edges,
                "mean": self.mean,
                "low": low,
                "high": high,
                "full_data": self.full_data,
            }
        )


def overlap_curves(
    evidence: Evidence,
    priors: Sequence[Priors],
    grid: Array,
    axis: Axis,
    bootstraps: int,
    two_sided: bool,
) -> tuple[list[Curve], Note]:
    """A curve for each of `priors` from the same fits, and a note on how they were resampled."""
    samples, method = evidence.samples, evidence.method
    repeats = method.tolerates_repeats
    size = samples.n if repeats else round(SUBSAMPLE * samples.n)
    ladder = Ladder.of(evidence.association.score, grid, axis)
    full = [ladder.overlap(prior, two_sided) for prior in priors]
    unresampled = [Curve(ladder, curves.mean(axis=0), curves, curves) for curves in full]
    if not bootstraps:
        return unresampled, Note(method="The overlap was computed on all samples.")

    def resample(number: int) -> list[Floats]:
        rng = stream(evidence.seed, "bootstrap", number)
        score = infer(samples.take(samples.draw(size, rng, repeats)), method, rng).score
        cut = Ladder.of(score, grid, axis)
        return [cut.overlap(prior, two_sided) for prior in priors]

    totals = [np.zeros_like(curves) for curves in full]
    singles = np.empty((len(priors), bootstraps, len(grid)))
    try:
        for number, results in enumerate(parallel_map(resample, range(bootstraps), "Bootstraps")):
            for i, curves in enumerate(results):
                totals[i] += curves
                singles[i, number] = curves[number % len(curves)]
    except NotApplicable:
        text = (
            f"This NIA cannot be fitted to resamples of {size} of the {samples.n} samples, so the "
            "cutoff was chosen on the full data alone and has no interval."
        )
        return unresampled, Note(text, warning=True, method=text)
    kind = "bootstrap samples" if repeats else f"subsets of {SUBSAMPLE:.0%} of the samples"
    return [
        Curve(ladder, plain.full_data, total / bootstraps, single)
        for plain, total, single in zip(unresampled, totals, singles, strict=True)
    ], Note(method=f"The overlap was averaged over {bootstraps:,} {kind}.")


@kernel
def _rungs(score: Floats, cutoffs: Floats) -> Array:
    """How many of the falling cutoffs lie above each score. A score of 0 passes none."""
    rungs = np.empty(len(score), np.uint16)
    for pair, value in enumerate(score):
        first, span = 0, len(cutoffs)
        while span > 1:  # a bisection without a branch to mispredict
            half = span // 2
            first += half * (cutoffs[first + half - 1] > value)
            span -= half
        rungs[pair] = first + (cutoffs[first] > value) if value != 0 else len(cutoffs)
    return rungs


@kernel
def _count(rungs: Array, sizes: Ints, n_cutoffs: int) -> Ints:
    """For each run of `sizes` rungs, how many pass each cutoff."""
    counts = np.zeros((len(sizes), n_cutoffs + 1), np.int64)
    for row, end in enumerate(np.cumsum(sizes)):
        for rung in rungs[end - sizes[row] : end]:
            counts[row, rung] += 1
        for cutoff in range(1, n_cutoffs):
            counts[row, cutoff] += counts[row, cutoff - 1]
    return counts[:, :n_cutoffs]
