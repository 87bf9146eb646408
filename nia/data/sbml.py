"""SBML documents, of which libSBML reads any but the deepest: those overflow its stack."""

from contextlib import suppress
from pathlib import Path
from typing import Any
from xml.parsers import expat

from nia.core.errors import require
from nia.data.unpack import unpacked

MAX_DEPTH = 1000


def read_sbml(path: Path) -> Any:
    import libsbml

    _require_shallow(path)
    return libsbml.readSBMLFromFile(str(path))


def _require_shallow(path: Path) -> None:
    """Each term of a sum or product counts as a level, which is how libSBML stores it."""
    parser, around, depth = expat.ParserCreate(), [("", 0)], 0

    def enter(name: str, _: object) -> None:
        nonlocal depth
        depth += around[-1][0].endswith("apply")
        around.append((name, depth))
        depth += 1
        require(
            depth <= MAX_DEPTH,
            f"{path.name} is nested over {MAX_DEPTH:,} deep in line {parser.CurrentLineNumber:,}. "
            "No model needs that: export it again, or split that formula.",
        )

    def leave(_: str) -> None:
        nonlocal depth
        depth = around.pop()[1]

    parser.StartElementHandler, parser.EndElementHandler = enter, leave
    with suppress(expat.ExpatError):  # libSBML says what is wrong
        parser.Parse(unpacked(path), True)
