"""A job that has been checked, and the data that it is to be given."""

import pickle
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd
from hydra.core.utils import env_override

from nia.core.dataset import Dataset
from nia.core.errors import NotApplicable
from nia.core.limits import MAX_FEATURES
from nia.core.notes import Note
from nia.core.parallel import stage
from nia.study import Inputs
from runner.config.jobs import JobConfig
from runner.config.recipe import Recipe
from runner.execute.job import load_inputs
from runner.results.privacy import SampleIds
from runner.results.provenance import Fingerprints
from runner.results.record import Record, atomic, digest


@dataclass
class Plan:
    job: JobConfig
    recipe: Recipe
    fingerprint: str
    inputs: dict[str, str]  # checksums
    earlier: Record | None = None  # a whole result of this very job
    # The Pantry fills in the rest.
    dataset: dict[str, Any] = field(default_factory=dict)
    prepared: Path = Path()
    refusal: Exception | None = None
    is_read: bool = False  # whether its options have been held against its data

    @classmethod
    def of(cls, job: JobConfig, fingerprints: Fingerprints) -> "Plan":
        """Checks every option, and neither reads data nor writes."""
        recipe = Recipe(job.config)
        fingerprint = fingerprints.of(job.config, recipe.targets)
        return cls(job, recipe, fingerprint, fingerprints.inputs(job.config))


class Pantry:
    """Reads or simulates each dataset once for all its jobs, and keeps it in `folder`."""

    def __init__(self, folder: Path, tell: Callable[[Sequence[Note]], None]) -> None:
        """`tell` is given what was noted about the user's data, as soon as it is known."""
        self.folder, self.tell = folder, tell
        self.ids = SampleIds()
        self._described: dict[str, dict[str, Any]] = {}
        self._errors: dict[str, Exception] = {}
        # Only the latest of each stays in memory.
        self._sources: dict[str, Dataset] = {}
        self._inputs: dict[str, Inputs] = {}

    def supply(self, plans: Sequence[Plan]) -> None:
        """Data that cannot be read fail their own jobs. An impossible value stops the sweep."""
        for plan in sorted(plans, key=lambda plan: plan.recipe.inputs_key):
            with env_override(plan.job.environment):
                self._supply(plan)

    def release(self) -> None:
        self._sources, self._inputs = {}, {}

    def _supply(self, plan: Plan) -> None:
        recipe = plan.recipe
        if plan.earlier and plan.earlier.simulated:
            plan.dataset, plan.is_read = plan.earlier.dataset, True
            return
        plan.prepared = self.folder / digest(recipe.inputs_key)
        try:
            if error := self._errors.get(recipe.inputs_key):
                raise error
            if recipe.source_key not in self._described:  # even to reuse a job: it has the ids
                self._source(recipe)
            plan.dataset = self._described[recipe.source_key]
            inputs = None if plan.earlier else self._prepared(recipe, plan.prepared)
        except Exception as error:
            self._errors[recipe.inputs_key] = error
            plan.refusal = None if plan.earlier else error
            return
        plan.is_read = True
        try:
            if inputs:
                recipe.task.check(recipe.study(inputs))
        except NotApplicable as error:
            plan.refusal = error

    def _source(self, recipe: Recipe) -> Dataset:
        key = recipe.source_key
        if key not in self._sources:
            self.release()
            with stage("Loading the data"):
                self._sources[key] = data = recipe.load()
                self._described[key] = _description(data)
                self.ids |= SampleIds.read_from(data)
            self._tell_of(data)
        return self._sources[key]

    def _prepared(self, recipe: Recipe, path: Path) -> Inputs:
        key = recipe.inputs_key
        if key not in self._inputs:
            if path.exists():
                inputs = load_inputs(path)
            else:
                data = self._source(recipe)
                with stage("Preprocessing"):
                    inputs = recipe.prepare(data)
                self._tell_of(inputs.data)
                with atomic(path) as partial, partial.open("wb") as file:
                    pickle.dump(inputs, file, protocol=5)  # which copies no array
            self._inputs = {key: inputs}
        return self._inputs[key]

    def _tell_of(self, data: Dataset) -> None:
        if not data.simulated:
            self.tell([self.ids.hide_note(note.on_command_line()) for note in data.notes])


def _description(data: Dataset) -> dict[str, Any]:
    n, p = data.values.shape
    table = data.values.T if p > MAX_FEATURES else data.values  # pandas goes column by column
    rows = pd.util.hash_pandas_object(table, index=False).tolist()
    shape = {"n_samples": n, "n_features": p}
    return {"name": data.name, "digest": digest([data.names, rows])[:16]} | shape
