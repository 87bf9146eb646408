"""Any supported file as a grid of text cells."""

import os
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol, Self, runtime_checkable

import numpy as np
import pandas as pd
import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook

from nia.core.errors import InputError, require, unknown
from nia.data import rfiles
from nia.data.delimited import ZIP, read_text, split_text
from nia.data.frames import cell_text, from_frame
from nia.data.grid import EMPTY, HELD, Grid
from nia.data.headers import key

_XLS, _PARQUET, _HDF5 = b"\xd0\xcf\x11\xe0", b"PAR1", b"\x89HDF"


@runtime_checkable
class AnnData(Protocol):
    """What is read of one, so that the anndata package need not be there."""

    X: Any
    obs: Any
    var: Any
    layers: Any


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
    given: pd.DataFrame | AnnData | None = None  # a table in memory, which stands for the file
    typed: bool = False  # whether numbers matter only by their value, not by their spelling
    _grids: dict[str | None, Grid] = field(default_factory=dict, init=False)
    _first_rows: dict[str | None, dict[int, set[str]]] = field(default_factory=dict, init=False)
    _tables: dict[tuple[str | None, int | None], Grid] = field(default_factory=dict, init=False)

    @classmethod
    def at(cls, path: Path | str | pd.DataFrame | AnnData, typed: bool = False) -> Self:
        if not isinstance(path, Path | str):
            return cls(Path("table"), path)
        return cls(Path(os.path.expanduser(path)), typed=typed)  # noqa: PTH111 (never raises)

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
        return read_text(self.path) if self.kind == "text" else ""

    @cached_property
    def kind(self) -> str:
        """By content where it tells: many an ".xls" is plain text."""
        if self.given is not None:
            return "frame" if isinstance(self.given, pd.DataFrame) else "anndata"
        if self._signature == ZIP:
            return "text" if _is_archive(self.path) else "workbook"
        kinds = {_XLS: "workbook", _PARQUET: "parquet", _HDF5: "anndata"}
        return kinds.get(self._signature, "r" if rfiles.is_workspace(self.path) else "text")

    @cached_property
    def objects(self) -> dict[str, Any]:
        """What an R file holds."""
        return rfiles.read_r(self.path) if self.kind == "r" else {}

    @cached_property
    def sheets(self) -> dict[str, Grid]:
        require(self.kind != "anndata", f"{self.path} is no table, but HDF5 or AnnData.")
        if self.kind == "frame":
            return {"": from_frame(str(self.path), self.given)}
        if self.kind == "workbook":
            return dict(_workbook(self.path))
        if self.kind == "parquet":
            return {"": from_frame(str(self.path), _parquet(self.path))}
        if self.kind == "r":
            return {
                name: from_frame(f"{self.path} ({name})", value)
                for name, value in self.objects.items()
                if isinstance(value, pd.DataFrame)
            }
        return {"": split_text(str(self.path), self.text, self.typed)}

    def main_sheet(self) -> str:
        """The first table of nearly the largest size, which passes over cover pages and keys."""
        require(self.sheets, f"{self.path} holds no matrix or data frame.")
        if len(self.sheets) == 1:
            return next(iter(self.sheets))
        sizes = {name: grid.filled.sum() for name, grid in self.sheets.items()}
        return next(name for name, size in sizes.items() if 2 * size >= max(sizes.values()))

    def grid(self, sheet: str | None = None) -> Grid:
        if sheet is not None and sheet not in self.sheets:
            require("" not in self.sheets, f"{self.path} has no sheets, so none named '{sheet}'.")
            raise unknown(f"sheet of {self.path}", sheet, self.sheets)
        if sheet not in self._grids:
            self._grids[sheet] = self.sheets[
                self.main_sheet() if sheet is None else sheet
            ].trimmed()
        return self._grids[sheet]

    def first_rows(self, sheet: str | None) -> dict[int, set[str]]:
        """By position, the `key`s in each row that might be an export's header."""
        if sheet not in self._first_rows:
            grid = self.grid(sheet)
            rows = np.flatnonzero(grid.part(slice(5000)).filled.sum(axis=1) > 2)[:30]
            cells = grid.part(rows, slice(100))
            words = np.where(cells.codes > HELD, cells.codes, EMPTY)
            self._first_rows[sheet] = {
                int(i): set(map(key, grid.words.take(codes).tolist()))
                for i, codes in zip(rows, words, strict=True)
            }
        return self._first_rows[sheet]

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


def _is_archive(path: Path) -> bool:
    """A workbook is a zip file too, but of XML parts."""
    if not zipfile.is_zipfile(path):
        return False
    with zipfile.ZipFile(path) as archive:
        return not {"[Content_Types].xml", "mimetype", "xl/workbook.xml"} & set(archive.namelist())


def _workbook(path: Path) -> Iterator[tuple[str, Grid]]:
    try:
        with path.open("rb") as file:
            book = CalamineWorkbook.from_filelike(file)
        for name in book.sheet_names:
            sheet = book.get_sheet_by_name(name, load_merged_cells=False)
            # A stray cell far down puts a million empty rows between itself and the table.
            lines = enumerate(sheet.iter_rows() if sheet.start else (), 1)
            rows = {number: row for number, row in lines if row.count("") < len(row)}
            cells = ([cell_text(cell) for cell in row] for row in rows.values())
            grid = Grid.from_rows(f"{path} (sheet {name})", cells)
            columns = grid.columns + (sheet.start[1] if sheet.start else 0)
            yield name, replace(grid, rows=np.array(list(rows), int), columns=columns, lengths=None)
    except CalamineError as error:
        raise InputError(f"{path} is truncated, locked or not a workbook ({error}).") from None


def _parquet(path: Path) -> pd.DataFrame:
    try:
        with path.open("rb") as file:
            return pd.read_parquet(file)
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{path} is truncated or not a Parquet file ({error}).") from None
