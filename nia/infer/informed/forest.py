"""Boosted trees of one depth, as plain arrays."""

from typing import NamedTuple

import numpy as np

from nia.core.arrays import Floats, Ints
from nia.core.jit import kernel


class Forest(NamedTuple):
    """A row for each tree. Node k asks whether its clue is above its threshold; the next node is
    2k + 2 if so, and else 2k + 1.
    """

    clues: Ints
    thresholds: Floats
    leaves: Floats

    def log_odds(self, rows: Floats) -> Floats:
        total: Floats = _summed(np.ascontiguousarray(rows), *self)
        return total


@kernel
def _summed(rows: Floats, clues: Ints, thresholds: Floats, leaves: Floats) -> Floats:
    trees, inner = clues.shape
    total = np.zeros(len(rows))
    for row in range(len(rows)):
        for tree in range(trees):
            node = 0
            while node < inner:
                node = 2 * node + 1 + (rows[row, clues[tree, node]] > thresholds[tree, node])
            total[row] += leaves[tree, node - inner]
    return total
