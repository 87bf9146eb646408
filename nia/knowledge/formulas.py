"""Chemical formulas, their masses, and the differences that enzymes commonly make."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache

import numpy as np

from nia.core.arrays import Floats

MASSES = {  # of the commonest isotope
    **{"C": 12.0, "H": 1.00782503, "N": 14.003074, "O": 15.99491462, "P": 30.973762},
    **{"S": 31.97207117, "F": 18.99840316, "Cl": 34.96885268, "Br": 78.9183376, "I": 126.904473},
    **{"Se": 79.9165218, "Fe": 55.9349363, "Co": 58.9331943, "Mg": 23.9850417, "Na": 22.9897693},
    **{"K": 38.9637065, "Ca": 39.9625909, "Si": 27.9769265, "As": 74.9215946, "B": 11.0093054},
}
ELEMENTS = tuple(MASSES)
_ODD_VALENCE = ("H", "N", "P", "F", "Cl", "Br", "I", "Na", "K", "As", "B")
_ATOM = re.compile(r"([A-Z][a-z]?)(\d*)")

# What a product has more, and less, than its substrate.
TRANSFORMATIONS = {
    "+H2": "reduction",
    "+O": "hydroxylation",
    "+O2": "dioxygenation",
    "+H2O": "hydration",
    "+O-H2": "oxidation to a ketone or acid",
    "+O2-H2": "oxidation of a methyl group to an acid",
    "+CH2": "methylation",
    "+C2H4": "elongation",
    "+CO": "formylation",
    "+CO2": "carboxylation",
    "+CH2O": "hydroxymethylation",
    "+C2H2O": "acetylation",
    "+CHNO": "carbamoylation",
    "+CH2N2": "amidino transfer",
    "+H3N": "addition of ammonia",
    "+HN-O": "amidation",
    "+H3N-O": "transamination",
    "+HO3P": "phosphorylation",
    "+O3S": "sulfation",
    "+C2H3NO": "glycine conjugation",
    "+C2H5NO2S": "taurine conjugation",
    "+C5H7NO3": "glutamylation",
    "+C5H8N2O2": "glutamine conjugation",
    "+C7H13NO2": "carnitine conjugation",
    "+C10H15N3O6S": "glutathione conjugation",
    "+C5H8O4": "ribosylation",
    "+C5H9O7P": "phosphoribosylation",
    "+C6H10O5": "hexosylation",
    "+C6H8O6": "glucuronidation",
}


@cache
def atoms(formula: str) -> Mapping[str, int]:
    """The count of each element. Empty for what is no plain formula, such as C5H8NO4R."""
    formula = "".join(formula.split())
    counts: Counter[str] = Counter()
    for element, count in _ATOM.findall(formula):
        counts[element] += int(count or 1)
    return {} if _ATOM.sub("", formula) or counts.keys() - MASSES.keys() else dict(counts)


def written(counts: Mapping[str, int]) -> str:
    """The positive counts as a formula, in Hill's order."""
    order = sorted(counts, key=lambda element: (element != "C", element != "H", element))
    return "".join(f"{e}{counts[e] if counts[e] > 1 else ''}" for e in order if counts[e] > 0)


def mass(formula: str) -> float:
    """Monoisotopic; NaN without a formula."""
    return sum(MASSES[element] * count for element, count in atoms(formula).items()) or np.nan


def neutral(formula: str, protons: int) -> str:
    """With `protons` added if it is an ion's, as databases give choline and some acids."""
    counts = Counter(atoms(formula))
    if counts["C"] and sum(counts[element] for element in _ODD_VALENCE) % 2:
        counts["H"] += protons
    return written(counts)


def element_vectors(formulas: Sequence[str]) -> Floats:
    """A row of counts for each formula, in the order of ELEMENTS; NaN where there is none."""
    rows = [[atoms(f).get(e, 0) if atoms(f) else np.nan for e in ELEMENTS] for f in formulas]
    return np.array(rows, dtype=np.float64).reshape(-1, len(ELEMENTS))


def change_vector(change: str) -> Floats:
    """The counts of a change written as "+O-H2"."""
    gained, _, lost = change.removeprefix("+").partition("-")
    gain, loss = np.nan_to_num(element_vectors([gained, lost]))
    return np.asarray(gain - loss)


def change_between(substrate: str, product: str) -> str:
    """The difference of two formulas, as "+O-H2". Empty for isomers."""
    before, after = Counter(atoms(substrate)), Counter(atoms(product))
    parts = [("+", written(after - before)), ("-", written(before - after))]
    return "".join(sign + part for sign, part in parts if part)
