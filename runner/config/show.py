"""Hydra's commands that only print: --cfg, --info, --hydra-help and shell completion."""

import os
import sys
from collections.abc import Sequence
from typing import Any

import hydra
import yaml
from hydra.core.utils import env_override
from omegaconf import Container, DictConfig, OmegaConf

from nia.core.errors import require
from runner.config.composer import Sources, plain_errors, storable
from runner.config.jobs import as_in_job
from runner.results.privacy import without_credentials


def config_text(config: DictConfig, part: str, package: str | None, resolve: bool) -> str:
    """As Hydra's --cfg, but with the values of `${default:}`, and without credentials."""
    shown = [str(key) for key in config if part == "all" or (key == "hydra") == (part == "hydra")]
    package = None if package == "_global_" else package
    with plain_errors(), as_in_job(storable(config)):
        node: Any = OmegaConf.masked_copy(config, shown)
        if package:
            node = OmegaConf.select(config, package) if package.split(".")[0] in shown else None
            require(node is not None, f"--package {package} is not in this config.")
        if not isinstance(node, Container):
            return str(without_credentials(node))
        if part == "hydra" and not package:
            node = config.hydra
        tree: Any = without_credentials(OmegaConf.to_container(node, resolve=resolve))
    if part == "hydra" and not package:
        tree = {"hydra": {k: v for k, v in tree.items() if k not in ("help", "hydra_help")}}
    header = f"# @package {package}\n" if package else ""
    return header + str(yaml.safe_dump(tree, sort_keys=False, allow_unicode=True)).rstrip()


def ask_hydra(arguments: Sequence[str], sources: Sources) -> None:
    """Let a stock Hydra app over our configs answer a command that runs no job."""
    app = hydra.main(os.fspath(sources.path.absolute()), sources.name, version_base="1.3")
    before, sys.argv = sys.argv, [sys.argv[0], *arguments]
    try:
        with plain_errors(), sources.searched(), env_override({"HYDRA_FULL_ERROR": "1"}):
            app(lambda config: None)()
    except SystemExit as stop:  # as after its help
        if stop.code:
            raise
    finally:
        sys.argv = before
