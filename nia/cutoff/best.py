"""The cutoff that does best against the truth: a ceiling for every rule that cannot see it."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from nia.core.notes import Note
from nia.cutoff.base import Cutoff, Evidence, Selection
from nia.metrics.confusion import sweep


@dataclass(frozen=True)
class Best(Cutoff):
    """Exact over all distinct scores; of equally good cutoffs, the strictest."""

    metric: Literal["f1", "mcc"] = "f1"
    needs_reference = True

    def select(self, evidence: Evidence) -> Selection:
        score, reference = evidence.association.score, evidence.reference
        assert reference is not None
        thresholds, counts = sweep(score[reference.known], reference.edge[reference.known])
        quality = np.where(thresholds != 0, getattr(counts, self.metric), -np.inf)
        best = quality.argmax()
        return Selection.at(score, thresholds[best] if thresholds[best] != 0 else np.inf)

    def describe(self) -> Note:
        name = self.metric.upper()
        return Note(
            f"The cutoff was chosen for the best {name} against the reference, so the metrics at "
            "the cutoff are a ceiling: no cutoff chosen without the truth can expect them.",
            method=f"The cutoff was the score that maximised {name} against the reference.",
        )
