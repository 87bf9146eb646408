"""The formulas and masses of a table's features, without their names."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from nia.core.arrays import Array, Floats
from nia.core.dataset import Dataset
from nia.knowledge.formulas import ELEMENTS, MASSES, element_vectors
from nia.knowledge.recognise import recognise

ATOMIC_MASSES = np.array([MASSES[element] for element in ELEMENTS])
_MOST_DECIMALS = 4


@dataclass(frozen=True, eq=False)
class Chemistry:
    """A row for each feature, with NaN for what is not known."""

    atoms: Floats  # counts, in the order of ELEMENTS
    stated: Floats  # annotated masses

    @classmethod
    def of(cls, data: Dataset) -> Self:
        """A model's species are not the body's, so only their annotations count."""
        identities = recognise(data, by_name=not data.simulated).values()
        atoms = element_vectors([one.formula for one in identities])
        return cls(atoms, np.array([one.stated_mass for one in identities]))

    def select(self, features: Array) -> Self:
        return replace(self, atoms=self.atoms[features], stated=self.stated[features])

    @property
    def masses(self) -> Floats:
        """Exact, or else as stated, less the adduct that the features with formulas show."""
        exact = self.atoms @ ATOMIC_MASSES
        excess = (self.stated - exact)[np.isfinite(self.stated - exact)]
        adduct = np.median(excess) if len(excess) else 0.0
        return np.where(np.isnan(exact), self.stated - adduct, exact)

    @property
    def rounding(self) -> float:
        """The last decimal place in which most masses are stated."""
        stated = self.stated[np.isfinite(self.stated)]
        for decimals in range(_MOST_DECIMALS if len(stated) else 0):
            if np.mean(np.abs(stated - stated.round(decimals)) < 1e-7) > 0.8:
                return float(10.0**-decimals)
        return float(10.0**-_MOST_DECIMALS)
