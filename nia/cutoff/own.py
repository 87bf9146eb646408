"""The network that each NIA offers by itself, to set unlike NIAs side by side."""

from dataclasses import dataclass

from nia.core.notes import Note
from nia.cutoff.base import Cutoff, Evidence, Selection
from nia.cutoff.probable import Probable
from nia.cutoff.simple import Fixed
from nia.cutoff.statistical import FDR
from nia.infer import Method


@dataclass(frozen=True)
class Own(Cutoff):
    """FDR with p-values, the most probable pairs with probabilities, else every score above 0."""

    name = "own"

    def wants_p_values(self, method: Method) -> bool:
        return method.has_p_values

    def select(self, evidence: Evidence) -> Selection:
        rule: Cutoff = Probable() if evidence.method.has_probabilities else Fixed(0)
        rule = rule if evidence.association.p_value is None else FDR()
        selection = rule.select(evidence)
        selection.notes.insert(0, rule.describe())
        return selection

    def describe(self) -> Note:
        return Note()  # each selection describes the rule that made it
