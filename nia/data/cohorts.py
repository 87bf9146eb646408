"""Several cohorts: tables of like features, on different samples."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, Self

import pandas as pd

from nia.core.dataset import Dataset, SampleColumn, Scale
from nia.core.errors import InputError, listed, require, unknown
from nia.core.messages import Message
from nia.core.notes import Note
from nia.data.parts import numbered
from nia.data.table import Table, read

_BESIDE = {"metadata": "samples", "annotations": "features"}  # option: its file in a folder


@dataclass(frozen=True, eq=False)
class Cohorts(Dataset):
    """`parts` are what is analysed. `values` only say which samples and features there are."""

    parts: Mapping[str, Dataset] = field(default_factory=dict)
    references: Mapping[str, Path] = field(default_factory=dict)  # of those that bring their own

    @classmethod
    def of(cls, parts: Mapping[str, Dataset], references: Mapping[str, Path] | None = None) -> Self:
        tables = list(parts.values())
        features = pd.concat(data.features for data in tables)
        return cls(
            pd.concat(data.values for data in tables),
            name=" + ".join(parts) if len(parts) < 4 else f"{len(parts)} cohorts",
            samples=pd.concat(data.samples for data in tables),
            features=features[~features.index.duplicated()],
            simulated=any(data.simulated for data in tables),
            network=tables[0].network,
            subject=next((data.subject for data in tables if data.subject), None),
            notes=tuple(notes_of(parts)),
            parts=parts,
            references=references or {},
        )


def notes_of(parts: Mapping[str, Dataset]) -> Iterator[Note]:
    """Each cohort's notes under its name. A sentence for the methods is told once."""
    told = set()
    for name, data in parts.items():
        for note in data.notes:
            shown = replace(note, method="", citations=()) if note.method in told else note
            told.add(note.method)
            if shown.text or shown.method:
                yield shown.after(f"{name}: ") if shown.text else shown


@contextmanager
def in_cohort(name: str) -> Iterator[None]:
    """An error says which cohort it is about."""
    try:
        yield
    except InputError as error:
        raise type(error)(f"{name}: {error.message.template}") from None


def split(data: Dataset, column: str) -> Cohorts:
    """A cohort for each label in a sample column, with the features that it measured."""
    labels = data.sample_column(column).convert_dtypes().astype("string").str.strip().fillna("")
    names = [name for name in labels.unique() if name]
    folded = pd.Series(names, dtype="string").str.casefold()
    alike = [name for name, twin in zip(names, folded.duplicated(keep=False), strict=True) if twin]
    require(not alike, f"Labels in '{column}' differ only in letter case: {listed(alike)}.")
    require(
        2 <= len(names) <= len(labels) / 3,
        f"'{column}' has {len(names)} labels for {len(labels)} samples, so it holds no cohorts. "
        "Name another column with `task.group=COLUMN`.",
    )
    parts, notes = {}, list(data.notes)
    for name in names:
        part = data.take((labels == name).to_numpy(bool))
        values, samples = part.values.dropna(axis=1, how="all"), part.samples.drop(columns=column)
        parts[name] = replace(part, name=name, values=values, samples=samples, notes=())
    if unlabelled := tuple(labels.index[labels == ""]):
        text = f"{len(unlabelled):,} samples have no label in '{column}', and are left out."
        notes.append(Note(text, samples=unlabelled, warning=True))
    return replace(Cohorts.of(parts), name=data.name, notes=tuple(notes))


def load_cohorts(
    paths: tuple[Path, ...],
    *,
    options: Mapping[str, Mapping[str, Any]] | None = None,
    metadata: Path | None = None,
    annotations: Path | None = None,
    sample_columns: tuple[str, ...] = (),
    subject: SampleColumn | None = None,
    scale: Scale | Literal["auto"] = "auto",
) -> Cohorts:
    """Read each file or folder. It is named by its stem, under which `options` has its own."""
    common = {"metadata": metadata, "annotations": annotations, "subject": subject}
    return read_cohorts(paths, options, sample_columns=sample_columns, scale=scale, **common)


def read_cohorts(
    tables: Sequence[Table | Dataset] | Mapping[str, Table | Dataset],
    options: Mapping[str, Mapping[str, Any]] | None = None,
    **common: Any,
) -> Cohorts:
    """A folder is one cohort if it has a file `values.*`, and otherwise holds several."""
    named = dict(tables) if isinstance(tables, Mapping) else _named(tables)
    require(named, "There is no cohort. List their files: `dataset.paths=[a.csv,b.csv]`.")
    for name in (options or {}).keys() - named.keys():
        raise unknown("cohort", name, named)
    given = {key: value for key, value in common.items() if value is not None}
    parts, references = {}, {}
    for name, table in named.items():
        own = dict((options or {}).get(name, {}))
        columns = [*given.get("sample_columns", ()), *own.get("sample_columns", ())]
        own = given | own | {"sample_columns": columns}
        if isinstance(table, Path | str) and (folder := Path(table)).is_dir():
            table = _file(folder, "values") or folder
            own = {key: f for key, stem in _BESIDE.items() if (f := _file(folder, stem))} | own
            if reference := _file(folder, "reference"):
                references[name] = reference
        try:
            data = read(table, **own)
        except InputError as error:
            raise InputError(f"{name}: {_for_cohort(error.message, name)}") from None
        notes = (replace(note, text=_for_cohort(note.text, name)) for note in data.notes)
        parts[name] = replace(data, name=name, notes=tuple(notes))
    return Cohorts.of(parts, references)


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
    return folders or [one for one in inside if one.is_file()]


def _file(folder: Path, stem: str) -> Path | None:
    found = sorted(folder.glob(f"{stem}.*"))
    require(len(found) < 2, f"{folder} has several files named {stem}. Keep one of them there.")
    return found[0] if found else None


def _for_cohort(text: str, name: str) -> str:
    """A hint about one cohort names the option that reaches it."""
    return Message(text).template.replace("`dataset.", f"+`dataset.options.{name}.")
