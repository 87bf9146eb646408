"""Common names and abbreviations that the databases lack. The list is model-labelled."""

from functools import cache
from pathlib import Path

from nia.knowledge.spelling import Spelling, amino_acid, letters, plain_text

_Key = tuple[str, tuple[str, ...], tuple[str, ...], frozenset[str]]


def abbreviation(name: str) -> str | None:
    """The compound's name or id. Capitals count: Met is methionine, and MET a gene."""
    name, listed = plain_text(name), _listed("abbreviations")
    if name.islower() and len(name) > 2:  # a table that was put into lower case
        capitals = _compact(name).upper()
        return amino_acid(name) or listed.get(capitals) or listed.get(name[0] + capitals[1:])
    return (name.istitle() and amino_acid(name)) or listed.get(_compact(name))


def synonym(name: str) -> str | None:
    """The compound's name or id."""
    return _synonyms().get(_key(letters([name])[0], name))


def _key(its_letters: str, name: str) -> _Key:
    spelling = Spelling.of(name)
    return its_letters, spelling.places, spelling.atoms, spelling.stereo - {"l"}


def _compact(name: str) -> str:
    return "".join(filter(str.isalnum, name))


@cache
def _listed(file: str) -> dict[str, str]:
    """Each line is a compound's name or id, then its other names, separated by bars."""
    lines = Path(__file__).with_name(f"{file}.txt").read_text("utf-8").splitlines()
    rows = [line.split("|") for line in lines if not line.startswith("#")]
    tidy = _compact if file == "abbreviations" else str
    return {tidy(name): meant for meant, *names in rows for name in names}


@cache
def _synonyms() -> dict[_Key, str]:
    listed = _listed("synonyms")
    keys = map(_key, letters(list(listed)), listed)
    return dict(zip(keys, listed.values(), strict=True))
