"""A cutoff that applies to every NIA and dataset."""

from dataclasses import dataclass

from nia.core.notes import Note
from nia.cutoff.base import Cutoff, Evidence, Selection
from nia.cutoff.best import Best
from nia.cutoff.simple import TopK


@dataclass(frozen=True)
class BestOrTopK(Cutoff):
    """The best F1 against the reference; without one, as many edges as there are features."""

    name = "auto"

    def select(self, evidence: Evidence) -> Selection:
        rule = Best() if evidence.reference else TopK()
        selection = rule.select(evidence)
        selection.notes.insert(0, rule.describe())
        return selection

    def describe(self) -> Note:
        return Note()  # each selection describes the rule that made it
