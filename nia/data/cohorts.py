"""Several cohorts: tables of like features, on different samples."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import combinations
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd

from nia.core.dataset import Dataset, SampleColumn, Scale
from nia.core.errors import InputError, listed, require, unknown
from nia.core.messages import Message, option
from nia.core.notes import Note
from nia.data.parts import numbered
from nia.data.table import Table, read

Cohorts = Mapping[str, Dataset]
_TELLING = 20  # features, in which two samples hardly agree by chance
_BESIDE = {"metadata": "samples", "annotations": "features"}  # option: its file in a folder


def name_of(cohorts: Cohorts) -> str:
    return " + ".join(cohorts) if len(cohorts) < 4 else f"{len(cohorts)} cohorts"


def notes_of(parts: Cohorts, earlier: Sequence[Note] = ()) -> Iterator[Note]:
    """Each table's notes under its name. A sentence for the methods is told once."""
    told = {note.method for note in earlier}
    for name, data in parts.items():
        for note in data.notes:
            shown = replace(note, method="", citations=()) if note.method in told else note
            told.add(note.method)
            if shown.text or shown.method:
                yield shown.after(f"{name}: ") if shown.text else shown


@contextmanager
def about_table(name: str, is_read_alone: bool = False) -> Iterator[None]:
    """An error says which table it is about, and names the options of that one's reading."""
    try:
        yield
    except InputError as error:
        text = error.message.quoted(name if is_read_alone else None)
        raise type(error)(f"{name}: {text}") from None


def split(data: Dataset, column: str) -> tuple[Cohorts, list[Note]]:
    """A cohort for each label in a sample column, with the features that it measured, and notes."""
    labels = data.sample_column(column).convert_dtypes().astype("string").str.strip().fillna("")
    names = [name for name in labels.unique() if name]
    folded = pd.Series(names, dtype="string").str.casefold()
    alike = [name for name, twin in zip(names, folded.duplicated(keep=False), strict=True) if twin]
    require(not alike, f"Labels in '{column}' differ only in letter case: {listed(alike)}.")
    require(
        2 <= len(names) <= len(labels) / 3,
        f"'{column}' has {len(names)} labels for {len(labels)} samples, so it holds no cohorts. "
        f"Name another column with {option('task.group', 'COLUMN')}.",
    )
    parts, notes = {}, list(data.notes)
    for name in names:
        part = data.take((labels == name).to_numpy(bool))
        values, samples = part.values.dropna(axis=1, how="all"), part.samples.drop(columns=column)
        parts[name] = replace(part, name=name, values=values, samples=samples, notes=())
    if unlabelled := tuple(labels.index[labels == ""]):
        text = f"{len(unlabelled):,} samples have no label in '{column}', and are left out."
        notes.append(Note(text, samples=unlabelled, warning=True))
    return parts, notes


def require_distinct(cohorts: Cohorts) -> None:
    """No two may share over half of the smaller one's rows, in the features that both have."""
    tables = {name: data.values for name, data in cohorts.items()}
    for a, b in _perhaps_alike(tables):
        both = tables[a].columns.intersection(tables[b].columns)
        rows = (set(_rows(tables[name], both)) for name in (a, b))
        require(
            len(both) < 3
            or 2 * len(set.intersection(*rows)) <= min(len(tables[a]), len(tables[b])),
            f"{a} and {b} hold the same measurements, which would count twice. Leave one out.",
        )


def _perhaps_alike(tables: Mapping[str, pd.DataFrame]) -> list[tuple[str, str]]:
    """The pairs that share a row in the commonest features, or of which one lacks those."""
    uses = Counter(name for table in tables.values() for name in table.columns)
    common = pd.Index([name for name, _ in uses.most_common(_TELLING)])
    common = common[[uses[name] == uses[common[0]] for name in common]]
    holders, lacking = defaultdict(list), []
    for name, table in tables.items():
        if not common.isin(table.columns).all():
            lacking.append(name)
            continue
        for row in set(_rows(table, common)):
            holders[row].append(name)
    pairs = {pair for names in set(map(tuple, holders.values())) for pair in combinations(names, 2)}
    pairs |= {(a, b) for a in lacking for b in tables if a != b and (b not in lacking or a < b)}
    return sorted(pairs)


def _rows(table: pd.DataFrame, columns: pd.Index) -> list[bytes]:
    cells = np.ascontiguousarray(table.to_numpy()[:, table.columns.get_indexer(columns)])
    return [row.tobytes() for row in np.nan_to_num(cells, nan=np.inf)]


def load_cohorts(
    paths: tuple[Path, ...],
    *,
    options: Mapping[str, Mapping[str, Any]] | None = None,
    metadata: Path | None = None,
    annotations: Path | None = None,
    sample_columns: tuple[str, ...] = (),
    subject: SampleColumn | None = None,
    scale: Scale | Literal["auto"] = "auto",
    organism: str = Dataset.organism,
    atlas: Path | None = None,
    atlas_without: tuple[str, ...] = (),
) -> Cohorts:
    """Read each file or folder. It is named by its stem, under which `options` has its own."""
    common = {"metadata": metadata, "annotations": annotations, "subject": subject}
    known = {"organism": organism, "atlas": atlas, "atlas_without": atlas_without}
    return read_cohorts(
        paths, options, sample_columns=sample_columns, scale=scale, **common, **known
    )


def read_cohorts(
    tables: Sequence[Table | Dataset] | Mapping[str, Table | Dataset],
    options: Mapping[str, Mapping[str, Any]] | None = None,
    **common: Any,
) -> Cohorts:
    """A folder is one cohort if it has a file `values.*`, and otherwise holds several."""
    named = dict(tables) if isinstance(tables, Mapping) else _named(tables)
    require(
        named,
        f"There is no cohort. List their files: {option('dataset.paths', ['a.csv', 'b.csv'])}.",
    )
    for name in (options or {}).keys() - named.keys():
        raise unknown("cohort", name, named)
    given = {key: value for key, value in common.items() if value is not None}
    parts = {}
    for name, table in named.items():
        own = dict((options or {}).get(name, {}))
        columns = [*given.get("sample_columns", ()), *own.get("sample_columns", ())]
        own, reference = given | own | {"sample_columns": columns}, None
        if isinstance(table, Path | str) and (folder := Path(table)).is_dir():
            table = _file(folder, "values") or folder
            own = {key: f for key, stem in _BESIDE.items() if (f := _file(folder, stem))} | own
            reference = _file(folder, "reference")
        parts[name] = replace(read_one(name, table, **own), name=name, reference_file=reference)
    return parts


def read_one(name: str, table: Table | Dataset, **options: Any) -> Dataset:
    """One of several tables, whose hints name the options that reach it."""
    with about_table(name, is_read_alone=True):
        data = read(table, **options)
    notes = (replace(note, text=Message(note.text).quoted(name)) for note in data.notes)
    return replace(data, notes=tuple(notes))


def _named(tables: Sequence[Table | Dataset]) -> dict[str, Table | Dataset]:
    found: list[Table | Dataset] = []
    for table in tables:
        is_path = isinstance(table, Path | str)
        found += _cohorts_in(Path(str(table)).expanduser()) if is_path else [table]
    stems = (
        re.sub(r"\W+", "_", one.name.split(".")[0], flags=re.ASCII) if isinstance(one, Path) else ""
        for one in found
    )
    names = numbered(stem if stem.strip("_") else f"cohort_{i}" for i, stem in enumerate(stems, 1))
    return {name.replace(" #", "_"): one for name, one in zip(names, found, strict=True)}


def _cohorts_in(path: Path) -> list[Path]:
    if not path.is_dir() or _file(path, "values"):
        return [path]
    inside = [one for one in sorted(path.iterdir()) if not one.name.startswith((".", "~$"))]
    folders = [one for one in inside if one.is_dir() and _file(one, "values")]
    return folders or [
        one for one in inside if one.is_file() and one.stem.casefold() not in ("about", "readme")
    ]


def _file(folder: Path, stem: str) -> Path | None:
    found = sorted(folder.glob(f"{stem}.*"))
    require(len(found) < 2, f"{folder} has several files named {stem}. Keep one of them there.")
    return found[0] if found else None
