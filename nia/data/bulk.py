"""The long, regular body of a big text file, parsed straight into numbers."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
from pyarrow import csv

from nia.data.grid import Grid

_GAPS = ["", "NA", "NaN", "nan", "N/A", "#N/A", "null"]
_NUMBER = re.compile(r"(?!0\d|\d{16}\d*$)-?\d+\.?\d*(?:[eE][-+]?\d+)?")  # not 007, nor a barcode
_NAMING = 3  # the first columns may hold names such as 1.10, which must stay as they are written


def in_bulk(
    source: str, head: Sequence[Sequence[str]], body: memoryview, separator: str, quoted: bool
) -> Grid | None:
    """None unless every row of `body` is like the last rows of `head`: the cell-wise reader
    then finds what is unusual, and can say where."""
    sample = head[len(head) // 2 :]
    width = len(sample[0])
    if any(len(row) != width for row in sample) or max(map(len, head)) > width:
        return None
    if any(re.fullmatch(r"-?[\d.]+,[\d,.]+", cell) for row in sample for cell in row):
        return None  # the meaning of the marks takes the whole table to settle
    numeric = [
        j >= _NAMING and all(cell in _GAPS or _NUMBER.fullmatch(cell) for cell in column)
        for j, column in enumerate(zip(*sample, strict=True))
    ]
    types = {
        str(j): pa.float64() if is_so else pa.large_string() for j, is_so in enumerate(numeric)
    }
    try:
        table = csv.read_csv(
            pa.py_buffer(body),
            csv.ReadOptions(column_names=list(types), block_size=2**23),
            csv.ParseOptions(
                delimiter=separator, newlines_in_values=quoted, ignore_empty_lines=False
            ),
            csv.ConvertOptions(column_types=types, null_values=_GAPS),
        )
    except pa.ArrowInvalid:
        return None
    held = np.full((len(head) + len(table), width), np.nan)
    start, columns = len(head), np.flatnonzero(numeric)
    for batch in table.select(columns.tolist()).to_batches() if len(columns) else []:
        held[start : start + len(batch), columns] = batch.to_tensor(null_to_nan=True).to_numpy()
        start += len(batch)
    texts = {j: table.column(j).combine_chunks() for j in range(width) if not numeric[j]}
    lengths = np.r_[[len(row) for row in head], np.full(len(table), width)]
    return replace(Grid.from_numbers(source, held, head, texts), lengths=lengths)
