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

# What a product has more, and less, than its substrate; the name of that, and of its reverse.
TRANSFORMATIONS = {
    "+H2": ("reduction", "oxidation"),
    "+O": ("hydroxylation", "dehydroxylation"),
    "+O2": ("dioxygenation", "deoxygenation"),
    "+H2O": ("hydration", "dehydration"),
    "+O-H2": ("oxidation to a ketone or acid", "reduction of a ketone or acid"),
    "+O2-H2": ("oxidation of a methyl group to an acid", "reduction of an acid"),
    "+CH2": ("methylation", "demethylation"),
    "+C2H4": ("elongation", "shortening"),
    "+CO": ("formylation", "deformylation"),
    "+CO2": ("carboxylation", "decarboxylation"),
    "+CH2O": ("hydroxymethylation", "loss of formaldehyde"),
    "+C2H2O": ("acetylation", "deacetylation"),
    "+CHNO": ("carbamoylation", "decarbamoylation"),
    "+CH2N2": ("amidino transfer", "amidino transfer"),
    "+H3N": ("addition of ammonia", "loss of ammonia"),
    "+HN-O": ("amidation", "deamination"),
    "+H3N-O": ("transamination", "transamination"),
    "+HO3P": ("phosphorylation", "dephosphorylation"),
    "+O3S": ("sulfation", "desulfation"),
    "+C2H3NO": ("glycine conjugation", "deconjugation"),
    "+C2H5NO2S": ("taurine conjugation", "deconjugation"),
    "+C5H7NO3": ("glutamylation", "loss of glutamate"),
    "+C5H8N2O2": ("glutamine conjugation", "deconjugation"),
    "+C7H13NO2": ("carnitine conjugation", "deconjugation"),
    "+C10H15N3O6S": ("glutathione conjugation", "deconjugation"),
    "+C5H8O4": ("ribosylation", "loss of ribose"),
    "+C5H9O7P": ("phosphoribosylation", "loss of ribose phosphate"),
    "+C6H10O5": ("hexosylation", "loss of a hexose"),
    "+C6H8O6": ("glucuronidation", "deconjugation"),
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
