"""A table of measurements, with all that is known about it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Annotated, Literal, Self

import pandas as pd

from nia.arrays import Array
from nia.errors import unknown
from nia.network import Network
from nia.notes import Note

Scale = Literal["raw", "log", "standardised"]
# An option of this type names a column that describes samples, which is then never a feature.
SampleColumn = Annotated[str, "sample column"]


@dataclass(frozen=True, eq=False)
class Dataset:
    """`values` is samples x features, float64, NaN where missing, with unique text labels.

    `samples` and `features` describe its rows and columns, and are kept aligned with them.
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

    def __post_init__(self) -> None:
        object.__setattr__(self, "samples", self.samples.reindex(self.values.index))
        object.__setattr__(self, "features", self.features.reindex(self.values.columns))

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self.values.columns)

    def noting(self, *notes: Note) -> Self:
        return replace(self, notes=self.notes + notes)

    def take(self, rows: Array) -> Self:
        """The samples at these positions, or under this mask."""
        return replace(self, values=self.values.iloc[rows])

    def select(self, features: Sequence[str]) -> Self:
        return replace(self, values=self.values[list(features)])

    def sample_column(self, name: str) -> pd.Series:
        if name not in self.samples:
            raise unknown("sample column", name, self.samples.columns)
        return self.samples[name]

    def feature_column(self, name: str) -> pd.Series:
        if name not in self.features:
            raise unknown("feature annotation", name, self.features.columns)
        return self.features[name]
