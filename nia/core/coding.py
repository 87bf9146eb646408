"""Sample data as people code them: marks for no value, stray capitals, dates and grades."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace

import pandas as pd

from nia.core.dataset import Dataset
from nia.core.errors import counted, listed
from nia.core.labels import GENOTYPE, MOST_LEVELS, group_labels, label_text
from nia.core.notes import Note

_CODE = re.compile(r"-?(?:9+(?:\.9+)?|88+|77+)|-8")
DATE = r"(?:\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/. ]+(?:\d\d?|[^\W\d]{3,9})[-/. ]+\d{2,4})(?:[ T].*)?"
_SCALES = (
    "none|no|absent|normal|healthy|control minimal|trace mild|slight moderate marked severe "
    "critical",
    "none|no|control|vehicle low mid|medium|intermediate|moderate high",
    "never former|ex|past current",
    "underweight lean|normal overweight obese",
    "0 i ia ib ic ii iia iib iic iii iiia iiib iiic iv iva ivb v",
)


def decoded(
    data: Dataset, columns: Iterable[str | None], named: Collection[object] = ()
) -> Dataset:
    """With these sample columns as they were meant. Labels that the user has `named` stay."""
    literal = set(map(label_text, named))
    for name in dict.fromkeys(name for name in columns if name in data.samples):
        for read in (_without_codes, _in_one_case, _as_days):
            for cells, text in read(data.samples[name], literal):
                data = replace(data, samples=data.samples.assign(**{str(name): cells}))
                data = data.noting(Note(f"In '{name}', {text}.", warning=read is _without_codes))
    return data


def in_order(labels: Collection[str]) -> list[str] | None:
    """Three or more grades, such as mild and severe or F0 to F4, from the lowest."""
    words = [re.findall(r"[^\W\d_]+|\d+", label.casefold()) for label in labels]
    shared = set.intersection(*map(set, words))
    own = [" ".join(word for word in one if word not in shared) for one in words]
    readings = [[_size(label, rest) for label, rest in zip(labels, own, strict=True)]]
    for scale in _SCALES:
        ranks = {word: k for k, step in enumerate(scale.split()) for word in step.split("|")}
        readings.append([ranks.get(word, -1) for word in own])
    for found in readings:
        if min(found) >= 0 and len(set(found)) == len(found) > 2:
            return [label for _, label in sorted(zip(found, labels, strict=True))]
    return None


def _size(label: str, own: str) -> float:
    """Of ++, week 12, <40 or 40-59, or else -1. `own` lacks the words that all labels have."""
    if re.fullmatch(r"-|\++", label):
        return label.count("+")
    if not re.fullmatch(r"[\d ]+", own) or not (first := re.search(r"\d+(?:\.\d+)?", label)):
        return -1
    return 1 + float(first[0]) - 0.001 * bool(re.match("[<≤]", label))


def _without_codes(cells: pd.Series, literal: set[str]) -> Iterator[tuple[pd.Series, str]]:
    """-9 among ages, or 999. A dose of 9 or a change of -1 is among its like."""
    numbers = pd.to_numeric(cells.astype(object), errors="coerce").astype(float)
    values = numbers.dropna().unique()
    marks = [x for x in values if _CODE.fullmatch(text := label_text(x)) and text not in literal]
    rest = pd.Series(values)[lambda x: ~x.isin(marks)]
    if len(rest) < 2:
        return
    is_class = set(rest) in ({*range(len(rest))}, {*range(1, len(rest) + 1)}) and len(rest) <= 5
    codes = [
        x
        for x in marks
        if (x > max(9, 3 * rest.abs().max()) or (x > 0 and is_class))
        or (x < 0 and (rest.min() >= 0 or x < -3 * rest.abs().max()))
    ]
    if codes:
        count, shown = numbers.isin(codes).sum(), listed(map(label_text, sorted(codes)))
        yield (
            cells.mask(numbers.isin(codes)),
            f"{shown} is taken to mark no value ({count:,} samples)",
        )


def _in_one_case(cells: pd.Series, literal: set[str]) -> Iterator[tuple[pd.Series, str]]:
    """The commonest spelling stands for all. The genotypes AA, Aa and aa are three."""
    labels, spelling = group_labels(cells), dict[str, str]()
    counts = labels.value_counts().sort_index().sort_values(ascending=False, kind="stable")
    for folded, alike in counts.index.to_series().groupby(str.casefold):
        if len(alike) > 1 and not GENOTYPE.fullmatch(str(folded)) and alike.isin(literal).sum() < 2:
            spelling |= dict.fromkeys(alike, max(alike, key=literal.__contains__))
    if changed := [old for old, new in spelling.items() if old != new]:
        text = f"letter case is ignored, which merges {counted(len(changed), 'label')} into others"
        yield labels.replace(spelling).astype("str"), text


def _as_days(cells: pd.Series, literal: set[str]) -> Iterator[tuple[pd.Series, str]]:
    """A few dates, each with many samples, are batches."""
    text = cells.dropna().astype("str")
    if text.nunique() > min(MOST_LEVELS, len(text) / 4) and text.str.fullmatch(DATE).all():
        is_day_first = text.str.match(r"(?:1[3-9]|[23]\d)\D|\d\d?\.").any()
        dates = pd.to_datetime(
            cells, "coerce", dayfirst=bool(is_day_first), format="mixed", utc=True
        )
        if dates.count() == len(text):
            yield (dates - dates.min()) / pd.Timedelta(days=1), "dates count as a trend in time"
