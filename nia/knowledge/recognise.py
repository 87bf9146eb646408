"""What each feature of a table is, from its name and annotations."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from math import isnan, nan

import pandas as pd

from nia.core.dataset import Dataset
from nia.knowledge import identifiers
from nia.knowledge.acyls import oxylipin_in_shorthand, saturated_stem
from nia.knowledge.catalogue import catalogue
from nia.knowledge.compounds import Compound, same_but_for_stereo
from nia.knowledge.formulas import atoms, mass, written
from nia.knowledge.glycans import Glycan, is_distinctive, read_glycan
from nia.knowledge.lipids import Lipid, read_lipid, with_colons
from nia.knowledge.spelling import alternatives, plain_text, readings, undecorated
from nia.knowledge.synonyms import abbreviation, synonym

ENOUGH = 3  # features of a kind, for a table to be one of that kind
_SOUNDS_CHEMICAL = re.compile(
    r"[a-z]{3}(?:ine|ate|ose|ol|one|ide|in|an|cil|hyde|yl)(?![a-z\d])|ic[ ._]?acid", re.I
)
_BARE_CHAIN = re.compile(r"C\d{1,2}(?:[:.]\d)?(?:[-. ]?(?:OH|DC|M)|[ -]?\(?[nw]-?\d[ct]?\)?)*")
_CONJUGATES = {
    r"(.+?)[ -](?:\d+-)?(?:O-)?(?:mono)?sul(?:f|ph)ate": "O3S",
    r"(.+?)[ -]disul(?:f|ph)ate": "O6S2",
    r"(.+?)[ -](?:\d+-)?(?:[NO]-)?glucuronide": "C6H8O6",
    r"[NO]\d?-acetyl-?(.+)": "C2H2O",
    r"[NO]\d?-formyl-?(.+)": "CO",
    r"[NO]\d?-methyl-?(.+)": "CH2",
    r"(?:gamma|γ)-glutamyl-?(.+)": "C5H7NO3",
}
_LIPID_PATHWAYS = {
    "FA": "Fatty acid metabolism",
    "GL": "Glycerolipid metabolism",
    "GP": "Glycerophospholipid metabolism",
    "SP": "Sphingolipid metabolism",
    "ST": "Sterol metabolism",
}


@dataclass(frozen=True)
class Identity:
    """One feature. It may be both a compound and a lipid, as palmitate is."""

    matched_by: str = ""
    compound: Compound | None = None
    lipid: Lipid | None = None
    glycan: Glycan | None = None
    formula: str = ""  # the user's own, if there is one
    mass: float = nan  # the formula's, or else as annotated

    @property
    def _described(self) -> Lipid | Glycan | Compound | None:
        """Shorthand names a lipid, except for the acids and short carnitines, full of isomers."""
        if (lipid := self.lipid) and self.compound:
            isomers = lipid.kind == "FA" or (lipid.kind == "CAR" and lipid.total.carbons < 7)
            return self.compound if isomers else lipid
        return self.lipid or self.glycan or self.compound

    @property
    def name(self) -> str:
        return self._described.name if self._described else ""

    @property
    def key(self) -> str:
        """The same in every table, however it is spelt there. Empty if it is not recognised."""
        return self._described.key if isinstance(self._described, Compound) else self.name

    @property
    def kind(self) -> str:
        if self.lipid:
            return self.lipid.kind
        return "glycan" if self.glycan else "metabolite" if self.compound else ""

    @property
    def pathways(self) -> list[str]:
        if self.compound and self.compound.pathways:
            return self.compound.pathways
        if self.lipid and self.lipid.described.category in _LIPID_PATHWAYS:
            return [_LIPID_PATHWAYS[self.lipid.described.category]]
        return ["Glycan biosynthesis"] if self.glycan else []


_UNKNOWN = Identity()


def recognise(data: Dataset) -> dict[str, Identity]:
    """Each feature's identity. Ids in the annotations come first, then its name, then theirs."""
    features = data.features
    found = list(recognise_names(data.names))
    for names in identifiers.annotated_names(features):
        others = recognise_names(tuple(names))
        found = [own if own.matched_by else other for own, other in zip(found, others, strict=True)]
    annotated = zip(
        identifiers.annotated_ids(features),
        identifiers.annotated_formulas(features),
        identifiers.annotated_masses(features),
        strict=True,
    )
    identities = {}
    for name, identity, (ids, formula, weight) in zip(data.names, found, annotated, strict=True):
        identity = _with_ids(identity, ids)
        if (formula := formula or identity.formula) or not isnan(weight):
            identity = replace(identity, formula=formula, mass=mass(formula) if formula else weight)
        identities[name] = identity
    return identities


@lru_cache(maxsize=8)
def recognise_names(names: tuple[str, ...]) -> tuple[Identity, ...]:
    """The names of one table are read together, as the clear ones vouch for the short ones."""
    table = _Table(names)
    return tuple(map(table.identity, names))


def identity_table(identities: dict[str, Identity]) -> pd.DataFrame:
    """A row for each feature, without the columns that would be empty."""
    rows = [
        (one.name, one.key, one.formula, one.kind, "; ".join(one.pathways), one.matched_by)
        for one in identities.values()
    ]
    columns = ["compound", "compound_key", "formula", "class", "pathway", "matched_by"]
    table = pd.DataFrame(rows, list(identities), columns)
    return table.where(table != "").dropna(axis=1, how="all")


class _Table:
    """What kinds of name a table holds. No database is opened for a kind that it lacks."""

    def __init__(self, names: Sequence[str]) -> None:
        names = [undecorated(name) for name in names]
        glycans = [name for name in names if read_glycan(name) and is_distinctive(name)]
        self.has_glycans = len(glycans) >= ENOUGH
        spelt_out = sum(
            bool(_SOUNDS_CHEMICAL.search(name) or read_lipid(name) or oxylipin_in_shorthand(name))
            for name in names
        )
        shortened = sum(bool(abbreviation(name)) for name in names)
        # Among genes or anonymous features, a few names will look like anything.
        self.has_compounds = spelt_out >= min(ENOUGH, len(names) / 2)
        self.has_abbreviations = (self.has_compounds and 5 * spelt_out >= len(names)) or (
            shortened >= max(ENOUGH, len(names) / 3)
        )
        self.has_lipids_without_colons = (
            sum(":" not in name and bool(_lipid_without_colons(name)) for name in names) >= ENOUGH
            and any(re.search(r"\d\d[._]0", name) for name in names)  # a saturated one
        )
        self.bare_chains = _class_of_bare_chains(names)
        numbers = sorted(int(name[1:]) for name in names if re.fullmatch(r"C\d{5}", name))
        self.is_numbered = len(numbers) > 2 and numbers[-1] - numbers[0] < 1.5 * len(numbers)

    def identity(self, name: str) -> Identity:
        name = undecorated(name)
        found = _UNKNOWN if " | " in name else self._single(name)
        if not found.matched_by and len(parts := alternatives(name)) > 1:
            found = _either([self._single(undecorated(part)) for part in parts])
        return found if self.is_numbered else _with_ids(found, identifiers.compound_ids(name))

    def _single(self, name: str) -> Identity:
        if self.has_glycans and (glycan := read_glycan(name)):
            return Identity("glycan name", glycan=glycan, formula=glycan.formula)
        lipid = read_lipid(name)
        if not lipid and self.has_lipids_without_colons:
            lipid = _lipid_without_colons(name)
        if not lipid and self.bare_chains and (chain := _BARE_CHAIN.match(name)):
            lipid = _bare_lipid(self.bare_chains, chain[0], name[chain.end() :])
        if lipid and lipid.kind not in ("FA", "CAR", "SPB", "SPBP", "NAE"):
            return _identity("lipid name", None, lipid)
        how, compounds = self._compounds(name)
        if lipid:  # words and shorthand must agree
            compounds = [c for c in compounds if c.formula in ("", lipid.formula)]
        if len(compounds) == 1:
            return _identity(how, compounds[0], lipid)
        if lipid:
            return _identity("lipid name", None, lipid)
        if compounds:
            return _either([_identity(how, compound, None) for compound in compounds])
        return self._formula_only(name)

    def _formula_only(self, name: str) -> Identity:
        """For an unlisted oxylipin, or conjugate of a listed compound (thymol glucuronide)."""
        if (shorthand := oxylipin_in_shorthand(name)) and (lipid := read_lipid(shorthand)):
            return Identity("formula only", formula=lipid.formula)
        for pattern, added in _CONJUGATES.items():
            if found := re.fullmatch(pattern, name, re.I):
                formulas = {compound.formula for compound in self._compounds(found[1])[1]}
                if len(formulas) == 1 and all(formulas):
                    counts = Counter(atoms(formulas.pop())) + Counter(atoms(added))
                    return Identity("formula only", formula=written(counts))
        return _UNKNOWN

    def _compounds(self, name: str) -> tuple[str, list[Compound]]:
        if not (self.has_compounds or self.has_abbreviations):
            return "", []
        for reading in readings(name):
            if self.has_abbreviations and (meant := abbreviation(reading)):
                return "abbreviation", _listed(meant)
            if meant := synonym(reading):
                return "synonym", _listed(meant)
            if compounds := catalogue().named(reading):
                return "name", compounds
        for reading in readings(name):
            if compounds := catalogue().similar(reading):
                return "similar name", compounds
        return "", []


def _listed(meant: str) -> list[Compound]:
    compound = catalogue().by_id.get(meant)
    return [compound] if compound else catalogue().named(meant)


def _identity(how: str, compound: Compound | None, lipid: Lipid | None) -> Identity:
    """With whichever of the compound and the lipid follows from the other."""
    if compound and not lipid:
        lipids = (read_lipid(name) for _, name in compound.synonyms)
        lipid = next((x for x in lipids if x and compound.formula in ("", x.formula)), None)
    if lipid and not compound and (name := _only_compound(lipid)):
        compound = next(iter(catalogue().named(name)), None)
    formula = (lipid.formula if lipid else "") or (compound.formula if compound else "")
    return Identity(how, compound, lipid, formula=formula)


def _only_compound(lipid: Lipid) -> str | None:
    """The compound that shorthand stands for, where it leaves no double bond to place."""
    carbons, bonds, oxygens = lipid.total
    if lipid.kind in ("SPB", "SPBP") and (carbons, oxygens) == (18, 2) and bonds < 2:
        base = "sphingosine" if bonds else "sphinganine"
        return base if lipid.kind == "SPB" else f"{base} 1-phosphate"
    if bonds or oxygens:
        return None
    if lipid.kind == "CAR" and carbons not in (4, 5):
        return "acetylcarnitine" if carbons == 2 else f"{saturated_stem(carbons)}oylcarnitine"
    return f"{saturated_stem(carbons)}oate" if lipid.kind == "FA" and carbons > 5 else None


def _either(options: list[Identity]) -> Identity:
    """The one thing that all options are. Otherwise no more than the formula that they share."""
    if not any(option.matched_by for option in options):
        return _UNKNOWN
    if len({option.key for option in options}) == 1:
        return options[0]
    if len(lipids := {option.lipid for option in options}) == 1 and options[0].lipid:
        return Identity("lipid name", lipid=lipids.pop(), formula=options[0].formula)
    shared = len({option.formula for option in options}) == 1
    return Identity("ambiguous", formula=options[0].formula if shared else "")


def _with_ids(named: Identity, ids: list[str]) -> Identity:
    """Ids overrule a compound's name. A lipid's or glycan's name says more than its id."""
    if not ids or named.glycan or (named.lipid and not named.compound and named.kind != "FA"):
        return named
    found = {one.key: one for one in map(_by_id, reversed(ids)) if one.key}
    if named.key in found:
        return found[named.key]
    compounds = [one.compound for one in found.values() if one.compound]
    if named.compound and any(same_but_for_stereo(named.compound, c) for c in compounds):
        return named  # vendors often give the id of the D form, or of the racemate
    if compounds and all(same_but_for_stereo(compounds[0], other) for other in compounds):
        return max(found.values(), key=lambda one: one.compound.reactions if one.compound else 0)
    by_id = _either(list(found.values()))
    return by_id if by_id.key or not named.matched_by else named


def _by_id(identifier: str) -> Identity:
    compound, shorthand = catalogue().by_id.get(identifier), catalogue().lipids.get(identifier)
    lipid = read_lipid(shorthand) if shorthand else None
    if not lipid and not (compound and compound.formula):  # without a formula it is a class
        return _UNKNOWN
    if compound and not compound.reactions:  # HMDB's racemate of what the network has as L or S
        namesakes = catalogue().named(compound.name)
        compound = next((c for c in namesakes if same_but_for_stereo(c, compound)), compound)
    return _identity(identifiers.database_of(identifier), compound, lipid)


def _lipid_without_colons(name: str) -> Lipid | None:
    return read_lipid(with_colons(name))


def _class_of_bare_chains(names: Sequence[str]) -> str:
    """C16:1 is an acylcarnitine beside C0 and C5-DC, and a fatty acid beside C16:0."""
    chains = [found[0] for name in names if (found := _BARE_CHAIN.match(name))]
    if sum(bool(re.search(r"[:.]\d|OH|DC", chain)) for chain in chains) < ENOUGH - 1:
        return ""
    if {"C0", "C2"} & set(chains) or any(re.search("OH|DC", chain) for chain in chains):
        return "CAR"
    return "FA" if any(re.search(r"\d\d[:.]0|[nw]", chain) for chain in chains) else ""


def _bare_lipid(kind: str, chain: str, remark: str) -> Lipid | None:
    """Such as "C5:1-DC", perhaps with its full name in brackets."""
    if remark and not re.fullmatch(r" ?\([^:()]*\)?|[ _-]carnitines?", plain_text(remark), re.I):
        return None
    carbons, bonds, rest = re.findall(r"C(\d+)(?:[:.](\d))?(.*)", chain)[0]
    size = int(carbons) + ("M" in rest)
    groups = "".join(f"-{group}" for group in re.findall("OH|DC", rest))
    return read_lipid(f"{kind} {size}:{bonds or 0}{groups}")
