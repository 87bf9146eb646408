"""When each row was taken, and which rows follow one another."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from nia.core.arrays import Array, Floats, Ints
from nia.core.design import Design
from nia.core.labels import units

_MOST_KNOTS = 200
_NEAR = 0.25  # of the waits around them, within which two times are one visit
_MISSED = 1.5  # usual intervals, beyond which a visit lies between two rows


@dataclass(frozen=True, eq=False)
class Timeline:
    """A series is one subject's rows in one arm, such as a period of a crossover trial."""

    times: Floats
    arms: Ints
    subjects: Ints

    @classmethod
    def of(cls, design: Design) -> Self | None:
        if design.time is None or not design.time.numbers.size:
            return None
        times, arms = design.time.numbers.to_numpy(float).T
        subjects = units(design.subject.labels) if design.subject else np.zeros(len(times), int)
        return cls(times, arms.astype(np.int64), subjects)

    def take(self, rows: Array) -> Self:
        return type(self)(self.times[rows], self.arms[rows], self.subjects[rows])

    @cached_property
    def series(self) -> Ints:
        return np.unique(self.subjects * (self.arms.max() + 1) + self.arms, return_inverse=True)[1]

    @cached_property
    def order(self) -> Ints:
        """The rows of each series in turn, earliest first."""
        return np.lexsort((self.times, self.series))

    @cached_property
    def waits(self) -> Floats:
        """In that order, the time since the row before; infinite for the first of a series."""
        is_first = np.diff(self.series[self.order], prepend=-1) != 0
        return np.where(is_first, np.inf, np.diff(self.times[self.order], prepend=0))

    @cached_property
    def interval(self) -> float:
        """The usual wait."""
        waits = self.waits[np.isfinite(self.waits) & (self.waits > 0)]
        return float(np.quantile(waits, 0.5, method="lower")) if len(waits) else 1.0

    @cached_property
    def is_scheduled(self) -> bool:
        """Whether the series share their times, as the visits of a protocol are shared."""
        series = pd.Series(self.series)
        sharing = series.groupby([self.arms, self.times]).transform("size")
        is_usual = (sharing / series.groupby(self.arms).transform("nunique")).median() >= 0.4
        is_shared = (sharing > 1).mean() > 0.8
        return bool(is_usual and is_shared and len(np.unique(self.times)) <= _MOST_KNOTS)

    def on_schedule(self) -> Self:
        """With times that miss a visit by a little, as 29 and 31 miss 30, set to its median."""
        waits, room = (
            np.append(np.where(self.waits > 0, self.waits, np.inf), np.inf),
            0.0 * self.times,
        )
        room[self.order] = np.minimum(waits[:-1], waits[1:])
        times, place = np.unique(self.times, return_inverse=True)
        near = pd.Series(np.where(room < np.inf, room, self.interval)).groupby(place).median()
        is_apart = np.diff(times) > _NEAR * np.minimum(near[:-1].to_numpy(), near[1:].to_numpy())
        visit = np.append(0, np.cumsum(is_apart))[place]
        if pd.Series(visit * len(self.times) + self.series).duplicated().mean() > 0.02:
            return self
        medians = pd.Series(self.times).groupby(visit).transform("quantile", 0.5, "lower")
        snapped = replace(self, times=medians.to_numpy())
        return snapped if snapped.is_scheduled else self

    def steps(self) -> tuple[Ints, Ints]:
        """The rows before and after each step, by series. No step spans a missed visit.

        In a long wait the features act through one another, which would pass for a direct lag.
        """
        at = np.flatnonzero(np.isfinite(self.waits) & (self.waits > 0))
        before, after = self.order[at - 1], self.order[at]
        waits, longest = self.waits[at], _MISSED * self.interval
        if self.is_scheduled:  # a protocol may space its visits unevenly
            planned = pd.Series(waits).groupby([self.arms[before], self.times[before]])
            longest = planned.transform("min").to_numpy().clip(self.interval, 3 * longest)
        is_step = waits <= longest * (1 + 1e-9)
        return before[is_step], after[is_step]

    def knots(self, arm: int) -> Floats:
        """The times at which an arm's shared course may bend."""
        times, sizes = self.times[self.arms == arm], np.bincount(self.series[self.arms == arm])
        if self.is_scheduled:
            return np.unique(times)
        # One or two series cannot tell what they share from their own slow changes.
        count = min(2 * np.median(sizes[sizes > 0]), len(times) / 8, _MOST_KNOTS)
        count = count if np.count_nonzero(sizes) > 2 else 2
        return np.unique(np.quantile(times, np.linspace(0, 1, max(int(count), 2))))

    def course(self) -> Floats:
        """Columns that span each arm's course: straight lines between its knots."""
        columns = [
            np.interp(self.times, knots, peak) * (self.arms == arm)
            for arm in np.unique(self.arms)
            for knots in [self.knots(arm)]
            for peak in np.eye(len(knots))
        ]
        return np.column_stack(columns)[:, 1:]
