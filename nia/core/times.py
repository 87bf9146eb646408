"""A sample column as times: numbers, dates, clock times, or visits such as baseline and week 4."""

import re
from collections.abc import Sequence
from typing import Literal

import numpy as np
import pandas as pd

from nia.core.coding import DATE, in_order
from nia.core.errors import InputError, listed, require
from nia.core.labels import BASELINE, categories, group_labels, label_text
from nia.core.messages import option

Kind = Literal["numbers", "dates", "visits"]
_MINUTES = {
    r"s|secs?|seconds?": 1 / 60,
    r"mins?|minutes?|'": 1,
    r"h|hrs?|hours?": 60,
    r"d|days?": 1440,
    r"w|wks?|weeks?": 10_080,
    r"mos?|months?": 43_830,
    r"y|yrs?|years?": 525_960,
}
_NUMBER = r"(?:(?<![^\W_])[-−])?\d+(?:[.,]\d+)?"
_CLOCK = r"(?i)(\d{1,3})(?:[:h](\d\d)(?::(\d\d))?|(?= ?[ap]m))(?: ?([ap])m)?"
_COMPACT_DATE = r"(?:19|20)\d\d[01]\d[0-3]\d"
_COUNTED_DATE = 20_000
_MOST = 0.9  # of the rows
_EARLY = {"screening": -2, "run in": -1, "fasting": 0, "fasted": 0, "basal": 0, "bl": 0, "start": 0}
_LATE = {"during": 1, "mid": 1, "post": 2, "after": 2, "end": 2, "recovery": 3, "follow ?up": 4}


def times_of(cells: pd.Series) -> tuple[pd.Series, Kind]:
    """Each sample's time, or NaN. Dates count in days, and mixed units in the smallest of them."""
    if isinstance(cells.dtype, pd.CategoricalDtype) and cells.cat.ordered:
        return cells.cat.codes.where(cells.notna()).astype(float), "visits"
    text = group_labels(cells)
    labels = pd.Series(text.dropna().unique(), dtype="str")
    require(len(labels) > 1, f"'{cells.name}' holds fewer than two times. Choose another column.")
    numbers, rows = (
        pd.to_numeric(labels.str.replace(",", "."), errors="coerce"),
        text.value_counts(),
    )

    def are_most(are: pd.Series) -> bool:
        """The others, such as n.d., are then no time."""
        return bool(rows[labels[are]].sum() >= _MOST * rows.sum() and not stages[~are].count())

    stages, name = labels.str.casefold().map(_stage).astype(float), str(cells.name)
    kind: Kind = "dates"
    if are_most(is_date := labels.str.fullmatch(f"{DATE}|{_COMPACT_DATE}")):
        times = _days(labels[is_date], name)
    elif are_most(numbers.notna()):
        # Spreadsheets and computers count dates from long ago.
        kind = "dates" if numbers.min() > _COUNTED_DATE else "numbers"
        times = numbers - numbers.min() if kind == "dates" else numbers
    elif are_most(is_clock := labels.str.fullmatch(_CLOCK)):
        times, kind = _hours(labels[is_clock]), "numbers"
    else:
        times, kind = _of_visits(labels, name), "visits"
    require(not np.isinf(times).any(), f"'{name}' holds an infinite time. Correct it.")
    return text.map(times.reindex(labels.index).set_axis(labels)).astype(float), kind


def in_order_of(cells: pd.Series, visits: Sequence[object]) -> pd.Series:
    """The labels as ordered categories. Letter case does not matter, and a few may be left out."""
    names = pd.Series(list(map(label_text, visits)))
    found = categories(group_labels(cells)).map(dict(zip(categories(names), names, strict=True)))
    require(
        found.count() >= _MOST * cells.count() and names.is_unique,
        f"{option('task.visits')} must list each label of '{cells.name}' once. It lacks: "
        f"{listed(cells[found.isna()].dropna().unique())}.",
    )
    return found.astype(pd.CategoricalDtype(names, ordered=True))


def _hours(labels: pd.Series) -> pd.Series:
    """A series that runs through midnight starts after its longest pause."""
    parts = labels.str.extract(_CLOCK).fillna({1: "0", 2: "0"})
    hours = parts[0].astype(float)
    hours = hours.where(parts[3].isna(), hours % 12 + 12 * parts[3].str.casefold().eq("p"))
    hours += parts[1].astype(float) / 60 + parts[2].astype(float) / 3600
    ordered = np.unique(hours)
    pauses, overnight = np.diff(ordered, prepend=ordered[0]), ordered[0] + 24 - ordered[-1]
    if 0 < overnight <= 2 * np.median(pauses[1:]) and pauses.max() > 2 * overnight:
        return hours.where(hours >= ordered[pauses.argmax()], hours + 24)
    return hours


def _days(labels: pd.Series, column: str) -> pd.Series:
    is_iso = labels.str.match(r"\d{4}|.*[^\W\dT]{3}").all()  # or the month is a word
    is_day_first = labels.str.match(r"(?:1[3-9]|[23]\d)\D|\d\d?\.").any()
    is_month_first = labels.str.match(r"\d\d?\D(?:1[3-9]|[23]\d)\D").any()
    readings = [
        pd.to_datetime(labels, "coerce", dayfirst=day_first, format="mixed", utc=True)
        for day_first in ([False] if is_iso or is_month_first else [True, is_day_first])
    ]
    require(
        readings[0].notna().all() and readings[0].rank().equals(readings[-1].rank()),
        f"The dates in '{column}' could have the day or the month first, or are no dates. Write "
        "them as 2024-03-31.",
    )
    dates = min(readings, key=lambda one: one.max() - one.min())
    return (dates - dates.min()) / pd.Timedelta(days=1)


def _of_visits(labels: pd.Series, column: str) -> pd.Series:
    folded = labels.str.casefold()
    if folded.str.contains(r"[^\W\d]\d").any():  # beside T15, the hyphen of T-30 is a minus
        folded = folded.str.replace(r"(?<=[^\W\d])-(?=\d)", " -", regex=True)
    is_counted = folded.str.count(_NUMBER) == 1
    times = pd.to_numeric(
        folded.str.extract(f"({_NUMBER})")[0].str.replace(",", ".").str.replace("−", "-")
    ).where(is_counted)
    words = folded.str.replace(rf"{_NUMBER}|[^\w']|_", " ", regex=True).str.split().str.join(" ")
    units = words[is_counted].map(_minutes).astype(float)
    is_clear = words[is_counted].nunique() <= 1 or (units.notna() | (times == 0))[is_counted].all()
    times *= (units / units.min()).reindex(times.index).fillna(1)
    stages = words[~is_counted].map(_stage).astype(float)
    step = times.drop_duplicates().sort_values().diff().min() if times.nunique() > 1 else 1.0
    first, last = (times.min(), times.max()) if is_counted.any() else (1.0, 0.0)
    start = 0.0 if first > 0 else first - step
    times = times.fillna((stages * step + last).where(stages > 0, stages * step + start))
    if is_clear and times.notna().all() and words[~is_counted].nunique() == stages.nunique():
        return times
    if not is_counted.any() and (graded := in_order(list(labels))) is not None:
        return labels.map(graded.index).astype(float)
    raise InputError(
        f"The order of the times in '{column}' is not clear: {listed(sorted(labels), 20)}. Give "
        "numbers, or list the labels from the earliest in "
        f"{option('task.visits', ['first', 'second'])}."
    )


def _minutes(words: str) -> float | None:
    found = [
        size for unit, size in _MINUTES.items() if re.search(rf"(?:^| )(?:{unit})( |$)", words)
    ]
    return found[0] if len(found) == 1 else None


def _stage(words: str) -> int | None:
    found = [k for word, k in (_EARLY | _LATE).items() if re.search(rf"\b{word}\b", words)]
    return found[0] if found else 0 if BASELINE.search(words) else None
