"""A file's cells, each remembering where it stood."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from nia.core.arrays import Array, Bools, Floats, Ints
from nia.core.errors import require
from nia.core.limits import check_cells
from nia.core.parallel import in_blocks
from nia.core.spreadsheet import restore

Lines = slice | Array | list[int]
ALL, BELOW = slice(None), slice(1, None)
EMPTY, HELD = 0, 1  # the codes of an empty cell, and of one that is held as a number
_ENOUGH_ROWS = 5000  # to tell how full a row usually is
SPARSE_CELLS, _EMPTIER = 5_000_000, 20  # a larger table must fill one cell in so many
_PLAIN = r"-?(?:0|[1-9][0-9]{0,14})(?:\.[0-9]*)?(?:[eE][-+]?[0-9]+)?"
_PADDING = " \t\r\n\xa0\u2009\u202f\u200b\ufeff"


def require_dense(source: str, rows: int, columns: int, cells: int) -> None:
    """Before room is made for a table of this size, of which a file fills at most so many cells."""
    require(
        rows * columns <= max(SPARSE_CELLS, _EMPTIER * cells),
        f"{source} reaches row {rows:,} and column {columns:,}, but is nearly empty. Delete the "
        "stray cells far below or beside the table, or copy the table to a new file.",
    )
    check_cells(source, rows, columns)


def number_text(number: float) -> str:
    return repr(float(number)).removesuffix(".0")


@dataclass(frozen=True, eq=False)
class Grid:
    """Each distinct text is stored and parsed once; slicing and turning touch only codes."""

    source: str  # the file, as messages name it
    words: pd.Series  # the distinct texts, after one for EMPTY and one for HELD
    codes: Array  # rows x columns, positions in `words`
    rows: Ints  # as numbered in the file, from 1
    columns: Ints
    turned: bool = False
    separator: str = ""
    lengths: Ints | None = None  # how many cells each row of a text file had
    held: Floats | None = None  # the cells that came as numbers, at their places in the file
    mark: str = ""  # the decimal mark, where those were parsed from text

    @classmethod
    def from_rows(cls, source: str, rows: Iterable[Sequence[str]]) -> Self:
        kind, remaining = pa.large_list(pa.large_string()), iter(rows)
        batches = iter(lambda: list(islice(remaining, 64)), [])
        table = pa.chunked_array([pa.array(batch, kind) for batch in batches], kind)
        lengths = pc.list_value_length(table).to_numpy()
        words, found = _encoded(pc.list_flatten(table).chunks)
        require_dense(source, len(lengths), int(lengths.max(initial=0)), len(found))
        codes = np.zeros((len(lengths), lengths.max(initial=0)), dtype=np.int32)
        codes[np.arange(codes.shape[1]) < lengths[:, None]] = found
        return cls(source, words, codes, *_numbering(codes), lengths=lengths)

    @classmethod
    def from_numbers(
        cls, source: str, held: Floats, head: Sequence[Sequence[str]], texts: dict[int, pa.Array]
    ) -> Self:
        """`held`, but for its first rows, which are `head`, and the columns `texts` below those."""
        top, width = len(head), held.shape[1]
        places = np.add.outer(np.array(list(texts), np.int64), width * np.arange(top, len(held)))
        words = pa.concat_arrays([pa.array([], pa.large_string()), *texts.values()])
        codes = (held == held).astype(np.int32, order="C")  # HELD, or EMPTY for NaN
        return cls.from_parsed(source, held, codes, head, words, places.ravel())

    @classmethod
    def from_parsed(
        cls,
        source: str,
        held: Floats,
        codes: Array,
        head: Sequence[Sequence[str]],
        texts: pa.Array,
        places: Ints,
    ) -> Self:
        """`codes` are yet to get `head` as their first rows, and `texts` at flat `places`."""
        top, width = len(head), held.shape[1]
        padded = [cell for row in head for cell in (*row, *[""] * (width - len(row)))]
        words, found = _encoded([pa.array(padded, pa.large_string()), texts])
        held[:top], codes[:top] = np.nan, found[: len(padded)].reshape(top, width)
        codes.put(places, found[len(padded) :])
        return cls(source, words, codes, *_numbering(codes), held=held)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows), len(self.columns)

    @property
    def filled(self) -> Bools:
        return self.codes > EMPTY

    @property
    def axes(self) -> tuple[str, str]:
        """What the file calls this grid's rows and columns."""
        return ("column", "row") if self.turned else ("row", "column")

    def part(self, rows: Lines = ALL, columns: Lines = ALL) -> Self:
        rows, columns = _sliced(rows), _sliced(columns)
        codes = _block(self.codes, rows, columns)
        return replace(self, codes=codes, rows=self.rows[rows], columns=self.columns[columns])

    def turn(self) -> Self:
        return replace(
            self, codes=self.codes.T, rows=self.columns, columns=self.rows, turned=not self.turned
        )

    def headed(self, header: Sequence[str]) -> Self:
        """With other texts in its first row."""
        added, codes = pd.Series(header, dtype="str"), self.codes.copy()
        codes[0] = np.where(added == "", EMPTY, len(self.words) + np.arange(len(added)))
        return replace(self, words=pd.concat([self.words, added], ignore_index=True), codes=codes)

    def numbers(self, last_use: bool = False) -> Floats:
        """The cells held as numbers, and NaN for the others. A copy, unless for the last use."""
        if self.held is None:
            return np.full(self.shape, np.nan)
        held = self.held.T if self.turned else self.held
        lines, columns = _sliced(self.rows - 1), _sliced(self.columns - 1)
        if last_use and not self.turned and isinstance(lines, slice) and isinstance(columns, slice):
            return held[lines, columns]
        numbers = np.empty(self.shape)

        def copy(rows: slice) -> None:
            numbers[rows] = _block(held, _sliced(self.rows[rows] - 1), columns)

        in_blocks(copy, *self.shape)
        return numbers

    def text(self) -> Array:
        cells: Array = np.array(self.words.array.take(self.codes.ravel()), object)
        cells = cells.reshape(self.shape)
        if (held := self.codes == HELD).any():
            texts = map(number_text, self.numbers()[held].tolist())
            cells[held] = (
                [text.replace(".", ",") for text in texts] if self.mark == "," else [*texts]
            )
        return cells

    def row(self, i: int) -> list[str]:
        return self.part([i]).text()[0].tolist()  # type: ignore[no-any-return]

    def column(self, j: int) -> list[str]:
        return self.turn().row(j)

    def series(self, j: int) -> pd.Series:
        """As `column`, but far quicker for a long one."""
        codes = self.codes[:, j]
        if (codes == HELD).any():
            return pd.Series(self.column(j), dtype="str")
        return pd.Series(self.words.array.take(codes))

    def levels(self, j: int) -> Ints:
        """A column's cells numbered in the order in which they first appear."""
        column = self.part(columns=[j])
        keys, numbers = column.codes[:, 0], column.numbers()[:, 0]
        if (keys == HELD).any():  # a number may stand as text too, as in a big file's first rows
            written = keys > HELD
            texts = self.words.take(keys[written]).str.replace(self.mark or ".", ".")
            numbers[written] = texts.where(texts.str.fullmatch(_PLAIN)).astype(float)
            keys = np.where(np.isnan(numbers), keys, -1 - pd.factorize(numbers)[0])
        levels: Ints = pd.factorize(keys)[0]
        return levels

    def place(self, i: int, j: int) -> str:
        row, column = self.rows[i], self.columns[j]
        if self.turned:
            row, column = column, row
        return f"{self.source}, row {row}, column {column}"

    def trimmed(self) -> Self:
        """Without empty rows and columns."""
        rows, columns = filled_rows(self.codes), filled_rows(self.codes.T)
        require(rows.any(), f"{self.source} is empty.")
        return self.part(rows, columns)

    def from_header(self) -> Self:
        """Without the title lines above the header, which fill at most half a row."""
        top = self.part(slice(_ENOUGH_ROWS))
        counts = top.filled[:, 1:].sum(axis=1) + 1  # a header's corner may be empty
        usual = np.quantile(counts, 0.75, method="higher")
        apart = np.diff(top.rows, append=0) > 1
        comment = self.words.take(top.codes[:, 0]).str.startswith("#").to_numpy(bool)
        title = (2 * counts <= usual) | ((apart | comment) & (counts < usual))
        return self.part(slice(int(title.argmin()), None)).trimmed()


def filled_rows(codes: Array) -> Bools:
    """Which rows hold anything but 0. Most show it in their first cells."""
    filled = np.asarray(codes[:, :8].any(axis=1))
    doubtful = np.flatnonzero(~filled)
    filled[doubtful] = codes[doubtful].any(axis=1)
    return filled


def _encoded(chunks: Sequence[pa.Array]) -> tuple[pd.Series, Ints]:
    """The distinct texts without their padding, and each cell's position among them."""
    reserved = pa.array(["", "\0"], pa.large_string())
    cells = pc.utf8_trim(pa.concat_arrays([reserved, *chunks]), _PADDING)
    encoded = cells.fill_null("").dictionary_encode()
    words = pd.Series(encoded.dictionary, dtype="str")
    if (quoted := words.str.startswith("'")).any():
        words[quoted] = words[quoted].map(restore)
    return words, encoded.indices.to_numpy()[len(reserved) :]


def _numbering(codes: Ints) -> tuple[Ints, Ints]:
    return np.arange(1, codes.shape[0] + 1), np.arange(1, codes.shape[1] + 1)


def _sliced(lines: Lines) -> slice | Ints:
    """Neighbouring lines as a slice, which copies nothing."""
    if isinstance(lines, slice):
        return lines
    given = np.asarray(lines)
    at = np.flatnonzero(given) if given.dtype == bool else given.astype(np.int64)
    return slice(at[0], at[-1] + 1) if len(at) and at[0] >= 0 and (np.diff(at) == 1).all() else at


def _block(matrix: Array, rows: slice | Ints, columns: slice | Ints) -> Array:
    if isinstance(rows, slice) or isinstance(columns, slice):
        return matrix[rows, columns]
    return matrix[np.ix_(rows, columns)]
