"""CSV and its relatives."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

from bs4 import UnicodeDammit
from xopen import xopen

from nia.core.errors import InputError, require
from nia.data.grid import Grid

_SEPARATORS = "\t;,|"  # on a tie the earlier wins: commas also occur in numbers and names
_END = "\0"  # a line added after the last, which only an unclosed quote can swallow


def read_text(path: Path) -> str:
    """The text of a file, compressed or not, in UTF-8, UTF-16 or Windows-1252."""
    try:
        with path.open("rb") as raw, xopen(raw, "rb", threads=0) as file:
            content = file.read()
    except Exception as error:  # each codec has errors of its own
        raise InputError(f"{path} is truncated or damaged ({error}). Copy it again.") from None
    text = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
    require(
        _END not in text,
        f"{path} is not a table that nia reads. Save it as CSV (UTF-8), xlsx, Parquet or .rds.",
    )
    return text


def split_text(source: str, text: str) -> Grid:
    try:
        head = list(islice(filter(str.strip, _lines(text)), 40))
        separator = _separator(head)
        grid = Grid.from_rows(source, _rows(source, text, separator))
    except csv.Error as error:
        raise InputError(f"{source} is not a table, or a quote is not closed: {error}.") from None
    return _with_corner(replace(grid, separator=separator))


def _lines(text: str) -> Iterator[str]:
    return io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8", newline="")


def _separator(lines: list[str]) -> str:
    """The mark that splits the most lines into one and the same number of cells."""

    def agreement(separator: str) -> int:
        rows = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        try:
            widths = [len(row) for row in rows if len(row) > 1]
        except csv.Error:  # a long line stayed in one piece
            return 0
        most = 2 * len(widths) >= len(lines)
        return len(widths) + max(Counter(widths).values()) if widths and most else 0

    best = max(_SEPARATORS, key=agreement)
    if agreement(best):
        return best
    numeric = sum(bool(re.search(r" -?\d[\d.e+-]*\s*$", line)) for line in lines)
    return " " if 2 * numeric >= len(lines) and agreement(" ") == 2 * len(lines) else "\t"


def _rows(source: str, text: str, separator: str) -> Iterator[list[str]]:
    reader = csv.reader(chain(_lines(text), [_END]), delimiter=separator, skipinitialspace=True)
    for number, row in enumerate(reader, 1):
        if row == [_END]:
            return
        if row and row[-1].endswith(_END):
            raise InputError(f"{source} is truncated, or a quote in row {number} is not closed.")
        yield row


def _with_corner(grid: Grid) -> Grid:
    """R's write.table leaves out the header's cell above the row names: put it back."""
    lengths, width = grid.lengths, grid.shape[1]
    if lengths is None or width < 3 or lengths[0] != width - 1:
        return grid
    whole = set(lengths[1:]) - {0} == {width} and grid.filled[1:, -1].mean() > 0.5
    if whole and any(re.fullmatch(r"-?\d[\d.,e+-]*", cell) for cell in grid.row(1)):  # no header
        codes = grid.codes.copy()
        codes[0] = [0, *codes[0, :-1]]
        return replace(grid, codes=codes, lengths=lengths.clip(min=width))
    return grid
