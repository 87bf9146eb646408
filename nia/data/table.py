"""A user's file as a Dataset."""

from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd

from nia.core.arguments import checked
from nia.core.dataset import Dataset, SampleColumn, Scale
from nia.core.errors import InputError, listed, require, unknown
from nia.core.notes import Note
from nia.data.cells import File
from nia.data.headers import DATE, matching
from nia.data.layouts import LAYOUTS, LayoutName
from nia.data.numbers import TEXT, Decimal, Numbers
from nia.data.parts import Orientation, Parts, Request, require_unique
from nia.data.scale import with_scale
from nia.data.sheets import joined

Table: TypeAlias = Path | str | pd.DataFrame | np.ndarray


def read(data: Table | Dataset, **options: Any) -> Dataset:
    """Read measurements, and tell them from ids, sample data and annotations.

    Parameters
    ----------
    data
        The path of a file, a DataFrame, or an array of samples x features.
    metadata, annotations
        A sample sheet, and a table about the features: each a path or a DataFrame.
    scale
        "raw", "log" or "standardised". By default the values decide.
    **options
        The other options of `dataset=table`, such as `samples_in` and `sheet`.

    Examples
    --------
    >>> data = nia.read(table.assign(diagnosis=["case", "control"] * 100))
    >>> data.values.shape, list(data.samples)
    ((200, 5), ['diagnosis'])
    """
    options = checked(load_table, options, "dataset")
    if isinstance(data, Dataset):
        data = data.describing(options.pop("sample_columns", ()))
        stated = {name: options.pop(name) for name in ("scale", "subject") if name in options}
        require(not options, f"{listed(options)}: these data are read already; tell nia.read.")
        return replace(data.describing([stated.get("subject", "")]), **stated)
    if isinstance(data, np.ndarray):
        require(data.ndim == 2, f"An array must be samples x features, not of shape {data.shape}.")
        data = pd.DataFrame(data).rename(index="sample_{}".format)
    require(
        isinstance(data, Path | str | pd.DataFrame),
        f"Cannot read a {type(data).__name__}. Give a path, a DataFrame or an array; a model "
        "first needs a simulator, such as `simulator=time_course`.",
    )
    return load_table(data, **options)


def load_table(
    path: Path | str | pd.DataFrame,
    *,
    layout: LayoutName = "auto",
    sheet: str | None = None,
    header_row: int | None = None,
    samples_in: Orientation = "auto",
    id_column: str = "auto",
    metadata: Path | str | pd.DataFrame | None = None,
    metadata_sheet: str | None = None,
    annotations: Path | str | pd.DataFrame | None = None,
    sample_columns: tuple[str, ...] = (),
    annotation_columns: tuple[str, ...] = (),
    keep_features: tuple[str, ...] = (),
    subject: SampleColumn | None = None,
    scale: Scale | Literal["auto"] = "auto",
    decimal: Decimal = "auto",
    missing: tuple[str, ...] = (),
) -> Dataset:
    """Read CSV, TSV, Excel, Parquet or R files. docs/reference/input.md has more.

    `sample_columns` and `subject` describe samples: they must exist, in the table or in
    `metadata`, and never become features.
    """
    file, notes = File.at(path), []
    sample_sheet = None
    if metadata is not None or metadata_sheet:
        sample_sheet = (file if metadata is None else File.at(metadata)).table(metadata_sheet)
    named = (*sample_columns, *filter(None, [subject]))
    request = Request(
        sheet=sheet,
        header_row=header_row,
        samples_in=samples_in,
        id_column=id_column,
        sample_columns=named,
        annotation_columns=annotation_columns,
        keep_features=keep_features,
        decimal=decimal,
        missing=missing,
        listed=frozenset(sample_sheet.text()[1:].ravel() if sample_sheet else ()) - {""},
    )
    if layout == "auto":
        found = next(known for known in LAYOUTS.values() if known.recognises(file, request))
    else:
        found = LAYOUTS[layout]
    parts = found.read(file, request)
    data = _dataset(parts, file.path.name.split(".")[0])
    n, p = data.values.shape
    source = parts.body.source.replace(str(file.path), file.path.name)
    text = f"Read {n:,} samples (in {parts.body.axes[0]}s) x {p:,} features from {source}"
    notes.append(Note(f"{text}: {found.title}."))
    if sheet is None and not file.text and len(file.sheets) > 1:
        notes.append(
            Note(f"The file has {len(file.sheets)} tables; `dataset.sheet` picks another.")
        )
    data = replace(data, notes=(*notes, *data.notes), subject=subject)

    if sample_sheet:
        numbers = Numbers(sample_sheet.words, decimal, missing)
        data = _with_samples(data, joined(sample_sheet, list(data.values.index), "sample", numbers))
    if annotations is not None:
        table = joined(File.at(annotations).table(), data.names, "feature")
        text = f"The annotation file describes {len(table):,} of {p:,} features."
        data = replace(data, features=_merged(data.features, table)).noting(Note(text))
    for name in named:
        if name not in data.samples:
            raise unknown("sample column", name, [*data.samples, *data.names[:1000]])
    return with_scale(data, scale)


def _dataset(parts: Parts, name: str) -> Dataset:
    body, source = parts.body, parts.body.source
    require(parts.names, f"{source} has no columns of numbers. Check `dataset.samples_in`.")
    _require_whole_rows(parts)
    require_unique(parts.names, "feature", body.turn(), "Rename or remove one.")
    remedy = "Rename one, or name the column of ids with `dataset.id_column` (or none)."
    require_unique(parts.ids, "sample", body, remedy)
    values = parts.numbers.values(body)
    wrong = (parts.numbers.kinds(body) == TEXT) | np.isinf(values)
    if wrong.any():
        i, j = np.argwhere(wrong)[0]
        raise InputError(
            f"{body.place(i, j)} ({parts.names[j]}): '{body.row(i)[j]}' is not a number like the "
            "others. Correct it, or list it in `dataset.missing` if it marks a missing value, or "
            f"list the {body.axes[1]} in `dataset.sample_columns` if it describes samples."
        )
    require(len(values) >= 3, f"A network needs at least 3 samples; {source} has {len(values)}.")
    ids, names = pd.Index(parts.ids), pd.Index(parts.names)
    data = Dataset(
        pd.DataFrame(values, ids, names),
        name=name,
        samples=parts.samples.reindex(range(len(ids))).set_axis(ids),
        features=parts.features.reindex(range(len(names))).set_axis(names),
        notes=parts.notes,
    )
    if (gaps := np.isnan(values)).any():
        gappy = tuple(names[gaps.any(axis=0)])
        text = f"{gaps.sum():,} values ({gaps.mean():.1%}) are missing, in {len(gappy):,} features."
        data = data.noting(Note(text, gappy))
    if dates := tuple(names[matching(parts.names, DATE)]):
        text = (
            f"{len(dates)} feature names, such as '{dates[0]}', look like dates: a spreadsheet has "
            "probably changed gene names (MARCH1, SEPT2). Restore them from the original file."
        )
        data = data.noting(Note(text, dates, warning=True))
    return data


def _require_whole_rows(parts: Parts) -> None:
    """A row with too few cells was cut off or lost one, and then its values have shifted."""
    body = parts.body.turn() if parts.body.turned else parts.body
    if body.lengths is not None:
        lengths = body.lengths[body.rows - 1]
        i = lengths.argmin()
        require(
            lengths[i] >= body.columns.max() or lengths[i] == np.median(lengths),
            f"{body.source}, row {body.rows[i]}: {lengths[i]} cells where other rows have "
            f"{body.columns.max()}. The file is truncated, or a separator is missing.",
        )


def _merged(own: pd.DataFrame, added: pd.DataFrame) -> pd.DataFrame:
    return own.drop(columns=added.columns, errors="ignore").join(added)


def _with_samples(data: Dataset, sheet: pd.DataFrame) -> Dataset:
    absent = tuple(data.values.index.difference(sheet.index))
    text = f"The sample sheet describes {len(sheet):,} of {len(data.values):,} samples."
    note = Note(text, samples=absent, warning=bool(absent))
    return replace(data, samples=_merged(data.samples, sheet)).noting(note)
