"""The cutoff for scores that are probabilities."""

from dataclasses import dataclass

import numpy as np

from nia.cutoff.base import Cutoff, Evidence, Selection
from nia.notes import Note

LEAST = 0.2  # without a floor, the best of nothing but long shots would be kept


@dataclass(frozen=True)
class Probable(Cutoff):
    """The best-scoring pairs, as many as give the highest expected F1. Needs no ground truth."""

    needs_probabilities = True

    def select(self, evidence: Evidence) -> Selection:
        score = evidence.association.score
        ranked = np.sort(score[score >= LEAST])[::-1]
        if not len(ranked):
            text = f"No pair has a probability of {LEAST:g} or more, so the network is empty."
            return Selection(np.zeros(len(score), dtype=bool), np.nan, [Note(text, warning=True)])
        f1 = 2 * ranked.cumsum() / (np.arange(1, len(ranked) + 1) + score.sum())
        selection = Selection.at(score, ranked[f1.argmax()])
        selection.metrics["expected_precision"] = float(score[selection.keep].mean())
        return selection

    def describe(self) -> Note:
        return Note(
            method="The most probable pairs were kept as edges, as many as maximised the F1 score "
            "expected from their probabilities."
        )
