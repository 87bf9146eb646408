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
from nia.core.spreadsheet import restore

Lines = slice | Array | list[int]
ALL, BELOW = slice(None), slice(1, None)
EMPTY, HELD = 0, 1  # the codes of an empty cell, and of one that is held as a number
_PADDING = " \t\r\n\xa0\u2009\u202f\u200b\ufeff"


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

    @classmethod
    def from_rows(cls, source: str, rows: Iterable[Sequence[str]]) -> Self:
        kind, remaining = pa.large_list(pa.large_string()), iter(rows)
        batches = iter(lambda: list(islice(remaining, 64)), [])
        table = pa.chunked_array([pa.array(batch, kind) for batch in batches], kind)
        lengths = pc.list_value_length(table).to_numpy()
        words, found = _encoded(pc.list_flatten(table).chunks)
        codes = np.zeros((len(lengths), lengths.max(initial=0)), dtype=np.int32)
        codes[np.arange(codes.shape[1]) < lengths[:, None]] = found
        return cls(source, words, codes, *_numbering(codes), lengths=lengths)

    @classmethod
    def from_numbers(
        cls, source: str, held: Floats, head: Sequence[Sequence[str]], texts: dict[int, pa.Array]
    ) -> Self:
        """`held`, but for its first rows, which are `head`, and the columns `texts` below those."""
        top, width = len(head), held.shape[1]
        padded = [cell for row in head for cell in (*row, *[""] * (width - len(row)))]
        words, found = _encoded([pa.array(padded, pa.large_string()), *texts.values()])
        codes = (held == held).astype(np.int32)  # HELD, or EMPTY for NaN
        codes[:top] = found[: len(padded)].reshape(top, width)
        codes[top:, list(texts)] = found[len(padded) :].reshape(len(texts), len(held) - top).T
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

    def numbers(self) -> Floats:
        """A new array of the cells that are held as numbers, and NaN for the others."""
        if self.held is None:
            return np.full(self.shape, np.nan)
        held = self.held.T if self.turned else self.held
        return np.array(_block(held, _sliced(self.rows - 1), _sliced(self.columns - 1)), order="C")

    def text(self) -> Array:
        cells: Array = self.words.take(self.codes.ravel()).to_numpy(object, copy=True)
        cells = cells.reshape(self.shape)
        if (held := self.codes == HELD).any():
            cells[held] = [number_text(number) for number in self.numbers()[held].tolist()]
        return cells

    def row(self, i: int) -> list[str]:
        return list(self.part([i]).text()[0])

    def column(self, j: int) -> list[str]:
        return self.turn().row(j)

    def levels(self, j: int) -> Ints:
        """A column's cells numbered in the order in which they first appear."""
        column = self.part(columns=[j])
        codes = column.codes[:, 0]
        keys = np.where(codes == HELD, -2 - pd.factorize(column.numbers()[:, 0])[0], codes)
        levels: Ints = pd.factorize(keys)[0]
        return levels

    def place(self, i: int, j: int) -> str:
        row, column = self.rows[i], self.columns[j]
        if self.turned:
            row, column = column, row
        return f"{self.source}, row {row}, column {column}"

    def trimmed(self) -> Self:
        """Without empty rows and columns."""
        filled = self.filled
        require(filled.any(), f"{self.source} is empty.")
        return self.part(np.flatnonzero(filled.any(axis=1)), np.flatnonzero(filled.any(axis=0)))

    def from_header(self) -> Self:
        """Without the title lines above the header, which fill at most half a row."""
        counts = self.filled[:, 1:].sum(axis=1) + 1  # a header's corner may be empty
        usual = np.quantile(counts, 0.75, method="higher")
        apart = np.diff(self.rows, append=0) > 1
        comment = self.words.take(self.codes[:, 0]).str.startswith("#").to_numpy(bool)
        title = (2 * counts <= usual) | ((apart | comment) & (counts < usual))
        return self.part(slice(int(title.argmin()), None)).trimmed()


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
