"""Which rows are runs of one sample, and which are samples of one subject."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from nia.core.arrays import Ints
from nia.core.dataset import IDS, Dataset
from nia.core.design import Origin, Term
from nia.core.errors import InputError, listed
from nia.core.labels import BASELINE, categories, units
from nia.core.messages import option
from nia.core.notes import Note
from nia.preprocess.likeness import Likeness, profiles
from nia.preprocess.normalise import averaged
from nia.preprocess.roles import FAMILY, GROUP, REPLICATE, SUBJECT, distinct, headed, used, words
from nia.preprocess.stems import Ending, stems

Reading = Literal["runs", "subjects", "separate", "unclear"]

_FIXED = r"(?:\w+ )?(?:genotype|strain|species|sex|gender)"  # what no subject changes
_KEPT_IN = r"diet|cage|litter|(?:cell )?line|site|cent(?:re|er)|experiment|dose"
_TIME = r"(?:time ?(?:point)?|day|week|month|hour|age)s?(?: \w+)?"
_OCCASION = rf"{_TIME}|visit(?: \w+)?|(?:\w+ )?tissue(?: type)?|sample ?type|organ|material|matrix"
_GIVEN = r"treatment|condition|diet|dose"  # which people often get in turn
_KILLED = rf"(?:animal|mouse|rat).*|{REPLICATE}"
_STAGE = re.compile(r"\b(?:pre|post|before|after|follow ?up|adjacent)\b")
_SETTING = re.compile(  # a number that is a time, a dose or a group, and counts no individuals
    r"\b(?:t|tp|time|d|day|w|wk|week|dose|g|grp|group|cond|condition|treatment|trt) \d+"
    r"|\d+ (?:h|hrs?|hours?|min|d|days?|wk?|weeks?|[nuμm] ?[mg]|c|gy)\b"
)

_MOST_RUNS = 6
_MANY = 8  # labels, from which a plain number is more likely an individual's than a group's
# Coefficients of variation. Only runs are within the first; separate samples are rarely within the
# second, and runs are rarely beyond the third.
_EXACT, _TIGHT, _LOOSE = 0.06, 0.13, 0.25
_USUAL_SPREAD = 0.4  # between samples, for logs of an unknown base
# Shares of the variance that lie between labels.
_SOME, _ALIKE, _CLOSE, _SAME = 0.2, 0.5, 0.75, 0.97
_CERTAIN, _SHOWN, _HINTED, _LIKELY = 0.001, 0.01, 0.04, 0.25  # chances


@dataclass(frozen=True)
class _Repeats:
    """Labels that several rows share, from a column or from the ids."""

    labels: pd.Series
    origin: Origin
    ending: Ending = "replicate"

    @property
    def name(self) -> str:
        return str(self.labels.name)


def with_repeats(data: Dataset, ignore: Sequence[str], was_raw: bool) -> Dataset:
    """Log values with their technical replicates averaged, and their subjects declared.

    Only values that `was_raw`, and so are log2, tell how large their noise is.
    """
    data = data.declaring(*(Term.of(data.samples[n], "ignored") for n in ignore if n != IDS))
    taken = [*ignore, *data.design.names("compared", "subject", "replicate")]
    subjects = headed(data, SUBJECT, taken)
    others = headed(data, f"{REPLICATE}|{IDS}", taken)
    fallback = None
    for name in [*distinct(data, others, taken), None]:
        found = _in_ids(data, taken) if name is None else _in_column(data, name)
        if found is None:
            continue
        reading = _reading(data, found, was_raw)
        if reading == "runs" and not data.design.having("replicate"):
            data, fallback = _averaged(data, found), None
            taken.append(IDS)
        elif reading == "unclear":
            raise _runs_or_samples(data, found)
        elif reading != "separate":
            fallback = fallback or found
        elif found.origin == "ids" and found.ending not in ("number", "time"):
            text = (
                "Ids that differ only in a replicate's number are taken for separate samples; "
                f"{option('preprocess.replicates', _naming(data, found))} averages them."
            )
            data = data.noting(Note(text))
    for name in distinct(data, subjects, taken):
        data = _with_subjects_in(data, name)
    data = _with_subjects(data, fallback) if fallback else data
    for name in headed(data, FAMILY, taken):
        if _MANY <= units(data.samples[name]).max() + 1 < len(data.values):
            data = _with_subjects(data, _Repeats(data.samples[name], "header"), "families")
    return data


def _in_ids(data: Dataset, taken: Sequence[str]) -> _Repeats | None:
    if IDS in taken or data.design.having("replicate") or not (found := stems(data.values.index)):
        return None
    labels, ending = found
    # A subject's rows are numbered by visit too, and the user's word on a column is final.
    ignored = data.design.names("ignored")
    told = [name for name in headed(data, f"{SUBJECT}|{REPLICATE}") if name in ignored]
    told += data.design.names("subject")
    told += headed(data, SUBJECT, taken) if ending in ("number", "time") else []
    if any(np.array_equal(units(data.samples[name]), units(labels)) for name in told):
        return None
    return _Repeats(labels, "ids", ending)


def _in_column(data: Dataset, name: str) -> _Repeats | None:
    sizes = np.bincount(units(data.samples[name]))
    if sizes.max() == 1 or len(sizes) < max(3, sizes.max()):  # 1, 2, 3, 1, 2, 3, ...
        return None
    labels = _unmerged(data, name, may_ask=False)[0]
    ending: Ending = "injection" if words(name).startswith("tech") else "replicate"
    is_renumbered = not labels.equals(data.samples[name])
    found = _Repeats(labels, "header", "replicate" if is_renumbered else ending)
    return found if labels.dropna().duplicated().any() else None


def _reading(data: Dataset, found: _Repeats, was_raw: bool) -> Reading:
    """What the rows under one label are, from the labels' wording, their nesting and the values."""
    if found.ending == "biological":
        return "separate"
    codes, cells, compared = units(found.labels), _cells(data), data.design.compared
    is_nested, is_cell = _within(codes, cells), _within(cells, codes)
    like = Likeness.of(profiles(data), codes, np.zeros_like(cells) if is_cell else cells)
    is_bare, is_said = found.ending == "number", found.ending == "injection"
    is_serial, is_setting = _wording(found.labels)
    may_be_runs = is_nested and np.bincount(codes).max() <= _MOST_RUNS
    may_be_runs &= found.ending != "time" and like.share >= (_CLOSE if is_bare else _ALIKE)
    noise = _noise(like, was_raw) if may_be_runs else np.inf
    near, far = (_EXACT, _TIGHT) if is_bare else (_TIGHT, _LOOSE)
    is_close = noise <= (far if is_serial and like.share >= _CLOSE else near)
    doubt: Reading = "unclear" if is_close else "separate"

    # Averaging would leave one sample a group, or too few for anything.
    if codes.max() < 2 or (compared and _within(units(compared.labels), codes)):
        return "unclear" if is_said and may_be_runs else doubt
    if is_said:
        return "runs" if may_be_runs else "subjects"
    if found.origin == "header" and noise <= _LOOSE and (is_serial or not is_setting):
        return "runs"  # a column says that they are one sample, and the values allow it
    if not is_serial and (is_cell or is_setting):  # the labels name conditions
        return doubt
    is_many, is_alike = codes.max() + 1 >= _MANY, like.share >= _SOME and like.chance < _CERTAIN
    are_individuals = is_many or (is_serial and cells.any())
    if noise <= (_TIGHT if is_serial and (are_individuals or not is_bare) else _EXACT):
        return "runs"
    if is_alike and not is_cell and (are_individuals or found.origin == "header"):
        return "subjects"  # right for noisy runs, and for samples of one source
    return doubt


def _noise(like: Likeness, was_raw: bool) -> float:
    """The coefficient of variation under one label."""
    if was_raw:
        return like.noise * float(np.log(2))
    return _USUAL_SPREAD * float(np.sqrt((1 - like.share) / max(like.share, 1e-9)))


def _wording(labels: pd.Series) -> tuple[bool, bool]:
    """Whether they count individuals (P01, KO 3), and whether they name settings (Ctrl 2h)."""
    texts = {words(re.sub(r"(\d+)", r" \1 ", str(label))) for label in labels.dropna().unique()}
    counted = [_SETTING.sub(lambda setting: _spelt_out(setting[0]), text) for text in texts]
    series = {re.sub(r"\b\w*\d\w*|\b[a-z]$", "", text) for text in counted}
    is_setting = any(_SETTING.search(text) or BASELINE.search(text) for text in texts)
    return len(series) <= len(texts) / 2 and any(map(str.isdigit, "".join(counted))), is_setting


def _spelt_out(setting: str) -> str:
    """With letters for digits, so that it tells labels apart and counts nothing."""
    return setting.translate(str.maketrans("0123456789 ", "abcdefghij_"))


def _with_subjects_in(data: Dataset, name: str) -> Dataset:
    codes, compared = units(data.samples[name]), data.design.compared
    groups = units(compared.labels) if compared else np.zeros_like(codes)
    is_the_group = _within(codes, groups) and _within(groups, codes)
    if data.design.subject or not 3 <= codes.max() + 1 < len(codes) or is_the_group:
        return data
    labels, restarts = _unmerged(data, name, may_ask=True)
    if restarts:
        text = (
            f"The numbers in '{name}' start again in each of {listed(map(repr, restarts))}, and "
            f"rows with one number are not alike, so there are {units(labels).max() + 1:,} "
            f"subjects. If a number is one subject, set {option('dataset.subject', name)}."
        )
        data = data.noting(Note(text))
    found, codes = _Repeats(labels, "values" if restarts else "header"), units(labels)
    if codes.max() + 1 == len(codes):
        return data
    cells = _cells(data)
    may_be_runs = _within(codes, cells) and not data.design.having("replicate")
    if may_be_runs and Likeness.of(profiles(data), codes, cells).share >= _SAME:
        return _averaged(data, found)
    return _with_subjects(data, found)


def _unmerged(data: Dataset, name: str, may_ask: bool) -> tuple[pd.Series, list[str]]:
    """The labels, with mouse 1 of each group told apart, and the columns of those groups."""
    labels = data.samples[name]
    restarts: list[str] = []
    if "pair" in words(name):  # one of each group is what a pair means
        return labels, []
    for factor in sorted(_factors(data), key=lambda n: (data.samples[n].nunique(), n)):
        codes, groups, header = units(labels), _codes(data, [factor]), words(factor)
        if _within(codes, groups) or not _may_restart(data, name, factor):
            continue
        x = profiles(data)
        means = (x - x.groupby(_cells(data)).transform("mean")).groupby([codes, groups]).mean()
        like = Likeness.of(means, *(np.asarray(means.index.get_level_values(k)) for k in (0, 1)))
        is_open = may_ask and not re.fullmatch(_FIXED, header)
        is_crossover = re.fullmatch(_GIVEN, header) and not re.fullmatch(_KILLED, words(name))
        if like.chance < (_LIKELY if is_crossover else _SHOWN if is_open else _CERTAIN):
            continue
        if is_open and like.chance < _HINTED and like.share >= _SOME:
            if len(means) == len(codes):
                raise _one_or_several(data, name, factor)
            continue  # each is seen several times anyway, and too few subjects is the safe error
        text = labels.astype("str") + " " + categories(data.samples[factor]).fillna("")
        labels, restarts = text.where(labels.notna()).rename(name), [*restarts, factor]
    return labels, restarts


def _may_restart(data: Dataset, name: str, factor: str) -> bool:
    """Whether the labels run 1, 2, 3 or a, b, c in each group, but for a few that were lost."""
    labels, groups, header = data.samples[name], _codes(data, [factor]), words(factor)
    # People come back, and give several tissues. An animal is often killed at its time.
    is_killed = re.fullmatch(_TIME, header) and re.fullmatch(_KILLED, words(name))
    is_staged = any(_STAGE.search(words(label)) for label in data.samples[factor].unique())
    if (
        is_staged
        or factor in data.design.names("time")
        or (re.fullmatch(_OCCASION, header) and not is_killed)
    ):
        return False
    parts = categories(labels).str.extract(r"^(\D*?)(\d{1,3}|(?<![a-z])[a-z])$").dropna()
    if len(parts) < labels.count():
        return False
    numbers = parts[1].map(lambda text: int(text) if text.isdigit() else ord(text) - ord("a") + 1)
    seen = numbers.groupby(groups[labels.notna()]).agg(["max", "nunique"])
    return bool((seen["max"] <= 1.5 * seen["nunique"] + 1).all())


def _factors(data: Dataset) -> list[str]:
    """The columns that say under which conditions a sample was taken."""
    headers, ignored = f"{GROUP}|{_FIXED}|{_KEPT_IN}|{_OCCASION}", data.design.names("ignored")
    names = [n for n in data.samples if re.fullmatch(headers, words(n)) and n not in ignored]
    names = [n for n in names if 1 < data.samples[n].nunique() <= len(data.values) / 2]
    return list(dict.fromkeys([*data.design.names("compared"), *names]))


def _cells(data: Dataset) -> Ints:
    """Each sample's combination of conditions. An age or a day of running is none."""
    names = [name for name in _factors(data) if not re.match(r"(?:age|day)\b", words(name))]
    return _codes(data, [*data.design.names("compared", "time"), *names])


def _codes(data: Dataset, names: Sequence[str]) -> Ints:
    codes = np.zeros(len(data.values), dtype=np.int64)
    for name in names:
        own = units(categories(data.samples[name]).fillna(""))
        codes = pd.factorize(codes * (own.max() + 1) + own)[0]
    return codes


def _within(inner: Ints, outer: Ints) -> bool:
    return len(set(zip(inner, outer, strict=True))) == len(set(inner))


def _averaged(data: Dataset, found: _Repeats) -> Dataset:
    rows = f"Rows that agree in '{found.name}'"
    rows = "Rows whose ids differ only in their ending" if found.origin == "ids" else rows
    note = used(f"{rows} look like technical replicates", found.name)
    return averaged(data.noting(note), found.labels, found.origin)


def _with_subjects(data: Dataset, found: _Repeats, what: str = "subjects") -> Dataset:
    if data.design.subject or not found.labels.index.equals(data.values.index):
        return data
    text = (
        f"The {len(data.values):,} rows come from {units(found.labels).max() + 1:,} {what} in "
        f"'{found.name}', which p-values, resampling and permutations allow for"
    )
    term = Term.of(found.labels, "subject", found.origin)
    return data.declaring(term).noting(used(text, found.name))


def _naming(data: Dataset, found: _Repeats) -> str:
    """What `replicates` is to be set to: the column, which for ids is the one that holds them."""
    ids = data.values.index.to_series()
    copies = (name for name in data.samples if data.samples[name].astype("str").eq(ids).all())
    return next(copies, IDS) if found.origin == "ids" else found.name


def _runs_or_samples(data: Dataset, found: _Repeats) -> InputError:
    count = units(found.labels).max() + 1
    rows = f"that agree in '{found.name}'"
    rows = "whose ids differ only in their ending" if found.origin == "ids" else rows
    return InputError(
        f"Are rows {rows} repeated runs of one sample, or separate samples? They are about as "
        f"alike as runs, and the answer makes {count:,} or {len(data.values):,} samples. For runs, "
        f"set {option('preprocess.replicates', _naming(data, found))}, which averages them; a "
        "group that is one sample cannot be compared. For separate cultures, animals or "
        f"extractions, set {option('preprocess.ignore', _ignoring(data, found.name))}."
    )


def _ignoring(data: Dataset, name: str) -> list[str]:
    return [*data.design.names("ignored"), name]


def _one_or_several(data: Dataset, name: str, factor: str) -> InputError:
    return InputError(
        f"The numbers in '{name}' start again in each '{factor}'. Is one number the same subject "
        "throughout? Its rows are somewhat alike, but too few to tell, and the answer decides "
        f"whether tests are paired. If so, set {option('dataset.subject', name)}. If each row is "
        f"another subject, set {option('preprocess.ignore', _ignoring(data, name))}."
    )
