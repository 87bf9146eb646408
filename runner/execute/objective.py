"""Checks on `objective`, the metric that a job returns to a sweeper."""

from collections.abc import Sequence
from typing import Any

from omegaconf import DictConfig, OmegaConf

from nia.core.directions import less_is_better
from nia.core.errors import require, unknown
from runner.results.ranking import MORE_IS_BETTER, objectives
from runner.results.record import Record


def directions(sweeper: DictConfig, config: dict[str, Any]) -> list[str]:
    """Which way a sweeper with a `direction`, such as Optuna's, drives each objective."""
    if (given := sweeper.get("direction")) is None:
        return []
    ways = [
        str(getattr(way, "name", way)) for way in (given if OmegaConf.is_list(given) else [given])
    ]
    names = objectives(config)
    require(
        len(names) == len(ways),
        f"The sweeper has {len(ways)} direction(s), and objective names {len(names)} metric(s). "
        "Name what it is to tune, such as objective=aupr.",
    )
    for name, way in zip(names, ways, strict=True):
        right = (
            "maximize" if name in MORE_IS_BETTER else "minimize" if less_is_better(name) else way
        )
        require(
            way == right,
            f"hydra.sweeper.direction={way} would look for the worst {name}. Set it to {right}.",
        )
    return ways


def check_measured(config: dict[str, Any], jobs: Sequence[Record]) -> bool:
    """Which metrics a task gives is known only once a job has run. Returns whether one has."""
    measured = dict.fromkeys(name for job in jobs for name in job.metrics)
    for name in objectives(config):
        if measured and name not in measured:
            raise unknown("objective", name, measured)
    return bool(measured)
