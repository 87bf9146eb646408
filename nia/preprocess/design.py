"""The study's design, as far as the table shows it: subjects, replicates, batches and groups."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from scipy import special

from nia.core.arrays import Floats, Ints, standardise
from nia.core.dataset import Dataset
from nia.core.errors import unknown
from nia.core.notes import Note
from nia.infer.adjust import normal_scores, unexplained, variance_components
from nia.infer.samples import units
from nia.preprocess.edits import categories, indicators
from nia.preprocess.roles import BATCH, GROUP, REPLICATE, SUBJECT, headed

IDS = "id"  # what `ignore` calls the samples' ids
_RUN_NUMBER = (
    r"(?i)[ _.-]?(?<![a-z])(?:(?:tech)?rep(?:licate)?|inj(?:ection)?)[ _.-]?(?:\d+|[a-f])(?![a-z])"
)
_MOST_REPLICATES = 6
_ALIKE, _SAME = 0.5, 0.97  # shares of the variance that lie between replicated samples
_NOTABLE = 0.05  # the share of the variance from which an unused column is named
_ENOUGH_ROWS, _ENOUGH_FEATURES, _ENOUGH_COLUMNS = 2000, 300, 100


def with_repeats(data: Dataset, logs: Floats, ignore: Sequence[str]) -> tuple[Dataset, str | None]:
    """Name the column of subjects, and find that of technical replicates, if rows repeat."""
    replicates, compared = (
        None,
        units(data.sample_column(data.compared)) if data.compared else np.zeros(len(logs), int),
    )
    data = _with_stems(data) if IDS not in ignore else data
    for name, is_subject in _candidates(data, ignore):
        codes = units(data.samples[name])
        sizes = np.bincount(codes)
        nested = len(set(zip(codes, compared, strict=True))) == len(sizes)
        is_group = data.compared is not None and nested and len(sizes) <= compared.max() + 1
        if (
            sizes.max() == 1
            or len(sizes) < 3
            or is_group
            or (not is_subject and len(sizes) < sizes.max())
        ):
            continue
        alike = _share_between(logs, codes) >= (_SAME if is_subject else _ALIKE)
        if alike and nested and not replicates and (is_subject or sizes.max() <= _MOST_REPLICATES):
            replicates = name
        elif data.subject is None:
            text = f"The {len(codes):,} rows come from {len(sizes):,} subjects in '{name}', which p-values and resampling allow for"
            data = replace(data, subject=name).noting(_used(text, name))
    return data, replicates


def used_for_replicates(name: str) -> Note:
    return _used(f"Rows that agree in '{name}' look like technical replicates", name)


def strata(
    data: Dataset, ignore: Sequence[str], taken: Sequence[str]
) -> Iterator[tuple[str, bool, Note]]:
    """The columns of batches and of groups that can be adjusted for, and whether each is a batch."""
    spare = len(data.values) / 3  # degrees of freedom
    for pattern, kind in [(BATCH, "batches"), (GROUP, "groups")]:
        for name in headed(data, pattern, [*ignore, *taken]):
            count = categories(data.samples[name]).nunique()
            if 1 < count <= spare + 1:
                spare -= count - 1
                yield (
                    name,
                    kind == "batches",
                    _used(f"Adjusting for the {count} {kind} in '{name}'", name),
                )


def unused_notes(data: Dataset, z: Floats, taken: Sequence[str]) -> Iterator[Note]:
    """Name the columns that were not used, and explain much of what is left of the variance."""
    rows = slice(None, None, 1 + len(z) // _ENOUGH_ROWS)
    z = standardise(z[rows, :: 1 + z.shape[1] // _ENOUGH_FEATURES])
    n, p = z.shape
    for name in [name for name in data.samples if name not in taken][:_ENOUGH_COLUMNS]:
        column = data.samples[name].iloc[rows]
        if column.nunique() < 2 or (
            column.dtype.kind not in "fiu" and column.nunique() > min(n / 3, 100)
        ):
            continue
        numeric = column.dtype.kind in "fiu"
        design = (
            column.astype(float).fillna(column.mean()).to_numpy()[:, None]
            if numeric
            else indicators(column)
        )
        spent, left = (
            design.shape[1],
            (unexplained(design, z) ** 2).sum() / max((z * z).sum(), 1e-300),
        )
        share = 1 - left * (n - 1) / max(n - 1 - spent, 1)
        # Features are not independent, so at most ten count as separate evidence.
        chance = special.fdtrc(
            spent * min(p, 10),
            (n - 1 - spent) * min(p, 10),
            (1 - left) / max(left, 1e-12) * (n - 1 - spent) / spent,
        )
        if share >= _NOTABLE and chance < 0.01:
            yield Note(
                f"'{name}' explains {share:.0%} of the variance and was not adjusted for, so edges "
                f"may reflect it. `preprocess.covariates=[{_quoted(name)}]` adjusts for it.",
                warning=True,
            )


def require_columns(data: Dataset, ignore: Sequence[str]) -> None:
    for name in ignore:
        if name != IDS and name not in data.samples:
            raise unknown("column in `preprocess.ignore`", name, [*data.samples, IDS])


def _candidates(data: Dataset, ignore: Sequence[str]) -> list[tuple[str, bool]]:
    """Columns that may mark repeated rows, and whether each is headed as subjects are."""
    taken = [*ignore, data.compared or "", data.subject or ""]
    replicates = [*headed(data, REPLICATE, taken), *({IDS} & set(data.samples) - set(taken))]
    return [(name, True) for name in headed(data, SUBJECT, taken)] + [
        (name, False) for name in replicates
    ]


def _with_stems(data: Dataset) -> Dataset:
    """Ids such as A_rep1 and A_rep2 say that two rows are one sample."""
    stems = data.values.index.to_series().str.replace(_RUN_NUMBER, "", regex=True)
    if stems.is_unique or (IDS in data.samples and not data.samples[IDS].is_unique):
        return data
    return replace(data, samples=data.samples.assign(**{IDS: stems}))


def _share_between(logs: Floats, codes: Ints) -> float:
    z = normal_scores(logs[:, :: 1 + logs.shape[1] // _ENOUGH_FEATURES])
    _, within, between = variance_components(z, codes)
    return float(np.median(between / (within + between).clip(1e-300)))


def _used(text: str, name: str) -> Note:
    return Note(f"{text}; `preprocess.ignore=[{_quoted(name)}]` turns that off.")


def _quoted(name: str) -> str:
    return name if name.isidentifier() else f"'{name}'"
