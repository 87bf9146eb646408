"""A user's own list of steps."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from nia.core.dataset import Dataset
from nia.core.errors import require
from nia.preprocess.presets import Options


@dataclass(frozen=True)
class Pipeline(Options):
    """Steps in order. An option that is set goes to those with a parameter of its name.

    The steps may be any plain functions, so only their signatures can tell what they take.
    """

    steps: Sequence[Callable[..., Dataset]]

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in self.given:
            require(
                any(name in inspect.signature(step).parameters for step in self.steps),
                f"{name} is set, but none of the steps takes it. Add the step that does "
                "(docs/reference/preprocessing.md lists them), or choose another preset.",
            )

    def __call__(self, data: Dataset) -> Dataset:
        for step in self.steps:
            wanted = inspect.signature(step).parameters
            data = step(data, **{name: v for name, v in self.given.items() if name in wanted})
        return data
