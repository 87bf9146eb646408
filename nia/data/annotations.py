"""What later stages need to know of features and samples, under one name each."""

import re

import numpy as np
import pandas as pd

from nia.data import headers
from nia.data.headers import meaning

_LONGEST_RUN = 100  # minutes; retention times that reach further are in seconds
_IDS = {
    "kegg": (headers.KEGG, r"\bC\d{5}\b"),
    "hmdb": (headers.HMDB, r"HMDB\d+"),
    "chebi": (headers.CHEBI, r"CHEBI:\d+"),
}


def column(table: pd.DataFrame, *patterns: str) -> pd.Series | None:
    """The first column with the first of these meanings that one has."""
    for pattern in patterns:
        if (found := meaning(map(str, table), pattern)).any():
            return table.iloc[:, found.argmax()]
    return None


def with_known_annotations(features: pd.DataFrame) -> pd.DataFrame:
    """With mz, rt (in minutes), formula, lod, kegg, hmdb and chebi, where other columns tell."""
    known = {"mz": mz(features), "rt": minutes(features)}
    if (formulas := column(features, headers.FORMULA)) is not None:
        known["formula"] = formulas.astype("str").str.replace(" ", "")
    limits = features.loc[:, meaning(map(str, features), headers.LOD)]
    if limits.size:  # one a plate, and 0 for the plates that did not measure it
        known["lod"] = limits.apply(floats).max(axis=1).replace(0, np.nan)
    mixed = column(features, "database identifier|accepted compound id")
    for name, (header, form) in _IDS.items():
        known[name] = column(features, header)
        if known[name] is None and mixed is not None:
            known[name] = mixed.astype("str").str.extract(f"({form})")[0]
    return _with(features, known)


def with_known_labels(samples: pd.DataFrame, plates_are_batches: bool = False) -> pd.DataFrame:
    """With sample_type and batch, where they stand under other names."""
    batches = [headers.BATCH, headers.PLATE] if plates_are_batches else [headers.BATCH]
    known = {
        "sample_type": column(samples, headers.SAMPLE_TYPE),
        "batch": column(samples, *batches),
    }
    return _with(samples, {name: found for name, found in known.items() if name not in samples})


def mz(features: pd.DataFrame) -> pd.Series | None:
    found = column(features, "m z", headers.MZ)
    return None if found is None else floats(found)


def minutes(features: pd.DataFrame) -> pd.Series | None:
    found = column(features, "rt", headers.RT)
    if found is None:
        return None
    times, header = floats(found), str(found.name).casefold()
    seconds = re.search(r"sec|[\W_]s\b", header) or (
        "min" not in header and times.max() > _LONGEST_RUN
    )
    return times / 60 if seconds else times


def floats(cells: pd.Series) -> pd.Series:
    """Masses, times and limits are too small to have their thousands set off."""
    text = cells.astype("str").str.strip("[]").str.replace(",", ".")
    return pd.to_numeric(text, errors="coerce").astype(float)


def _with(table: pd.DataFrame, known: dict[str, pd.Series | None]) -> pd.DataFrame:
    found = {name: cells for name, cells in known.items() if cells is not None}
    return table.assign(**{name: cells for name, cells in found.items() if cells.notna().any()})
