"""What a layout finds in a file, before any cell is read as a number."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Self

import numpy as np
import pandas as pd

from nia.core.arrays import Floats
from nia.core.dataset import Scale
from nia.core.errors import InputError, require, unknown
from nia.core.messages import option
from nia.core.notes import Note
from nia.data.grid import Grid, column_number
from nia.data.numbers import Decimal, Numbers

Orientation = Literal["auto", "rows", "columns"]


@dataclass(frozen=True)
class ReadOptions:
    """What the user said about the file. See `load_table` for each option."""

    sheet: str | None = None
    header_row: int | None = None
    samples_in: Orientation = "auto"
    id_column: str = "auto"
    feature_column: str | None = None
    value_column: str | None = None
    block: str | None = None
    id_row: int | None = None
    sample_pattern: str | None = None
    first_sample: str | None = None
    last_sample: str | None = None
    first_feature: str | None = None
    last_feature: str | None = None
    sample_columns: tuple[str, ...] = ()
    annotation_columns: tuple[str, ...] = ()
    keep_features: tuple[str, ...] = ()
    keep_samples: tuple[str, ...] = ()
    decimal: Decimal = "auto"
    missing: tuple[str, ...] = ()
    listed: frozenset[str] = frozenset()  # the ids in the sample sheet, as `bare` spells them

    @classmethod
    def of(cls, options: Mapping[str, Any], listed: frozenset[str]) -> Self:
        """From those of `load_table`."""
        given = {name: options[name] for name in cls.__dataclass_fields__.keys() & options.keys()}
        return cls(**given, listed=listed)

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
    scale: Scale | Literal["auto"] = "auto"  # where the layout knows it
    log_base: float | None = None  # likewise
    id_header: str | None = None  # of the ids' column, if they have one; ROW_NUMBERS if made up

    def noting(self, *notes: Note) -> Self:
        return replace(self, notes=self.notes + notes)


def measured(body: Grid, numbers: Numbers, names: Sequence[str]) -> Floats:
    """The values of `body`, whose columns are `names`; any other text in it is a mistake."""
    values, wrong = numbers.taken(body)
    if wrong.any():
        i, j = np.argwhere(wrong)[0]
        cell, name = body.row(i)[j], names[j]
        raise InputError(
            f"{body.place(i, j)} ({name}): '{cell}' is not a number like the others. Correct it, "
            f"or add {option('dataset.missing', [*numbers.missing, cell])} if it marks a missing "
            "value."
        )
    return values


def position(name: str, header: Sequence[str], kind: str) -> int:
    if name not in header:
        raise unknown(kind, name, header)
    return header.index(name)


def line_named(name: str, grid: Grid, kind: str, header: int = 0) -> int:
    """The position of the column with this header, or of one given as 'column 5' or 'column E'."""
    found = re.fullmatch(rf"{grid.axes[1]} (?:(\d+)|([a-z]{{1,3}}))", name, re.IGNORECASE)
    if name in (names := grid.row(header)) or not found:
        return position(name, names, kind)
    number = int(found[1]) if found[1] else column_number(found[2].upper())
    require(number in grid.columns, f"{grid.source} has nothing in {name}. Name another {kind}.")
    return int(np.flatnonzero(grid.columns == number)[0])


def described(grid: Grid, numbers: Numbers | None = None) -> pd.DataFrame:
    """The non-empty columns under a header: typed by `numbers`, or else exactly as written."""
    body, columns = grid.part(slice(1, None)), {}
    for j, name in enumerate(numbered(grid.row(0))):
        if (column := body.part(columns=[j])).filled.any():
            text = column.series(0)
            typed = numbers.labels(column) if numbers else text.mask(text.isin(["", "NA", "null"]))
            columns[name or f"{grid.axes[1]} {grid.columns[j]}"] = typed
    return pd.DataFrame(columns, index=range(body.shape[0]))


def numbered(names: Iterable[str]) -> list[str]:
    """Names in which a repeat is followed by its count: a, a #2."""
    names = list(names)
    if len(set(names)) == len(names):
        return names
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
        detail = features[column].astype("str").fillna("")
        clash = unique.duplicated(keep=False) | (unique == "")
        unique = unique.mask(clash, (unique + " " + detail).str.strip())
    final = numbered(unique.replace("", "unnamed").tolist())
    changed = tuple(new for new, old in zip(final, names, strict=True) if new != old)
    text = f"Made {len(changed)} repeated or empty feature names unique."
    return final, (Note(text, changed),) if changed else ()


def require_named(names: Sequence[str], kind: str, grid: Grid) -> None:
    """`names` label the rows of `grid`."""
    if "" in names:
        raise InputError(
            f"{grid.source}, {grid.axes[0]} {grid.rows[names.index('')]}: there are values but no "
            f"{kind} name. If the header is further down, set {option('dataset.header_row')}. "
            f"{_up_to(kind, grid, names)}"
        )


def _up_to(kind: str, grid: Grid, names: Sequence[str]) -> str:
    named = np.flatnonzero(np.array(names, dtype=object) != "")
    if len(named) < 2:
        return "Otherwise name it."
    last = option(f"dataset.last_{kind}", f"{grid.axes[0]} {grid.rows[named[-1]]}")
    return f"To leave out what has no name, add {last}."


def require_unique(names: Sequence[str], kind: str, grid: Grid, remedy: str) -> None:
    require_named(names, kind, grid)
    if len(set(names)) < len(names):
        index, axis = pd.Index(names), grid.axes[0]
        name = index[index.duplicated()][0]
        first, second = grid.rows[np.flatnonzero(index == name)[:2]]
        raise InputError(
            f"{grid.source}: the {kind} '{name}' stands twice, in {axis}s {first} and {second}."
            f" {remedy}"
        )
