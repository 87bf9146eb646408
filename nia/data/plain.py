"""Any table, once its header is found: weigh the evidence, then read it by rows or by columns."""

from collections import Counter
from dataclasses import replace

import numpy as np

from nia.core.errors import counted, require
from nia.core.messages import option
from nia.core.notes import Note
from nia.data import blocks, headers
from nia.data.by_feature import read_by_feature
from nia.data.by_sample import read_by_sample
from nia.data.evidence import in_columns
from nia.data.grid import BELOW, Grid
from nia.data.headers import meaning
from nia.data.headings import upper_heads, upper_labels
from nia.data.numbers import NUMBER, TEXT, Numbers
from nia.data.parts import Parts, ReadOptions
from nia.data.results import refuse_pairwise, refuse_tests

_LONGEST_FOOTER = 200


def split(grid: Grid, request: ReadOptions, whole: Grid | None = None) -> Parts:
    """`grid` starts at its header. `whole` also has the rows above that."""
    whole = whole or grid
    require(
        min(grid.shape) > 1,
        f"{grid.source} has only one {'row' if grid.shape[0] == 1 else 'column'}; it needs a "
        "header, and values separated by commas, semicolons or tabs.",
    )
    grid, notes = _one_block(grid, request)
    numbers = request.numbers(grid)
    refuse_pairwise(grid, numbers)
    grid, footer = without_footer(grid, numbers)
    refuse_tests(grid, numbers, request)
    turned, reasons = in_columns(grid, numbers, request, upper_heads(whole, grid))
    grid = _one_header(grid, numbers, "feature" if turned else "sample")
    grid = without_units(grid, numbers) if turned else grid
    numbers = numbers if numbers.words is grid.words else request.numbers(grid)
    parts = (read_by_feature if turned else read_by_sample)(grid, numbers, request)
    axis, body = ("samples", parts.body.rows) if turned else ("features", parts.body.columns)
    if len(labels := upper_labels(whole, grid, body)):
        parts = replace(parts, **{axis: labels.join(vars(parts)[axis], suffixes=(" above", ""))})
    return replace(parts, notes=(*reasons, *notes, *footer, *parts.notes))


def without_units(grid: Grid, numbers: Numbers) -> Grid:
    """Drop a line below the header that has neither a name nor a number, unless it has groups."""
    named = [cell not in ("", "-") for cell in grid.part(slice(1, 3)).column(0)]
    if named != [False, True] or NUMBER in numbers.kinds(grid.part([1])):
        return grid
    if sum(count > 1 for count in Counter(filter(None, grid.row(1))).values()) > 1:
        first, _, *names = grid.column(0)
        return grid.turn().headed([first, "group", *names]).turn()
    return grid.part(np.r_[0, 2 : grid.shape[0]])


def _one_header(grid: Grid, numbers: Numbers, kind: str) -> Grid:
    """A header may stand again where files were pasted together, or above a second table."""
    again = (grid.codes[:, 1:9] == grid.codes[0, 1:9]).all(axis=1)
    again[again] = (grid.codes[again, 1:] == grid.codes[0, 1:]).all(axis=1)
    if again.sum() == 1 or TEXT not in numbers.kinds(grid.part([0], BELOW)):
        return grid
    at, names = int(np.flatnonzero(again)[1]), np.array(grid.column(0))
    last = at - 1 - int((numbers.kinds(grid.part(slice(at))) == NUMBER).any(axis=1)[::-1].argmax())
    require(
        not set(names[1:at]) & set(names[at:][~again[at:]]),
        f"{grid.source}, row {grid.rows[at]}: the header stands a second time. To read the table "
        f"above it, add {option(f'dataset.last_{kind}', f'row {grid.rows[last]}')}.",
    )
    return grid.part(np.r_[True, ~again[1:]])


def without_footer(grid: Grid, numbers: Numbers) -> tuple[Grid, list[Note]]:
    """Drop the remarks and the totals below a table."""
    last = grid.part(slice(-_LONGEST_FOOTER, None))
    short = 2 * last.filled.sum(axis=1) <= grid.part([0]).filled.sum()
    remark = short & (numbers.kinds(last) != NUMBER).all(axis=1)
    count = int((remark | meaning(last.column(0), headers.SUMMARY))[::-1].argmin())
    if not count:
        return grid, []
    text = (
        f"Left out {counted(count, 'line')} of totals or remarks from row {grid.rows[-count]} on."
    )
    return grid.part(slice(-count)).trimmed(), [Note(text)]


def _one_block(grid: Grid, request: ReadOptions) -> tuple[Grid, list[Note]]:
    header = grid.row(0)
    if not (found := blocks.repeated(header)):
        blocks.require_no_block(request, grid.source)
        return grid, []
    name, notes = blocks.chosen(found, request)
    others = blocks.mask(len(header), *(block for other, block in found.items() if other != name))
    named = grid.headed([found[name].get(j, cell) for j, cell in enumerate(header)])
    return named.part(columns=~others), notes
