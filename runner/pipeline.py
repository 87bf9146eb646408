"""A job's config as objects, and the way from its source to the data that its task is given."""

import inspect
import json
from dataclasses import dataclass
from typing import Any

from nia.cutoff import Cutoff
from nia.dataset import Dataset
from nia.errors import NotApplicable, require
from nia.infer.method import as_method
from nia.network import Network
from nia.study import Study
from runner.build import Builder
from runner.tasks.base import Task

_SOURCE = ("dataset", "simulator")
_TREATMENT = ("measurement", "preprocess", "prior", "reference")


@dataclass(frozen=True, eq=False)
class Inputs:
    """What jobs share when they differ only in task, NIA or cutoff."""

    data: Dataset
    prior: Network | None
    reference: Network | None


class Pipeline:
    """Building one checks every option, and reads no data."""

    def __init__(self, config: dict[str, Any]) -> None:
        builder = Builder()
        self.config = config
        self.parts = {
            group: builder.component(config[group], group)
            for group in ("task", "nia", "cutoff", *_SOURCE, *_TREATMENT)
        }
        self.metrics = [
            builder.component(node, f"metrics.{name}")
            for name, node in (config["metrics"] or {}).items()
            if node
        ]
        self.targets = builder.targets
        self.sample_columns = tuple(dict.fromkeys(builder.sample_columns))
        self.task: Task = self.parts["task"]
        for group, kind in [("task", Task), ("cutoff", Cutoff)]:
            require(
                isinstance(self.parts[group], kind),
                f"{group}._target_ must name a subclass of {kind.__module__}.{kind.__name__}.",
            )

    @property
    def source_key(self) -> str:
        """Equal for jobs that read or simulate the same samples."""
        return json.dumps([[self.config[group] for group in _SOURCE], self.sample_columns])

    @property
    def inputs_key(self) -> str:
        return self.source_key + json.dumps([self.config[group] for group in _TREATMENT])

    def load(self) -> Dataset:
        """Read or simulate the samples."""
        source, simulator = self.parts["dataset"], self.parts["simulator"]
        if callable(source):
            wanted = "named_columns" in inspect.signature(source).parameters
            source = source(named_columns=self.sample_columns) if wanted else source()
        if simulator and isinstance(source, Dataset):
            raise NotApplicable("This dataset is measured, not a model: use simulator=none.")
        data = simulator(source) if simulator else source
        if not isinstance(data, Dataset):
            raise NotApplicable("This dataset is a model: choose a simulator (see nia list).")
        return data

    def prepare(self, data: Dataset) -> Inputs:
        for stage in (self.parts["measurement"], self.parts["preprocess"]):
            data = stage(data) if stage else data
        prior = self.parts["prior"] and self.parts["prior"](data)
        if self.config["reference"] == self.config["prior"]:
            return Inputs(data, prior, prior)
        return Inputs(data, prior, self.parts["reference"] and self.parts["reference"](data))

    def study(self, inputs: Inputs) -> Study:
        return Study(
            inputs.data,
            as_method(self.parts["nia"]),
            self.parts["cutoff"],
            inputs.prior,
            inputs.reference,
            self.metrics,
            self.config["seed"],
        )
