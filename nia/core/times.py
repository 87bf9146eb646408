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
_CLOCK = r"\d{1,3}:\d\d(?::\d\d)?"
_EARLY = {"screening": -2, "run in": -1, "fasting": 0, "fasted": 0, "basal": 0, "bl": 0, "start": 0}
_LATE = {"during": 1, "mid": 1, "post": 2, "after": 2, "end": 2, "recovery": 3, "follow ?up": 4}


def times_of(cells: pd.Series) -> tuple[pd.Series, Kind]:
    """Each sample's time, or NaN. Dates count in days, and mixed units in the smallest of them."""
    if isinstance(cells.dtype, pd.CategoricalDtype) and cells.cat.ordered:
        return cells.cat.codes.where(cells.notna()).astype(float), "visits"
    text = group_labels(cells)
    labels = pd.Series(text.dropna().unique(), dtype="str")
    require(len(labels) > 1, f"'{cells.name}' holds fewer than two times. Choose another column.")
    kind: Kind = "numbers"
    if (numbers := pd.to_numeric(labels.str.replace(",", "."), errors="coerce")).notna().all():
        times = numbers
    elif labels.str.fullmatch(DATE).all():
        times, kind = _days(labels, str(cells.name)), "dates"
    elif labels.str.fullmatch(_CLOCK).all():
        times = pd.to_timedelta(labels.where(labels.str.count(":") > 1, labels + ":00"))
        times /= pd.Timedelta(hours=1)
    else:
        times, kind = _of_visits(labels, str(cells.name)), "visits"
    require(np.isfinite(times).all(), f"'{cells.name}' holds an infinite time. Correct it.")
    return text.map(times.set_axis(labels)).astype(float), kind


def in_order_of(cells: pd.Series, visits: Sequence[object]) -> pd.Series:
    """The labels as ordered categories. Letter case does not matter."""
    names = pd.Series(list(map(label_text, visits)))
    found = categories(group_labels(cells)).map(dict(zip(categories(names), names, strict=True)))
    strangers = cells[found.isna() & group_labels(cells).notna()].unique()
    require(
        not len(strangers) and names.is_unique,
        f"{option('task.visits')} must list each label of '{cells.name}' once. It lacks: "
        f"{listed(strangers)}.",
    )
    return found.astype(pd.CategoricalDtype(names, ordered=True))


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
    if (graded := in_order(list(labels))) is not None:
        return labels.map(graded.index).astype(float)
    raise InputError(
        f"The order of the times in '{column}' is not clear: {listed(labels)}. Give numbers, or "
        f"list the labels from the earliest in {option('task.visits', ['first', 'second'])}."
    )


def _minutes(words: str) -> float | None:
    found = [
        size for unit, size in _MINUTES.items() if re.search(rf"(?:^| )(?:{unit})( |$)", words)
    ]
    return found[0] if len(found) == 1 else None


def _stage(words: str) -> int | None:
    found = [k for word, k in (_EARLY | _LATE).items() if re.search(rf"\b{word}\b", words)]
    return found[0] if found else 0 if BASELINE.search(words) else None
