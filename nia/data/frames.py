"""Tables in memory as grids. Numbers stay numbers."""

from datetime import datetime, time

import numpy as np
import pandas as pd
import pyarrow as pa

from nia.data.grid import Grid, number_text


def cell_text(cell: object) -> str:
    if isinstance(cell, float):
        return number_text(cell)
    if isinstance(cell, datetime) and cell.time() == time():
        return str(cell.date())
    return str(cell)


def from_frame(source: str, frame: pd.DataFrame) -> Grid:
    """Row names become the first column, unless they only count the rows."""
    index, header = frame.index, [cell_text(name) for name in frame.columns]
    counting = len(index) == 0 or any(
        str(index[0]) == str(start)
        and index.astype(str).equals(pd.RangeIndex(start, start + len(index)).astype(str))
        for start in (0, 1)
    )
    levels = index.nlevels if any(index.names) or not counting else 0
    header = [str(name or "") for name in index.names[:levels]] + header
    numeric = np.array([dtype.kind in "iuf" for dtype in frame.dtypes], dtype=bool)
    held = np.full((len(frame) + 1, len(header)), np.nan)
    values = frame.iloc[:, numeric].to_numpy(float, na_value=np.nan)
    held[1:, levels + np.flatnonzero(numeric)] = values
    whole = np.array([dtype.kind in "iu" for dtype in frame.dtypes], dtype=bool)
    long = whole & (abs(held[1:, levels:]) >= 2**53).any(axis=0)  # barcodes, which a float rounds
    texts = {j: _text(index.get_level_values(j)) for j in range(levels)}
    texts |= {levels + int(j): _text(frame.iloc[:, j]) for j in np.flatnonzero(~numeric | long)}
    return Grid.from_numbers(source, held, [header], texts)


def _text(column: pd.Series | pd.Index) -> pa.Array:
    cells = zip(column.tolist(), column.isna().tolist(), strict=True)
    return pa.array(
        ["" if absent else cell_text(cell) for cell, absent in cells], pa.large_string()
    )
