"""R's .rds and .RData files."""

import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from nia.core.errors import InputError

SUFFIXES = (".rds", ".rdata", ".rda")


def read_r(path: Path) -> dict[str, Any]:
    """A file's objects by name; the one object of an .rds has the file's stem for a name.

    Data frames and matrices become DataFrames, named lists dicts, and S4 objects namespaces.
    """
    import rdata

    try:
        with warnings.catch_warnings(action="ignore"):  # about classes it has no constructor for
            content = rdata.read_rds(path)
    except Exception as error:  # the parser raises whatever a damaged file leads it into
        raise InputError(f"{path} is truncated or not an R data file ({error}).") from None
    objects = {path.stem: content} if path.suffix.lower() == ".rds" else content
    if not isinstance(objects, dict):
        raise InputError(f"{path} was written by saveRDS(): rename it to end in .rds.")
    return {str(name): _as_frame(value) for name, value in objects.items()}


def _as_frame(value: Any) -> Any:
    if isinstance(value, pd.DataFrame) or getattr(value, "ndim", 0) != 2:
        return value
    if isinstance(value, np.ndarray):  # a matrix without dimnames
        return pd.DataFrame(value).rename(columns=lambda j: f"V{j + 1}")
    return value.to_pandas().rename_axis(index=None, columns=None)
