"""The 2x2 table of a network against a known one, at one cutoff or at all of them."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from nia.core.arrays import Array, Bools, Floats


def _ratio(top: Array, bottom: Array) -> Floats:
    return np.divide(top, bottom, out=np.zeros(np.shape(top)), where=bottom > 0)


@dataclass(frozen=True, eq=False)
class Confusion:
    """Counts, as scalars or one for each cutoff. A ratio with nothing to divide by is 0."""

    tp: Array
    fp: Array
    fn: Array
    tn: Array

    @classmethod
    def of(cls, keep: Bools, truth: Bools) -> Self:
        tp, kept, edges = np.array([np.count_nonzero(x) for x in (keep & truth, keep, truth)])
        return cls(tp, kept - tp, edges - tp, len(keep) - kept - edges + tp)

    @property
    def precision(self) -> Floats:
        return _ratio(self.tp, self.tp + self.fp)

    @property
    def recall(self) -> Floats:
        return _ratio(self.tp, self.tp + self.fn)

    @property
    def fdr(self) -> Floats:
        return _ratio(self.fp, self.tp + self.fp)

    @property
    def fnr(self) -> Floats:
        return _ratio(self.fn, self.tp + self.fn)

    @property
    def f1(self) -> Floats:
        return _ratio(2 * self.tp, 2 * self.tp + self.fp + self.fn)

    @property
    def mcc(self) -> Floats:
        tp, fp, fn, tn = (np.asarray(c, np.float64) for c in (self.tp, self.fp, self.fn, self.tn))
        return _ratio(tp * tn - fp * fn, np.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn)))


def sweep(score: Floats, truth: Bools) -> tuple[Floats, Confusion]:
    """The scores at which the ROC curve turns, best first, and the pairs that reach each.

    Between them only false pairs join, so no area and no best cutoff needs any other score.
    """
    ranked, edges = np.sort(score), np.sort(score[truth])
    reached = np.append(edges, ranked[[0, -1]])
    above = np.searchsorted(ranked, reached, side="right").clip(max=len(ranked) - 1)
    thresholds = np.unique(np.append(reached, ranked[above]))[::-1]
    tp = len(edges) - np.searchsorted(edges, thresholds)
    fp = len(ranked) - np.searchsorted(ranked, thresholds) - tp
    return thresholds, Confusion(tp, fp, tp[-1] - tp, fp[-1] - fp)
