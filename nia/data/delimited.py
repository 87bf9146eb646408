"""CSV and its relatives."""

import csv
import io
import re
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

from bs4 import UnicodeDammit
from xopen import xopen

from nia.core.errors import InputError, listed, require
from nia.data.bulk import in_bulk
from nia.data.grid import Grid

_SEPARATORS = "\t;,|"  # on a tie the earlier wins: commas also occur in numbers and names
_END = "\0"  # a line added after the last, which only an unclosed quote can swallow
_REMARK = re.compile(r'"?#')
ZIP = b"PK\x03\x04"
_HEAD = 40  # the lines that show how a file is written
BULK = 1_000_000  # bytes, from which on the rest is parsed in bulk


def read_text(path: Path) -> str:
    """The text of a file, compressed or not, in UTF-8, UTF-16 or Windows-1252."""
    try:
        content = _unpacked(path)
    except InputError:
        raise
    except Exception as error:  # each codec has errors of its own
        raise InputError(f"{path} is truncated or damaged ({error}). Copy it again.") from None
    text = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
    require(
        _END not in text,
        f"{path} is not a table that nia reads. Save it as CSV (UTF-8), xlsx, Parquet or .rds.",
    )
    return text


def _unpacked(path: Path) -> bytes:
    with path.open("rb") as raw:
        if raw.peek(4)[:4] != ZIP:
            with xopen(raw, "rb", threads=0) as file:
                return file.read()
        with zipfile.ZipFile(raw) as archive:
            names = [name for name in archive.namelist() if not re.search(r"/$|^__MACOSX", name)]
            require(len(names) == 1, f"{path} holds {listed(names)}. Unpack it, and give one file.")
            return archive.read(names[0])


def split_text(source: str, text: str, typed: bool = False) -> Grid:
    """With `typed`, the numbers of a big file need not keep their spelling."""
    content = text.encode()
    try:
        lines = filter(str.strip, _lines(content))
        head = list(islice((line for line in lines if not _REMARK.match(line)), _HEAD))
        separator = _separator(head or list(islice(_lines(content), _HEAD)))
        grid = _bulk(source, content, separator) if typed and len(content) > BULK else None
        grid = grid or Grid.from_rows(source, _rows(source, _lines(content), separator))
    except csv.Error as error:
        raise InputError(f"{source} is not a table, or a quote is not closed: {error}.") from None
    return _with_corner(replace(grid, separator=separator))


def split_tabs(source: str, text: str) -> Grid:
    """For formats that know no quoting, and leave out a row's last cells if they are empty."""
    rows = (line.split("\t") for line in re.split(r"\r\n?|\n", text))
    return replace(Grid.from_rows(source, rows), lengths=None)


def _lines(content: bytes) -> Iterator[str]:
    return io.TextIOWrapper(io.BytesIO(content), "utf-8", newline="")


def _bulk(source: str, content: bytes, separator: str) -> Grid | None:
    """Only where pyarrow is sure to split as the csv module does, and 1.234 is no thousand."""
    lines = list(islice(_lines(content), _HEAD))
    head, quoted = "".join(lines).encode(), b'"' in content
    if separator not in "\t," or head.count(b'"') % 2 or len(lines) < _HEAD:
        return None
    if quoted and (content.count(b'"') % 2 or f'{separator} "'.encode() in content):
        return None
    rows = list(_rows(source, lines, separator))
    return in_bulk(source, rows, memoryview(content)[len(head) :], separator, quoted)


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


def _rows(source: str, lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    reader = csv.reader(chain(lines, [_END]), delimiter=separator, skipinitialspace=True)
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
        return replace(grid.headed(["", *grid.row(0)[:-1]]), lengths=lengths.clip(min=width))
    return grid
