"""Which column says when each of a subject's samples was taken."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from nia.core.arrays import Ints, paired_correlations
from nia.core.dataset import IDS, Dataset
from nia.core.design import Origin, Term
from nia.core.errors import InputError, require
from nia.core.labels import categories, units
from nia.core.messages import option
from nia.core.notes import Note
from nia.core.times import times_of
from nia.preprocess.edits import without_samples
from nia.preprocess.likeness import some_features
from nia.preprocess.roles import BATCH, ORDER, SUBJECT, headed, used
from nia.preprocess.stems import stems
from nia.stats.timeline import Timeline

_TIME = (
    r"(?:.* )?(?:time ?(?:point)?|tp|visit|day|week|month|year|hour|min(?:ute)?|date|wave)s?"
    r"(?: .*)?|t"
)
_OF_THE_BENCH = rf"{ORDER}|(?:run|analysis|batch|extraction|storage|retention|birth).*|.* birth"
_DISTINCT = 0.8  # of the rows must have their time to themselves, within their series
_MOST_ARMS = 12
_FEWEST_ALONE, _ALIKE = 20, 0.2  # rows of a lone series, and the correlation of its neighbours


def with_time(data: Dataset, ignore: Sequence[str] = ()) -> Dataset:
    """With the time that was asked for, or else one that the headers or ids show."""
    if (asked := data.design.time) is not None:
        return data if asked.numbers.size else _with_stated(data, asked.name)
    found = []
    for labels, origin in _candidates(data, ignore):
        with suppress(InputError):  # then it holds no times
            term = _term(data, labels, origin, _fixed_groups(data))
            if _is_series(data, term):
                found.append(term)
    if not found:
        return data
    # The one that needs the fewest arms, and then is the most like a schedule.
    term = min(found, key=lambda one: (*one.numbers.nunique()[::-1], one.name))
    text = (
        f"'{term.name}' is taken to hold times, so networks allow for serial correlation and leave "
        "out the course that the subjects share"
    )
    return data.declaring(term).noting(replace(used(text, term.name), method=_METHOD))


_METHOD = (
    "Each feature's shared course in time was removed, and serial correlation was allowed for by a "
    "Kalman filter."
)


def _candidates(data: Dataset, ignore: Sequence[str]) -> Iterator[tuple[pd.Series, Origin]]:
    others = [*ignore, *headed(data, _OF_THE_BENCH), *data.design.names("order", "subject")]
    names = headed(data, _TIME, others)
    yield from ((data.samples[name], "header") for name in names)
    ids = data.values.index
    if not names and IDS not in ignore and (found := stems(ids)) and found[1] == "time":
        endings = ids.to_series().str.extract(r"(?i)(?:visit|tp|t)[ _.-]?(\d+)(?!.*t\d)")[0]
        yield endings.rename(IDS), "ids"


def with_subjects(data: Dataset) -> Dataset:
    """With those that a header names, which preprocessing may have passed over."""
    names = headed(data, SUBJECT, data.design.names("ignored", "replicate"))
    names = [name for name in names if not data.samples[name].is_unique]
    if data.design.subject or not names:
        return data
    return data.declaring(Term.of(data.samples[names[0]], "subject", "header"))


def _with_stated(data: Dataset, name: str) -> Dataset:
    data = with_subjects(data)
    once = [] if data.design.subject else headed(data, SUBJECT, data.design.names("ignored"))
    require(
        not once, f"Each subject in '{''.join(once[:1])}' gave one sample, so {_no_series(name)}"
    )
    lacking = times_of(data.samples[name])[0].isna().to_numpy()
    data = without_samples(data, lacking, f"that have no time in '{name}'", "Fill in their times.")
    groups = data.design.names("compared") or _fixed_groups(data)
    term = _term(data, data.samples[name], "option", groups)
    subject = data.design.subject
    require(
        _distinct(data, term) >= _DISTINCT,
        f"Many samples of one subject in '{subject.name}' share a time in '{name}'. If they are "
        "runs of one sample, add a column that names each sample, and set "
        f"{option('preprocess.replicates', 'COLUMN')}. If they are of several treatments or "
        f"periods, set {option('task.group', 'COLUMN')}."
        if subject
        else f"Many samples share a time in '{name}', and no column tells their subjects apart. "
        f"Set {option('dataset.subject', 'COLUMN')}. If each subject gave one sample, "
        f"{_no_series(name)}",
    )
    return data.declaring(term).noting(Note(method=_METHOD))


def _no_series(name: str) -> str:
    return (
        f"there is no series: use {option('task.traits', [name])} with {option('task', 'infer')}."
    )


def _term(data: Dataset, labels: pd.Series, origin: Origin, groups: Sequence[str]) -> Term:
    """Subjects who meet each time more than once have an arm for each treatment or period."""
    times, kind = times_of(labels)
    require(times.count() >= _DISTINCT * len(times), "Too many samples have no time.")
    subjects = _subjects(data)
    # A sample without a time stands far from all others.
    times = times.fillna(
        times.max() + 100 * (times.max() - times.min()) * times.isna().groupby(subjects).cumsum()
    )

    def in_arms(names: Sequence[str]) -> Term:
        arms = data.samples[list(names)].apply(categories).fillna("").assign(all=0)
        codes = arms.groupby(list(arms)).ngroup().to_numpy()
        line = Timeline(times.to_numpy(), codes, subjects).on_schedule()
        if kind == "dates" and not line.is_scheduled:  # each starts on a day of its own
            since = times - times.groupby([subjects, codes]).transform("min")
            line = Timeline(since.to_numpy(), codes, subjects).on_schedule()
        numbers = pd.DataFrame({"time": line.times, "arm": codes}, labels.index)
        return Term(str(labels.name), "time", origin, labels, numbers)

    term = in_arms(groups)
    if data.design.subject and _distinct(data, term) < _DISTINCT:
        others = data.samples.columns.difference([labels.name, *data.design.names("ignored")])
        counts = data.samples[others].nunique().sort_values(kind="stable")
        bench = headed(data, BATCH)
        for name in sorted(counts.index[counts <= _MOST_ARMS], key=bench.__contains__):
            if _distinct(data, split := in_arms([*dict.fromkeys([*groups, name])])) >= 0.95:
                return split
    return term


def _fixed_groups(data: Dataset) -> list[str]:
    """Those that keep their subjects throughout, and have enough of them for a course each."""
    subjects, fixed = _subjects(data), []
    for term in data.design.having("group"):
        own = categories(term.labels).fillna("").groupby(subjects)
        if own.nunique().max() == 1 and own.first().value_counts().min() >= 4:
            fixed.append(term.name)
    return fixed[:1]


def _subjects(data: Dataset) -> Ints:
    subject = data.design.subject
    return units(subject.labels) if subject else np.zeros(len(data.values), np.int64)


def _distinct(data: Dataset, term: Term) -> float:
    return float(1 - term.numbers.assign(subject=_subjects(data)).duplicated().mean())


def _is_series(data: Dataset, term: Term) -> bool:
    """Without subjects the times may be of anything, so neighbours must also be alike."""
    if _distinct(data, term) < _DISTINCT:
        return False
    if data.design.subject:
        return bool(term.numbers["time"].groupby(_subjects(data)).nunique().mean() > 1.2)
    if headed(data, SUBJECT):  # who gave one sample each
        return False
    x = some_features(data).values.rank().to_numpy()[np.argsort(term.numbers["time"])]
    least = max(_ALIKE, 2 / np.sqrt(len(x)))
    return bool(len(x) >= _FEWEST_ALONE and np.median(paired_correlations(x[1:], x[:-1])) > least)
