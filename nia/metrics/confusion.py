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
        tn, fn, fp, tp = np.bincount(2 * keep.astype(np.int8) + truth, minlength=4)
        return cls(tp, fp, fn, tn)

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
    """Every distinct score, best first, and the table of the pairs that reach it."""
    order = np.argsort(-score)
    ranked = score[order]
    last_of_tie = np.flatnonzero(np.append(ranked[1:] != ranked[:-1], True))
    tp = np.cumsum(truth[order])[last_of_tie]
    fp = last_of_tie + 1 - tp
    return ranked[last_of_tie], Confusion(tp, fp, tp[-1] - tp, fp[-1] - fp)
