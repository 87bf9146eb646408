"""Command-line overrides in Hydra's grammar, except that a path is taken as typed."""

import os
from dataclasses import dataclass
from typing import Any

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Override as Parsed
from hydra.errors import HydraException

from nia.core.errors import InputError, require

_TEXT_KEYS = ("hydra.run.dir", "hydra.sweep.dir", "tracking.uri", "tracking.experiment")


@dataclass(frozen=True)
class Override:
    """`key=value`, or one of several values of a sweep. The prefix is '', '+', '++' or '~'."""

    prefix: str
    key: str
    value: Any

    def __str__(self) -> str:
        return self.prefix + self.key + ("" if self.prefix == "~" else f"={spell(self.value)}")


def spell(value: Any) -> str:
    """A value as Hydra's grammar reads it back."""
    if isinstance(value, list):
        return f"[{','.join(map(spell, value))}]"
    if isinstance(value, dict):
        return "{" + ",".join(f"{key}:{spell(item)}" for key, item in value.items()) + "}"
    if isinstance(value, str):
        plain = value.isascii() and value.isidentifier()
        reserved = value.lower() in ("true", "false", "null", "inf", "nan")
        return value if plain and not reserved else "'" + value.replace("'", "\\'") + "'"
    return "null" if value is None else str(value)


def parse(argument: str) -> list[Override]:
    """One Override for each value that the argument sweeps over."""
    head, equals, text = argument.partition("=")
    key = head.lstrip("+~")
    prefix = head.removesuffix(key)
    require(
        key and (equals or prefix == "~"),
        f"'{argument}' is neither a command nor an override such as nia=pearson. See nia --help.",
    )
    quoted = text[:1] in ("'", '"') or text == "null"
    if not quoted and (key in _TEXT_KEYS or _is_path(text)):
        values: list[Any] = [text if key in _TEXT_KEYS else _literal(text)]
    elif "," in text and all(map(_is_path, text.split(","))):
        values = [_literal(part) for part in text.split(",")]
    else:
        try:
            values = _values(OverridesParser.create().parse_override(argument))
        except HydraException as error:
            if text.startswith(("[", "{", "range(", "choice(")) and not key.endswith("path"):
                raise InputError(
                    f"Cannot read '{argument}' ({str(error).splitlines()[0]}). Close every "
                    "bracket, and quote names that hold special characters: \"key=['a (b)',c]\"."
                ) from None
            values = [_literal(text)]  # text that the grammar has no place for, such as β or (
    return [Override(prefix, key, value) for value in values]


def _values(parsed: Parsed) -> list[Any]:
    if not parsed.is_sweep_override():
        return [parsed.value()]
    require(
        parsed.is_choice_sweep() or parsed.is_range_sweep(),
        f"Cannot sweep '{parsed.input_line}'. List the values, or use range(start,stop,step).",
    )
    return [Parsed._convert_value(value) for value in parsed.sweep_iterator()]


def _is_path(text: str) -> bool:
    # A bare word such as `1` or `null` keeps its type, even beside a file of that name.
    special = not text.replace(".", "").isalnum()
    return special and os.path.exists(os.path.expanduser(text))  # noqa: PTH110, PTH111 (never raise)


def _literal(text: str) -> str:
    return text.replace("${", "\\${")
