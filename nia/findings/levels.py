"""The samples' log levels, from which no covariate or group has been taken."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from nia.core.arrays import Array, Bools, Floats, Ints, half_minimum
from nia.core.dataset import UNKNOWN, Dataset
from nia.core.discoveries import q_values
from nia.infer.adjust import unexplained
from nia.infer.samples import units

_REFILLS = 5


@dataclass(frozen=True, eq=False)
class Levels:
    """`x` is samples x features, in the order of their names, as in `Samples`."""

    x: Floats
    names: tuple[str, ...]
    has_ratios: Bools  # of each feature; z-scores have none
    design: Floats
    covariates: tuple[str, ...]  # the sample columns behind `design`
    subjects: Ints | None
    unknown: Bools | None  # cells that were missing at random

    @classmethod
    def of(cls, data: Dataset) -> Self:
        names, rows = sorted(data.names), data.values.index
        source, design, covariates = data, data.design.to_numpy(np.float64), data.adjusted_for
        before = data.unadjusted
        if before and rows.isin(before.values.index).all() and {*names} <= {*before.names}:
            source, covariates = before, (*covariates, *before.adjusted_for)
            design = np.hstack([design, before.design.loc[rows].to_numpy(np.float64)])
        values = source.values if source is data else source.values.loc[rows]
        x = data.by_name(values).astype(np.float64, copy=False)
        scales = source.scales[names].to_numpy()
        unknown = np.isnan(x)
        if unknown.any():
            x = np.where(unknown, np.nanmean(x, axis=0), x)
        if data.imputed is not None:
            unknown |= data.by_name(data.imputed) == UNKNOWN
        amounts = (scales == "raw") & (x.min(axis=0) >= 0)
        x[:, amounts] = np.log2(np.maximum(x[:, amounts], half_minimum(x[:, amounts])))
        subjects = None if data.subject is None else units(data.sample_column(data.subject))
        has_ratios, gaps = amounts | (scales == "log"), unknown if unknown.any() else None
        return cls(x, tuple(names), has_ratios, design, covariates, subjects, gaps)

    def take(self, rows: Array) -> Self:
        return replace(
            self,
            x=self.x[rows],
            design=self.design[rows],
            subjects=None if self.subjects is None else self.subjects[rows],
            unknown=None if self.unknown is None else self.unknown[rows],
        )

    def impartial(self) -> Floats:
        """With gaps filled from the design alone. A group's own mean would count as evidence."""
        if self.unknown is None:
            return self.x
        x, gapped = self.x.copy(), self.unknown.any(axis=0)
        part, gaps = x[:, gapped], self.unknown[:, gapped]
        means = np.where(gaps, 0, part).sum(axis=0) / np.maximum((~gaps).sum(axis=0), 1)
        part = np.where(gaps, means, part)
        for _ in range(_REFILLS if self.design.size else 0):
            part -= np.where(gaps, unexplained(self.design, part), 0)
        x[:, gapped] = part
        return x


def tested_q(p: Floats) -> Floats:
    """Benjamini-Hochberg q-values over the tests that could be made."""
    q, made = np.full(p.shape, np.nan), ~np.isnan(p)
    if made.any():
        q[made] = q_values(p[made])
    return q
