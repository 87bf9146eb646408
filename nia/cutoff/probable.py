"""The cutoff for scores that are probabilities."""

from dataclasses import dataclass

import numpy as np

from nia.core.arrays import Floats
from nia.core.notes import Note
from nia.cutoff.base import Cutoff, Evidence, Selection
from nia.cutoff.chance import beyond_chance

LEAST_PRECISION = 0.5  # without it, the best of nothing but long shots would be kept
LEAST_CONFIRMED = 0.1  # the same for the chance of being in a database, which lacks many reactions


@dataclass(frozen=True)
class Probable(Cutoff):
    """The best-scoring pairs, as many as give the highest expected F1. Needs no ground truth."""

    name = "probable"
    needs_probabilities = True

    def select(self, evidence: Evidence) -> Selection:
        # A probability knows nothing of how many pairs were searched for it.
        score = np.where(beyond_chance(evidence.samples), evidence.association.score, 0)
        of_cohorts, hold = evidence.method.calibrated_on_cohorts, _probabilities_hold(evidence)
        least = (LEAST_CONFIRMED if hold else 0) if of_cohorts else LEAST_PRECISION
        selection = Selection.at(score, most_probable(score, least))
        if not selection.keep.any():
            text = "No pair is both related beyond chance and probable, so the network is empty."
            selection.notes.append(Note(text, warning=True))
        elif hold and not of_cohorts:
            selection.metrics["expected_precision"] = float(score[selection.keep].mean())
        else:
            text = (
                "The scores rank the pairs. This NIA learnt them from other data, so they are no "
                "probabilities here, and no precision is stated."
            )
            selection.notes.append(Note(text))
        return selection

    def describe(self) -> Note:
        return Note(
            method="Of the pairs related at a false discovery rate of 0.05, the best-scoring were "
            "kept as edges, as many as maximised the F1 score expected from their scores."
        )


def most_probable(score: Floats, least_precision: float) -> float:
    """The threshold with the best expected F1; infinite if none gives that precision."""
    ranked = np.sort(score[score > 0])[::-1]
    if not len(ranked) or ranked[0] < least_precision:
        return np.inf
    found, kept = ranked.cumsum(), np.arange(1, len(ranked) + 1)
    f1 = np.where(found >= least_precision * kept, 2 * found / (kept + found[-1]), 0)
    return float(ranked[f1.argmax()])


def _probabilities_hold(evidence: Evidence) -> bool:
    """Only on data like those of the training: simulated, or measured compounds."""
    samples = evidence.samples
    if not evidence.method.calibrated_on_cohorts:
        return samples.simulated
    return not samples.simulated and np.isfinite(samples.chemistry().masses).sum() > 1
