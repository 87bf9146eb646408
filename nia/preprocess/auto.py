"""The default preset, which is meant to make no edges of its own."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from nia.core.dataset import Dataset
from nia.core.notes import Note
from nia.infer import Pearson, Samples
from nia.preprocess import design
from nia.preprocess.covariates import design_matrix, with_covariates
from nia.preprocess.edits import matrix, without_features, without_samples
from nia.preprocess.filters import CONTROLS, drop_constant, drop_controls, most_variable
from nia.preprocess.levels import cleaned, is_closed, logged
from nia.preprocess.merge import merge_copies, merge_ions
from nia.preprocess.normalise import average_replicates
from nia.preprocess.presets import Negatives, Preset


@dataclass(frozen=True, kw_only=True)
class Auto(Preset):
    """Log values without dilution or gaps, and the design that a NIA is to allow for.

    The values keep their levels and ratios. Ranks are taken, and the design is adjusted for, only
    when a NIA is given them (`Samples.seen_by`), since a comparison of groups needs both.
    """

    max_feature_missing: float = 0.5
    max_sample_missing: float = 0.5
    controls: str | None = None
    negatives: Negatives = "missing"
    groups: str | None = None
    ignore: tuple[str, ...] = ()
    merge: bool = True
    name = "auto"

    def __call__(self, data: Dataset) -> Dataset:
        design.require_columns(data, self.ignore)
        data = drop_controls(data, CONTROLS if self.controls is None else self.controls)
        closed = is_closed(data)
        data = drop_constant(with_covariates(data, [*self.covariates, *self.categorical]))
        if self.merge:
            data = merge_ions(merge_copies(data))
        data, counts = logged(data, self.negatives)
        data = self._one_row_a_sample(self._filtered(data))
        data = self._with_design(data)
        data = most_variable(cleaned(data, self.groups, closed, counts), self.max_features)
        data = replace(data, by_rank=True).noting(_RANKS)
        return data.noting(*self._unused(data))

    def _filtered(self, data: Dataset) -> Dataset:
        for share, axis, without, kind in [
            (self.max_feature_missing, 0, without_features, "feature"),
            (self.max_sample_missing, 1, without_samples, "sample"),
        ]:
            dropped = np.isnan(matrix(data)).mean(axis=axis) > share
            if dropped.any():
                why = f"with over {100 * share:g}% of their values missing or undetected"
                data = without(
                    data, dropped, why, f"Raise `preprocess.max_{kind}_missing` to keep more."
                )
                data = data.noting(Note(method=f"{kind.capitalize()}s {why} were removed."))
        return drop_constant(data)

    def _one_row_a_sample(self, data: Dataset) -> Dataset:
        x = data.values.fillna(data.values.median()).to_numpy()
        data, found = design.with_repeats(
            data,
            x - np.median(x, axis=1, keepdims=True) * (x.shape[1] > 20),
            [*self.ignore, self.replicates or ""],
        )
        if found and not self.replicates:
            data = data.noting(design.used_for_replicates(found))
        return drop_constant(average_replicates(data, self.replicates or found))

    def _with_design(self, data: Dataset) -> Dataset:
        given = [name for name in (self.batch, *self.categorical) if name]
        taken = [*given, *self.covariates, data.compared or "", data.subject or ""]
        found = list(design.strata(data, self.ignore, taken))
        batches = [name for name, is_batch, _ in found if is_batch]
        categorical = [*given, *(name for name, *_ in found)]
        terms = [
            name
            for name in dict.fromkeys([*self.covariates, *categorical])
            if name != data.compared
        ]
        data = data.noting(*(note for *_, note in found))
        if not terms:
            return data
        columns, spent = design_matrix(data, terms, categorical)
        note = Note(
            f"Networks are adjusted for {', '.join(terms)}, at a cost of {spent} degree(s) of freedom.",
            method=f"Each feature was replaced by its residuals from a linear model on {', '.join(terms)}.",
        )
        batch = next((name for name in (self.batch, *batches) if name in terms), None)
        table = pd.DataFrame(columns, data.values.index)
        return replace(data, design=table, adjusted_for=tuple(terms), batch=batch).noting(note)

    def _unused(self, data: Dataset) -> list[Note]:
        taken = [
            *data.adjusted_for,
            *self.ignore,
            data.subject or "",
            data.compared or "",
            design.IDS,
        ]
        if not set(data.samples) - set(taken):
            return []
        some = data.select(data.names[:: 1 + len(data.names) // 300])
        z = Samples.of(replace(some, subject=None)).seen_by(Pearson()).x
        return list(design.unused_notes(data, z, taken))


_RANKS = Note(
    "NIAs get each feature's ranks as normal scores, so that no outlier makes an edge.",
    method="Except where ratios were needed, values were replaced by rank-based normal scores.",
)
