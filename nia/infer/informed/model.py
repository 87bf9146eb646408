"""From clues to the probability that a pair is a reaction."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Self

import numpy as np
from scipy.special import expit

from nia.core.arrays import Floats, Ints
from nia.infer.informed.clues import Chemical, Differences, Measured, table
from nia.infer.informed.forest import Forest

WEIGHTS = Path(__file__).with_name("weights.npz")
_TIE_BREAK = 0.02  # trees give steps; the data order the pairs on each


@dataclass(frozen=True, eq=False)
class Model:
    known: Differences
    by_formula: Forest
    by_mass: Forest
    by_data: Floats  # the coefficients of `plain_clues`

    def probability(self, data: Measured, chemical: Chemical, i: Ints, j: Ints) -> Floats:
        """Each pair is judged by the most that is known of both its ends."""
        i, j = chemical.lighter_first(i, j)
        log_odds = plain_clues(data, i, j) @ self.by_data
        formulas = chemical.has_formula[i] & chemical.has_formula[j]
        masses = np.isfinite(chemical.masses[i] + chemical.masses[j]) & ~formulas
        for pairs, forest, clues in [
            (formulas, self.by_formula, chemical.by_formula),
            (masses, self.by_mass, chemical.by_mass),
        ]:
            if pairs.any():
                ends = i[pairs], j[pairs]
                found = forest.log_odds(table(data.clues(*ends) | clues(*ends)))
                log_odds[pairs] = found + _TIE_BREAK * data.strength(*ends)
        return np.asarray(expit(log_odds))

    def save(self, path: Path) -> None:
        np.savez_compressed(path, *self.known, *self.by_formula, *self.by_mass, self.by_data)

    @classmethod
    def load(cls, path: Path) -> Self:
        with np.load(path) as file:
            arrays = list(file.values())
        return cls(Differences(*arrays[:2]), Forest(*arrays[2:5]), Forest(*arrays[5:8]), arrays[8])


def plain_clues(data: Measured, i: Ints, j: Ints) -> Floats:
    """Without chemistry only the size of the weight counts, as the features may be genes."""
    ones = np.ones(len(i))
    return np.column_stack([ones, ones * np.log(len(data.r)), np.abs(data.strength(i, j))])


@cache
def trained() -> Model:
    return Model.load(WEIGHTS)
