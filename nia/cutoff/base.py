"""What every cutoff is given and gives back."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np
import pandas as pd

from nia.core.arrays import Array, Bools, Floats
from nia.core.errors import NotApplicable
from nia.core.messages import option
from nia.core.network import Labels
from nia.core.notes import Note
from nia.infer import Association, Method, Samples


@dataclass(frozen=True, eq=False)
class Evidence:
    """The scores to cut, how they were made, and what is known of their pairs."""

    association: Association
    samples: Samples
    method: Method
    prior: Labels | None = None
    reference: Labels | None = None
    seed: int = 0


@dataclass(frozen=True, eq=False)
class Selection:
    """The chosen pairs. `threshold` is NaN where no score separates them from the rest."""

    keep: Bools
    threshold: float
    notes: list[Note] = field(default_factory=list)
    metrics: dict[str, float] = field(default_factory=dict)
    columns: dict[str, Array] = field(default_factory=dict)  # pair vectors for the edge table
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)

    @classmethod
    def at(cls, score: Floats, threshold: float) -> Self:
        """Pairs that reach `threshold`: ties go in together, and a score of 0 never does."""
        keep = (score >= threshold) & (score != 0)
        return cls(keep, float(threshold) if np.isfinite(threshold) else np.nan)


class Cutoff:
    """A rule from scores to edges. Subclasses are frozen dataclasses of their options."""

    needs_p_values = False
    needs_probabilities = False
    needs_prior = False
    needs_reference = False

    def wants_p_values(self, method: Method) -> bool:
        return self.needs_p_values and method.has_p_values

    def check(self, method: Method, has_prior: bool, has_reference: bool) -> None:
        """Raise NotApplicable before any work."""
        has_p_values = method.has_p_values or method.may_have_p_values
        applies = dict.fromkeys(["top_k", "fixed", "stability", "none"], True) | {
            "prior": has_prior,
            "best_f1, best_mcc": has_reference,
            "fdr, bonferroni": has_p_values,
            "probable": method.has_probabilities,
        }
        usable = ", ".join(names for names, can in applies.items() if can)
        remedy = f"Cutoffs that apply: {usable}; for example {option('cutoff', 'top_k')}."
        for what, lacking in [
            ("p-values", self.needs_p_values and not has_p_values),
            ("probabilities", self.needs_probabilities and not method.has_probabilities),
        ]:
            if lacking:
                raise NotApplicable(f"This cutoff needs {what}, and this NIA has none. {remedy}")
        if self.needs_prior and not has_prior:
            raise NotApplicable(
                f"This cutoff needs a prior, and {option('prior', 'auto')} makes one only if known "
                "steps join features that are recognised by name or id. Add ids with "
                f"{option('dataset.annotations')}, or use {option('prior.path', 'FILE')}. {remedy}"
            )
        if self.needs_reference and not has_reference:
            raise NotApplicable(
                f"This cutoff needs a reference ({option('reference.path', 'FILE')}). {remedy}"
            )

    def select(self, evidence: Evidence) -> Selection:
        raise NotImplementedError

    def describe(self) -> Note:
        """The rule, for a methods paragraph."""
        return Note(method=f"Edges were selected by {type(self).__name__}.")
