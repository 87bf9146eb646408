"""The field's layouts. Each recognises its files and finds the samples and features in them."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd

from nia.core.arrays import Bools
from nia.core.errors import InputError, require, unknown
from nia.data.cells import File
from nia.data.grid import Grid
from nia.data.headers import GROUP, matching
from nia.data.mwtab import is_mwtab, read_mwtab
from nia.data.numbers import NUMBER, TEXT
from nia.data.parts import Parts, Request, described, made_unique, numbered
from nia.data.plain import split, without_footer

LayoutName = Literal[
    "auto", "plain", "metaboanalyst", "metabolon", "metabolights", "mwtab", "mzmine", "xena"
]
_BELOW = slice(1, None)


@dataclass(frozen=True)
class Layout:
    title: str
    recognises: Callable[[File, Request], bool]
    read: Callable[[File, Request], Parts]


def _table(file: File, request: Request) -> Grid:
    return file.table(request.sheet, request.header_row)


def _header(file: File, request: Request) -> list[str]:
    return [name.casefold() for name in _table(file, request).row(0)]


def _by_feature(grid: Grid, runs: Bools, request: Request) -> Parts:
    """A table with a row a feature, whose columns are `runs` or else annotations."""
    require(runs.any(), f"{grid.source} has no columns of measurements.")
    numbers = request.numbers(grid)
    grid, notes = without_footer(grid, numbers)
    body = grid.part(_BELOW, runs).turn()
    features = described(grid.part(columns=~runs))
    ids = grid.part(columns=runs).row(0)
    return Parts(body, numbers, ids, [], features=features, notes=tuple(notes))


def _named(parts: Parts, column: str, *details: str) -> Parts:
    """Name features by an annotation, and by `details` where that is not enough."""
    found = {name.casefold(): name for name in parts.features}
    names = parts.features.get(found.get(column), pd.Series("", parts.features.index)).fillna("")
    by = [found[detail] for detail in details if detail in found]
    unique, notes = made_unique(names.tolist(), parts.features, by)
    return replace(parts, names=unique, notes=parts.notes + notes)


def read_plain(file: File, request: Request) -> Parts:
    return split(_table(file, request), request)


def is_metaboanalyst(file: File, request: Request) -> bool:
    """Only its form with samples in columns differs from a plain table."""
    grid = _table(file, request)
    if grid.shape[0] < 3 or not matching(grid.column(0)[1:2], GROUP)[0]:
        return False
    return request.samples_in != "rows"


def read_metaboanalyst(file: File, request: Request) -> Parts:
    """Sample names, then class labels, then features."""
    grid = _table(file, request)
    require(min(grid.shape) > 2, f"{grid.source} needs names, class labels and measurements.")
    kinds = request.numbers(grid).kinds(grid.part([1], _BELOW))
    in_columns = request.samples_in == "columns" or (
        request.samples_in == "auto" and (is_metaboanalyst(file, request) or NUMBER not in kinds)
    )
    label = grid.column(0)[1] if in_columns else grid.row(0)[1]
    return split(
        grid, replace(request, sample_columns=(*request.sample_columns, label)), in_columns
    )


def is_xena(file: File, request: Request) -> bool:
    """Xena heads its column of genes 'sample', so only the cohorts' barcodes give it away."""
    corner, *ids = _header(file, request)
    barcodes = matching(ids, r"(?:tcga|gtex|target)-\w+-.+")
    return corner == "xena_sample" or 2 * barcodes.sum() > len(ids)


def read_xena(file: File, request: Request) -> Parts:
    return split(_table(file, request), request, in_columns=True)


def is_metabolights(file: File, request: Request) -> bool:
    return {"database_identifier", "metabolite_identification"} <= set(_header(file, request))


def read_metabolights(file: File, request: Request) -> Parts:
    """A metabolite assignment file: fixed columns, then one a sample."""
    grid = _table(file, request)
    fixed = np.flatnonzero(
        matching(grid.row(0), r"smallmolecule_abundance_.*|search_engine.*|metabolite_ident.*")
    )
    require(len(fixed), f"{grid.source} lacks MetaboLights' column metabolite_identification.")
    numbers = request.numbers(grid)
    kinds = numbers.kinds(without_footer(grid, numbers)[0].part(_BELOW))
    words = (kinds == TEXT).any(axis=0) & (kinds != NUMBER).all(axis=0)
    parts = _by_feature(grid, (np.arange(grid.shape[1]) > fixed[-1]) & ~words, request)
    details = "chemical_shift", "mass_to_charge", "retention_time", "database_identifier"
    return _named(parts, "metabolite_identification", *details)


_MZMINE_RUN = r"(?i)(.+) peak {0}|datafile:(.+):{0}"


def is_mzmine(file: File, request: Request) -> bool:
    header = _header(file, request)
    return "row m/z" in header or any(name.startswith("datafile:") for name in header)


def read_mzmine(file: File, request: Request) -> Parts:
    """Peak areas, or else heights. A feature is named id_m/z_retention time."""
    grid = _table(file, request)
    header = grid.row(0)
    patterns = [_MZMINE_RUN.format(measure) for measure in ("area", "height")]
    pattern = next((p for p in patterns if matching(header, p).any()), patterns[0])
    runs = matching(header, pattern)
    kept = runs | ~matching(header, r".+ peak \w+|datafile:.*")
    parts = _by_feature(grid.part(columns=kept), runs[kept], request)
    keys = [matching(header, f"(?:row )?(?:{key})") for key in ("id", "m/?z", "rt|retention time")]
    require(all(map(np.any, keys)), f"{grid.source} lacks MZmine's id, m/z or retention time.")
    cells = grid.part(np.isin(grid.rows, parts.body.columns), [int(key.argmax()) for key in keys])
    table = parts.numbers.values(cells)
    if len(wrong := np.argwhere(~np.isfinite(table))):
        raise InputError(f"{cells.place(*wrong[0])}: id, m/z and retention time must be numbers.")
    return replace(
        parts,
        ids=[re.sub(f"{pattern}$", r"\1\2", name) for name in parts.ids],
        names=[f"{number:.0f}_{mz:.4f}_{time:.2f}" for number, mz, time in table],
    )


_METABOLON_SHEETS = ("Peak Area Data", "Chemical Annotation", "Sample Meta Data")


def _metabolon_sheet(file: File, request: Request) -> Grid:
    original = next((name for name in file.sheets if name.lower().startswith("origscale")), None)
    return file.grid(request.sheet or original)


def _metabolon_header(grid: Grid) -> int | None:
    for i in range(min(grid.shape[0], 200)):
        cells = grid.part([i], slice(30)).row(0)
        if matching(cells, "biochemical(?:[ _]name)?").any():
            return i if i and not grid.filled[i - 1, 0] else None
    return None


def is_metabolon(file: File, request: Request) -> bool:
    if set(_METABOLON_SHEETS[1:]) <= set(file.sheets):
        return True
    return _metabolon_header(_metabolon_sheet(file, request)) is not None


def read_metabolon(file: File, request: Request) -> Parts:
    """The client workbook: sample data above the values, annotations to their left."""
    if set(_METABOLON_SHEETS[1:]) <= set(file.sheets):
        return _read_metabolon_tables(file, request)
    grid = _metabolon_sheet(file, request)
    top = _metabolon_header(grid) or 0
    require(top, f"{grid.source} lacks Metabolon's BIOCHEMICAL header below the sample data.")
    edge = int(grid.filled[top - 1].argmax())  # this column heads both blocks
    above = np.flatnonzero(grid.filled[:top, edge])
    runs = np.arange(grid.shape[1]) > edge
    parts = _by_feature(grid.part(slice(top, None)), runs, request)
    samples = described(grid.part(np.r_[above, top], slice(edge, None)).turn(), parts.numbers)
    shared = grid.row(top)[edge]
    if len(halves := shared.split()) == 2:  # "Group   HMDB_ID"
        samples = samples.rename(columns={shared: halves[0]})
        parts = replace(parts, features=parts.features.rename(columns={shared: halves[1]}))
    heads = grid.part(above).column(edge)
    if request.id_column == "auto":
        row = above[matching(heads, "(?:parent_)?sample[ _]name").argmax()]
    elif request.id_column in heads:
        row = above[heads.index(request.id_column)]
    else:
        raise unknown("id column", request.id_column, heads)
    parts = replace(parts, ids=grid.part([row], runs).row(0), samples=samples)
    column = next(name for name in parts.features if name.casefold().startswith("biochemical"))
    return _named(parts, column.casefold(), "platform", "comp_id")


def _read_metabolon_tables(file: File, request: Request) -> Parts:
    """The newer workbook: values, annotations and sample data on a sheet each, joined by id."""
    grid = file.grid(request.sheet or _METABOLON_SHEETS[0])
    chemicals, sheet = (file.grid(name) for name in _METABOLON_SHEETS[1:])
    ids, codes = grid.column(0)[1:], grid.row(0)[1:]
    features, samples = (
        described(table, numbers).set_axis(numbered(table.column(0)[1:])).reindex(keys)
        for table, numbers, keys in [(chemicals, None, codes), (sheet, request.numbers(sheet), ids)]
    )
    parts = Parts(
        grid.part(_BELOW, _BELOW),
        request.numbers(grid),
        ids,
        codes,
        samples.reset_index(drop=True),
        features.reset_index(drop=True),
    )
    return _named(parts, "chemical_name", "platform", "chem_id")


LAYOUTS = {  # tried in this order
    "mwtab": Layout("mwTab", is_mwtab, read_mwtab),
    "metabolon": Layout("Metabolon workbook", is_metabolon, read_metabolon),
    "metabolights": Layout("MetaboLights", is_metabolights, read_metabolights),
    "mzmine": Layout("MZmine", is_mzmine, read_mzmine),
    "xena": Layout("Xena", is_xena, read_xena),
    "metaboanalyst": Layout("MetaboAnalyst", is_metaboanalyst, read_metaboanalyst),
    "plain": Layout("plain table", lambda file, request: True, read_plain),
}
