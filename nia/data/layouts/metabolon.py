"""Metabolon's client workbooks, old and current."""

import re
from dataclasses import replace

import numpy as np

from nia.core.errors import require, unknown
from nia.core.notes import Note
from nia.data import annotations
from nia.data.blocks import require_no_block
from nia.data.by_feature import named
from nia.data.cells import File
from nia.data.grid import BELOW, Grid
from nia.data.headers import matching
from nia.data.layouts.base import Layout, framed
from nia.data.names import stem
from nia.data.parts import Parts, ReadOptions, described, numbered

_KEYS = ("Chemical Annotation", "Sample Meta Data")
# Corrected for batches but not imputed, since the imputed sheets tie all gaps at the minimum.
_VALUES = (r"(?:batch|qc).normali[sz]ed data", r"peak area data")


def _old_sheet(file: File, request: ReadOptions) -> str | None:
    original = (name for name in file.sheets if name.lower().startswith("origscale"))
    return request.sheet or next(original, None)


def _header(file: File, request: ReadOptions) -> int | None:
    sheet = _old_sheet(file, request)
    grid = file.grid(sheet).part(slice(200), slice(30))
    codes = np.unique(grid.codes)
    fitting = codes[matching(grid.words.take(codes).tolist(), "biochemical(?:[ _]name)?")]
    i = int(np.isin(grid.codes, fitting).any(axis=1).argmax())
    if not i or grid.filled[i - 1, 0]:
        return None
    # The row above has a head, and then a label for each sample. A lab's own may have no head.
    edge = int(grid.filled[i - 1].argmax())
    head, *labels = grid.row(i - 1)[edge:]
    is_headed = stem(head) not in map(stem, labels) and 2 * labels.count("") < len(labels)
    return i if is_headed else None


def _is_metabolon(file: File, request: ReadOptions) -> bool:
    return set(_KEYS) <= set(file.sheets) or _header(file, request) is not None


def _read_metabolon(file: File, request: ReadOptions) -> Parts:
    require_no_block(request, str(file.path))
    parts = (_read_current if set(_KEYS) <= set(file.sheets) else _read_old)(file, request)
    mass = annotations.column(parts.features, "mass")  # of the ion that was quantified
    return parts if mass is None else replace(parts, features=parts.features.assign(mz=mass))


METABOLON = Layout("Metabolon workbook", _is_metabolon, _read_metabolon)


def _read_old(file: File, request: ReadOptions) -> Parts:
    """Sample data stand above the values, and annotations to their left."""
    grid = file.grid(_old_sheet(file, request))
    top = _header(file, request) or 0
    require(top, f"{grid.source} lacks Metabolon's BIOCHEMICAL header below the sample data.")
    edge = int(grid.filled[top - 1].argmax())  # this column heads both blocks
    parts = framed(grid, top, edge, request, "(?:parent )?sample name")
    shared = grid.row(top)[edge]
    last = grid.part([top], np.r_[edge, np.flatnonzero(np.isin(grid.columns, parts.body.rows))])
    samples = described(last.turn(), parts.numbers)
    samples = parts.samples.assign(**{n: samples[n] for n in samples if n not in parts.samples})
    if len(halves := shared.split()) == 2:  # "Group   HMDB_ID"
        samples = samples.rename(columns={shared: halves[0]})
        parts = replace(parts, features=parts.features.rename(columns={shared: halves[1]}))
    parts = replace(parts, samples=samples)
    return _named(parts, request, "biochemical.*", "platform|comp_id")


def _read_current(file: File, request: ReadOptions) -> Parts:
    """Values, annotations and sample data have a sheet each, and are joined by id."""
    usual = (name for form in _VALUES for name in file.sheets if re.fullmatch(form, name, re.I))
    name = request.sheet or next(usual, "Peak Area Data")
    grid, chemicals, sheet = (file.grid(each) for each in (name, *_KEYS))
    ids, codes = grid.column(0)[1:], grid.row(0)[1:]
    features, samples = (
        described(table, numbers).set_axis(numbered(table.column(0)[1:])).reindex(keys)
        for table, numbers, keys in [(chemicals, None, codes), (sheet, request.numbers(sheet), ids)]
    )
    parts = Parts(
        grid.part(BELOW, BELOW),
        request.numbers(grid),
        _ids(ids, sheet, request),
        codes,
        samples.reset_index(drop=True),
        features.reset_index(drop=True),
        scale="log" if name.lower().startswith("log") else "raw",
        log_base=np.e,
    )
    if re.fullmatch(_VALUES[1], name, re.I):
        parts = parts.noting(Note("Peak areas are not corrected for batches.", warning=True))
    return _named(parts, request, "chemical_name", "platform|chem_id")


def _ids(parents: list[str], sheet: Grid, request: ReadOptions) -> list[str]:
    if request.id_column == "auto":
        return parents
    if request.id_column not in sheet.row(0):
        raise unknown("id column", request.id_column, sheet.row(0))
    own = dict(
        zip(sheet.column(0), sheet.column(sheet.row(0).index(request.id_column)), strict=True)
    )
    return [own.get(parent) or parent for parent in parents]


def _named(parts: Parts, request: ReadOptions, name: str, details: str) -> Parts:
    columns = parts.features.columns
    by, extending = (list(columns[matching(columns, form)]) for form in (name, details))
    return named(parts, request, by, extending)
