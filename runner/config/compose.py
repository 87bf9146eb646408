"""From a command line to the resolved config of every job."""

import copy
import itertools
import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

import hydra
import yaml
from hydra.errors import HydraException, MissingConfigException
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf, open_dict
from omegaconf.errors import OmegaConfBaseException

from nia.core.errors import InputError, require, unknown
from runner.config import catalogue, schema
from runner.config.overrides import Override, parse, spell

Tree = dict[str, Any]
_LABELLED = ("task", "dataset", "simulator", "preprocess", "nia", "cutoff", "prior", "reference")
_LABEL = {"cutoff": "cutoff_rule"}  # `cutoff` is also a metric


@dataclass(frozen=True)
class JobConfig:
    config: Tree
    labels: Tree
    overrides: list[str]  # give this job as a single run


@dataclass(frozen=True)
class Request:
    """One run, or one sweep."""

    jobs: list[JobConfig]
    is_sweep: bool
    experiment: str | None
    folder: Path | None
    launcher_name: str
    launcher: Tree


def compose(arguments: Sequence[str], folders: Sequence[Path], multirun: bool) -> list[Request]:
    """One Request for each experiment named, since each may declare a sweep of its own."""
    axes = {axis[0].key: axis for axis in map(_axis, arguments)}
    experiments = axes.pop("experiment", None)
    composer = _Composer(folders)
    with _plain_errors(), hydra.initialize_config_dir(str(catalogue.BUILT_IN), version_base="1.3"):
        requests = [
            composer.request(chosen | axes, multirun)
            for chosen in ([{"experiment": [e]} for e in experiments] if experiments else [{}])
        ]
    require(
        len(requests) == 1 or not any(request.folder for request in requests),
        "Each experiment needs a folder of its own: run them one by one, or leave the folder out.",
    )
    return requests


def _axis(argument: str) -> list[Override]:
    axis = parse(argument)
    require(axis, f"'{argument}' sweeps over nothing.")
    return axis


class _Composer:
    """Hydra composes the groups, once for each choice; values are then set on a copy."""

    def __init__(self, folders: Sequence[Path]) -> None:
        self.options = catalogue.options(folders)
        self.search = f"hydra.searchpath={spell([f'file://{f.resolve()}' for f in folders])}"
        self.composed: dict[tuple[str, ...], tuple[DictConfig, DictConfig]] = {}

    def request(self, axes: dict[str, list[Override]], multirun: bool) -> Request:
        _, settings = self._groups([axis[0] for axis in axes.values()])
        declared = {
            axis[0].key: axis
            for axis in (_axis(f"{k}={v}") for k, v in (settings.sweeper.params or {}).items())
        }
        is_sweep = multirun or settings.mode == RunMode.MULTIRUN or bool(declared)
        axes = declared | axes
        swept = [key for key, axis in axes.items() if len(axis) > 1]
        if swept and not is_sweep:
            raise InputError(
                f"{swept[0]} has several values. Add -m to sweep over them. If it is one value, "
                "such as a file name with a comma, check that the file exists or quote it."
            )
        jobs: dict[str, JobConfig] = {}
        misses: dict[str, InputError] = {}
        used: set[str] = set()
        for overrides in itertools.product(*axes.values()):
            job = self._job(overrides, {*swept, *declared}, used, misses)
            jobs.setdefault(json.dumps([job.config, job.labels], default=str), job)
        # In a sweep an option applies to the jobs that have it, so only one that none has is wrong.
        for key, miss in misses.items():
            if key not in used:
                raise miss
        first, other = (
            (settings.sweep, settings.run) if is_sweep else (settings.run, settings.sweep)
        )
        folder = first.dir or other.dir
        return Request(
            list(jobs.values()),
            is_sweep,
            settings.runtime.choices.get("experiment"),
            Path(folder).expanduser() if folder else None,
            settings.runtime.choices["hydra/launcher"],
            cast(Tree, OmegaConf.to_container(settings.launcher)),
        )

    def _is_hydras(self, override: Override) -> bool:
        return override.key in self.options or override.key.startswith(("hydra.", "hydra/"))

    def _groups(self, overrides: Sequence[Override]) -> tuple[DictConfig, DictConfig]:
        """The config that the chosen groups give, and Hydra's own settings."""
        chosen = []
        for override in filter(self._is_hydras, overrides):
            if override.key in self.options:
                valid = self.options[override.key]
                if override.value not in list(valid):
                    raise unknown(override.key, override.value, valid)
                require(
                    override.key != "experiment" or catalogue.is_global(valid[override.value]),
                    f"{valid[override.value]} must start with the line: # @package _global_",
                )
                override = Override("", override.key, override.value)
            chosen.append(str(override))
        key = tuple(chosen)
        if key not in self.composed:
            config = hydra.compose("config", [self.search, *chosen], return_hydra_config=True)
            settings = config.hydra
            with open_dict(config):
                del config["hydra"]
            self.composed[key] = config, settings
        return self.composed[key]

    def _job(
        self,
        overrides: Sequence[Override],
        labelled: set[str],
        used: set[str],
        misses: dict[str, InputError],
    ) -> JobConfig:
        shared, settings = self._groups(overrides)
        config = copy.deepcopy(shared)
        choices = settings.runtime.choices
        labels = {_LABEL.get(group, group): choices[group] for group in _LABELLED}
        applied = []
        for override in overrides:
            if not self._is_hydras(override) and (miss := _apply(config, override)):
                misses[override.key] = miss
                continue
            used.add(override.key)
            if override.key in labelled:
                simple = not isinstance(override.value, list | dict)
                label = _LABEL.get(override.key, override.key)
                labels[label] = override.value if simple else spell(override.value)
            if not override.key.startswith("hydra"):
                applied.append(str(override))
        for key in sorted(OmegaConf.missing_keys(config)):
            raise next(iter(misses.values()), InputError(f"{key} is required: add {key}=..."))
        tree = cast(Tree, OmegaConf.to_container(config, resolve=True))
        require(tree["seed"] >= 0, f"seed must be 0 or more, not {tree['seed']}.")
        return JobConfig(tree, labels, applied)


def _apply(config: DictConfig, override: Override) -> InputError | None:
    """Set or delete one value. Returns the error if the config has no such key."""
    parts = override.key.split(".")
    node: Any = config
    for depth, part in enumerate(parts):
        if isinstance(node, DictConfig):
            keys = [str(key) for key in node]
        else:
            keys = [str(i) for i in range(len(node))] if OmegaConf.is_list(node) else []
        if part not in keys:
            if "+" in override.prefix and depth and parts[0] != "tracking":
                break
            prefix = "".join(f"{parent}." for parent in parts[:depth])
            valid = [prefix + key for key in keys if not key.startswith("_")]
            if not depth:
                valid = [*schema.Config.__annotations__, "experiment"]
            return unknown("option", prefix + part, valid)
        if depth < len(parts) - 1:
            node = OmegaConf.select(node, part)
    if override.prefix == "~":
        with open_dict(config):
            del node[parts[-1] if isinstance(node, DictConfig) else int(parts[-1])]
    else:
        OmegaConf.update(config, override.key, override.value, force_add=True)
    return None


@contextmanager
def _plain_errors() -> Iterator[None]:
    try:
        yield
    except MissingConfigException as error:
        remedy = f"Choose from: {', '.join(error.options or [])}."
        if "submitit" in (error.missing_cfg_file or ""):
            remedy += ' The submitit launchers need the SLURM extra: pip install ".[slurm]".'
        raise InputError(f"{str(error).splitlines()[0]}. {remedy}") from None
    except yaml.YAMLError as error:
        raise InputError(f"A config file is not valid YAML: {error}") from None
    except (HydraException, OmegaConfBaseException) as error:
        # OmegaConf appends indented lines about its own types.
        lines = [line for line in str(error).splitlines() if line and not line.startswith(" ")]
        text, key = " ".join(lines[:2]), getattr(error, "full_key", None)
        raise InputError(f"{key}: {text}" if key else text) from None
