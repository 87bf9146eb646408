"""Any supported file as a grid of text cells."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime, time
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook

from nia.core.errors import InputError, require, unknown
from nia.data import rfiles
from nia.data.delimited import read_text, split_text
from nia.data.grid import Grid

_WORKBOOK = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # by content: many an ".xls" is plain text
_PARQUET = b"PAR1"


def read_cells(path: Path | str | pd.DataFrame, sheet: str | None = None) -> pd.DataFrame:
    """Stripped text cells, '' where empty, without title lines and empty rows and columns.

    The header, if the file has one, is the first row. Rows and columns are labelled with their
    numbers in the file, from 1. `sheet` names a workbook's sheet or an R workspace's object.
    """
    grid = File.at(path).table(sheet)
    return pd.DataFrame(grid.text(), grid.rows, grid.columns, dtype=object)


@dataclass(frozen=True, eq=False)
class File:
    """A file of one or several tables, read at most once."""

    path: Path
    frame: pd.DataFrame | None = None  # a table in memory, which stands for the file
    _tables: dict[tuple[str | None, int | None], Grid] = field(default_factory=dict, init=False)

    @classmethod
    def at(cls, path: Path | str | pd.DataFrame) -> Self:
        if isinstance(path, pd.DataFrame):
            return cls(Path("table"), path)
        return cls(Path(os.path.expanduser(path)))  # noqa: PTH111 (never raises)

    @cached_property
    def _signature(self) -> bytes:
        try:
            with self.path.open("rb") as file:
                signature = file.read(4)
        except FileNotFoundError:
            raise InputError(f"There is no file {self.path}. Check the path.") from None
        except OSError as error:
            raise InputError(f"Cannot read {self.path}: {error.strerror}.") from None
        require(signature, f"{self.path} is empty.")
        return signature

    @cached_property
    def text(self) -> str:
        """The content of a text file, and '' for any other."""
        if self.frame is not None:
            return ""
        binary = self._signature in (*_WORKBOOK, _PARQUET) or self._is_r
        return "" if binary else read_text(self.path)

    @property
    def _is_r(self) -> bool:
        return self.path.suffix.lower() in rfiles.SUFFIXES

    @cached_property
    def sheets(self) -> dict[str, Grid]:
        if self.frame is not None:
            return {"": _from_frame(str(self.path), self.frame)}
        if self._signature in _WORKBOOK:
            return dict(_workbook(self.path))
        if self._signature == _PARQUET:
            return {"": _from_frame(str(self.path), _parquet(self.path))}
        if self._is_r:
            return {
                name: _from_frame(f"{self.path} ({name})", value)
                for name, value in rfiles.read_r(self.path).items()
                if isinstance(value, pd.DataFrame)
            }
        return {"": split_text(str(self.path), self.text)}

    def main_sheet(self) -> str:
        """The first table of nearly the largest size, which passes over cover pages and keys."""
        require(self.sheets, f"{self.path} holds no matrix or data frame.")
        sizes = {name: grid.filled.sum() for name, grid in self.sheets.items()}
        return next(name for name, size in sizes.items() if 2 * size >= max(sizes.values()))

    def grid(self, sheet: str | None = None) -> Grid:
        if sheet is not None and sheet not in self.sheets:
            require("" not in self.sheets, f"{self.path} has no sheets, so none named '{sheet}'.")
            raise unknown(f"sheet of {self.path}", sheet, self.sheets)
        return self.sheets[self.main_sheet() if sheet is None else sheet].trimmed()

    def table(self, sheet: str | None = None, header_row: int | None = None) -> Grid:
        """The grid from its header on."""
        if (sheet, header_row) not in self._tables:
            grid = self.grid(sheet)
            if header_row is None:
                grid = grid.from_header()
            else:
                require(header_row in grid.rows, f"Row {header_row} of {grid.source} is empty.")
                grid = grid.part(grid.rows >= header_row).trimmed()
            self._tables[sheet, header_row] = grid
        return self._tables[sheet, header_row]


def _workbook(path: Path) -> Iterator[tuple[str, Grid]]:
    try:
        with path.open("rb") as file:
            book = CalamineWorkbook.from_filelike(file)
        for name in book.sheet_names:
            sheet = book.get_sheet_by_name(name, load_merged_cells=False)
            rows = sheet.to_python(skip_empty_area=False)
            cells = ([_cell_text(cell) for cell in row] for row in rows)
            yield name, Grid.from_rows(f"{path} (sheet {name})", cells)
    except CalamineError as error:
        raise InputError(f"{path} is truncated, locked or not a workbook ({error}).") from None


def _cell_text(cell: object) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    if isinstance(cell, datetime) and cell.time() == time():
        return str(cell.date())
    return str(cell)


def _parquet(path: Path) -> pd.DataFrame:
    try:
        with path.open("rb") as file:
            return pd.read_parquet(file)
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{path} is truncated or not a Parquet file ({error}).") from None


def _from_frame(source: str, frame: pd.DataFrame) -> Grid:
    """Row names become the first column, unless they only count the rows."""
    index = frame.index
    counting = any(
        index.astype(str).equals(pd.RangeIndex(start, start + len(index)).astype(str))
        for start in (0, 1)
    )
    if index.name or not counting:
        names = [name or "" for name in index.names]
        frame = frame.reset_index(names=names, allow_duplicates=True)
    cells = frame.astype(object).to_numpy()
    cells = np.where(pd.isna(cells), "", cells)
    rows = ([_cell_text(cell) for cell in row] for row in [frame.columns, *cells])
    return replace(Grid.from_rows(source, rows), lengths=None)
