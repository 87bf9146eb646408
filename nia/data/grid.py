"""A file's cells as text, each remembering where it stood."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from nia.core.arrays import Array, Bools, Ints
from nia.core.errors import require
from nia.core.spreadsheet import restore

Lines = slice | Array | list[int]
ALL = slice(None)
_PADDING = " \t\r\n\xa0\u2009\u202f\u200b\ufeff"


@dataclass(frozen=True, eq=False)
class Grid:
    """Each distinct text is stored and parsed once; slicing and turning touch only codes."""

    source: str  # the file, as messages name it
    words: pd.Series  # the distinct texts, the empty one first
    codes: Ints  # rows x columns, positions in `words`
    rows: Ints  # as numbered in the file, from 1
    columns: Ints
    turned: bool = False
    separator: str = ""
    lengths: Ints | None = None  # how many cells each row of a text file had

    @classmethod
    def from_rows(cls, source: str, rows: Iterable[Sequence[str] | pa.Array]) -> Self:
        chunks = [pa.array(row, pa.large_string()) for row in [[""], *rows]]
        lengths = np.array([len(chunk) for chunk in chunks[1:]], dtype=np.int64)
        cells = pc.utf8_trim(pa.concat_arrays(chunks), _PADDING).fill_null("").dictionary_encode()
        codes = np.zeros((len(lengths), lengths.max(initial=0)), dtype=np.int32)
        codes[np.arange(codes.shape[1]) < lengths[:, None]] = cells.indices.to_numpy()[1:]
        words = pd.Series(cells.dictionary, dtype="str")
        if (quoted := words.str.startswith("'")).any():
            words[quoted] = words[quoted].map(restore)
        rows_at, columns_at = (np.arange(1, size + 1) for size in codes.shape)
        return cls(source, words, codes, rows_at, columns_at, lengths=lengths)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows), len(self.columns)

    @property
    def filled(self) -> Bools:
        return self.codes > 0

    @property
    def axes(self) -> tuple[str, str]:
        """What the file calls this grid's rows and columns."""
        return ("column", "row") if self.turned else ("row", "column")

    def part(self, rows: Lines = ALL, columns: Lines = ALL) -> Self:
        codes = self.codes[rows][:, columns]
        return replace(self, codes=codes, rows=self.rows[rows], columns=self.columns[columns])

    def turn(self) -> Self:
        return replace(
            self, codes=self.codes.T, rows=self.columns, columns=self.rows, turned=not self.turned
        )

    def text(self) -> Array:
        cells: Array = self.words.take(self.codes.ravel()).to_numpy(object)
        return cells.reshape(self.shape)

    def row(self, i: int) -> list[str]:
        return list(self.words.take(self.codes[i]).tolist())

    def column(self, j: int) -> list[str]:
        return self.turn().row(j)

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
        filled = self.filled
        counts = filled[:, 1:].sum(axis=1) + 1  # a header's corner may be empty
        usual = np.quantile(counts, 0.75, method="higher")
        apart = np.diff(self.rows, append=0) > 1
        comment = np.array([cell.startswith("#") for cell in self.column(0)])
        title = (2 * counts <= usual) | ((apart | comment) & (counts < usual))
        return self.part(slice(int(title.argmin()), None)).trimmed()
