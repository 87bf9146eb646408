"""A cutoff that applies to every NIA and dataset."""

from dataclasses import dataclass

from nia.core.notes import Note
from nia.cutoff.base import Cutoff, Evidence, Selection
from nia.cutoff.best import Best
from nia.cutoff.simple import TopK
from nia.cutoff.statistical import FDR
from nia.infer import Method


@dataclass(frozen=True)
class BestOrTopK(Cutoff):
    """The best F1 against a reference, or else FDR 0.05, or without p-values the top k."""

    name = "auto"

    def wants_p_values(self, method: Method) -> bool:
        return method.has_p_values

    def select(self, evidence: Evidence) -> Selection:
        rule: Cutoff = TopK() if evidence.association.p_value is None else FDR()
        rule = Best() if evidence.reference else rule
        selection = rule.select(evidence)
        selection.notes.insert(0, rule.describe())
        return selection

    def describe(self) -> Note:
        return Note()  # each selection describes the rule that made it
