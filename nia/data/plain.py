"""A plain table: tell ids, labels and annotations from measurements."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from nia.arrays import Array, Bools
from nia.data.grid import Grid
from nia.data.numbers import NUMBER, TEXT, Numbers
from nia.data.parts import Parts, Request, described
from nia.errors import listed, require, unknown
from nia.notes import Note

# Headers, compared whole and without regard to case.
_ID = (
    r"(?:sample|subject|patient|participant|donor|animal|mouse|specimen|individual)s?"
    r"(?:[ _.-]?(?:id|no\.?|nr\.?|number|name|code|#))?|.*[ _.]id|[egips]?id|barcode|index"
    r"|unnamed: 0"
)
GROUP = r"(?:group|class|label|condition|phenotype|treatment|diagnosis|factor)(?:e?s)?"
_DESIGN = (
    rf"{GROUP}|age|sex|gender|bmi|batch|plate|cohort|visit|replicate|day|date|time(?:[ _.-]?point)?"
    r"|(?:run|injection)[ _.-]?(?:day|order)"
)
_FEATURE = (
    r"(?:gene|lipid|metabolite|compound|feature|protein|glycan|analyte|probe|transcript|molecule"
    r"|ensembl|hugo)s?(?:[ _.-]?(?:id|name|symbol))?|symbol|biochemical"
)
_ANNOTATION = (
    r"m/?z|rt|ri|(?:retention|ret\.?)[ _.]?(?:time|index).*|(?:m/?z|rt|mass)[ _]?[(\[].*|mass|mw"
    r"|(?:pubchem|entrez|chebi|kegg|hmdb|cas)(?:[ _.]?(?:gene[ _.]?)?c?id)?|units?|lo[dq]"
    r"|length|start|end|chr"
)
_SUMMARY = r"(?:grand )?totals?:?|sum|mean|average|median|sd|std|stdev|%?cv|min|max"


def matching(names: Sequence[str], pattern: str) -> Bools:
    whole = re.compile(pattern, re.IGNORECASE).fullmatch
    return np.array([bool(whole(name)) for name in names], dtype=bool)


def split(grid: Grid, request: Request, in_columns: bool = False) -> Parts:
    """`grid` starts at its header. `in_columns` is the layout's word on where samples are."""
    numbers = request.numbers(grid)
    require(
        min(grid.shape) > 1,
        f"{grid.source} has only one {'row' if grid.shape[0] == 1 else 'column'}; it needs a "
        "header, and values separated by commas, semicolons or tabs.",
    )
    grid, notes = _without_footer(grid, numbers)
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

    labels = _text_columns(body, numbers.kinds(body))
    known = matching(header, f"{_ID}|{_DESIGN}|totals?") & ~np.isin(header, request.keep_features)
    named = {name.casefold() for name in request.sample_columns} - set(header)
    labels |= known | [h in request.sample_columns or h.casefold() in named for h in header]
    labels[0] |= not header[0]  # row names, as R and pandas write them
    at = 0 if in_columns else _id_column(table, labels, numbers, request)
    ids = [str(i + 1) for i in range(body.shape[0])] if at is None else body.column(at)
    if at is not None:
        if not in_columns and not labels[at] and request.id_column == "auto":
            text = f"Took '{header[at]}' for sample ids; dataset.id_column=none makes it a feature."
            notes.append(Note(text))
        labels[at] = True
    if aside := [header[j] for j in np.flatnonzero(labels) if j != at and header[j]]:
        notes.append(Note(f"Set aside as sample data, not features: {listed(aside, 20)}."))
    return Parts(
        body.part(columns=~labels),
        numbers,
        ids,
        [header[j] for j in np.flatnonzero(~labels)],
        described(table.part(columns=labels), numbers),
        described(annotations.part(slice(1, None), np.r_[0, np.flatnonzero(~labels)]).turn()),
        tuple(notes),
    )


def _without_footer(grid: Grid, numbers: Numbers) -> tuple[Grid, list[Note]]:
    """Drop the remarks and the totals below a table."""
    filled = grid.filled.sum(axis=1)
    remark = (2 * filled <= filled[0]) & (numbers.kinds(grid) != NUMBER).all(axis=1)
    footer = remark | matching(grid.column(0), _SUMMARY)
    count = int(footer[::-1].argmin())
    if not count:
        return grid, []
    text = f"Left out {count} line(s) of totals or remarks from row {grid.rows[-count]} on."
    return grid.part(slice(-count)).trimmed(), [Note(text)]


def _check_orientation(grid: Grid, request: Request) -> None:
    other = grid.axes[1] + "s"
    remedy = f"so its samples seem to be in {other}. Add dataset.samples_in={other}"
    across, down = (
        len(request.listed.intersection(line[1:])) for line in (grid.row(0), grid.column(0))
    )
    require(
        across <= down or across < 3,
        f"The sample sheet lists {across} of the {other} of {grid.source}, {remedy}.",
    )
    corner = grid.column(0)[0]
    require(
        request.samples_in != "auto" or grid.turned or not matching([corner], _FEATURE)[0],
        f"The first column of {grid.source} is headed '{corner}', {remedy} (or =rows if not).",
    )


def _check_header(table: Grid, numbers: Numbers) -> None:
    """A first row that is just like the second holds data. Names such as m/z values do not."""
    top = table.part(slice(2))
    first, second = numbers.kinds(top)[[0, -1]]
    corner = top.column(0)[0]
    require(
        not (corner and NUMBER in first and TEXT not in first[second == NUMBER])
        or matching([corner], f"{_ID}|name")[0]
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
    known = matching(heads, _ANNOTATION + (f"|{_FEATURE}|{_SUMMARY}" if grid.turned else ""))
    known[0] = True
    measured &= ~known
    require(measured.any(), f"{grid.source} holds no numbers below its header.")
    before, after = measured.cumsum() == 0, measured[::-1].cumsum()[::-1] == 0
    outside = before | (after & grid.turned)
    numeric = (kinds[measured] == NUMBER).any(axis=0)
    text = (kinds[:, numeric] == TEXT).any(axis=1)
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
    headed = matching(header, _ID)
    candidates = {int(j): pd.Series(body.column(j)) for j in np.r_[0, np.flatnonzero(labels)]}
    distinct = [j for j, cells in candidates.items() if cells.is_unique and cells.all()]
    in_sheet = [j for j in distinct if candidates[j].isin(request.listed).mean() > 0.5]
    if found := [j for j in in_sheet if headed[j]] or [j for j in distinct if headed[j]]:
        return found[0]
    design = matching(header[:1], _DESIGN)[0] or header[0] in request.sample_columns
    if headed[0] or not header[0] or (labels[0] and not design):
        return 0
    whole = candidates[0].str.fullmatch(r"\d+").all() and header[0] not in request.keep_features
    if whole and not design and (0 in distinct or candidates[0].isin(request.listed).all()):
        return 0
    text = (numbers.kinds(body.part([0]))[0] == TEXT).tolist()
    return next((j for j in distinct if text[j]), None)
