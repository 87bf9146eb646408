"""The names of one table, read together: the clear ones vouch for the short ones."""

import re
from collections import Counter
from collections.abc import Sequence

from nia.core.dataset import JOIN
from nia.knowledge.acyls import oxylipin_in_shorthand
from nia.knowledge.catalogue import catalogue
from nia.knowledge.compounds import Compound
from nia.knowledge.formulas import atoms, written
from nia.knowledge.glycans import is_distinctive, read_glycan
from nia.knowledge.identity import UNKNOWN, Identity, completed, either
from nia.knowledge.lipids import Lipid, is_lipid_class, read_lipid, shared_sum, with_colons
from nia.knowledge.spelling import alternatives, readings, undecorated, with_brackets
from nia.knowledge.synonyms import abbreviation, synonym

ENOUGH = 3  # features of a kind, for a table to be one of that kind
_SOUNDS_CHEMICAL = re.compile(
    r"[a-z]{4}(?:ine|ate|ose|ol|one|ide|in|an|hyde|yl)(?![a-z\d])|ic[ ._]?acid", re.I
)
_BARE_CHAIN = re.compile(
    r"(?:C|(?=\d+:))(?P<carbons>\d{1,2})(?:[:._](?P<bonds>\d))?"
    r"(?P<marks>(?:[-._ ]?(?:OH|DC|M)|[ -]?\(?[nw]-?\d[ct]?\)?)*)"
    r"(?: ?\([^()]*\)|\.\.C\d.*)?"  # its full name, or an isobar
)
# With these, a fatty acid is not the usual member of its series.
_UNUSUAL_BONDS = re.compile(r"\d[te]\b|trans|elaid|conjugated|\dz,", re.I)
_CONJUGATES = {
    r"(.+?)[ -](?:\d+-)?(?:O-)?(?:mono)?sul(?:f|ph)ate": "O3S",
    r"(.+?)[ -]disul(?:f|ph)ate": "O6S2",
    r"(.+?)[ -](?:\d+-)?(?:[NO]-)?glucuronide": "C6H8O6",
    r"[NO]\d?-acetyl-?(.+)": "C2H2O",
    r"[NO]\d?-formyl-?(.+)": "CO",
    r"[NO]\d?-methyl-?(.+)": "CH2",
    r"(?:gamma|γ)-glutamyl-?(.+)": "C5H7NO3",
}


class Names:
    """What kinds of name a table holds. No database is opened for a kind that it lacks."""

    def __init__(self, names: Sequence[str]) -> None:
        names = [undecorated(name) for name in names]
        glycans = [name for name in names if read_glycan(name) and is_distinctive(name)]
        self.has_glycans = len(glycans) >= ENOUGH
        self.bare_chains = _class_of_bare_chains([name.partition(JOIN)[0] for name in names])
        mangled = [name for name in names if (n := with_colons(name)) != name and read_lipid(n)]
        # PC_1_2 is no lipid, and a table of lipids has some with long chains.
        self.lacks_colons = sum(bool(re.search(r"\d\d[._]\d", n)) for n in mangled) >= ENOUGH
        lipids = sum(bool(self._lipid(name) or oxylipin_in_shorthand(name)) for name in names)
        spelt_out = lipids + sum(bool(_SOUNDS_CHEMICAL.search(name)) for name in names)
        shortened = sum(bool(abbreviation(name)) for name in names)
        # Among thousands of genes, a few names will look like anything.
        self.has_compounds = spelt_out >= max(min(ENOUGH, len(names) / 2), len(names) / 500)
        self.has_abbreviations = (self.has_compounds and 5 * spelt_out >= len(names)) or (
            shortened >= max(ENOUGH, len(names) / 3)
        )
        self.has_any = bool(
            lipids or self.has_glycans or self.has_compounds or self.has_abbreviations
        )

    def identity(self, name: str) -> Identity:
        if not self.has_any:
            return UNKNOWN
        name = undecorated(name)
        found = UNKNOWN if JOIN in name else self._single(name)
        if not found.matched_by and (restored := with_brackets(name)) != name:
            return self._single(restored)
        if not found.matched_by and len(parts := alternatives(name)) > 1:
            options = [self._single(undecorated(part)) for part in parts]
            found = either(options)
            lipid = shared_sum(option.lipid for option in options)
            if not found.key and lipid and lipid.described.chains > 1:
                return completed("lipid name", None, lipid)
        return found

    def _lipid(self, name: str) -> Lipid | None:
        if self.bare_chains and (chain := _BARE_CHAIN.fullmatch(name)):
            marks = re.sub(r"[-._ ]?(OH|DC|M)", r"-\1", chain["marks"])
            return read_lipid(f"{self.bare_chains} {chain['carbons']}:{chain['bonds'] or 0}{marks}")
        return read_lipid(name) or (read_lipid(with_colons(name)) if self.lacks_colons else None)

    def _single(self, name: str) -> Identity:
        if self.has_glycans and (glycan := read_glycan(name)):
            return Identity("glycan name", glycan=glycan, formula=glycan.formula)
        lipid = self._lipid(name)
        if lipid and lipid.kind not in ("FA", "CAR", "SPB", "SPBP", "NAE"):
            return completed("lipid name", None, lipid)
        how, compounds = self._compounds(name)
        if lipid:  # words and shorthand must agree
            compounds = [c for c in compounds if c.formula in ("", lipid.formula)]
        if lipid and lipid.omega and len(compounds) != 1 and not _UNUSUAL_BONDS.search(name):
            meant = abbreviation(lipid.name)  # the series places all the double bonds
            how, compounds = "lipid name", _listed(meant) if meant else []
        if len(compounds) == 1:
            return completed(how, compounds[0], lipid)
        if lipid:
            return completed("lipid name", None, lipid)
        if compounds:
            return either([completed(how, compound, None) for compound in compounds])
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
        return UNKNOWN

    def _compounds(self, name: str) -> tuple[str, list[Compound]]:
        if not (self.has_compounds or self.has_abbreviations):
            return "", []
        ways = [reading for reading in readings(name) if not is_lipid_class(reading)]
        for reading in ways:
            if self.has_abbreviations and (meant := abbreviation(reading)):
                return "abbreviation", _listed(meant)
            if meant := synonym(reading):
                return "synonym", _listed(meant)
            if compounds := catalogue().named(reading):
                return "name", compounds
        for reading in ways:
            if compounds := catalogue().similar(reading):
                return "similar name", compounds
        return "", []


def _listed(meant: str) -> list[Compound]:
    compound = catalogue().by_id.get(meant)
    return [compound] if compound else catalogue().named(meant)


def _class_of_bare_chains(names: Sequence[str]) -> str:
    """C16:1 is an acylcarnitine beside C0 and C5-DC, and a fatty acid beside C16:0."""
    chains = [found for name in names if (found := _BARE_CHAIN.fullmatch(name))]
    marked = [chain for chain in chains if re.search("OH|DC", chain["marks"])]
    # C1_1, C1_2 and C2_1 are clusters or replicates: a panel of chains has long ones.
    long = [chain for chain in chains if chain["bonds"] and int(chain["carbons"]) >= 10]
    numbered = any(chain["carbons"] == "1" for chain in chains) and not marked
    if len(marked) + len(long) < ENOUGH - 1 or numbered:
        return ""
    if marked or any(chain["carbons"] in ("0", "2") and not chain["bonds"] for chain in chains):
        return "CAR"
    return "FA" if any(chain["bonds"] == "0" or chain["marks"] for chain in long) else ""
