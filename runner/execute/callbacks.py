"""`hydra.callbacks`. Hydra's own list of them is private, so this one stands in its place."""

import logging
import sys
from collections.abc import Sequence
from typing import Any

from hydra.utils import instantiate
from omegaconf import DictConfig


def search_modules(folders: Sequence[str]) -> None:
    """Let a user's `_target_` be found in these folders, after everything installed."""
    sys.path += [folder for folder in folders if folder not in sys.path]


class _ModulePath:
    """Unpickling one gives a worker the folders that this process searches for modules."""

    def __reduce__(self) -> tuple[Any, ...]:
        return search_modules, (list(sys.path),)


class Callbacks:
    def __init__(self, config: DictConfig, is_read: bool) -> None:
        """`is_read` says whether a sweeper, or the end of a single run, is given a job's return."""
        self.path = _ModulePath()  # first, since the callbacks' own classes may need it
        self.each = [instantiate(node) for node in config.hydra.callbacks.values()]
        self.is_read = is_read or bool(self.each)

    def notify(self, event: str, **details: Any) -> None:
        """As in Hydra, ends go in reverse order, and a callback's error stops nothing."""
        for callback in reversed(self.each) if event.endswith("_end") else self.each:
            try:
                getattr(callback, event)(**details)
            except Exception as error:
                name = f"{type(callback).__name__}.{event}"
                logging.getLogger("hydra").warning("Callback %s raised %r", name, error)

    def on_job_start(self, **details: Any) -> None:
        self.notify("on_job_start", **details)

    def on_job_end(self, **details: Any) -> None:
        self.notify("on_job_end", **details)
        if not self.is_read:  # a large grid would otherwise hold two configs for each job
            details["job_return"].cfg = details["job_return"].hydra_cfg = None
