"""A list of compounds, for a study that has no samples yet."""

import re
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from nia.core.dataset import Dataset
from nia.core.errors import require
from nia.core.messages import option
from nia.data.cells import File, read_cells
from nia.data.headers import FEATURE, meaning
from nia.data.table import load_table

_BULLET = r"^\s*(?:\d+[.)]|[-*•])\s+"
_MOST_NUMBERS = 5  # between the commas of one name, as in 4,7,10,13,16,19-docosahexaenoate


def load_compounds(
    names: Sequence[str] = (),
    path: Path | None = None,
    atlas: Path | None = None,
    atlas_without: tuple[str, ...] = (),
) -> Dataset:
    """`path` has a name in each line, a column such as `name` or `compound`, or measurements."""
    given = pd.Series([*names, *(_listed(path) if path else ())]).dropna().astype("str")
    names = list(
        dict.fromkeys(filter(None, given.str.replace(_BULLET, "", regex=True).str.strip()))
    )
    require(
        len(names) > 1,
        f"List two compounds or more, as {option('dataset.names', ['alanine', 'serine'])} or in a "
        f"file, {option('dataset.path', 'FILE')}.",
    )
    values = pd.DataFrame(columns=names, dtype=float)
    return Dataset(values, name="compounds", atlas=atlas, atlas_without=atlas_without)


def _listed(path: Path) -> list[str]:
    cells = read_cells(path)
    if (is_headed := meaning(cells.iloc[0], FEATURE, "name")).any():
        return list(cells.iloc[1:, is_headed.argmax()])
    if pd.to_numeric(cells.iloc[-1], errors="coerce").notna().sum() > _MOST_NUMBERS:
        return list(load_table(path).names)
    if (file := File.at(path)).kind != "text":
        return list(cells.iloc[:, 0])
    # No table, so commas may belong to names such as 1,5-anhydroglucitol.
    lines = [line.strip('" ,;\t') for line in file.text.strip().splitlines()]
    return re.split(r";|\t|,(?!\d|[A-Z][-,'])", lines[0]) if len(lines) == 1 else lines
