"""A table of measurements, with all that is known about it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Annotated, Literal, Self

import numpy as np
import pandas as pd

from nia.core.arrays import Array
from nia.core.design import Design, Term
from nia.core.errors import require, unknown
from nia.core.network import Network
from nia.core.notes import Note
from nia.core.quality import Quality

Scale = Literal["raw", "log", "standardised"]
# An option of this type names a column that describes samples, which is then never a feature.
SampleColumn = Annotated[str, "sample column"]
SOURCE_SCALE = "source_scale"  # the annotation that also tells a joined Dataset from any other
KIND = "feature_kind"  # the annotation of features that may be other things than compounds
# What the index of `values` is called if nia numbered the rows, or if pandas did.
ROW_NUMBERS, FRAME_INDEX = "row number", "DataFrame index"
IDS = "id"  # what options call the samples' ids, where no column holds them
JOIN = " | "  # between the names of features that were merged into one
BELOW_LIMIT, UNKNOWN, OUTLYING = 1, 2, 3  # why a cell is no plain measurement


@dataclass(frozen=True, eq=False)
class Subtracted:
    """What `residuals` took out. A covariate can be a trait too, whose test needs that back."""

    cells: pd.DataFrame  # to be added to the values
    logged: frozenset[str]  # the features whose sum is then a log level, which has ratios


@dataclass(frozen=True, eq=False)
class Dataset:
    """A table of measurements, with all that is known about it.

    Parameters
    ----------
    values
        Samples x features, float64, NaN where missing, with unique text labels.
    scale
        "raw", "log" (to base 2) or "standardised". Each preprocessing step keeps it up to date.
    samples, features
        Tables that describe the rows and the columns of `values`, kept aligned with them.
    subject
        The column of `samples` that says which rows come from one subject.
    notes
        What was read and done so far.
    design
        The subjects, batches, groups and covariates that preprocessing has declared.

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
    subject: str | None = None  # as stated; `design` also knows one that was recognised
    notes: tuple[Note, ...] = ()
    design: Design = field(default_factory=Design)
    unknown_base: bool = False  # of logs; all others are log2
    scale_doubt: str = ""  # why `scale` may be wrong, if the values could not settle it
    imputed: pd.DataFrame | None = None  # like `values`: 0, BELOW_LIMIT, UNKNOWN or OUTLYING
    # What normalising took from each sample, in log2. Each column is headed by its set of features.
    dilution: pd.DataFrame | None = None
    subtracted: Subtracted | None = None
    reference_file: Path | None = None  # known edges that lay beside a cohort's table
    quality: Quality | None = None
    organism: str = "human"  # any other turns the built-in reactions and pathways off
    atlas: Path | None = None  # in place of the public one
    atlas_without: tuple[str, ...] = ()  # its cohorts that share people with these samples

    def __post_init__(self) -> None:
        if self.values.columns.inferred_type not in ("string", "empty"):
            object.__setattr__(self, "values", self.values.rename(columns=str))
            object.__setattr__(self, "features", self.features.rename(index=str))
        ids, names, align = (
            self.values.index,
            self.values.columns,
            partial(object.__setattr__, self),
        )
        align("samples", self.samples.reindex(ids))
        align("features", self.features.reindex(names))
        stated = [Term.of(self.sample_column(self.subject), "subject")] if self.subject else []
        design = self.design.declaring(*stated)
        for term in design.terms:
            require(
                ids.equals(term.labels.index) or ids.isin(term.labels.index).all(),
                f"The samples' ids changed after '{term.name}' became part of the design. Rename "
                "samples with Dataset.renamed, or before any other step.",
            )
        align("design", design.take(ids))
        if self.imputed is not None:
            align("imputed", self.imputed.reindex(ids, columns=names, fill_value=0))
        if self.dilution is not None:
            align("dilution", self.dilution.reindex(ids, fill_value=0.0))
        if taken := self.subtracted:
            cells = taken.cells.reindex(ids, columns=names, fill_value=0.0)
            align("subtracted", replace(taken, cells=cells))

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self.values.columns.tolist())

    @property
    def scales(self) -> pd.Series:
        """Each feature's scale, which may differ between joined tables."""
        return self.features.get(SOURCE_SCALE, pd.Series(self.scale, self.values.columns))

    @property
    def kinds(self) -> pd.Series:
        """Each feature's: compound, protein, gene or taxon."""
        return self.features.get(KIND, pd.Series("compound", self.values.columns)).fillna(
            "compound"
        )

    @property
    def is_human(self) -> bool:
        return self.organism.strip().casefold() in ("human", "homo sapiens", "h. sapiens", "hsa")

    @property
    def sources(self) -> pd.Series | None:
        """Each feature's table, if several were joined."""
        return self.features["source"] if SOURCE_SCALE in self.features else None

    @property
    def normalised(self) -> tuple[frozenset[str], ...]:
        """The sets of features that were divided by one number."""
        return () if self.dilution is None else tuple(self.dilution.columns)

    def noting(self, *notes: Note) -> Self:
        return replace(self, notes=self.notes + notes)

    def declaring(self, *terms: Term) -> Self:
        return replace(self, design=self.design.declaring(*terms))

    def comparing(self, column: str | None) -> Self:
        """With the groups in this sample column under test, so that no step adjusts them away."""
        return self.declaring(Term.of(self.sample_column(column), "compared")) if column else self

    def take(self, rows: Array) -> Self:
        """The samples at these positions, or under this mask."""
        is_all = np.asarray(rows).dtype == bool and np.all(rows)  # which would be copied
        return self if is_all else replace(self, values=self.values.iloc[rows])

    def select(self, features: Sequence[str]) -> Self:
        return replace(self, values=self.values[list(features)])

    def renamed(self, ids: Sequence[str] | None = None, names: Sequence[str] | None = None) -> Self:
        """With other ids for all samples, or other names for all features."""
        rows = self.values.index if ids is None else pd.Index(ids, name=self.values.index.name)
        columns = self.values.columns if names is None else pd.Index(names)
        new, taken = dict(zip(self.names, columns, strict=True)), self.subtracted

        def cells(table: pd.DataFrame) -> pd.DataFrame:
            return table.set_axis(rows).set_axis(columns, axis=1)

        def named(features: frozenset[str]) -> frozenset[str]:
            return frozenset(new.get(name, name) for name in features)

        return replace(
            self,
            values=cells(self.values),
            samples=self.samples.set_axis(rows),
            features=self.features.set_axis(columns),
            design=self.design.renamed(rows),
            imputed=None if self.imputed is None else cells(self.imputed),
            dilution=None
            if self.dilution is None
            else self.dilution.set_axis(rows).rename(columns=named),
            subtracted=taken and Subtracted(cells(taken.cells), named(taken.logged)),
        )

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
