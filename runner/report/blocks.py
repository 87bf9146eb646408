"""The parts of a page that need no drawing: statements and tables."""

import fnmatch
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import pandas as pd

from runner.report.columns import Json, packed
from runner.report.contrasts import basis
from runner.report.grammar import Rows, Statement, Table
from runner.report.tables import Absent, Tables, groups, need
from runner.report.wording import DisplayNames, cell, fields, fill, is_missing, pretty, text

MAX_ROWS = 10_000
MAX_FIRST = 300  # rows that stand in the page as plain HTML
MAX_LETTERS, MAX_ITEMS = 160, 6  # of a cell that lists names


@dataclass(frozen=True)
class TextTable:
    """A table's first rows as display text, and all its rows as data for assets/tables.js."""

    rows: list[list[str]]
    columns: list[Json]
    n_rows: int
    source: str = ""  # the result table, whose explorer its names lead to

    @classmethod
    def of(
        cls, rows: pd.DataFrame, names: DisplayNames, settings: Sequence[str], n_first: int
    ) -> "TextTable":
        """The columns of `settings` are shown as they were typed, and results are rounded."""
        first = rows.head(min(n_first, MAX_FIRST))
        typed = first.assign(**{c: first[c].map(names.value) for c in settings if c in rows})
        cells = typed.astype(object).where(typed.notna(), None).to_numpy().tolist()
        return cls(
            [[_cell(c, v, names) for c, v in zip(rows, row, strict=True)] for row in cells],
            packed(rows, names, settings),
            len(rows),
        )


@dataclass
class Block:
    """One declared figure, as the page's template takes it."""

    name: str = ""
    title: str = ""
    remarks: list[str] = field(default_factory=list)  # the caption's sentences
    statements: list[tuple[str, str]] = field(default_factory=list)  # setting and sentence
    grid: TextTable | None = None
    images: dict[str, bytes] = field(default_factory=dict)  # by file suffix
    pixels: int = 0  # the images' width, at which their text has its size
    graph: Json | None = None


def _cell(column: str, value: object, names: DisplayNames) -> str:
    if not isinstance(value, str | bool):
        return cell(column, value)
    words = names.declared.get(text(value), pretty(value))
    if len(words) > MAX_LETTERS and len(items := words.split("; ")) > MAX_ITEMS:
        return f"{'; '.join(items[:MAX_ITEMS])} and {len(items) - MAX_ITEMS} more"
    return words


def statement(spec: Statement, rows: pd.DataFrame, tables: Tables) -> Block:
    used = fields(spec.text)
    need(rows, used)
    said = tables.options_among(rows, used)
    block = Block()
    swept = tables.swept_in(rows)
    for _, part in groups(rows, [option for option in swept if option not in spec.across]):
        row = part.head(1).to_dict("records")[0]
        if not any(is_missing(row[column]) for column in used):
            unsaid = {option: row[option] for option in swept if option not in said}
            block.statements.append(
                (DisplayNames(spec.names).setting(unsaid), fill(spec.text, row))
            )
    return block


def table(spec: Table, rows: pd.DataFrame, tables: Tables) -> Block:
    """`rows` are all that meet the conditions. The `top` ones are shown at first."""
    named = (c for name in spec.show for c in (name, *fnmatch.filter(rows, name)))
    shown = [c for c in dict.fromkeys(named) or tables.own_columns(spec.table) if c in rows]
    if not shown:
        raise Absent(f"its table has none of the columns {', '.join(spec.show)}")
    settings = [c for c in tables.swept_in(rows) if c not in tables.options_among(rows, shown)]
    names, rows = tables.names(spec.names, rows), rows.reset_index(drop=True)
    first = tables.narrow(rows, Rows(table=spec.table, top=spec.top))
    kept = pd.concat([first, rows.drop(first.index)]).head(MAX_ROWS)
    kept = kept[list(dict.fromkeys(settings + shown))].dropna(axis="columns", how="all")
    block = Block(grid=replace(TextTable.of(kept, names, settings, len(first)), source=spec.table))
    if "direction" in shown and "direction" not in tables.own_columns(spec.table):
        block.remarks.append(basis(tables.get("overall_levels")))
    if len(rows) > MAX_ROWS:
        block.remarks.append(f"The table holds the first {MAX_ROWS:,} of {len(rows):,} rows.")
    return block
