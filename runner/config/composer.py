"""Hydra's composition of one job's config."""

import copy
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, ClassVar

import hydra
import yaml
from hydra.core.config_search_path import ConfigSearchPath
from hydra.core.global_hydra import GlobalHydra
from hydra.core.override_parser.types import Override, OverrideType
from hydra.core.plugins import Plugins
from hydra.errors import HydraException, MissingConfigException
from hydra.plugins.search_path_plugin import SearchPathPlugin
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from nia.core.errors import InputError, require, unknown
from runner.config import catalogue, schema
from runner.config.defaults import PLACEHOLDER
from runner.config.overrides import parse
from runner.config.trees import at, leaves
from runner.results.privacy import without_credentials

_EXTRAS = {"submitit": "slurm", "optuna": "optuna"}


@dataclass(frozen=True)
class Sources:
    """Where configs come from: --config-dir, --config-path and --config-name."""

    folders: Sequence[Path] = ()
    path: Path = catalogue.BUILT_IN
    name: str = "config"

    @contextmanager
    def searched(self) -> Iterator[None]:
        """A Hydra that starts inside this block searches the folders too."""
        Plugins.instance().register(_ConfigDirs)
        _ConfigDirs.folders = self.folders
        try:
            yield
        finally:
            _ConfigDirs.folders = ()


class _ConfigDirs(SearchPathPlugin):
    folders: ClassVar[Sequence[Path]] = ()

    def manipulate_search_path(self, search_path: ConfigSearchPath) -> None:
        for folder in self.folders:
            search_path.append("command-line", f"file://{folder.absolute()}")


@dataclass(frozen=True)
class Composed:
    config: DictConfig  # with its `hydra` node
    applied: list[Override]
    misses: dict[str, InputError]  # the overrides left out, since this config lacks their keys


class Composer:
    def __init__(self, sources: Sources) -> None:
        self.name = sources.name
        self.experiments = catalogue.options(sources.folders)["experiment"]
        path = str(sources.path.absolute())
        with sources.searched(), hydra.initialize_config_dir(path, "nia", version_base="1.3"):
            self.loader = GlobalHydra.instance().config_loader()
        self.parse = cache(parse)
        self._load = lru_cache(256)(self._load_anew)
        self._has_options = cache(self._find_options)

    def is_group(self, override: Override, others: Sequence[Override]) -> bool:
        search = tuple(line(o) for o in others if o.key_or_group == "hydra.searchpath")
        key = override.key_or_group
        is_mapping = isinstance(override.value(), dict)
        return not is_mapping and "." not in key and self._has_options(key, search)

    def compose(self, arguments: Sequence[str]) -> Composed:
        overrides = list(map(self.parse, arguments))
        choices = [o for o in overrides if o.is_hydra_override() or self.is_group(o, overrides)]
        chosen = self._load(tuple(map(line, choices)))
        values: list[Override] = []
        misses = {}
        for override in (o for o in overrides if o not in choices):
            if miss := _miss(chosen, override, values):
                misses[override.key_or_group] = miss
            else:
                values.append(override)
        applied = [o for o in overrides if o in choices or o in values]
        if all(map(_is_plain, values)):
            config = _with_values(chosen, values, applied)
        else:
            config = copy.deepcopy(self._load(tuple(map(line, applied))))
        _fill_defaults(config)
        return Composed(config, applied, misses)

    def _find_options(self, group: str, search: tuple[str, ...]) -> bool:
        name = self.name if search or self.name != "config" else None  # it may set a search path
        return bool(self.loader.get_group_options(group, None, name, list(search)))

    def _load_anew(self, lines: tuple[str, ...]) -> DictConfig:
        overrides = list(map(self.parse, lines))
        for override in overrides:
            path = self.experiments.get(str(override.value()))
            if path and override.key_or_group == "experiment":
                header = f"{path} must start with the line: # @package _global_"
                require(catalogue.is_global(path), header)
        try:
            return self.loader.load_configuration(self.name, list(lines), RunMode.RUN)
        except MissingConfigException as error:
            group, _, name = (error.missing_cfg_file or "").rpartition("/")
            problem = unknown(group, name, error.options) if error.options else error
            text = str(problem).splitlines()[0]
            for plugin, extra in _EXTRAS.items():
                if plugin in name:
                    text += f' {name} needs an extra: pip install ".[{extra}]".'
            raise InputError(text) from None


def line(override: Override) -> str:
    return str(override.input_line)


def _is_plain(override: Override) -> bool:
    is_mapping = isinstance(override.value(), dict)
    return override.type is OverrideType.CHANGE and not override.package and not is_mapping


def _miss(config: DictConfig, override: Override, earlier: Sequence[Override]) -> InputError | None:
    """The error if the override changes or deletes a key that this config lacks."""
    parts = override.key_or_group.split(".")
    added = [o.key_or_group.split(".") for o in earlier if not _is_plain(o)]
    if override.is_add() or override.is_force_add():
        return None
    if any(all(map(str.__eq__, parts, other)) for other in added):  # Hydra will know
        return None
    node: Any = config
    for depth, part in enumerate(parts):
        if isinstance(node, DictConfig):
            keys = [str(key) for key in node]
        else:
            keys = [str(i) for i in range(len(node))] if OmegaConf.is_list(node) else []
        if part not in keys:
            prefix = "".join(f"{parent}." for parent in parts[:depth])
            valid = [prefix + key for key in keys if not key.startswith("_")]
            if not depth:
                valid = [*schema.Config.__annotations__, "experiment"]
            return unknown("option", prefix + part, valid)
        if depth < len(parts) - 1:
            node = OmegaConf.select(node, part)
        elif override.is_delete() and OmegaConf.is_dict(node) and OmegaConf.is_missing(node, part):
            raise InputError(f"{override.key_or_group} is required, and cannot be deleted.")
    return None


def _with_values(
    chosen: DictConfig, values: Sequence[Override], applied: Sequence[Override]
) -> DictConfig:
    """What Hydra would compose, without reading every file again for each job of a grid."""
    config = copy.deepcopy(chosen)
    for override in values:
        OmegaConf.update(config, override.key_or_group, override.value())
    task = [o for o in applied if not o.is_hydra_override()]
    config.hydra.overrides.task = list(map(line, task))
    style = config.hydra.job.config.override_dirname
    named = sorted(line(o) for o in task if o.key_or_group not in style.exclude_keys)
    config.hydra.job.override_dirname = style.item_sep.join(named).replace("=", style.kv_sep)
    return config


def _fill_defaults(config: DictConfig) -> None:
    """So that a shown or stored config says which value was used."""
    for keys, value in leaves(OmegaConf.to_container(config)):
        if value == PLACEHOLDER:
            at(config, keys[:-1])[keys[-1]] = at(config, keys)


def storable(config: DictConfig, in_use: Sequence[str] = ()) -> DictConfig:
    """The config without credentials, in place, since Hydra and its plug-ins write it to disk.

    `in_use` names the nodes under `hydra` that must keep theirs to work.
    """
    for keys, value in leaves(OmegaConf.to_container(config)):
        if keys[:3] == ("hydra", "job", "env_set") or (keys[0] == "hydra" and keys[1] in in_use):
            continue
        if isinstance(value, str) and (safe := without_credentials(value)) != value:
            at(config, keys[:-1])[keys[-1]] = safe
    return config


@contextmanager
def plain_errors() -> Iterator[None]:
    try:
        yield
    except yaml.YAMLError as error:
        raise InputError(f"A config file is not valid YAML: {error}") from None
    except (HydraException, OmegaConfBaseException) as error:
        cause = error.__cause__ if isinstance(error.__cause__, OmegaConfBaseException) else ""
        # OmegaConf appends indented lines about its own types.
        lines = [text for text in f"{error}\n{cause}".splitlines() if text[:1].strip()]
        text, key = " ".join(list(dict.fromkeys(lines))[:3]), getattr(error, "full_key", None)
        raise InputError(f"{key}: {text}" if key else text) from None
    except InputError:
        raise
    except ValueError as error:  # Hydra's complaint about a group's value, such as nia=null
        raise InputError(f"{error}.") from None
