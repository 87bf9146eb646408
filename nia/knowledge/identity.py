"""What one feature is."""

from dataclasses import dataclass
from math import nan

import pandas as pd

from nia.knowledge import formulas
from nia.knowledge.acyls import saturated_stem
from nia.knowledge.catalogue import catalogue
from nia.knowledge.compounds import Compound
from nia.knowledge.genes import Gene
from nia.knowledge.glycans import Glycan
from nia.knowledge.lipids import Lipid, read_lipid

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
    stated_mass: float = nan  # as annotated, which may be an ion's m/z
    gene: Gene | None = None
    is_human: bool = True  # so that the built-in reactions and pathways apply

    @property
    def reactant(self) -> str:
        """Its key in the built-in reactions, if they may speak of it."""
        return self.compound.key if self.compound and self.is_human else ""

    @property
    def mass(self) -> float:
        """The formula's, or else as annotated."""
        return formulas.mass(self.formula) if self.formula else self.stated_mass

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
        if self.compound and self.is_human and self.compound.pathways:
            return self.compound.pathways
        if self.lipid and self.lipid.described.category in _LIPID_PATHWAYS:
            return [_LIPID_PATHWAYS[self.lipid.described.category]]
        return ["Glycan biosynthesis"] if self.glycan else []


UNKNOWN = Identity()


def identity_table(identities: dict[str, Identity]) -> pd.DataFrame:
    """A row for each feature, without the columns that would be empty."""
    rows = [
        (one.name, one.key, one.formula, one.kind, "; ".join(one.pathways), one.matched_by)
        for one in identities.values()
    ]
    columns = ["compound", "compound_key", "formula", "class", "pathway", "matched_by"]
    table = pd.DataFrame(rows, list(identities), columns)
    return table.where(table != "").dropna(axis=1, how="all")


def completed(how: str, compound: Compound | None, lipid: Lipid | None) -> Identity:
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


def either(options: list[Identity]) -> Identity:
    """The one thing that all options are. Otherwise no more than the formula that they share."""
    if not any(option.matched_by for option in options):
        return UNKNOWN
    if len({option.key for option in options}) == 1:
        return options[0]
    if len(lipids := {option.lipid for option in options}) == 1 and options[0].lipid:
        return Identity("lipid name", lipid=lipids.pop(), formula=options[0].formula)
    shared = len({option.formula for option in options}) == 1
    return Identity("ambiguous", formula=options[0].formula if shared else "")
