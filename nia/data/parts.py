"""What a layout finds in a file, before any cell is read as a number."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pandas as pd

from nia.core.errors import InputError
from nia.core.notes import Note
from nia.data.grid import Grid
from nia.data.headers import DATE, matching
from nia.data.numbers import Decimal, Numbers

Orientation = Literal["auto", "rows", "columns"]


@dataclass(frozen=True)
class Request:
    """What the user said about the file. See `load_table` for each option."""

    sheet: str | None = None
    header_row: int | None = None
    samples_in: Orientation = "auto"
    id_column: str = "auto"
    sample_columns: tuple[str, ...] = ()
    annotation_columns: tuple[str, ...] = ()
    keep_features: tuple[str, ...] = ()
    decimal: Decimal = "auto"
    missing: tuple[str, ...] = ()
    listed: frozenset[str] = frozenset()  # every cell of the sample sheet

    def numbers(self, grid: Grid) -> Numbers:
        return Numbers(grid.words, self.decimal, self.missing)


@dataclass(frozen=True, eq=False)
class Parts:
    """`samples` and `features` have a row for each row and each column of `body`."""

    body: Grid  # samples x features
    numbers: Numbers
    ids: list[str]
    names: list[str]
    samples: pd.DataFrame = field(default_factory=pd.DataFrame)
    features: pd.DataFrame = field(default_factory=pd.DataFrame)
    notes: tuple[Note, ...] = ()


def described(grid: Grid, numbers: Numbers | None = None) -> pd.DataFrame:
    """The non-empty columns under a header: typed by `numbers`, or else exactly as written."""
    body, columns = grid.part(slice(1, None)), {}
    for j, name in enumerate(numbered(grid.row(0))):
        if (column := body.part(columns=[j])).filled.any():
            text = pd.Series(column.column(0), dtype="str")
            typed = numbers.labels(column) if numbers else text.mask(text.isin(["", "NA"]))
            columns[name or f"{grid.axes[1]} {grid.columns[j]}"] = typed
    return pd.DataFrame(columns, index=range(body.shape[0]))


def numbered(names: Iterable[str]) -> list[str]:
    """Names in which a repeat is followed by its count: a, a #2."""
    taken: dict[str, int] = {}
    for name in names:
        unique = name
        while unique in taken:
            taken[name] += 1
            unique = f"{name} #{taken[name]}"
        taken[unique] = 1
    return list(taken)


def made_unique(
    names: Sequence[str], features: pd.DataFrame, by: Sequence[str]
) -> tuple[list[str], tuple[Note, ...]]:
    """Extend repeated and empty names with the annotations in `by`, as far as is needed."""
    unique = pd.Series(names, dtype="str")
    for column in [name for name in by if name in features]:
        detail = features[column].fillna("")
        clash = unique.duplicated(keep=False) | (unique == "")
        unique = unique.mask(clash, (unique + " " + detail).str.strip())
    final = numbered(unique.replace("", "unnamed"))
    changed = tuple(new for new, old in zip(final, names, strict=True) if new != old)
    text = f"Made {len(changed)} repeated or empty feature names unique from their own columns."
    return final, (Note(text, changed),) if changed else ()


def require_unique(names: Sequence[str], kind: str, grid: Grid, remedy: str) -> None:
    """`names` label the rows of `grid`."""
    index, axis = pd.Index(names), grid.axes[0]
    if "" in index:
        at = grid.rows[list(names).index("")]
        raise InputError(
            f"{grid.source}, {axis} {at}: there are values but no {kind} name. Name it, or check "
            "for a stray separator. If the header is further down, set `dataset.header_row`."
        )
    if index.has_duplicates:
        name = index[index.duplicated()][0]
        first, second = grid.rows[np.flatnonzero(index == name)[:2]]
        dated = " A spreadsheet may have turned two gene names into this date."
        raise InputError(
            f"{grid.source}: the {kind} '{name}' stands twice, in {axis}s {first} and {second}."
            f"{dated if matching([name], DATE)[0] else ''} {remedy}"
        )
