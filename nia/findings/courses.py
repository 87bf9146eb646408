"""The course that subjects share: the mean change of features and modules since a baseline."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from scipy import special

from nia.core.arrays import Floats, Ints
from nia.core.dataset import Dataset
from nia.core.errors import unknown
from nia.core.labels import BASELINE, SMALLEST_GROUP, group_labels, label_text
from nia.core.messages import option
from nia.core.times import times_of
from nia.stats.adjusting import allow_for
from nia.stats.discoveries import tested_q
from nia.stats.levels import Levels
from nia.stats.regression import effects
from nia.stats.subjects import means_of
from nia.stats.timeline import Timeline

EVERYONE = "all subjects"
_MOST_BINS = 12  # where each subject has times of its own
_COLUMNS = ["group", "time", "visit", "n_subjects", "change", "low", "high", "p"]


@dataclass(frozen=True, eq=False)
class Courses:
    """Rows are a series' changes since its baseline, one for each of its other visits."""

    changes: Floats
    about: pd.DataFrame  # each row's group, time, visit and subject
    baseline: str

    @classmethod
    def of(cls, data: Dataset, baseline: object = None) -> Self:
        timeline = Timeline.of(data.design)
        assert timeline is not None
        times, visits = _visits(data, timeline)
        start = _start(times, visits, baseline)
        cells, first, cell = np.unique(
            np.column_stack([timeline.series, times]), True, True, axis=0
        )
        levels = means_of(_levels(data, timeline), cell.ravel())
        series, is_start = cells[:, 0].astype(int), cells[:, 1] == start
        at_start = np.full((series.max() + 1, levels.shape[1]), np.nan)
        at_start[series[is_start]] = levels[is_start]
        about = pd.DataFrame(
            {"group": _groups(data, timeline), "time": times, "visit": visits}
            | {"subject": timeline.subjects}
        ).iloc[first]
        kept = np.isin(series, series[is_start])
        changes = (levels - at_start[series])[kept]
        return cls(changes, about[kept].reset_index(drop=True), visits[times == start][0])

    def averaged(self, weights: Floats) -> Self:
        """Of weighted means of the features. One that is unknown counts as their mean."""
        known = ~np.isnan(self.changes)
        total = known @ np.abs(weights)
        means = np.where(known, self.changes, 0) @ weights / np.where(total > 0, total, np.nan)
        return replace(self, changes=means)

    def table(self, column: str, names: Ints | tuple[str, ...]) -> pd.DataFrame:
        """Paired t-tests at each visit. With groups, also each change against the first group's."""
        parts, first = [], self.about["group"].min()
        visits = self.about.groupby(["group", "time", "visit"])
        places = {key: rows.index.to_numpy() for key, rows in visits}
        for (group, time, visit), rows in places.items():
            if len(rows) < SMALLEST_GROUP:  # a mean of fewer would give single samples away
                continue
            part = pd.DataFrame({column: names, "group": group, "time": time, "visit": visit})
            part = part.assign(**_tested(self.changes[rows]))
            others = places.get((first, time, visit), [])
            if group != first and visit != self.baseline and len(others) >= SMALLEST_GROUP:
                part = part.assign(**self._against(others, rows))
            parts.append(part[part["n_subjects"] >= SMALLEST_GROUP])
        table = pd.concat(parts or [pd.DataFrame(columns=[column, *_COLUMNS])], ignore_index=True)
        table.insert(len(_COLUMNS) + 1, "q", tested_q(table["p"].to_numpy(float)))
        if "difference_p" in table:
            table["difference_q"] = tested_q(table["difference_p"].to_numpy())
        return table

    def _against(self, first: Ints, second: Ints) -> dict[str, Floats]:
        y = np.vstack([_filled(self.changes[rows]) for rows in (first, second)])
        is_second = (np.arange(len(y)) >= len(first)).astype(float)[:, None]
        subjects = self.about["subject"].to_numpy()[[*first, *second]]
        found = effects(y, is_second, y[:, :0], subjects)
        # Filled gaps would narrow the error, so it is widened by their share.
        known = np.min(
            [1 - np.isnan(self.changes[r]).mean(axis=0) for r in (first, second)], axis=0
        )
        found = replace(found, error=found.error / np.where(known > 0.5, known, np.nan))
        return {"difference": found.effect[0], "difference_p": found.p[0]}


def _filled(changes: Floats) -> Floats:
    means = means_of(changes, np.zeros(len(changes), np.int64))
    return np.nan_to_num(np.where(np.isnan(changes), means, changes))


def _tested(changes: Floats) -> dict[str, Floats]:
    cells = pd.DataFrame(changes)
    n, mean, error = (one.to_numpy() for one in (cells.count(), cells.mean(), cells.sem()))
    margin = special.stdtrit(n - 1, 0.975) * error
    p = 2 * special.stdtr(n - 1, -np.abs(mean) / np.where(error > 1e-12, error, np.nan))
    return {"n_subjects": n, "change": mean, "low": mean - margin, "high": mean + margin, "p": p}


def _levels(data: Dataset, timeline: Timeline) -> Floats:
    """Without batches and covariates, as far as they can be told from subjects and times."""
    levels, adjustment = Levels.of(data), allow_for(data)
    series, course = timeline.series, timeline.course()
    x = levels.x if levels.unknown is None else np.where(levels.unknown, np.nan, levels.x)
    if not (others := adjustment.columns).size:
        return x

    def within(columns: Floats) -> Floats:
        return np.nan_to_num(columns - means_of(columns, series)[series])

    own = within(others)
    own -= within(course) @ np.linalg.lstsq(within(course), own, rcond=1e-8)[0]
    inverse = np.linalg.pinv(own.T @ own + 1e-6 * np.eye(own.shape[1]))
    return np.asarray(x - others @ (inverse @ (own.T @ within(x))))


def _visits(data: Dataset, timeline: Timeline) -> tuple[Floats, np.ndarray]:
    """Each row's time and its name. Times of a subject's own, and dates, are never published."""
    assert data.design.time is not None
    labels, times = data.design.time.labels, timeline.times
    if not timeline.is_scheduled:
        count = int(min(np.median(np.bincount(timeline.series)), _MOST_BINS))
        places = (pd.Series(times).rank(method="min").to_numpy() - 1) * count // len(times)
        times = pd.Series(times).groupby(places).transform("mean").to_numpy()
        times = np.array([float(f"{time:.3g}") for time in times])
    elif (read := times_of(labels))[1] != "dates":
        exact = group_labels(labels).where(read[0] == times)  # others only came near a visit
        return times, exact.groupby(times).transform("first").fillna("no time").to_numpy()
    return times, np.array([label_text(float(time)) for time in times], dtype=object)


def _start(times: Floats, visits: np.ndarray, baseline: object) -> float:
    if baseline is None:  # the first visit that many came to
        counts = pd.Series(times).value_counts()
        return float(counts.index[counts >= counts.max() / 2].min())
    is_it = pd.Series(visits).str.casefold() == label_text(baseline).casefold()
    if not is_it.any():
        names = dict.fromkeys(visits[np.argsort(times)])
        raise unknown(f"time in {option('task.baseline')}", baseline, names)
    return float(times[is_it][0])


def _groups(data: Dataset, timeline: Timeline) -> pd.Categorical:
    """Each arm by the labels of the columns that decide it, with a baseline group first."""
    arms, names = pd.Series(timeline.arms, data.samples.index), list[pd.Series]()
    for name in dict.fromkeys([*data.design.names("compared", "group"), *data.samples]):
        labels = group_labels(data.samples[name]).fillna("")
        is_told = names and len(set(zip(*names, strict=True))) == arms.nunique()
        if not is_told and labels.nunique() > 1 and labels.groupby(arms).nunique().max() == 1:
            names.append(labels)
    joined = pd.Series([", ".join(row) for row in zip(*names, strict=True)] or EVERYONE, arms.index)
    order = sorted(joined.unique(), key=lambda name: (not BASELINE.search(name), name))
    return pd.Categorical(joined, order, ordered=True)
