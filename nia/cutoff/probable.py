"""The cutoff for scores that are probabilities."""

from dataclasses import dataclass

import numpy as np

from nia.core.notes import Note
from nia.cutoff.base import Cutoff, Evidence, Selection
from nia.cutoff.chance import beyond_chance

LEAST_PRECISION = 0.5  # without it, the best of nothing but long shots would be kept


@dataclass(frozen=True)
class Probable(Cutoff):
    """The best-scoring pairs, as many as give the highest expected F1. Needs no ground truth."""

    name = "probable"
    needs_probabilities = True

    def select(self, evidence: Evidence) -> Selection:
        # A probability knows nothing of how many pairs were searched for it.
        score = np.where(beyond_chance(evidence.samples), evidence.association.score, 0)
        ranked = np.sort(score)[::-1]
        if ranked[0] < LEAST_PRECISION:
            text = "No pair is more likely an edge than not, so the network is empty."
            return Selection(np.zeros(len(score), dtype=bool), np.nan, [Note(text, warning=True)])
        found, kept = ranked.cumsum(), np.arange(1, len(ranked) + 1)
        f1 = np.where(found >= LEAST_PRECISION * kept, 2 * found / (kept + found[-1]), 0)
        selection = Selection.at(score, ranked[f1.argmax()])
        selection.metrics["expected_precision"] = float(score[selection.keep].mean())
        return selection

    def describe(self) -> Note:
        return Note(
            method="Of the pairs related at a false discovery rate of 0.05, the most probable were "
            "kept as edges, as many as maximised the F1 score expected from their probabilities, "
            "at an expected precision of 0.5 or more."
        )
