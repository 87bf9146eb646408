"""A job's composed config, resolved and checked."""

import pickle
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import cast

from hydra.core.hydra_config import HydraConfig
from hydra.core.utils import env_override
from omegaconf import DictConfig, OmegaConf

from nia.core.errors import InputError, require, unknown
from runner.config import schema
from runner.config.composer import Composed, storable
from runner.config.trees import Tree
from runner.results.privacy import without_credentials

_LABELLED = ("task", "dataset", "simulator", "preprocess", "nia", "cutoff", "prior", "reference")


@dataclass(frozen=True)
class JobConfig:
    config: Tree  # resolved
    labels: Tree  # chosen options, and swept values
    typed: Tree  # the other values that the command line set
    subdir: str
    environment: dict[str, str]
    pickled: bytes  # as Hydra composed it, in a tenth of the memory

    def for_hydra(self, folder: Path) -> DictConfig:
        """The config that a launcher is given, with the folders that were decided on."""
        config: DictConfig = pickle.loads(self.pickled)
        place(config, folder)
        config.hydra.sweep.subdir = _escaped(self.subdir)
        return config


def place(config: DictConfig, folder: Path) -> None:
    config.hydra.run.dir = config.hydra.sweep.dir = _escaped(str(folder))


def _escaped(text: str) -> str:
    return text.replace("${", "\\${")


def label_of(key: str) -> str:
    return "cutoff_rule" if key == "cutoff" else key  # `cutoff` is also a metric


def choices(config: DictConfig) -> Tree:
    chosen = config.hydra.runtime.choices
    return {label_of(group): str(chosen.get(group) or "none") for group in _LABELLED}


@contextmanager
def as_in_job(config: DictConfig) -> Iterator[None]:
    """Inside, `${hydra:...}` reads this config."""
    HydraConfig.instance().set_config(config)
    try:
        yield
    finally:
        HydraConfig.instance().cfg = None
        OmegaConf.set_readonly(config.hydra, False)


def job_config(
    composed: Composed, folder: Path, number: int | None, swept: Collection[str]
) -> JobConfig:
    """`number` is None for a single run."""
    config, subdir = composed.config, "."
    _refuse_foreign_id(config)
    place(config, folder)
    if number is not None:
        config.hydra.job.num = config.hydra.job.id = number
        with as_in_job(config):
            subdir = without_credentials(str(config.hydra.sweep.subdir))
    config.hydra.runtime.output_dir = _escaped(str((folder / subdir).absolute()))
    with as_in_job(config):
        environment = dict(config.hydra.job.env_set)
        with env_override(environment):
            tree = _checked(composed)
    labels, typed = choices(config), {}
    for override in composed.applied:
        key, value = override.get_key_element().lstrip("+~"), override.value()
        if isinstance(value, list | dict):
            value = override.get_value_element_as_str()
        if key in swept:
            labels[label_of(key)] = value
        elif not override.is_hydra_override():
            typed[label_of(key)] = value
    return JobConfig(tree, labels, typed, subdir, environment, pickle.dumps(storable(config)))


def _refuse_foreign_id(config: DictConfig) -> None:
    launcher = config.hydra.runtime.choices["hydra/launcher"]
    if launcher not in ("local", "basic"):
        tree = cast(Tree, OmegaConf.to_container(config))
        tree["hydra"] = tree["hydra"]["sweep"]
        require(
            "job.id}" not in str(tree),
            f"hydra.job.id is known only once {launcher} starts a job, and folders and options are "
            "settled before that. Use hydra.job.num.",
        )


def _checked(composed: Composed) -> Tree:
    config = composed.config
    task = OmegaConf.masked_copy(config, [str(key) for key in config if key != "hydra"])
    OmegaConf.copy_cache(config, task)
    for key in sorted(OmegaConf.missing_keys(task)):
        raise next(iter(composed.misses.values()), InputError(f"{key} is required: add {key}=..."))
    given = cast(Tree, OmegaConf.to_container(task, resolve=True))
    defaults = asdict(schema.Config())
    tree = defaults | given
    tree["tracking"] = defaults["tracking"] | (tree["tracking"] or {})
    for key in tree["tracking"].keys() - defaults["tracking"].keys():
        raise unknown("option", f"tracking.{key}", (f"tracking.{k}" for k in defaults["tracking"]))
    for group in ("task", "dataset", "nia", "cutoff"):
        require(tree[group], f"Every run needs a {group}: choose one with {group}=NAME.")
    seed = tree["seed"]
    require(isinstance(seed, int) and seed >= 0, f"seed must be 0 or more, not {seed}.")
    return tree
