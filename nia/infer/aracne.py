"""ARACNE: the weakest side of every triangle is taken to be indirect."""

from dataclasses import dataclass, replace

import numpy as np

from nia.core.arrays import Floats
from nia.core.errors import require
from nia.core.jit import kernel
from nia.core.notes import Note
from nia.infer.method import Fit, Wrapper
from nia.infer.samples import Samples

_ROUNDING = 1e-12  # scores this close are tied, so a change of units cannot pick the loser


@kernel
def prune(scores: Floats, tolerance: float) -> Floats:
    """|scores|, with 0 for each pair that some third feature beats on both sides by `tolerance`."""
    p = len(scores)
    strength = np.abs(scores)
    np.fill_diagonal(strength, 0.0)
    result = np.zeros((p, p))
    for i in range(p):
        best_first = np.argsort(-strength[i])
        for j in range(i):
            bar = strength[i, j] * (1 + _ROUNDING) + tolerance
            rank = 0
            while strength[i, best_first[rank]] > bar and strength[j, best_first[rank]] <= bar:
                rank += 1
            if strength[i, best_first[rank]] <= bar:
                result[i, j] = result[j, i] = strength[i, j]
    return result


@dataclass(frozen=True)
class ARACNE(Wrapper):
    """Base scores pruned by the data processing inequality (Margolin et al. 2006)."""

    tolerance: float = 0.0
    name = "aracne"

    def __post_init__(self) -> None:
        require(0 <= self.tolerance < np.inf, f"tolerance must be 0 or more, not {self.tolerance}.")

    def fit(self, samples: Samples, rng: np.random.Generator) -> Fit:
        fit = self.base.fit(samples, rng)
        return replace(fit, matrix=prune(fit.matrix, float(self.tolerance)))

    def describe(self) -> Note:
        return self._after_base(
            f"The weakest pair of every triplet was removed (ARACNE, tolerance {self.tolerance:g}; "
            "Margolin et al. 2006).",
            "Margolin AA et al. (2006). ARACNE: an algorithm for the reconstruction of gene "
            "regulatory networks in a mammalian cellular context. BMC Bioinformatics "
            "7(Suppl 1):S7. doi:10.1186/1471-2105-7-S1-S7",
        )
