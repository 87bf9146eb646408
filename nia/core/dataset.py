"""A table of measurements, with all that is known about it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Annotated, Literal, Self

import numpy as np
import pandas as pd

from nia.core.arrays import Array
from nia.core.errors import unknown
from nia.core.network import Network
from nia.core.notes import Note

Scale = Literal["raw", "log", "standardised"]
# An option of this type names a column that describes samples, which is then never a feature.
SampleColumn = Annotated[str, "sample column"]
SOURCE_SCALE = "source_scale"  # the annotation that also tells a joined Dataset from any other
JOIN = " | "  # between the names of features that were merged into one
SMALLEST_GROUP = 3  # of samples that can be compared
BELOW_LIMIT, UNKNOWN, OUTLYING = 1, 2, 3  # why a cell is no plain measurement


@dataclass(frozen=True, eq=False)
class Dataset:
    """A table of measurements, with all that is known about it.

    Parameters
    ----------
    values
        Samples x features, float64, NaN where missing, with unique text labels.
    scale
        "raw", "log" or "standardised". Each preprocessing step keeps it up to date.
    samples, features
        Tables that describe the rows and the columns of `values`, kept aligned with them.
    subject
        The column of `samples` that says which rows come from one subject.
    notes
        What was read and done so far.

    Examples
    --------
    >>> data = nia.Dataset(table, scale="log")
    >>> data.select(["a", "b"]).values.shape
    (200, 2)
    """

    values: pd.DataFrame
    scale: Scale = "raw"
    name: str = "table"
    samples: pd.DataFrame = field(default_factory=pd.DataFrame)
    features: pd.DataFrame = field(default_factory=pd.DataFrame)
    simulated: bool = False
    network: Network | None = None  # the true network, where a model made the data
    subject: str | None = None  # a column of `samples`; resampling keeps its rows together
    lost_df: int = 0  # degrees of freedom spent on covariates
    notes: tuple[Note, ...] = ()
    compared: str | None = None  # the column of groups to be compared; never adjusted away
    scale_doubt: str = ""  # why `scale` may be wrong, if the values could not settle it
    opposition: float = 0.0  # how far below 0 normalising may have moved a correlation
    # The default preset leaves these to `Samples.seen_by`, so that `values` keep their levels.
    design: pd.DataFrame = field(default_factory=pd.DataFrame)  # numbers to adjust for
    adjusted_for: tuple[str, ...] = ()  # the sample columns behind `design`
    batch: str | None = None  # the one of them that holds batches
    by_rank: bool = False
    imputed: pd.DataFrame | None = None  # like `values`: 0, BELOW_LIMIT, UNKNOWN or OUTLYING
    # Where covariates were subtracted from `values`: the data before, with those as its `design`.
    unadjusted: "Dataset | None" = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "samples", self.samples.reindex(self.values.index))
        object.__setattr__(self, "features", self.features.reindex(self.values.columns))
        object.__setattr__(self, "design", self.design.reindex(self.values.index))
        if self.imputed is not None:
            marks = self.imputed.reindex(
                self.values.index, columns=self.values.columns, fill_value=0
            )
            object.__setattr__(self, "imputed", marks)

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self.values.columns.tolist())

    @property
    def scales(self) -> pd.Series:
        """Each feature's scale, which may differ between joined tables."""
        return self.features.get(SOURCE_SCALE, pd.Series(self.scale, self.values.columns))

    def noting(self, *notes: Note) -> Self:
        return replace(self, notes=self.notes + notes)

    def take(self, rows: Array) -> Self:
        """The samples at these positions, or under this mask."""
        return replace(self, values=self.values.iloc[rows])

    def select(self, features: Sequence[str]) -> Self:
        return replace(self, values=self.values[list(features)])

    def describing(self, columns: Sequence[str]) -> Self:
        """With those of `columns` that were read as features moved to `samples`."""
        moved = [name for name in dict.fromkeys(columns) if name in self.values]
        if not moved:
            return self
        samples = self.samples.assign(**self.values[moved])
        return replace(self, values=self.values.drop(columns=moved), samples=samples)

    def by_name(self, table: pd.DataFrame) -> Array:
        """A new array of `values`, or of a table like it, with features in name order."""
        columns = table.columns.get_indexer(sorted(self.names))
        cells: Array = np.ascontiguousarray(table.to_numpy().take(columns, axis=1))
        return cells

    def sample_column(self, name: str) -> pd.Series:
        if name not in self.samples:
            raise unknown("sample column", name, self.samples.columns)
        return self.samples[name]

    def feature_column(self, name: str) -> pd.Series:
        if name not in self.features:
            raise unknown("feature annotation", name, self.features.columns)
        return self.features[name]
