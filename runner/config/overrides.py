"""Command-line words as Hydra's overrides. The grammar is Hydra's, but a path is taken as typed."""

import os
import re

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Override, Quote, QuotedString
from hydra.errors import HydraException

from nia.core.errors import InputError, require

_PLACES = ("hydra.run.dir", "hydra.sweep.dir", "tracking.uri")  # need not exist yet
_STRUCTURE = re.compile(r"[\[{]|(range|choice|glob|interval|sort|shuffle|tag|int|float)\(")


def parse(argument: str) -> Override:
    return OverridesParser.create().parse_override(argument)


def quoted(text: str) -> str:
    return QuotedString(text, Quote.single).with_quotes()


def as_typed(argument: str) -> str:
    """The argument, quoted if Hydra would refuse or misread the file name or text in it."""
    head, equals, text = argument.partition("=")
    key = head.lstrip("+~")
    require(
        key and (equals or head.startswith("~")),
        f"'{argument}' is neither a command nor an override such as nia=pearson. See nia --help.",
    )
    if head.startswith("tracking.tags."):  # any name is a tag, so it needs no +
        return as_typed(f"++{argument}")
    if text[:1] in ("'", '"') or text == "null":
        return argument
    parts = [text] if _is_path(text) else text.split(",")
    if all(map(_is_path, parts)):
        return f"{head}={','.join(map(_literal, parts))}"
    try:
        override = parse(argument)
    except HydraException as error:
        if key in _PLACES:
            return f"{head}={quoted(text)}"
        if _STRUCTURE.match(text) or not equals:
            raise InputError(
                f"Cannot read '{argument}' ({str(error).splitlines()[0]}). Close every bracket, "
                "and quote names that hold special characters: \"key=['a (b)',c]\". If it is a "
                "file, check that it exists."
            ) from None
        return f"{head}={_literal(text)}"  # text that the grammar has no place for, such as β or (
    if key in _PLACES and not isinstance(override.value(), str):
        return f"{head}={quoted(text)}"
    return argument


def _is_path(text: str) -> bool:
    # A bare word such as `1` or `null` keeps its type, even beside a file of that name.
    special = not text.replace(".", "").isalnum()
    return special and os.path.exists(os.path.expanduser(text))  # noqa: PTH110, PTH111 (never raise)


def _literal(text: str) -> str:
    """Quoted only where needed, since `override_dirname` repeats the spelling."""
    try:
        if "${" not in text and parse(f"key={text}").value() == text:
            return text
    except HydraException:
        pass
    return quoted(text.replace("${", "\\${"))
