"""Names for EC numbers. The list is model-labelled; the number is the source's own."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path


def enzyme_name(numbers: Sequence[str]) -> str:
    """The first enzyme that is listed by name, or else the closest family of one."""
    for depth in (4, 3, 2, 1):
        for number in numbers:
            if name := _names().get(".".join(number.split(".")[:depth])):
                return name
    return ""


def is_listed(numbers: Sequence[str]) -> bool:
    """Whether it has a name of its own, and not only its family's."""
    return any(number.count(".") == 3 and number in _names() for number in numbers)


@cache
def _names() -> dict[str, str]:
    lines = Path(__file__).with_name("enzymes.txt").read_text("utf-8").splitlines()
    return dict(line.split(" ", 1) for line in lines if not line.startswith("#"))
