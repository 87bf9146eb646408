"""The table as an algorithm sees it, and the ways to resample it."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from nia.core.arrays import Array, Bools, Floats, Ints
from nia.core.dataset import UNKNOWN, Dataset, Scale
from nia.core.errors import listed, require
from nia.core.limits import check_features
from nia.core.messages import option
from nia.knowledge.atlas.seen import Overlay
from nia.knowledge.chemistry import Chemistry
from nia.stats.adjusting import allow_for, unexplained
from nia.stats.levels import log_levels
from nia.stats.normal_scores import evened, normal_scores
from nia.stats.pools import PoolNoise
from nia.stats.responses import without_responses
from nia.stats.subjects import decorrelated, without_within
from nia.stats.timeline import Timeline

if TYPE_CHECKING:
    from nia.infer.method import Method


@dataclass(frozen=True, eq=False)
class _Described:
    """Annotations. Features are recognised only if a NIA asks, and once for all resamples."""

    data: Dataset  # without samples, and with its features in name order

    @classmethod
    def of(cls, data: Dataset, simulated: bool) -> Self:
        values = pd.DataFrame(columns=pd.Index(sorted(data.names), dtype="str"))
        bare = Dataset(values, name=data.name, features=data.features, simulated=simulated)
        return cls(replace(bare, atlas=data.atlas, atlas_without=data.atlas_without))

    @cached_property
    def chemistry(self) -> Chemistry:
        return Chemistry.of(self.data)

    @cached_property
    def overlay(self) -> Overlay:
        return Overlay.of(self.data)


@dataclass(frozen=True, eq=False)
class Samples:
    """Finite values, n x p, with features in name order so that no seed follows column position."""

    x: Floats
    names: tuple[str, ...]
    scale: Scale = "raw"
    subjects: Ints | None = None  # rows with one code are drawn together
    timeline: Timeline | None = None
    lost_df: int = 0  # on the design
    pool: "Samples | None" = None  # what a benchmark drew these rows from
    truth: Bools | None = None  # p x p, given only to a method that `needs_truth`
    imputed: Array | None = None  # n x p, as in Dataset
    normalised: tuple[frozenset[str], ...] = ()  # as in Dataset
    by_rank: bool = False
    removed: Floats | None = None  # n x q: the design that `x` has just been cleared of
    is_seen: bool = False  # `seen_by` has done its work
    simulated: bool = False
    described: _Described | None = None
    noise: PoolNoise | None = None

    @classmethod
    def of(cls, data: Dataset | pd.DataFrame, sparing: Floats | None = None) -> Self:
        """The values, adjusted for the design. `sparing` are indicators of groups that stay."""
        if isinstance(data, pd.DataFrame):
            data = Dataset(data)
        require_usable(data)
        if data.design.time and data.scale == "raw" and data.sources is None:
            # A course multiplies levels, and what is left of it must be no negative level.
            logs = pd.DataFrame(log_levels(data)[0], *data.values.axes)
            data = replace(data, values=logs, scale="log")
        names, adjustment = sorted(data.names), allow_for(data, sparing)
        # A shuffled table is labelled as simulated, but its features are as real as before.
        modelled = data.simulated and (data.network is None or len(data.network.edges) > 0)
        levels, timeline = (
            data.by_name(data.values).astype(np.float64, copy=False),
            Timeline.of(data.design),
        )
        x = adjustment.applied(levels)
        x = without_responses(levels, x, timeline) if timeline and sparing is None else x
        del levels
        return cls(
            x,
            tuple(names),
            data.scale,
            adjustment.subjects,
            timeline,
            adjustment.lost_df,
            imputed=None if data.imputed is None else data.by_name(data.imputed),
            normalised=tuple(one for one in data.normalised if len(one) > 3),  # fewer only borrowed
            by_rank=data.design.by_rank,
            removed=adjustment.pending if adjustment.pending.size and sparing is None else None,
            simulated=modelled,
            described=_Described.of(data, modelled),
            noise=PoolNoise.of(data, x),
        )

    def chemistry(self) -> Chemistry:
        """The features' formulas and masses."""
        described, places = self._described()
        return described.chemistry.select(places)

    def overlay(self) -> Overlay:
        """Where the features stand in the cohorts of the atlas."""
        described, places = self._described()
        return described.overlay.select(places)

    def _described(self) -> tuple[_Described, Ints]:
        described = self.described or _Described.of(
            Dataset(pd.DataFrame(columns=list(self.names))), self.simulated
        )
        return described, described.data.values.columns.get_indexer(self.names)

    def seen_by(self, method: "Method") -> Self:
        """Allowing for outliers, subjects and time, unless the NIA needs ratios or series."""
        if self.is_seen or method.needs_series:
            return self
        view = replace(self, removed=None, is_seen=True).ranked_for(method)
        if self.removed is not None:  # again, since ranking ordered tied values by the design
            view = replace(view, x=unexplained(self.removed, view.x))
        if (self.subjects is not None or self.timeline) and not method.needs_ratios:
            x = replace(self, x=view.x).in_series() if self.timeline else view.x
            x = decorrelated(x, self.subjects, self.timeline)
            view = replace(view, x=x, scale="standardised", timeline=None)
        return replace(view, x=np.ascontiguousarray(view.x))

    def in_series(self) -> Floats:
        """`x` without what the design does within subjects, and with NaN for unknown values."""
        x = self.x if self.imputed is None else np.where(self.imputed == UNKNOWN, np.nan, self.x)
        x = np.where(np.isnan(x).all(axis=0), self.x, x)
        subjects = np.zeros(self.n, np.int64) if self.subjects is None else self.subjects
        return x if self.removed is None else without_within(self.removed, x, subjects)

    def ranked_for(self, method: "Method") -> Self:
        """As normal scores, if the preset or the NIA asks for them."""
        if method.needs_ratios or not (self.by_rank or method.by_rank):
            return self
        unknown = None if self.imputed is None else self.imputed == UNKNOWN
        return replace(self, x=evened(normal_scores(self.x, unknown)), scale="standardised")

    @property
    def n(self) -> int:
        return len(self.x)

    @property
    def p(self) -> int:
        return len(self.names)

    @property
    def independent(self) -> int:
        """The rows, less those spent on covariates. Two or three rows of a subject count as one."""
        counts = np.ones(self.n) if self.subjects is None else np.bincount(self.subjects)
        return min(self.n - self.lost_df, int(np.ceil(counts / 3).sum()))

    def lost_by(self, size: int) -> int:
        """The share of `lost_df` that so many rows bear, as the design was fitted on all."""
        share = self.lost_df * min(size / self.n, 1)
        return max(int(share + 0.5), min(self.lost_df, 1))

    def take(self, rows: Array) -> Self:
        by_row = {name: vars(self)[name] for name in ("x", "subjects", "imputed", "removed")}
        taken: dict[str, Any] = {name: v[rows] for name, v in by_row.items() if v is not None}
        taken["timeline"] = self.timeline and self.timeline.take(rows)
        return replace(self, lost_df=self.lost_by(len(taken["x"])), **taken)

    def select(self, columns: Bools) -> Self:
        return replace(
            self,
            x=np.ascontiguousarray(self.x[:, columns]),
            names=tuple(name for name, kept in zip(self.names, columns, strict=True) if kept),
            imputed=None if self.imputed is None else self.imputed[:, columns],
            noise=self.noise and self.noise.select(columns),
            pool=self.pool and self.pool.select(columns),
            truth=None if self.truth is None else self.truth[np.ix_(columns, columns)],
        )

    def draw(self, size: int, rng: np.random.Generator, repeats: bool = False) -> Ints:
        """Random row positions. With subjects: whole subjects, until `size` rows are reached."""
        if self.subjects is None:
            return rng.integers(self.n, size=size) if repeats else rng.permutation(self.n)[:size]
        counts = np.unique(self.subjects, return_counts=True)[1]
        members = np.split(np.argsort(self.subjects, kind="stable"), np.cumsum(counts)[:-1])
        order = rng.integers(len(counts), size=size) if repeats else rng.permutation(len(counts))
        needed = np.searchsorted(np.cumsum(counts[order]), size) + 1
        return np.concatenate([members[subject] for subject in order[:needed]])


def require_usable(data: Dataset) -> None:
    """Refuse what no NIA can be given."""
    n, p = data.values.shape
    check_features(p)
    require(n >= 3, f"A network needs at least 3 samples; the data have {n}.")
    require(p >= 2, f"A network needs at least 2 features; the data have {p}.")
    gaps = sorted(data.values.columns[~np.isfinite(data.values.to_numpy(np.float64)).all(axis=0)])
    require(
        not gaps,
        f"Missing or infinite values in {listed(gaps)}. Impute them with "
        f"{option('preprocess', 'basic')}.",
    )
