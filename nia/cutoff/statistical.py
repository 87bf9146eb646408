"""Cutoffs that control an error rate over all pairs."""

from dataclasses import dataclass

import numpy as np

from nia.core.arrays import Bools, Floats
from nia.core.errors import NotApplicable, require
from nia.core.messages import option
from nia.core.notes import Note
from nia.cutoff.base import Cutoff, Evidence, Selection
from nia.stats.discoveries import discoveries


@dataclass(frozen=True)
class Significant(Cutoff):
    level: float = 0.05
    needs_p_values = True

    def __post_init__(self) -> None:
        require(0 < self.level < 1, f"level must lie between 0 and 1, not {self.level}.")

    def passing(self, p_values: Floats) -> Bools:
        raise NotImplementedError

    def select(self, evidence: Evidence) -> Selection:
        score, p_values = evidence.association.score, evidence.association.p_value
        if p_values is None:
            raise NotApplicable(
                "This cutoff needs p-values, and the program wrote no column p beside its edges. "
                f"Use another, such as {option('cutoff', 'top_k')}."
            )
        keep = self.passing(p_values) & (score != 0)
        return Selection(keep, score[keep].min() if keep.any() else np.nan)


@dataclass(frozen=True)
class FDR(Significant):
    name = "fdr"

    def passing(self, p_values: Floats) -> Bools:
        return discoveries(p_values, self.level)

    def describe(self) -> Note:
        return Note(
            method=f"Edges were kept at a false discovery rate of {self.level:g} "
            "(Benjamini and Hochberg 1995).",
            citations=(
                "Benjamini Y, Hochberg Y (1995). Controlling the false discovery rate: a "
                "practical and powerful approach to multiple testing. Journal of the Royal "
                "Statistical Society B 57:289-300. doi:10.1111/j.2517-6161.1995.tb02031.x",
            ),
        )


@dataclass(frozen=True)
class Bonferroni(Significant):
    name = "bonferroni"

    def passing(self, p_values: Floats) -> Bools:
        return p_values * len(p_values) <= self.level

    def describe(self) -> Note:
        return Note(method=f"Edges were kept at a Bonferroni-corrected level of {self.level:g}.")
