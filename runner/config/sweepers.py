"""Any Hydra sweeper, with its batches of jobs handed to a function instead of a launcher."""

import copy
import math
from collections.abc import Callable, Sequence
from importlib.metadata import version
from tempfile import TemporaryDirectory
from typing import Any, cast

from hydra.core.config_loader import ConfigLoader
from hydra.core.config_store import ConfigStore
from hydra.core.override_parser.types import ChoiceSweep, Override, RangeSweep
from hydra.core.plugins import Plugins
from hydra.core.utils import JobReturn
from hydra.plugins.sweeper import Sweeper
from hydra.types import HydraContext
from omegaconf import DictConfig, OmegaConf, open_dict

from hydra_plugins.nia_launchers import Batch, Launch, Relay
from nia.core.errors import require
from nia.core.limits import MAX_REPEATS


class _Loader:
    """Hydra's loader, but for the configs of jobs."""

    def __init__(self, loader: ConfigLoader, job: Callable[[list[str]], DictConfig]) -> None:
        self.loader, self.job = loader, job

    def load_sweep_config(self, master_config: DictConfig, sweep_overrides: list[str]) -> Any:
        return self.job(sweep_overrides)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.loader, name)


def relayed(
    config: DictConfig,
    loader: ConfigLoader,
    job: Callable[[list[str]], DictConfig],
    launch: Launch,
    callbacks: Any = None,
) -> Sweeper:
    """The sweeper that `config` names. `job` composes a job's config from its overrides."""
    if config.hydra.sweeper.get("storage") and "optuna" in config.hydra.sweeper._target_:
        require(
            not version("optuna").startswith("2."),
            "hydra.sweeper.storage cannot work here: Hydra's sweeper needs Optuna 2, whose "
            "databases need SQLAlchemy 1, and MLflow needs SQLAlchemy 2. Leave it out. With "
            "hydra.sweeper.sampler.seed set, the same command resumes a search from its finished "
            "jobs.",
        )
    config = copy.deepcopy(config)
    with open_dict(config):
        config.hydra.launcher = {"_target_": f"{Relay.__module__}.{Relay.__name__}"}
    context = HydraContext(cast(ConfigLoader, _Loader(loader, job)), callbacks)
    return Plugins.instance().instantiate_sweeper(
        hydra_context=context, task_function=cast(Any, launch), config=config
    )


def is_basic(sweeper: DictConfig) -> bool:
    return bool(sweeper._target_ == _basic()._target_)


def check_size(axes: Sequence[Override]) -> None:
    """Refuse a grid of too many jobs, without listing them."""
    sizes = {axis.get_key_element(): _size(axis.value()) for axis in axes}
    largest = max(sizes, key=sizes.__getitem__, default="")
    require(
        (jobs := math.prod(sizes.values())) <= MAX_REPEATS,
        f"Give {largest} fewer values: a sweep has at most {MAX_REPEATS:,} jobs, not {jobs:,.0f}.",
    )


def _size(value: object) -> float:
    if isinstance(value, RangeSweep):
        span = (value.stop or 0) - (value.start or 0)
        return max(0, -(-span // value.step)) if value.step else math.inf
    return len(value.list) if isinstance(value, ChoiceSweep) else 1


def grid(arguments: Sequence[str], loader: ConfigLoader) -> list[list[str]]:
    """The overrides of each job, from a dry run of Hydra's basic sweeper."""
    jobs: list[list[str]] = []

    def note(batch: Batch, first: int) -> list[JobReturn]:
        jobs.extend(map(list, batch))
        return []

    with TemporaryDirectory() as scratch:  # it writes before it launches
        config = OmegaConf.create({"hydra": {"sweeper": _basic(), "sweep": {"dir": scratch}}})
        relayed(config, loader, lambda _: config, note).sweep(list(arguments))
    return jobs


def _basic() -> DictConfig:
    return ConfigStore.instance().load("hydra/sweeper/basic.yaml").node
