"""Errors that are the user's to fix. Each message names the cause and the remedy."""

import re
from collections.abc import Callable, Iterable
from difflib import get_close_matches

from nia.core.messages import Message, Option


class InputError(ValueError):
    """A file, option or value that cannot be used. The message names the cause and the remedy.

    Attributes
    ----------
    options
        The options that the message names, each with a `key` and a suggested `value`.

    Examples
    --------
    >>> try:
    ...     nia.infer_network(table, "mi")
    ... except nia.InputError as error:
    ...     print(error.options[-1].in_python)
    cutoff="top_k"
    """

    def __init__(self, message: str) -> None:
        self.message = Message(message)
        super().__init__(self.message)

    @property
    def options(self) -> tuple[Option, ...]:
        return self.message.options


class NotApplicable(InputError):  # a sweep skips such a job, where other errors fail it
    """Choices that are each valid but mean nothing together, such as pcor with n <= p."""


def require(condition: object, message: str) -> None:
    if not condition:
        raise InputError(message)


def listed(names: Iterable[object], most: int = 8) -> str:
    """Names for a message: 'a, b, c and 12 more'."""
    texts = [str(name) for name in names]
    rest = f" and {len(texts) - most} more" if len(texts) > most else ""
    return (", ".join(texts[:most]) or "none") + rest


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def unknown(
    kind: str, name: object, valid: Iterable[object], spell: Callable[[str], str] = str
) -> InputError:
    """The error for a misspelt name, with the nearest valid one."""
    choices = [str(choice) for choice in valid]
    folded = {choice.casefold(): choice for choice in choices}
    near = get_close_matches(str(name).casefold(), folded, n=1)
    hint = f" Did you mean '{spell(folded[near[0]])}'?" if near else ""
    every = listed(map(spell, choices), 30)
    return InputError(f"Unknown {kind} '{spell(str(name))}'.{hint} Choose from: {every}.")


def compiled(pattern: str, flags: int = 0) -> re.Pattern[str]:
    try:
        return re.compile(pattern, flags)
    except re.error as error:
        raise InputError(f"'{pattern}' is not a regular expression: {error}.") from None
