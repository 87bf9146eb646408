"""Text that names options, spelt for whoever reads it.

The source writes f"Set {option('dataset.scale', 'log')}." The message keeps that option as data, so
the command can show dataset.scale=log where Python users see scale="log".
"""

import json
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Self

_SLOT = "\0option\0"  # on both sides of an option, until its text becomes a Message
_YAML_CONSTANTS = ("null", "true", "false", "inf", "nan")
_IN_PYTHON = {  # choices that are not made by an argument of their name
    "task=pathways": "nia.analyse_pathways",
    "task=infer": "nia.infer_network",
    "task=dynamics": "nia.infer_dynamics",
    "task=benchmark": "nia.benchmark",
    "simulator=series": "nia.simulate.series",
    "task=replicate": "nia.replicate_network",
    "task=leaderboard": "nia.score_cohorts",
    "dataset=table": "nia.read",
    "dataset=joined": "nia.data.join",
    "dataset=aa": "nia.simulate.arachidonic_acid",
    "dataset=sbml": "nia.simulate.load_sbml",
    "simulator=time_course": "nia.simulate.time_course",
    "simulator=gaussian": "nia.simulate.gaussian.gaussian",
    "simulator=none": "the data as they are",
    "prior=difference": "nia.prior.difference",
    "prior=reactions": "nia.prior.from_reactions",
}
_ARGUMENTS = {
    "nia": "method",
    "dataset.paths": "data",
    "prior.path": "prior",
    "reference.path": "reference",
}
_CHOSEN_BY = {  # options that exist only once their group has this choice
    "dataset.paths": "dataset=cohorts",
    "prior.path": "prior=file",
    "reference.path": "reference=file",
}


@dataclass(frozen=True)
class Option:
    """An option that a message names, with the value that it suggests, if any."""

    key: str
    value: Any = None
    table: str | None = None  # the one of several tables that it is meant for

    @property
    def on_command_line(self) -> str:
        key = self.key
        if self.table is not None:
            key = f"+dataset.options.{self.table}.{key.removeprefix('dataset.')}"
        if self.value is None:
            return key
        return f"{_CHOSEN_BY.get(key, '')} {key}={_for_shell(self.value)}".lstrip()

    @property
    def in_python(self) -> str:
        if self.on_command_line in _IN_PYTHON:
            return _IN_PYTHON[self.on_command_line]
        name = _ARGUMENTS.get(self.key, self.key.split(".", 1)[-1])
        value = str(self.value) if isinstance(self.value, bool) else _json(self.value)
        if self.table is not None:
            value = "..." if self.value is None else value
            return f'options={{{_json(self.table)}: {{"{name}": {value}}}}}'
        return name if self.value is None else f"{name}={value}"


def option(key: str, value: object = None, table: str | None = None) -> str:
    """An option's place in the text of a note or an error."""
    return _SLOT + json.dumps([key, value, table]) + _SLOT


class Message(str):
    """Reads as Python users need it, and remembers its options for other readers."""

    parts: tuple[str | Option, ...]

    def __new__(cls, text: str) -> Self:
        if isinstance(text, cls):
            return text
        pieces = enumerate(text.split(_SLOT))
        parts = tuple(Option(*json.loads(piece)) if i % 2 else piece for i, piece in pieces)
        message = super().__new__(cls, _spelt(parts, lambda one: one.in_python))
        message.parts = parts
        return message

    @property
    def options(self) -> tuple[Option, ...]:
        return tuple(part for part in self.parts if isinstance(part, Option))

    @property
    def on_command_line(self) -> str:
        return _spelt(self.parts, lambda one: one.on_command_line)

    def quoted(self, table: str | None = None) -> str:
        """To stand in another message. Its options of reading may be meant for one `table`."""

        def place(one: Option) -> str:
            is_meant = table is not None and one.key.startswith("dataset.")
            return option(**vars(replace(one, table=table) if is_meant else one))

        return _spelt(self.parts, place)


def _spelt(parts: tuple[str | Option, ...], spell: Callable[[Option], str]) -> str:
    return "".join(spell(part) if isinstance(part, Option) else part for part in parts)


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _for_shell(value: object) -> str:
    """So that it passes both a shell and Hydra unchanged."""
    if isinstance(value, list):
        return f"[{','.join(map(_for_shell, value))}]"
    if not isinstance(value, str):
        return _json(value)
    is_plain = value.isascii() and value.replace(".", "_").isidentifier() and value[0] != "."
    if is_plain and value.lower() not in _YAML_CONSTANTS:
        return value
    return "'\"" + value.replace('"', '\\"').replace("${", "\\${").replace("'", "'\\''") + "\"'"
