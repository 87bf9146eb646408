"""A plain table: tell ids, labels and annotations from measurements."""

import re

import numpy as np
import pandas as pd

from nia.core.arrays import Array, Bools, Floats
from nia.core.errors import listed, require, unknown
from nia.core.notes import Note
from nia.data import headers
from nia.data.grid import Grid
from nia.data.headers import matching
from nia.data.numbers import NUMBER, TEXT, Numbers
from nia.data.parts import Parts, Request, described


def split(grid: Grid, request: Request, in_columns: bool = False) -> Parts:
    """`grid` starts at its header. `in_columns` is the layout's word on where samples are."""
    numbers = request.numbers(grid)
    require(
        min(grid.shape) > 1,
        f"{grid.source} has only one {'row' if grid.shape[0] == 1 else 'column'}; it needs a "
        "header, and values separated by commas, semicolons or tabs.",
    )
    grid, notes = without_footer(grid, numbers)
    grid = grid.trimmed()
    in_columns = in_columns if request.samples_in == "auto" else request.samples_in == "columns"
    grid = grid.turn() if in_columns else grid
    _check_orientation(grid, request)
    if in_columns:
        grid = _names_first(grid, numbers)
    annotation = _annotation_rows(grid, numbers, request)
    annotations, table = grid.part(annotation), grid.part(np.r_[True, ~annotation[1:]])
    header, body = table.row(0), table.part(slice(1, None))
    if not in_columns:
        _check_header(table, numbers)
        if request.samples_in == "auto":
            _check_label_rows(annotations)

    labels = _text_columns(body, numbers.kinds(body))
    labels |= np.isin(header, request.sample_columns)
    usual = matching(header, f"{headers.ID}|{headers.DESIGN}|{headers.TOTAL}")
    usual &= ~labels & ~np.isin(header, request.keep_features)
    labels |= usual
    labels[0] |= not header[0]  # row names, as R and pandas write them
    at = 0 if in_columns else _id_column(table, labels, numbers, request)
    ids = [str(i + 1) for i in range(body.shape[0])] if at is None else body.column(at)
    if at is not None:
        if not in_columns and not labels[at] and request.id_column == "auto":
            text = f"Took '{header[at]}' for sample ids; `dataset.id_column=none` keeps it as data."
            notes.append(Note(text))
        labels[at] = True
    if aside := [j for j in np.flatnonzero(labels) if j != at and header[j]]:
        text = f"Set aside as sample data, not features: {listed((header[j] for j in aside), 20)}."
        if usual[aside].any():
            text += " If one is a feature, list it in `dataset.keep_features`."
        notes.append(Note(text))
    return Parts(
        body.part(columns=~labels),
        numbers,
        ids,
        [header[j] for j in np.flatnonzero(~labels)],
        described(table.part(columns=labels), numbers),
        described(annotations.part(slice(1, None), np.r_[0, np.flatnonzero(~labels)]).turn()),
        tuple(notes),
    )


def without_footer(grid: Grid, numbers: Numbers) -> tuple[Grid, list[Note]]:
    """Drop the remarks and the totals below a table."""
    filled = grid.filled.sum(axis=1)
    remark = (2 * filled <= filled[0]) & (numbers.kinds(grid) != NUMBER).all(axis=1)
    footer = remark | matching(grid.column(0), headers.SUMMARY)
    count = int(footer[::-1].argmin())
    if not count:
        return grid, []
    text = f"Left out {count} line(s) of totals or remarks from row {grid.rows[-count]} on."
    return grid.part(slice(-count)), [Note(text)]


def _check_orientation(grid: Grid, request: Request) -> None:
    other = grid.axes[1] + "s"
    remedy = f"so its samples seem to be in {other}. Add `dataset.samples_in={other}`"
    across, down = (
        len(request.listed.intersection(line[1:])) for line in (grid.row(0), grid.column(0))
    )
    require(
        across <= down or across < 3,
        f"The sample sheet lists {across} of the {other} of {grid.source}, {remedy}.",
    )
    if request.samples_in != "auto" or grid.turned:
        return
    header = grid.row(0)
    telling = matching(header, headers.CHEMISTRY)
    telling[0] = matching(header[:1], headers.FEATURE)[0]
    if (samples := matching(header, headers.SAMPLE)).mean() > 0.5:
        telling |= samples
    require(
        not telling.any(),
        f"{grid.source} has a column '{header[telling.argmax()]}', {remedy} "
        "(or `dataset.samples_in=rows` if not).",
    )


def _check_label_rows(annotations: Grid) -> None:
    """Words below the header describe features, or else the samples of a transposed table."""
    for row, head in zip(annotations.rows[1:], annotations.column(0)[1:], strict=True):
        require(
            not head or matching([head], headers.ANNOTATION)[0],
            f"{annotations.source}, row {row} ('{head}') holds words. If they label samples, add "
            "`dataset.samples_in=columns`; if they describe features, `dataset.samples_in=rows`.",
        )


def _check_header(table: Grid, numbers: Numbers) -> None:
    """A first row that is just like the second holds data. Names such as m/z values do not."""
    top = table.part(slice(2))
    first, second = numbers.kinds(top)[[0, -1]]
    corner = top.column(0)[0]
    require(
        not (corner and NUMBER in first and TEXT not in first[second == NUMBER])
        or matching([corner], f"{headers.ID}|name")[0]
        or not any(re.search(r"[.,]", cell) for cell in top.row(0)),
        f"{table.source} seems to lack a header: row {table.rows[0]} holds numbers. Add a row of "
        "feature names, or head the first column 'sample' if these numbers are the names.",
    )


def _names_first(grid: Grid, numbers: Numbers) -> Grid:
    """In a turned table, pass over a leading column that only counts the features."""
    first = grid.row(0)[1:]
    counts = any(first == [str(i + start) for i in range(len(first))] for start in (0, 1))
    named = (numbers.kinds(grid.part([1], slice(1, None))) == TEXT).mean() > 0.5
    unique = len(set(grid.row(1))) == grid.shape[1]
    return grid.part(slice(1, None)) if counts and named and unique else grid


def _annotation_rows(grid: Grid, numbers: Numbers, request: Request) -> Bools:
    """The header, and the lines beside the samples that describe features, such as KEGG ids."""
    heads, kinds = grid.column(0), numbers.kinds(grid.part(columns=slice(1, None)))
    for name in request.annotation_columns:
        if name not in heads:
            raise unknown("annotation column", name, heads)
    measured = (kinds == NUMBER).any(axis=1)
    if grid.turned:
        measured &= (kinds == NUMBER).sum(axis=1) >= (kinds == TEXT).sum(axis=1)
    known = matching(
        heads, headers.ANNOTATION + (f"|{headers.FEATURE}|{headers.SUMMARY}" if grid.turned else "")
    )
    known[0] = True
    known |= np.isin(heads, request.annotation_columns)
    measured &= ~known
    require(measured.any(), f"{grid.source} holds no numbers below its header.")
    before, after = measured.cumsum() == 0, measured[::-1].cumsum()[::-1] == 0
    outside = before | (after & grid.turned)
    numeric = (kinds[measured] == NUMBER).any(axis=0)
    text = (kinds[:, numeric] == TEXT).any(axis=1) | ~grid.filled[:, 0]
    annotation: Bools = (outside & (known | text)) | np.isin(heads, request.annotation_columns)
    return annotation


def _text_columns(body: Grid, kinds: Array) -> Bools:
    """Columns of labels. Numbers with a stray word among them are not that, but a mistake."""
    numbers, texts = (kinds == NUMBER).sum(axis=0), (kinds == TEXT).sum(axis=0)
    text: Bools = texts > numbers
    for j in np.flatnonzero(text & (numbers > 0)):
        distinct = [len(set(body.codes[kinds[:, j] == kind, j])) for kind in (NUMBER, TEXT)]
        text[j] = distinct[0] <= distinct[1]
    return text


def _id_column(table: Grid, labels: Bools, numbers: Numbers, request: Request) -> int | None:
    """The first column if it holds names or distinct whole numbers, else one headed like ids."""
    header, body = table.row(0), table.part(slice(1, None))
    if request.id_column == "none":
        return None
    if request.id_column != "auto":
        if request.id_column not in header:
            raise unknown("id column", request.id_column, header)
        return header.index(request.id_column)
    headed = matching(header, headers.ID)
    candidates = {int(j): pd.Series(body.column(j)) for j in np.r_[0, np.flatnonzero(labels)]}
    distinct = [j for j, cells in candidates.items() if cells.is_unique and cells.all()]
    in_sheet = [j for j in distinct if candidates[j].isin(request.listed).mean() > 0.5]
    if found := [j for j in in_sheet if headed[j]] or [j for j in distinct if headed[j]]:
        return found[0]
    design = matching(header[:1], headers.DESIGN)[0] or header[0] in request.sample_columns
    if headed[0] or not header[0] or (labels[0] and not design):
        return 0
    whole = candidates[0].str.fullmatch(r"\d+").all() and header[0] not in request.keep_features
    if whole and not design and candidates[0].isin(request.listed).all():
        return 0
    if whole and not design and 0 in distinct:
        _require_unlike_counts(table, numbers.values(body.part(columns=~labels)))
        return 0
    text = (numbers.kinds(body.part([0]))[0] == TEXT).tolist()
    return next((j for j in distinct if text[j]), None)


def _require_unlike_counts(table: Grid, values: Floats) -> None:
    """Whole numbers in the first column are ids if they ascend, or if the rest have decimals."""
    name = table.row(0)[0]
    require(
        (np.diff(values[:, 0]) > 0).all() or (values[np.isfinite(values)] % 1).any(),
        f"{table.source}: the first column, '{name}', may hold sample ids or counts. Add "
        f"`dataset.id_column='{name}'` for ids, or `dataset.id_column=none` for a feature.",
    )
