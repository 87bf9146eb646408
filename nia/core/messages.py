"""Text that names options, spelt for whoever reads it.

The source writes an option in backticks, as the command line takes it: `dataset.scale=log`.
Python users then see scale="log".
"""

import re
from dataclasses import dataclass
from typing import Self

_GROUPS = "task|dataset|simulator|measurement|preprocess|nia|cutoff|prior|reference"
_MARKED = re.compile(rf"`((?:{_GROUPS})(?:\.[\w.]+)?)(?:=([^`]*))?`")
_CONSTANTS = {"null": "None", "true": "True", "false": "False"}
_IN_PYTHON = {  # choices that are made by calling a function
    "task=pathways": "nia.analyse_pathways",
    "dataset=table": "nia.read",
    "dataset=aa": "nia.simulate.arachidonic_acid",
    "dataset=sbml": "nia.simulate.load_sbml",
    "simulator=time_course": "nia.simulate.time_course",
    "simulator=none": "the data as they are",
    "prior=difference": "nia.prior.difference",
    "prior=file prior.path=FILE": "prior=FILE",
    "reference=file reference.path=FILE": "reference=FILE",
}


@dataclass(frozen=True)
class Option:
    """An option that a message names, with the value that it suggests, if any."""

    key: str
    value: str | None = None

    @property
    def on_command_line(self) -> str:
        return self.key if self.value is None else f"{self.key}={self.value}"

    @property
    def in_python(self) -> str:
        if self.on_command_line in _IN_PYTHON:
            return _IN_PYTHON[self.on_command_line]
        name = "method" if self.key == "nia" else self.key.split(".", 1)[-1]
        return name if self.value is None else f"{name}={_literal(self.value)}"


class Message(str):
    """Reads as Python users need it, and remembers its options for other readers."""

    template: str  # with its backticks; use this to quote one message in another

    def __new__(cls, template: str) -> Self:
        if isinstance(template, cls):
            return template
        spelt = _MARKED.sub(lambda found: Option(*found.groups()).in_python, template)
        message = super().__new__(cls, spelt)
        message.template = template
        return message

    @property
    def options(self) -> tuple[Option, ...]:
        return tuple(Option(*found.groups()) for found in _MARKED.finditer(self.template))

    @property
    def on_command_line(self) -> str:
        return _MARKED.sub(lambda found: found[0].strip("`"), self.template)


def _literal(value: str) -> str:
    if value.startswith("["):
        return f"[{', '.join(_literal(item) for item in value[1:-1].split(',') if item)}]"
    if value in ("FILE", "COLUMN") or re.fullmatch(r"-?[\d.]+(e-?\d+)?", value):
        return value
    return _CONSTANTS.get(value) or '"' + value.strip("'\"") + '"'
