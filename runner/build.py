"""From config nodes to objects, with every option checked against its target's signature.

A `_target_` that is a class is instantiated. One that is a function is applied to the node's
options, and called later with its data.
"""

import inspect
import logging
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any, get_args, get_type_hints

from hydra.utils import get_object
from pydantic import ConfigDict, TypeAdapter, ValidationError

from nia.dataset import SampleColumn
from nia.errors import InputError, require, unknown
from nia.infer.method import Method, as_method

_RULES = ConfigDict(arbitrary_types_allowed=True, extra="forbid", coerce_numbers_to_str=True)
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
        target = _locate(node["_target_"], where)
        self.targets.append(target)
        options = self._checked(target, options, where)
        if not inspect.isclass(target):
            return partial(target, **options)
        try:
            return target(**options)
        except InputError as error:
            named = str(error).split()[0] in options
            raise type(error)(f"{where}{'.' if named else ': '}{error}") from None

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

    def _checked(
        self, target: Callable[..., Any], options: dict[str, Any], where: str
    ) -> dict[str, Any]:
        parameters = inspect.signature(target).parameters
        open_ended = any(p.kind is p.VAR_KEYWORD for p in parameters.values())
        for name in options:
            if name not in parameters and not open_ended:
                raise unknown("option", f"{where}.{name}", (f"{where}.{p}" for p in parameters))
        for name, parameter in parameters.items():
            variadic = parameter.kind in (parameter.VAR_KEYWORD, parameter.VAR_POSITIONAL)
            if inspect.isclass(target) and parameter.default is parameter.empty and not variadic:
                require(name in options, f"{where}.{name} is required.")
        hints = _hints(target)
        checked = {
            name: _convert(value, hints[name], f"{where}.{name}") if name in hints else value
            for name, value in options.items()
        }
        for name, value in checked.items():
            if value and _names_column(hints.get(name)):
                self.sample_columns += [value] if isinstance(value, str) else list(value)
        return checked


def _locate(path: str, where: str) -> Callable[..., Any]:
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


@cache
def _hints(target: Callable[..., Any]) -> dict[str, Any]:
    try:
        owner = target.__init__ if inspect.isclass(target) else target
        return get_type_hints(owner, include_extras=True)
    except (NameError, TypeError):  # a user's annotations need not resolve
        return {}


@cache
def _adapter(hint: Any) -> TypeAdapter[Any]:
    return TypeAdapter(tuple[hint], config=_RULES)  # a bare dataclass would refuse the rules


def _convert(value: Any, hint: Any, where: str) -> Any:
    if hint is Method and callable(value):
        return as_method(value)
    try:
        (converted,) = _adapter(hint).validate_python((value,))
    except ValidationError as error:
        problem = error.errors()[0]
        inside = "".join(f".{part}" for part in problem["loc"][1:] if str(part).isidentifier())
        advice = ""
        if isinstance(problem["input"], bool):
            advice = " YAML reads NO, yes, on and off as true or false: put such a name in quotes."
        elif problem["type"] in ("tuple_type", "list_type", "sequence_str"):
            advice = f" Write a list in brackets: {where}=[a,b]."
        message = problem["msg"].removeprefix("Value error, ").rstrip(".")
        raise InputError(
            f"{where}{inside}: {message} (got {problem['input']!r}).{advice}"
        ) from None
    return converted.expanduser() if isinstance(converted, Path) else converted


def _names_column(hint: Any) -> bool:
    return hint == SampleColumn or any(map(_names_column, get_args(hint)))
