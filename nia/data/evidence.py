"""Which axis of a table holds the samples: the names, the sample sheet and the values all speak."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from nia.core.arrays import Array, Bools, Floats, Ints, paired_correlations
from nia.core.errors import InputError, require
from nia.core.messages import option
from nia.core.notes import Note
from nia.data import headers
from nia.data.grid import BELOW, Grid
from nia.data.headers import meaning
from nia.data.names import bare, counts_on, likeness
from nia.data.numbers import NUMBER, TEXT, Numbers
from nia.data.parts import ReadOptions
from nia.stats.ranks import median

_LOOK = 200  # lines of each axis: enough to judge by, however large the table
_LEVELS = "its {}s differ in level far more than its {}s, as features do"


@dataclass(frozen=True)
class Clue:
    """`weight` is positive for samples in columns. No `reason` quotes a name: it may be an id."""

    weight: int
    reason: str


def in_columns(
    grid: Grid, numbers: Numbers, request: ReadOptions, upper_heads: Sequence[str] = ()
) -> tuple[bool, list[Note]]:
    """Whether the samples of `grid`, which starts at its header, are in its columns.

    `upper_heads` name the rows above that. Values alone never turn a table: samples of varying
    dilution can look just like features.
    """
    listed = _listed(grid, request)
    if request.samples_in != "auto":
        other = "columns" if request.samples_in == "rows" else "rows"
        require(
            listed in (None, request.samples_in),
            f"The sample sheet lists the {other} of {grid.source}, so its samples seem to be in "
            f"{other}. Set {option('dataset.samples_in', other)}.",
        )
        return request.samples_in == "columns", []
    if listed:
        return listed == "columns", []
    seen = grid.part(glimpse(grid.shape[0]), glimpse(grid.shape[1]))
    kinds = numbers.kinds(seen.part(BELOW))
    clues = [clue for clue in _name_clues(seen, kinds, upper_heads) if clue.weight]
    names, levels = sum(clue.weight for clue in clues), _levels(seen, kinds, numbers)
    reason = _LEVELS.format(*grid.axes[:: 1 if levels > 0 else -1])
    if not levels and all(clue.weight >= -1 for clue in clues) and _are_scaled(grid, numbers):
        levels, reason = 2 - min(names, 0), "each row is scaled by itself, as features are"
    clues.append(Clue(levels, reason))
    strongest = sorted(clues, key=lambda clue: -clue.weight)[:2]
    because = " and ".join(clue.reason for clue in strongest if clue.weight > 0)
    if names >= 4 or (names + levels >= 3 and (names >= 2 or (names == 1 and levels == 3))):
        text = f"Samples are taken to be in columns, as {because}."
        return True, [Note(f"{text} If they are not, set {option('dataset.samples_in', 'rows')}.")]
    if names >= 2 or names + levels >= (1 if names > 0 else 2):
        raise InputError(
            f"The samples of {grid.source} may be in its columns, as {because}. Add "
            f"{option('dataset.samples_in', 'columns')}, or {option('dataset.samples_in', 'rows')} "
            "if each row is a sample."
        )
    if names + levels > 0 and levels > 0:
        text = f"Each row is taken for a sample, although {because}."
        remedy = f"If the rows are features, set {option('dataset.samples_in', 'columns')}."
        return False, [Note(f"{text} {remedy}", warning=True)]
    return False, []


def glimpse(size: int) -> Ints:
    """Positions spread over an axis, with all of those at its ends, where annotations stand."""
    ends = np.r_[:40, size - 20 : size]
    at: Ints = np.union1d(ends, np.linspace(0, size - 1, _LOOK).astype(int))
    return at[(at >= 0) & (at < size)]


def _listed(grid: Grid, request: ReadOptions) -> str | None:
    """The axis whose names the sample sheet lists."""
    if not request.listed:
        return None

    def count(line: list[str]) -> int:
        return len(request.listed.intersection(map(bare, line[1:])))

    header = grid.row(0)
    across, down = count(header), max(count(grid.column(j)) for j in range(min(len(header), 4)))
    if down >= 3 and down > 2 * across and not counts_on(grid.column(0)[1:]):
        return "rows"
    return "columns" if across >= 3 and across > 2 * down and not counts_on(header[1:]) else None


def _name_clues(seen: Grid, kinds: Array, upper_heads: Sequence[str]) -> list[Clue]:
    header, body = seen.row(0), seen.part(BELOW)
    numeric = (kinds == NUMBER).sum(axis=0) > (kinds == TEXT).sum(axis=0)
    naming = [
        j
        for j in range(min(len(header), 4))
        if not numeric[j] and 2 * len(set(body.column(j))) > body.shape[0]
    ]
    sides = [likeness(body.column(j), in_header=False) for j in naming]
    # Rows without names are rather samples: features would be of little use without them.
    side = max(sides, key=abs, default=0 if meaning(header[:1], headers.CHEMISTRY)[0] else 1)
    known = meaning(header, headers.ANNOTATION, headers.DESIGN, headers.ID, headers.TEST)
    top = likeness([name for j, name in enumerate(header) if numeric[j] and not known[j]], True)
    heads = body.column(0)[:10]
    corners = [header[j] for j in {0, *naming} if j in naming or _is_whole(body.column(j))]
    labelled = meaning(heads, headers.OF_SAMPLES).any() or meaning(heads[:1], headers.GROUP).any()
    labelled |= meaning(upper_heads, headers.OF_SAMPLES, headers.SAMPLE).any()
    about = min(2, int(meaning(header, headers.CHEMISTRY, headers.TEST).sum()))
    return [
        Clue(top, "its columns are named like samples"),
        Clue(-side, "its rows are named like features"),
        Clue(2 * int(meaning(corners, headers.FEATURE).any()), "a header calls its rows features"),
        Clue(2 * about, "it has columns that describe features"),
        Clue(3 if labelled else 0, "it has rows that describe samples"),
        Clue(-int(meaning(corners, headers.SAMPLE, headers.SUBJECT).any() and not labelled), ""),
        Clue(-2 * int(meaning(header, headers.OF_SAMPLES).any()), ""),
        Clue(-2 * int(meaning(heads, headers.CHEMISTRY, headers.LOD).any()), ""),
    ]


def _is_whole(cells: list[str]) -> bool:
    return all(cell.isdigit() for cell in cells) and len(set(cells)) == len(cells)


def _levels(seen: Grid, kinds: Array, numbers: Numbers) -> int:
    """From -3 to 3: how much more the rows differ in level than the columns do."""
    aside = headers.ANNOTATION, headers.DESIGN, headers.ID, headers.TEST
    columns = (kinds == NUMBER).sum(axis=0) > (kinds == TEXT).sum(axis=0)
    columns &= ~meaning(seen.row(0), *aside)
    columns[0] = False
    rows = ~meaning(seen.column(0), *aside)
    rows[0] = False
    values = numbers.values(seen.part(rows, columns), roughly=True)
    values[~np.isfinite(values)] = np.nan
    if min(values.shape) < 3 or np.isnan(values).all():
        return 0
    with warnings.catch_warnings(action="ignore"):  # about lines without a value
        if (values < 0).sum() > 0.3 * np.isfinite(values).sum():  # centred, so levels are gone
            return 0
        logs = _as_logs(values)
        alike = agreement(logs) > 0.7  # annotations among the samples would hide their likeness
        core = _row_effect(logs[:, alike]) if alike.sum() >= max(3, len(alike) / 3) else 0
        return max(core, _row_effect(logs)) or -_row_effect(logs.T)


def agreement(values: Floats, core: Bools | slice = slice(None)) -> Floats:
    """Each column's rank correlation with the median of all, or of those in the `core`."""
    typical = median(values[:, core], axis=1)
    ranks = pd.DataFrame(np.column_stack([values, typical])).rank().to_numpy()
    return paired_correlations(ranks[:, :-1], np.broadcast_to(ranks[:, -1:], values.shape))


def _as_logs(values: Floats) -> Floats:
    """The positive values on a log scale, on which they may be already."""
    positive = np.where(values > 0, values, np.nan)
    low, middle, high = np.nanquantile(positive, [0.05, 0.5, 0.95])
    return positive if 4 < high < 40 and high - middle < 2.5 * (middle - low) else np.log(positive)


def _row_effect(logs: Floats) -> int:
    """3 if the rows' levels make up nearly all of the variation, 2 if most of it, or else 0."""
    rows = np.nanmean(logs - np.nanmean(logs, axis=0), axis=1, keepdims=True)
    columns = np.nanmean(logs - rows, axis=0)
    n, p = logs.shape
    noise = np.nanvar(logs - rows - columns) * n * p / ((n - 1) * (p - 1))
    spread = np.sqrt(np.nanvar(rows) - noise / p)
    low, high = np.nanquantile(columns, [0.25, 0.75])  # a few blanks must not count
    other = (high - low) / 1.35
    if n >= 8 and spread > max(1, 4 * other, 2 * np.sqrt(noise)):
        return 3
    return 2 if n >= 5 and spread > max(0.5, 2 * other, 1.1 * np.sqrt(noise)) else 0


def _are_scaled(grid: Grid, numbers: Numbers) -> bool:
    """Whether most rows are z-scores or have the median 1, more exactly than by chance."""
    rows = numbers.values(grid.part(slice(1, 31), BELOW), roughly=True)
    rows = pd.DataFrame(np.where(np.isfinite(rows), rows, np.nan))
    rows = rows[(rows.nunique(axis=1) >= 3) & (rows.ne(1).mean(axis=1) > 0.7)]
    is_unit = (rows.std(axis=1) - 1).abs() < 0.002 + 1 / rows.count(axis=1)
    are_z_scores = is_unit & (rows.mean(axis=1).abs() < 0.002)
    have_median = (rows.median(axis=1) - 1).abs() < 0.002
    return bool(len(rows) >= 3 and (are_z_scores.mean() > 0.8 or have_median.mean() > 0.5))
