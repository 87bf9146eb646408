"""R's .rds and .RData files."""

import warnings
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from nia.core.errors import InputError, listed, require
from nia.data.unpack import unpacked


def is_workspace(path: Path) -> bool:
    return path.suffix.lower() in (".rds", ".rdata", ".rda")


def workspace_object(path: Path, name: str) -> Any:
    """The object of this name, or the only one."""
    require(path.is_file(), f"There is no file {path}. Check the path.")
    objects = read_r(path)
    require(name in objects or len(objects) == 1, f"{path} has no '{name}', but {listed(objects)}.")
    return objects.get(name, next(iter(objects.values())))


def read_r(path: Path) -> dict[str, Any]:
    """A file's objects by name; the one object of an .rds has the file's stem for a name.

    Data frames and matrices become DataFrames, named lists dicts, and S4 objects namespaces.
    What has no Python form, such as a function, becomes None.
    """
    import rdata

    stored = unpacked(path)
    try:
        with warnings.catch_warnings(action="ignore"):  # about classes it has no constructor for
            content = _converter().convert(rdata.parser.parse_data(stored, extension=path.suffix))
    except Exception as error:  # the parser raises whatever a damaged file leads it into
        raise InputError(f"{path} is truncated or not an R data file ({error}).") from None
    objects = {path.stem: content} if path.suffix.lower() == ".rds" else content
    if not isinstance(objects, dict):
        raise InputError(f"{path} was written by saveRDS(): rename it to end in .rds.")
    return {str(name): as_frame(value) for name, value in objects.items()}


def as_frame(value: Any) -> Any:
    """A matrix as a DataFrame, and anything else as it is."""
    if isinstance(value, pd.DataFrame) or getattr(value, "ndim", 0) != 2:
        return value
    if isinstance(value, np.ndarray):  # a matrix without dimnames
        return pd.DataFrame(value).rename(columns=lambda j: f"V{j + 1}")
    return value.to_pandas().rename_axis(index=None, columns=None)


def vectors(columns: Mapping[str, Any]) -> dict[str, Any]:
    """The columns of an R table that are vectors, which a Surv or a list is not."""
    return {str(name): v for name, v in columns.items() if getattr(v, "ndim", 0) == 1}


def _converter() -> Any:
    """rdata's own gives up on the whole file at the first object that it cannot convert."""
    from rdata.conversion import DEFAULT_CLASS_MAP, SimpleConverter

    class Lenient(SimpleConverter):  # type: ignore[misc]
        def _convert_next(self, data: Any) -> Any:
            try:
                return super()._convert_next(data)
            except (AssertionError, LookupError, NotImplementedError, TypeError, ValueError):
                return None

    def frame(columns: Any, attributes: Any) -> Any:
        kept = vectors(columns) if isinstance(columns, Mapping) else columns
        return DEFAULT_CLASS_MAP["data.frame"](kept, attributes)

    def times(unit: str) -> Callable[[Any, Any], Any]:  # which would pass for measurements
        return lambda counts, _: pd.to_datetime(np.ma.filled(counts * 1.0, np.nan), unit=unit).array

    own = {"data.frame": frame, "Date": times("D"), "POSIXct": times("s")}
    return Lenient({**DEFAULT_CLASS_MAP, **own})
