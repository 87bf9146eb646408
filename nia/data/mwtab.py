"""The Metabolomics Workbench's mwTab format."""

import re
from dataclasses import replace

import pandas as pd

from nia.core.errors import InputError, require
from nia.data.cells import File
from nia.data.grid import Grid
from nia.data.parts import Parts, Request, described, made_unique


def is_mwtab(file: File, request: Request) -> bool:
    return file.text[:200].lstrip().startswith("#METABOLOMICS WORKBENCH")


def read_mwtab(file: File, request: Request) -> Parts:
    lines = file.text.splitlines()
    grid = Grid.from_rows(str(file.path), (line.split("\t") for line in lines))
    grid = replace(grid, lengths=None)  # the format leaves out trailing empty cells
    data = _block(grid, r"(?:MS|NMR)_(?:METABOLITE|BINNED)_DATA")
    if data is None or data.shape[1] < 2:
        raise InputError(
            f"{file.path} has no tab-separated block of measurements. Use the mwTab file as it "
            "was downloaded; an untargeted study may keep its values in a second file."
        )
    data = data.part([i for i, head in enumerate(data.column(0)) if head.casefold() != "factors"])
    ids, names = data.row(0)[1:], data.column(0)[1:]
    features = _annotations(grid, names)
    names, notes = made_unique(names, features, ["moverz_quant", "ri", "other_id"])
    body = data.part(slice(1, None), slice(1, None)).turn()
    return Parts(body, request.numbers(grid), ids, names, _factors(grid, ids), features, notes)


def _block(grid: Grid, name: str) -> Grid | None:
    heads = grid.column(0)
    starts = [i for i, head in enumerate(heads) if re.fullmatch(f"{name}_START", head)]
    if not starts:
        return None
    require(len(starts) == 1, f"{grid.source} holds several analyses. Save each as its own file.")
    end = heads[starts[0]].removesuffix("START") + "END"
    require(end in heads, f"{grid.source} is truncated: {end} is missing.")
    block = grid.part(slice(starts[0] + 1, heads.index(end)))
    return block.trimmed() if block.filled.any() else None


def _annotations(grid: Grid, names: list[str]) -> pd.DataFrame:
    """The METABOLITES block, whose names may be punctuated differently from the data's."""
    block = _block(grid, "METABOLITES")
    if block is None:
        return pd.DataFrame(index=range(len(names)))
    table = described(block).set_axis(_keys(block.column(0)[1:]))
    return table.reindex(_keys(names)).reset_index(drop=True)


def _keys(names: list[str]) -> pd.MultiIndex:
    plain = pd.Series([re.sub(r"[\W_]", "", name).casefold() for name in names])
    return pd.MultiIndex.from_arrays([plain, plain.groupby(plain).cumcount()])


def _factors(grid: Grid, ids: list[str]) -> pd.DataFrame:
    """Lines of subject, sample, `name:value | ...` and `name=value; ...`."""
    records = {}
    for i, head in enumerate(grid.column(0)):
        if head == "SUBJECT_SAMPLE_FACTORS":
            subject, sample, factors, extra = [*grid.row(i), "", "", "", ""][1:5]
            pairs = [pair.partition(":") for pair in factors.split("|")]
            pairs += [pair.partition("=") for pair in extra.split(";")]
            records[sample] = {"Subject": subject.strip("-") and subject} | {
                name.strip(): value.strip() for name, _, value in pairs if name.strip()
            }
    table = pd.DataFrame([records.get(sample, {}) for sample in ids]).fillna("")
    cells = Grid.from_rows(grid.source, [list(table), *table.to_numpy().tolist()])
    return described(cells, Request().numbers(cells))
