"""A user's file as a Dataset."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, TypeAlias, cast

import numpy as np
import pandas as pd

from nia.core.arguments import checked
from nia.core.arrays import Bools
from nia.core.dataset import (
    FRAME_INDEX,
    IDS,
    ROW_NUMBERS,
    SOURCE_SCALE,
    Dataset,
    SampleColumn,
    Scale,
)
from nia.core.errors import InputError, listed, require, unknown
from nia.core.messages import option
from nia.core.notes import Note
from nia.core.parallel import in_blocks
from nia.data.annotations import with_known_annotations, with_known_labels
from nia.data.cells import AnnData, File
from nia.data.frames import cell_text
from nia.data.grid import Grid
from nia.data.headers import COUNT_SUMMARY, DATE, matching
from nia.data.impersonal import impersonal
from nia.data.layouts import KINDS, LAYOUTS, LayoutName
from nia.data.numbers import Decimal, Numbers
from nia.data.outright import is_outright, read_outright
from nia.data.parts import Orientation, Parts, ReadOptions, measured, numbered, require_unique
from nia.data.scale import LogBase, from_logs, with_scale
from nia.data.sheets import joined, possible_ids
from nia.knowledge.kinds import Kind, with_kind

Table: TypeAlias = Path | str | pd.DataFrame | np.ndarray | AnnData
_RESTATED = ("scale", "subject", "organism", "atlas", "atlas_without")
_WAY_OUT = (
    "'nia inspect FILE' shows its rows and columns, and the samples can be named outright with "
    f"{option('dataset.first_sample')} and {option('dataset.last_sample')}."
)


def read(data: Table | Dataset, **options: Any) -> Dataset:
    """Read measurements, and tell them from ids, sample data and annotations.

    Parameters
    ----------
    data
        The path of a file, a DataFrame, an AnnData, or an array of samples x features.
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
    data, options = _as_pandas(data), {name: _as_pandas(one) for name, one in options.items()}
    if isinstance(data, Dataset):
        by_table = options.pop("options", {})
        return _restated(data, checked(load_table, options, "dataset"), by_table)
    options = checked(load_table, options, "dataset")
    if isinstance(data, np.ndarray):
        require(data.ndim == 2, f"An array must be samples x features, not of shape {data.shape}.")
        data = pd.DataFrame(data)
    if isinstance(data, pd.DataFrame) and "float" in data.columns.inferred_type:
        options.setdefault("header_row", 1)  # such as m/z values, which would pass for a sample
    require(
        isinstance(data, Path | str | pd.DataFrame | AnnData),
        f"Cannot read a {type(data).__name__}. Give a path, a DataFrame or an array; a model "
        f"first needs a simulator, such as {option('simulator', 'time_course')}.",
    )
    return load_table(data, **options)


def _restated(data: Dataset, options: dict[str, Any], by_table: Mapping[str, Any]) -> Dataset:
    """Data that are read already can still be told their scale, kind and sample columns."""
    data = with_kind(data, options.pop("kind", "auto"))
    data = data.describing([*options.pop("sample_columns", ()), options.get("subject", "")])
    stated = {name: options.pop(name) for name in _RESTATED if name in options}
    left = [*options, *(name for own in by_table.values() for name in own if name != "scale")]
    require(not left, f"{listed(left)}: these data are read already; tell nia.read.")
    sources = pd.Series() if data.sources is None else data.sources
    for table, own in by_table.items():
        if table not in set(sources):
            raise unknown("table", table, sources.unique())
        scales = data.scales.mask(sources == table, checked(load_table, own, "dataset")["scale"])
        data = replace(data, features=data.features.assign(**{SOURCE_SCALE: scales}))
    if "scale" in stated and len(sources):
        data = replace(data, features=data.features.assign(**{SOURCE_SCALE: stated["scale"]}))
    doubt = "" if "scale" in stated or by_table else data.scale_doubt
    return replace(data, **stated, scale_doubt=doubt)


def _as_pandas(given: Any) -> Any:
    """A table of polars or Arrow as a DataFrame."""
    return given.to_pandas() if hasattr(given, "to_pandas") else given


def load_table(
    path: Path | str | pd.DataFrame | AnnData,
    *,
    layout: LayoutName = "auto",
    sheet: str | None = None,
    header_row: int | None = None,
    samples_in: Orientation = "auto",
    id_column: str = "auto",
    feature_column: str | None = None,
    value_column: str | None = None,
    block: str | None = None,
    id_row: int | None = None,
    sample_pattern: str | None = None,
    first_sample: str | None = None,
    last_sample: str | None = None,
    first_feature: str | None = None,
    last_feature: str | None = None,
    metadata: Path | str | pd.DataFrame | None = None,
    metadata_sheet: str | None = None,
    metadata_id: str | None = None,
    annotations: Path | str | pd.DataFrame | None = None,
    annotations_id: str | None = None,
    sample_columns: tuple[str, ...] = (),
    annotation_columns: tuple[str, ...] = (),
    keep_features: tuple[str, ...] = (),
    keep_samples: tuple[str, ...] = (),
    subject: SampleColumn | None = None,
    scale: Scale | Literal["auto"] = "auto",
    log_base: LogBase | None = None,
    decimal: Decimal = "auto",
    missing: tuple[str, ...] = (),
    kind: Kind | Literal["auto"] = "auto",
    organism: str = Dataset.organism,
    atlas: Path | None = None,
    atlas_without: tuple[str, ...] = (),
) -> Dataset:
    """Read CSV, TSV, Excel, Parquet, R or AnnData files. docs/reference/input.md has more.

    `sample_columns` and `subject` describe samples: they must exist, in the table or in
    `metadata`, and never become features.
    """
    file, named = File.at(path), (*sample_columns, *filter(None, [subject]))
    sample_sheet = sheet_of(file, metadata, metadata_sheet)
    request = ReadOptions.of(locals(), possible_ids(sample_sheet) if sample_sheet else frozenset())
    layout, parts = found_parts(file, layout, replace(request, sample_columns=named))
    data = _dataset(parts, file, request, LAYOUTS[layout].title)
    if sample_sheet:
        numbers, index = Numbers(sample_sheet.words, decimal, missing), _frame_index(file, parts)
        labels, on = joined(sample_sheet, data.samples, "sample", metadata_id, numbers, index)
        data = _with_samples(data, labels, on)
    if annotations is not None:
        table, on = joined(File.at(annotations).table(), data.features, "feature", annotations_id)
        text = (
            f"The annotation file describes {len(table):,} of {len(data.names):,} features, by "
            f"its column '{on}'."
        )
        data = replace(data, features=_merged(data.features, table)).noting(Note(text))
    exported = layout not in ("plain", "long")
    samples = with_known_labels(data.samples, plates_are_batches=exported)
    data = replace(data, samples=samples, features=with_known_annotations(data.features))
    for name in named:
        if name not in (*data.samples, IDS):
            raise unknown("sample column", name, [*data.samples, *data.names[:1000]])
    data = replace(
        data, subject=subject, organism=organism, atlas=atlas, atlas_without=atlas_without
    )
    data = with_kind(data, KINDS.get(layout, kind) if kind == "auto" else kind)
    if log_base:
        require(scale in ("auto", "log"), f"{option('dataset.log_base')} is for logs alone.")
        return from_logs(data, log_base)
    scale = parts.scale if scale == "auto" else scale
    if scale == "log" and parts.log_base:
        return replace(data, values=data.values * np.log2(parts.log_base), scale=scale)
    return with_scale(data, scale)


def sheet_of(
    file: File, metadata: Path | str | pd.DataFrame | None, sheet: str | None
) -> Grid | None:
    if (
        isinstance(metadata, pd.DataFrame)
        and file.kind == "frame"
        and not any(metadata.index.names)
    ):
        metadata = metadata.rename_axis(FRAME_INDEX) if metadata.index.nlevels == 1 else metadata
    if metadata is None:
        return file.table(sheet) if sheet else None
    return File.at(metadata).table(sheet)


def found_parts(file: File, layout: LayoutName, request: ReadOptions) -> tuple[LayoutName, Parts]:
    """A refusal that has no remedy of its own names the one that always works."""
    try:
        if is_outright(request):
            return "plain", read_outright(file, request)
        if layout == "auto":
            found = (name for name, known in LAYOUTS.items() if known.recognises(file, request))
            layout = cast(LayoutName, next(found))
        return layout, LAYOUTS[layout].read(file, request)
    except InputError as error:
        if error.options or not file.is_opened:
            raise
        raise InputError(f"{error.message.quoted()} {_WAY_OUT}") from None


def _frame_index(file: File, parts: Parts) -> list[str]:
    """Of a DataFrame with a row for each sample."""
    if not isinstance(file.given, pd.DataFrame) or parts.id_header is None or parts.body.turned:
        return []
    return list(map(cell_text, file.given.index[parts.body.rows - 2]))


def _name(path: Path) -> str:
    """Each cohort's folder has a file called values, so there the folder tells them apart."""
    stem = path.name.split(".")[0]
    return (path.absolute().parent.name or stem) if stem.casefold() == "values" else stem


def _ids(file: File, parts: Parts, request: ReadOptions) -> pd.Index:
    index = _frame_index(file, parts)
    is_unnamed = isinstance(file.given, pd.DataFrame) and list(file.given.index.names) == [None]
    if index and is_unnamed and request.id_column == "auto":
        is_used = parts.id_header == ROW_NUMBERS or (parts.id_header == "" and index == parts.ids)
        if is_used and len(set(index)) == len(index) and all(map(str.isdigit, index)):
            return pd.Index(index, name=FRAME_INDEX)
    ids = numbered(parts.ids) if request.id_column == "none" else parts.ids
    return pd.Index(ids, name=parts.id_header or None)


def _dataset(parts: Parts, file: File, request: ReadOptions, title: str) -> Dataset:
    body, source = parts.body, parts.body.source
    require(parts.names, f"{source} has no columns of measurements. {_WAY_OUT}")
    _require_whole_rows(parts)
    ids, names = _ids(file, parts, request), pd.Index(parts.names)
    require_unique(parts.names, "feature", body.turn(), "Rename or remove one.")
    remedy = f"To keep both, add {option('dataset.id_column', 'none')}."
    require_unique(ids.tolist(), "sample", body, remedy)
    values = measured(body, parts.numbers, parts.names)
    require(len(values) >= 3, f"A network needs at least 3 samples; {source} has {len(values)}.")
    source = source.replace(str(file.path), file.path.name)
    notes = [Note(f"Read {len(ids):,} samples x {len(names):,} features from {source}: {title}.")]
    if request.sheet is None and file.kind in ("workbook", "r") and len(file.sheets) > 1:
        text = f"The file has {len(file.sheets)} tables; {option('dataset.sheet')} picks another."
        notes.append(Note(text))
    samples = parts.samples.reindex(range(len(ids)))
    if request.id_column == "none" and body.turned:  # such headers are often the groups
        samples = samples.assign(header=parts.ids)
    data = Dataset(
        pd.DataFrame(values, ids, names, copy=False),
        name=_name(file.path),
        samples=samples.set_axis(ids),
        features=parts.features.reindex(range(len(names))).set_axis(names),
        notes=(*notes, *parts.notes),
    )
    unchosen = list(parts.features) if body.turned and title == LAYOUTS["plain"].title else []
    data = impersonal(data, request.annotation_columns, unchosen)
    if (below := parts.numbers.censored(body)).any():
        data = replace(data, features=data.features.assign(below_limit=below))
    if (summaries := matching(parts.names, COUNT_SUMMARY)).any():
        text = f"Left out the counter's summaries: {listed(names[summaries])}."
        data = data.select(names[~summaries]).noting(Note(text))
    return data.noting(*_remarks(data))


def _remarks(data: Dataset) -> Iterator[Note]:
    names = data.values.columns
    x = data.values.to_numpy()

    def gaps(rows: slice) -> tuple[int, Bools]:
        missing = np.isnan(x[rows])
        return int(np.count_nonzero(missing)), missing.any(axis=0)

    counts, columns = zip(*in_blocks(gaps, *x.shape), strict=True)
    if count := sum(counts):
        gappy, share = tuple(names[np.any(columns, axis=0)].tolist()), count / x.size
        text = f"{count:,} values ({share:.1%}) are missing, in {len(gappy):,} features."
        yield Note(text, gappy)
    if dates := tuple(names[matching(data.names, DATE)]):
        text = (
            f"{len(dates)} feature names, such as '{dates[0]}', look like dates: a spreadsheet has "
            "probably changed gene names (MARCH1, SEPT2). Restore them from the original file."
        )
        yield Note(text, dates, warning=True)


def _require_whole_rows(parts: Parts) -> None:
    """A row with too few cells was cut off or lost one, and then its values have shifted."""
    body = parts.body.turn() if parts.body.turned else parts.body
    if body.lengths is not None and len(body.rows):
        lengths = body.lengths[body.rows - 1]
        short = (lengths < body.columns.max()) & (lengths != np.median(lengths))
        i, kind = short.argmax(), "feature" if parts.body.turned else "sample"
        last = option(f"dataset.last_{kind}", f"row {body.rows[i - 1]}")
        require(
            not short.any(),
            f"{body.source}, row {body.rows[i]}: {lengths[i]} cells where other rows have "
            f"{body.columns.max()}. The file is truncated, or a separator is missing. If the table "
            f"ends above it, add {last}.",
        )


def _merged(own: pd.DataFrame, added: pd.DataFrame) -> pd.DataFrame:
    return own.drop(columns=added.columns, errors="ignore").join(added)


def _with_samples(data: Dataset, sheet: pd.DataFrame, on: str) -> Dataset:
    absent = tuple(data.values.index.difference(sheet.index))
    text = (
        f"The sample sheet describes {len(sheet):,} of {len(data.values):,} samples, by its column "
        f"'{on}'."
    )
    note = Note(text, samples=absent, warning=bool(absent))
    return replace(data, samples=_merged(data.samples, sheet)).noting(note)
