"""Context likelihood of relatedness, over any base score."""

from dataclasses import dataclass, replace

import numpy as np

from nia.core.arrays import Floats, to_matrix
from nia.core.errors import NotApplicable
from nia.core.jit import kernel
from nia.core.notes import Note
from nia.infer.method import Fit, Wrapper
from nia.infer.samples import Samples


def clr(scores: Floats) -> Floats:
    return to_matrix(clr_pairs(scores))


@kernel
def clr_pairs(scores: Floats) -> Floats:
    """sqrt(z_ij² + z_ji²), where z_ij is |score| against its row (no diagonal), floored at 0."""
    p = len(scores)
    mean, variance = np.zeros(p), np.zeros(p)
    for i in range(p):  # sums run down the columns, which vectorises; the matrix is symmetric
        for j in range(p):
            mean[j] += abs(scores[i, j]) if i != j else 0.0
    mean /= p - 1
    for i in range(p):
        for j in range(p):
            variance[j] += (abs(scores[i, j]) - mean[j]) ** 2 if i != j else 0.0
    spread = np.sqrt(variance / (p - 2))
    inverse = np.where(spread > 1e-12 * mean, 1 / spread, 0.0)  # less is rounding in a flat row
    pairs = np.empty(p * (p - 1) // 2)
    filled = 0
    for i in range(p):
        own_mean, own_inverse = mean[i], inverse[i]
        for k in range(p - 1 - i):
            other = np.uint64(i + 1 + k)  # unsigned, which spares numba a check on each index
            across = max(abs(scores[i, other]) - own_mean, 0.0) * own_inverse
            down = max(abs(scores[i, other]) - mean[other], 0.0) * inverse[other]
            pairs[np.uint64(filled + k)] = across * across + down * down
        filled += p - 1 - i
    return np.sqrt(pairs)


@dataclass(frozen=True)
class CLR(Wrapper):
    """Each base score against the other scores of its two features (Faith et al. 2007)."""

    name = "clr"

    def check(self, n: int, p: int) -> None:
        if p < 3:
            raise NotApplicable("CLR compares a pair with others, so it needs 3 features or more.")
        super().check(n, p)

    def fit(self, samples: Samples, rng: np.random.Generator) -> Fit:
        fit = self.base.fit(samples, rng)
        return replace(fit, matrix=clr(fit.matrix))

    def describe(self) -> Note:
        return self._after_base(
            "Scores were corrected for each feature's background by the context likelihood of "
            "relatedness (Faith et al. 2007).",
            "Faith JJ et al. (2007). Large-scale mapping and validation of Escherichia coli "
            "transcriptional regulation from a compendium of expression profiles. PLoS "
            "Biology 5:e8. doi:10.1371/journal.pbio.0050008",
        )
