"""Small molecules, searched by name or id."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from nia.knowledge.spelling import Spelling, letters


@dataclass(eq=False, slots=True)
class Compound:
    """`key` is its KEGG id, or else its HMDB id, or else its id in the human network."""

    key: str
    name: str
    formula: str = ""
    ids: list[str] = field(default_factory=list)  # KEGG, HMDB, ChEBI, InChIKey, the network's
    synonyms: list[tuple[str, str]] = field(default_factory=list)  # each after its `letters`
    pathways: list[str] = field(default_factory=list)
    reactions: int = 0  # in the human network

    @property
    def skeleton(self) -> str:
        """The same for stereoisomers, where the structure is known."""
        return next((known[:14] for known in self.ids if known[14:15] == "-"), "")


class Catalogue:
    """`lipids` holds the shorthand of HMDB's lipids by id, as those are understood by rule."""

    def __init__(self, compounds: Iterable[Compound], lipids: dict[str, str]) -> None:
        self.lipids = lipids
        self.by_id: dict[str, Compound] = {}
        self._by_letters: dict[str, list[tuple[str, Compound]]] = defaultdict(list)
        for compound in compounds:
            self.by_id.update(dict.fromkeys(compound.ids, compound))
            for key, name in compound.synonyms if compound.formula else ():  # or it is a class
                self._by_letters[key].append((name, compound))

    def named(self, name: str) -> list[Compound]:
        """The compound of that name; several if the name is ambiguous.

        A name without L- or D- means the form that the body usually has.
        """
        asked, found = self._alike(name)
        found = [(listed, c) for listed, c in found if listed.places == asked.places]
        for part in ("atoms", "primes", "stereo") if asked.stereo else ("atoms", "primes"):
            same = [(x, c) for x, c in found if getattr(x, part) == getattr(asked, part)]
            found = same or found
        compounds = _distinct(compound for _, compound in found)
        # A compound's own name outweighs another's synonym, and a human compound any other.
        key = letters([name])[0]
        compounds = [c for c in compounds if c.synonyms[0][0] == key] or compounds
        if len({listed.atoms for listed, _ in found}) == 1:  # not N- or O-acetylserine
            compounds = [compound for compound in compounds if compound.reactions] or compounds
        return compounds

    def similar(self, name: str) -> list[Compound]:
        """Those whose names differ only in leaving positions out, as "indoxyl sulfate" does.

        More than one comes back if the catalogue knows of isomers.
        """
        asked, found = self._alike(name)
        fits = not asked.places or all(
            sorted(listed.places) == sorted(asked.places)
            or (not listed.places and listed.atoms in ((), asked.atoms))
            for listed, _ in found
        )
        is_long = len(letters([name])[0]) >= 8
        return _distinct(compound for _, compound in found) if fits and is_long else []

    def _alike(self, name: str) -> tuple[Spelling, list[tuple[Spelling, Compound]]]:
        asked = Spelling.of(name)
        found = [(Spelling.of(text), c) for text, c in self._by_letters.get(letters([name])[0], ())]
        return asked, [(listed, c) for listed, c in found if not _contradict(asked, listed)]


def _contradict(asked: Spelling, listed: Spelling) -> bool:
    opposites = [("l", "d"), ("r", "s"), ("cis", "trans"), ("e", "z"), ("cis", "e"), ("z", "trans")]
    only_asked, only_listed = asked.stereo - listed.stereo, listed.stereo - asked.stereo
    if asked.atoms and listed.atoms and set(asked.atoms) != set(listed.atoms):
        return True
    if asked.primes and "o" in asked.atoms and not (listed.primes or listed.atoms):
        return True  # 2'-O-methylguanosine is not 2-methylguanosine
    return 0 < asked.primes < listed.primes or any(
        a in only_asked and b in only_listed for pair in opposites for a, b in (pair, pair[::-1])
    )


def _distinct(found: Iterable[Compound]) -> list[Compound]:
    """One of each set of stereoisomers and repeats: the body's own, with the oldest id."""
    ranked = sorted(dict.fromkeys(found), key=lambda c: (not c.reactions, c.key))
    return [
        compound
        for i, compound in enumerate(ranked)
        if not any(same_but_for_stereo(compound, better) for better in ranked[:i])
    ]


def same_but_for_stereo(one: Compound, other: Compound) -> bool:
    if one.skeleton and one.skeleton == other.skeleton:
        return True
    if one.skeleton and other.skeleton and one.name.count("'") != other.name.count("'"):
        return False
    first, second = letters([one.name, other.name])
    return first == second and Spelling.of(one.name)[:2] == Spelling.of(other.name)[:2]
