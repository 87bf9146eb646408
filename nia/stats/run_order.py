"""Tests of levels in a run, whose order may go with what is tested."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from nia.core.arrays import Array, Floats, Ints, column_squares, standardise
from nia.stats.adjusting import unexplained
from nia.stats.regression import Effects, effects, trends

_CONFOUNDED = 0.1  # the share of a term's variance that the order explains


@dataclass(frozen=True, eq=False)
class RunOrder:
    places: Floats  # samples x runs
    drift: Floats  # its course, where nothing corrected it
    doubt: Floats  # for each feature: the pools' variance over the samples', times samples a pool

    def take(self, rows: Array) -> Self:
        return replace(self, places=self.places[rows], drift=self.drift[rows])

    def effects(self, y: Floats, terms: Floats, design: Floats, subjects: Ints | None) -> Effects:
        """As `regression.effects`, with errors widened for the terms that follow the order.

        A correction is off by one amount for all samples around a pool, which does not average out.
        And allowing for drift never gets to make a change that the values as measured lack.
        """
        curves = np.hstack([trends(one, 5) for one in self.places.T])
        left = column_squares(unexplained(curves, standardise(terms)))
        share = (1 - left / max(len(y) - 1 - curves.shape[1], 1)).clip(0)[:, None]
        found = effects(y, terms, np.hstack([design, self.drift]), subjects)
        if not self.drift.size:
            doubt = self.doubt if y.shape[1] == len(self.doubt) else np.median(self.doubt)
            return replace(found, error=found.error * np.sqrt(1 + share * doubt))
        plain = effects(y, terms, design, subjects)
        support = (np.sign(found.effect) * plain.effect / plain.error).clip(1e-3)
        wider = np.maximum(found.error, np.abs(found.effect) / support)
        return replace(found, error=np.where(share > _CONFOUNDED, wider, found.error))
