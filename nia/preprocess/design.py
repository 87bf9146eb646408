"""The study's design, as far as the table shows it: subjects, replicates, batches and groups."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import special

from nia.core.arrays import Floats, Ints, standardise
from nia.core.dataset import Dataset
from nia.core.notes import Note
from nia.infer import Pearson, Samples
from nia.infer.adjust import normal_scores, unexplained, variance_components
from nia.infer.samples import units
from nia.preprocess.covariates import design_matrix
from nia.preprocess.edits import categories, indicators
from nia.preprocess.roles import BATCH, GROUP, REPLICATE, SUBJECT, headed

IDS = "id"  # what `ignore` calls the samples' ids
_RUN_NUMBER = (
    r"(?i)[ _.-]?(?<![a-z])(?:(?:tech)?rep(?:licate)?|inj(?:ection)?)[ _.-]?(?:\d+|[a-f])(?![a-z])"
)
_MOST_REPLICATES = 6
# The share of the variance between samples, from which their rows are technical replicates.
_ALIKE, _SAME = 0.5, 0.97  # under a header of replicates, and under one of subjects
_NOTABLE = 0.05  # the share of the variance from which an unused column is named
_ENOUGH_ROWS, _ENOUGH_FEATURES, _ENOUGH_COLUMNS = 2000, 300, 100


def with_repeats(data: Dataset, ignore: Sequence[str]) -> tuple[Dataset, str | None]:
    """The data with their column of subjects named, and the column of technical replicates."""
    data = data if IDS in ignore else _with_stems(data)
    taken = [*ignore, data.compared, data.subject]
    by_ids = [IDS] if IDS in data.samples and IDS not in taken else []
    subjects, replicates = headed(data, SUBJECT, taken), None
    groups = units(data.samples[data.compared]) if data.compared else np.zeros(len(data.values))
    for name in _distinct(data, [*subjects, *headed(data, REPLICATE, taken), *by_ids], taken):
        codes, is_subject = units(data.samples[name]), name in subjects
        sizes = np.bincount(codes)
        nested = len(set(zip(codes, groups, strict=True))) == len(sizes)
        only_numbers_them = not is_subject and len(sizes) < sizes.max()  # 1, 2, 3, 1, 2, 3, ...
        is_the_group = nested and len(sizes) == groups.max() + 1
        if sizes.max() == 1 or len(sizes) < 3 or only_numbers_them or is_the_group:
            continue
        alike = _share_between(data, codes) >= (_SAME if is_subject else _ALIKE)
        if alike and nested and not replicates and (is_subject or sizes.max() <= _MOST_REPLICATES):
            text = f"Rows that agree in '{name}' look like technical replicates"
            data, replicates = data.noting(_used(text, name)), name
        elif data.subject is None:
            text = (
                f"The {len(codes):,} rows come from {len(sizes):,} subjects in '{name}', which "
                "p-values, resampling and permutations allow for"
            )
            data = replace(data, subject=name).noting(_used(text, name))
    return data, replicates


def with_design(
    data: Dataset,
    covariates: Sequence[str],
    categorical: Sequence[str],
    batch: str | None,
    ignore: Sequence[str],
) -> Dataset:
    """The data with what is to be adjusted for: these columns, and its batches and groups."""
    strata = [batch, *categorical] if batch else [*categorical]
    taken = [*strata, *covariates, *ignore, data.compared, data.subject]
    # The degrees of freedom for what was not asked for.
    spare = min(
        len(data.values) / 3, len(data.values) - data.lost_df - len(strata) - len(covariates) - 3
    )
    for role, kind in [(BATCH, "batches"), (GROUP, "groups")]:
        for name in _distinct(data, headed(data, role, taken), [*taken, *strata]):
            count = categories(data.samples[name]).nunique()
            if 1 < count <= spare + 1:
                spare, strata = spare - count + 1, [*strata, name]
                batch = batch or (name if role == BATCH else None)
                data = data.noting(_used(f"'{name}' is taken to hold {count} {kind}", name))
    terms = tuple(name for name in dict.fromkeys([*covariates, *strata]) if name != data.compared)
    if not terms:
        return data
    columns, spent = design_matrix(data, terms, strata)
    names = ", ".join(terms)
    note = Note(
        f"Adjusted for {names}, at a cost of {spent} degree(s) of freedom.",
        method=f"Each feature was replaced by its residuals from a linear model on {names}.",
    )
    design, batch = pd.DataFrame(columns, data.values.index), batch if batch in terms else None
    return replace(data, design=design, adjusted_for=terms, batch=batch).noting(note)


def unused_notes(data: Dataset, ignore: Sequence[str]) -> Iterator[Note]:
    """Name the columns that were not used, and explain much of what is left of the variance."""
    taken = [*data.adjusted_for, *ignore, data.subject, data.compared]
    data = _part(data).take(np.arange(0, len(data.values), 1 + len(data.values) // _ENOUGH_ROWS))
    columns = [name for name in data.samples if name not in taken][:_ENOUGH_COLUMNS]
    designs = {name: _as_numbers(data.samples[name]) for name in columns}
    usable = _distinct(data, [name for name in columns if designs[name].size], taken)
    if not usable:
        return
    if data.compared:  # what the groups explain is what the comparison is about
        groups = indicators(data.samples[data.compared])
        data = replace(
            data,
            design=data.design.join(pd.DataFrame(groups, data.values.index).add_prefix("group ")),
        )
    samples = Samples.of(replace(data, subject=None)).seen_by(Pearson())
    z, witnesses = standardise(samples.x), min(samples.p, 10)  # features are not independent
    for name in usable:
        design = designs[name]
        spent, free = design.shape[1], samples.n - 1 - design.shape[1]
        left = max((unexplained(design, z) ** 2).sum() / max((z * z).sum(), 1e-300), 1e-12)
        share = 1 - left * (samples.n - 1) / free
        chance = special.fdtrc(spent * witnesses, free * witnesses, (1 / left - 1) * free / spent)
        if share >= _NOTABLE and chance < 0.01:
            yield Note(
                f"'{name}' explains {share:.0%} of the variance and was not adjusted for, so edges "
                f"may reflect it. `preprocess.covariates=[{_quoted(name)}]` adjusts for it.",
                warning=True,
            )


def _distinct(data: Dataset, names: Sequence[str], taken: Sequence[str | None]) -> list[str]:
    """Without those that only repeat a column that is taken, or an earlier one."""
    seen = {units(data.samples[name]).tobytes() for name in taken if name in data.samples}
    first: dict[bytes, str] = {}
    for name in names:
        codes = units(data.samples[name])
        repeats = codes.max() + 1 < len(codes)  # any two measured columns differ in every row
        first.setdefault(codes.tobytes() if repeats else name.encode(), name)
    return [name for key, name in first.items() if key not in seen]


def _as_numbers(column: pd.Series) -> Floats:
    """No columns for one that is constant, or that holds names."""
    count = column.nunique()
    if count > 1 and column.dtype.kind in "fiu":
        return np.array(column.astype(float).fillna(column.mean()))[:, None]
    return indicators(column) if 1 < count <= min(len(column) / 3, 100) else np.empty((0, 0))


def _part(data: Dataset) -> Dataset:
    return data.select(sorted(data.names)[:: 1 + len(data.names) // _ENOUGH_FEATURES])


def _with_stems(data: Dataset) -> Dataset:
    """Ids such as A_rep1 and A_rep2 say that two rows are one sample."""
    stems = data.values.index.to_series().astype("str").str.replace(_RUN_NUMBER, "", regex=True)
    if stems.is_unique or (IDS in data.samples and not data.samples[IDS].is_unique):
        return data
    return replace(data, samples=data.samples.assign(**{IDS: stems}))


def _share_between(data: Dataset, codes: Ints) -> float:
    logs = _part(data).values
    logs = logs - logs.median()
    if logs.shape[1] > 20:  # replicates may differ in the amount injected
        logs = logs.sub(logs.median(axis=1), axis=0)
    _, within, between = variance_components(normal_scores(logs.fillna(0).to_numpy()), codes)
    return float(np.median(between / (within + between).clip(1e-300)))


def _used(text: str, name: str) -> Note:
    return Note(f"{text}; `preprocess.ignore=[{_quoted(name)}]` turns that off.")


def _quoted(name: str) -> str:
    return name if name.isascii() and name.isidentifier() else f"'{name}'"
