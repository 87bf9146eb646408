"""A second file that describes the samples or the features, joined by name."""

import re
from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from nia.core.errors import listed, require
from nia.data.grid import Grid
from nia.data.numbers import Numbers
from nia.data.parts import described, require_unique


def _loose(name: str) -> str:
    """What is left of a name after a trip through an instrument's software and a spreadsheet."""
    return re.sub(r"^0+(?=\d+$)|\.(?:mzml|mzxml|raw|cdf|wiff|d)$", "", name.casefold())


def joined(
    sheet: Grid, names: Sequence[str], kind: str, numbers: Numbers | None = None
) -> pd.DataFrame:
    """The rows of `sheet` for those of `names` it lists, found in the column that lists most."""
    body = sheet.part(slice(1, None))
    loose = [_loose(name) for name in names]
    spellings: list[tuple[list[str], Callable[[str], str]]] = [(list(names), str)]
    if len(set(loose)) == len(loose):
        spellings.append((loose, _loose))
    wanted, keys = max(
        (
            (wanted, pd.Index([spell(cell) for cell in body.column(j)], dtype=object))
            for wanted, spell in spellings
            for j in range(body.shape[1])
        ),
        key=lambda pair: len(set(pair[0]) & set(pair[1])),
    )
    rows = np.flatnonzero(keys.isin(wanted))
    require(
        len(rows),
        f"No column of {sheet.source} holds the table's {kind} names ({listed(names, 3)}). "
        "Add one, or correct `dataset.id_column` or `dataset.samples_in`.",
    )
    rows = np.sort(rows[np.unique(body.codes[rows], axis=0, return_index=True)[1]])
    require_unique(list(keys[rows]), kind, body.part(rows), "Keep one of them.")
    name_of = dict(zip(wanted, names, strict=True))
    table = described(sheet.part(np.r_[0, rows + 1]), numbers)
    return table.set_axis([name_of[key] for key in keys[rows]])
