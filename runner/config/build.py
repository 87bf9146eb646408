"""From config nodes to objects.

A `_target_` that is a class is instantiated. One that is a function is applied to the node's
options, and called later with its data.
"""

import inspect
import logging
from collections.abc import Callable
from functools import partial
from typing import Any

from hydra.utils import get_object

from nia.core.arguments import built, checked, hints, sample_columns
from nia.core.errors import InputError, require
from nia.infer.method import Method, as_method

logging.getLogger("hydra.utils").setLevel(logging.CRITICAL)  # it logs what it also raises


class Builder:
    """Builds nodes, and remembers the targets and sample columns that they name."""

    def __init__(self) -> None:
        self.targets: list[Callable[..., Any]] = []
        self.sample_columns: list[str] = []

    def build(self, node: Any, where: str) -> Any:
        if isinstance(node, list):
            return [self.build(item, f"{where}.{i}") for i, item in enumerate(node)]
        if not isinstance(node, dict):
            return node
        options = {
            key: self.build(value, f"{where}.{key}")
            for key, value in node.items()
            if key not in ("_target_", "_partial_", "_convert_")
        }
        if "_target_" not in node:
            return options
        target = locate(node["_target_"], where)
        self.targets.append(target)
        is_class = inspect.isclass(target)
        require(
            node.get("_partial_", not is_class) != is_class,
            f"{where}._partial_ cannot be followed: a class is always instantiated, and a function "
            "is always called later with its data. Remove it.",
        )
        for name, value in options.items():
            if hints(target).get(name) is Method and callable(value):
                options[name] = as_method(value)
        if is_class:
            component = built(target, options, where)
        else:
            component = partial(target, **checked(target, options, where))
        self.sample_columns += sample_columns(target, options)
        return component

    def component(self, node: Any, where: str) -> Any:
        """A group's object, or None for its option `none`."""
        if not node:
            return None
        require(
            isinstance(node, dict) and "_target_" in node,
            f"{where} is set to {node!r}, with no _target_. Choose an option of the group: "
            f"{where}=NAME on the command line, or `override /{where}: NAME` under `defaults`.",
        )
        return self.build(node, where)


def locate(path: str, where: str) -> Callable[..., Any]:
    try:
        target: Callable[..., Any] = get_object(path)
    except (ImportError, ValueError) as error:
        cause = error.__cause__ or error
        raise InputError(
            f"{where}._target_: cannot load '{path}' ({cause}). Name it as "
            "module.function, with the module installed, in the working folder or in --config-dir."
        ) from None
    require(callable(target), f"{where}._target_: '{path}' is neither a class nor a function.")
    return target
