"""The typed top level of a config. `runner.config.build` types each component by its signature."""

from dataclasses import dataclass, field
from typing import Any

from hydra.core.config_store import ConfigStore
from omegaconf import OmegaConf

from runner.config.defaults import declared_default


@dataclass
class Tracking:
    uri: str | None = None
    experiment: str = "nia"
    tags: dict[str, str] = field(default_factory=dict)


@dataclass
class Config:
    task: Any = None
    dataset: Any = None
    simulator: Any = None
    measurement: Any = None
    preprocess: Any = None
    nia: Any = None
    cutoff: Any = None
    prior: Any = None
    reference: Any = None
    metrics: Any = None
    report: Any = None
    seed: int = 0
    fresh: bool = False
    objective: Any = None
    tracking: Tracking = field(default_factory=Tracking)


ConfigStore.instance().store(name="schema", node=Config)
OmegaConf.register_new_resolver("default", declared_default, replace=True)
