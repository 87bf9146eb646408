"""A job's config as objects."""

import json
from collections.abc import Mapping
from functools import cache
from typing import Any, cast

from nia.analysis import Task
from nia.analysis.assembly import Assembly, Inputs
from nia.core.dataset import Dataset
from nia.core.errors import NotApplicable, require
from nia.cutoff import Cutoff
from nia.data.cohorts import Cohorts
from nia.infer.method import as_method
from nia.study import Study
from runner.config.build import Builder

_SOURCE = ("dataset", "simulator")
_TREATMENT = ("measurement", "preprocess", "prior", "reference")


class Recipe:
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
        treatment = [self.config[group] for group in _TREATMENT]
        groups = [self.config["task"].get(key) for key in ("_target_", "group", "time", "visits")]
        return self.source_key + json.dumps([treatment, groups])

    def load(self) -> Dataset | Cohorts:
        """Read or simulate the samples."""
        source, simulator = self.parts["dataset"], self.parts["simulator"]
        if "sample_columns" in self.config["dataset"]:  # a reader, to be told what is no feature
            listed = self.config["dataset"]["sample_columns"]
            source = source(sample_columns=(*map(str, listed), *self.sample_columns))
        elif callable(source):
            source = source()
        if simulator and isinstance(source, Dataset | Mapping):
            raise NotApplicable("This dataset is measured, not a model: use simulator=none.")
        data = simulator(source) if simulator else source
        if isinstance(data, Mapping):
            return data
        if not isinstance(data, Dataset):
            raise NotApplicable("This dataset is a model: choose a simulator (see nia list).")
        return data.describing(self.sample_columns)

    @property
    def assembly(self) -> Assembly:
        parts, config = self.parts, self.config
        is_random, once = (
            any("seed" in (config[group] or {}) for group in _SOURCE),
            cache(self.load),
        )
        return Assembly(
            self.task,
            lambda seed: cast(Dataset, self._seeded(seed).load() if is_random else once()),
            lambda seed: (self if seed is None else self._seeded(seed)).parts["measurement"],
            parts["preprocess"],
            parts["prior"],
            parts["prior" if config["reference"] == config["prior"] else "reference"],
            config["seed"],
            self.metrics,
        )

    def study(self, inputs: Inputs) -> Study:
        return self.assembly.study(inputs, as_method(self.parts["nia"]), self.parts["cutoff"])

    def _seeded(self, seed: int) -> "Recipe":
        nodes = {group: self.config[group] or {} for group in (*_SOURCE, "measurement")}
        seeded = {group: node | {"seed": seed} for group, node in nodes.items() if "seed" in node}
        return Recipe(self.config | seeded)
