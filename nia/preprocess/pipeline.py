"""An ordered list of steps, and the choice of one by the data's scale."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

from nia.dataset import Dataset, SampleColumn
from nia.errors import require
from nia.notes import Note
from nia.preprocess.impute import Negatives


@dataclass(frozen=True, kw_only=True)
class Options:
    """Each that is set goes to the steps with a parameter of its name."""

    covariates: tuple[SampleColumn, ...] = ()
    categorical: tuple[SampleColumn, ...] = ()
    batch: SampleColumn | None = None
    replicates: SampleColumn | None = None
    max_features: int | None = None
    max_feature_missing: float | None = None
    max_sample_missing: float | None = None
    controls: str | None = None
    negatives: Negatives | None = None
    groups: str | None = None

    def __post_init__(self) -> None:
        require(self.max_features is None or self.max_features > 1, "max_features must be above 1.")
        for name in ("max_feature_missing", "max_sample_missing"):
            require(0 <= (getattr(self, name) or 0) <= 1, f"{name} must be between 0 and 1.")

    @property
    def given(self) -> dict[str, Any]:
        values = {field.name: getattr(self, field.name) for field in fields(Options)}
        return {name: value for name, value in values.items() if value not in (None, ())}


@dataclass(frozen=True)
class Pipeline(Options):
    steps: Sequence[Callable[..., Dataset]]

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in self.given:
            require(
                self.takes(name),
                f"{name} is set, but none of the steps takes it. Add the step that does "
                "(docs/preprocessing.md lists them), or choose another preset.",
            )

    def takes(self, option: str) -> bool:
        return any(option in inspect.signature(step).parameters for step in self.steps)

    def __call__(self, data: Dataset) -> Dataset:
        for step in self.steps:
            wanted = inspect.signature(step).parameters
            data = step(data, **{name: v for name, v in self.given.items() if name in wanted})
        return data


@dataclass(frozen=True)
class Auto(Options):
    """Raw intensities share their sample's dilution, which would pass for a dense network."""

    raw: Pipeline
    other: Pipeline

    def __call__(self, data: Dataset) -> Dataset:
        if data.scale == "raw":
            chosen = self.raw
            text = "Raw values are normalised and logged; preprocess=basic leaves them as they are."
        else:
            chosen = self.other
            text = f"The scale is {data.scale}, so values are neither normalised nor logged."
        used = {name: value for name, value in self.given.items() if chosen.takes(name)}
        unused = [
            Note(f"preprocess.{name} does not apply on the {data.scale} scale.", warning=True)
            for name in self.given
            if name not in used
        ]
        return replace(chosen, **used)(data.noting(Note(text), *unused))
