"""The samples' log levels, from which no covariate or group has been taken."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from nia.core.arrays import Array, Bools, Floats, half_minimum
from nia.core.dataset import BELOW_LIMIT, UNKNOWN, Dataset
from nia.core.parallel import in_blocks
from nia.stats.adjusting import unexplained
from nia.stats.run_order import RunOrder

_REFILLS = 5


def log_levels(data: Dataset) -> tuple[Floats, Bools]:
    """A new array of them, and which features have ratios. Z-scores have none, and stay."""
    x, scales = np.array(data.values, np.float64, order="C"), data.scales.to_numpy()
    amounts = (scales == "raw") & (np.fmin.reduce(x) >= 0)
    x[:, amounts] = np.log2(np.maximum(x[:, amounts], half_minimum(x[:, amounts])))
    has_ratios = amounts | (scales == "log")
    if data.subtracted:
        x += data.subtracted.cells.to_numpy()
        has_ratios |= data.values.columns.isin(data.subtracted.logged)
    return x, has_ratios


@dataclass(frozen=True, eq=False)
class Levels:
    """`x` is samples x features, in the order of their names, as in `Samples`."""

    x: Floats
    names: tuple[str, ...]
    has_ratios: Bools
    unknown: Bools | None  # cells that were missing at random
    gaps: Bools | None  # those, and the cells below the detection limit
    dilution: Floats  # samples x sets, which was taken from `x`
    diluted: Bools  # sets x features
    sources: tuple[str, ...] = ()  # the table of each set, if several were joined
    unknown_base: bool = False
    run: RunOrder | None = None

    @classmethod
    def of(cls, data: Dataset) -> Self:
        data = data.select(sorted(data.names))
        x, has_ratios = log_levels(data)
        unknown = np.isnan(x)
        if unknown.any():
            x = np.where(unknown, np.nanmean(x, axis=0), x)
        gaps = unknown
        if data.imputed is not None:
            unknown = unknown | (data.imputed.to_numpy() == UNKNOWN)
            gaps = unknown | (data.imputed.to_numpy() == BELOW_LIMIT)
        sets = np.array([data.values.columns.isin(one) & has_ratios for one in data.normalised])
        offsets = np.empty((len(x), 0)) if data.dilution is None else data.dilution.to_numpy()
        sets = sets.reshape(-1, x.shape[1]).astype(bool)
        used = sets.any(axis=1)
        marks = (cells if cells.any() else None for cells in (unknown, gaps))
        sources = () if data.sources is None else data.sources.iloc[sets[used].argmax(axis=1)]
        normalising = offsets[:, used], sets[used], tuple(sources), data.unknown_base
        levels = cls(x, data.names, has_ratios, next(marks), next(marks), *normalising)
        if not (data.quality and (orders := data.design.having("order"))):
            return levels
        pools = data.quality.pools.reindex(columns=list(data.names))
        doubt = (pools.var() / pools.count()).fillna(0).to_numpy() * len(x)
        places, drift = (
            np.hstack([x[:, :0], *(term.numbers for term in terms)])
            for terms in (orders, data.design.having("drift"))
        )
        return replace(levels, run=RunOrder(places, drift, doubt / x.var(axis=0).clip(1e-12)))

    def take(self, rows: Array) -> Self:
        unknown, gaps = (None if one is None else one[rows] for one in (self.unknown, self.gaps))
        own = replace(self, run=self.run and self.run.take(rows))
        return replace(
            own, x=self.x[rows], unknown=unknown, gaps=gaps, dilution=self.dilution[rows]
        )

    def with_gaps_refilled(self, covariates: Floats, as_measured: bool = False) -> Floats:
        """From the covariates alone, as a gap filled with its group's mean would be evidence.

        A new array. `as_measured` puts the dilution back.
        """
        x = self.dilution @ self.diluted if as_measured else np.zeros_like(self.x)
        x += self.x
        if self.unknown is None:
            return x
        gapped, unknown = np.flatnonzero(self.unknown.any(axis=0)), self.unknown

        def refill(some: slice) -> None:
            part, gaps = x[:, gapped[some]], unknown[:, gapped[some]]
            means = np.where(gaps, 0, part).sum(axis=0) / np.maximum((~gaps).sum(axis=0), 1)
            part = np.where(gaps, means, part)
            for _ in range(_REFILLS if covariates.size else 0):
                part -= np.where(gaps, unexplained(covariates, part), 0)
            x[:, gapped[some]] = part

        in_blocks(refill, len(gapped), len(x) / 64)
        return x
