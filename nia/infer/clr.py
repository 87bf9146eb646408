"""Context likelihood of relatedness, over any base score."""

from dataclasses import dataclass, replace

import numpy as np

from nia.arrays import Floats
from nia.errors import NotApplicable
from nia.infer.method import Fit, Method
from nia.infer.samples import Samples
from nia.jit import kernel
from nia.notes import Note


@kernel
def clr(scores: Floats) -> Floats:
    """sqrt(z_ij² + z_ji²), where z_ij is |score| against its row (no diagonal), floored at 0."""
    p = len(scores)
    mean, variance = np.zeros(p), np.zeros(p)
    result = np.abs(scores)
    for i in range(p):  # sums run down the columns, which vectorises; the matrix is symmetric
        result[i, i] = 0.0
        for j in range(p):
            mean[j] += result[i, j]
    mean /= p - 1
    for i in range(p):
        result[i, i] = mean[i]
        for j in range(p):
            variance[j] += (result[i, j] - mean[j]) ** 2
    spread = np.sqrt(variance / (p - 2))
    inverse = np.where(spread > 1e-12 * mean, 1 / spread, 0.0)  # less is rounding in a flat row
    for i in range(p):
        row, own_mean, own_inverse = result[i], mean[i], inverse[i]
        for j in range(p):
            across = max(row[j] - own_mean, 0.0) * own_inverse
            down = max(row[j] - mean[j], 0.0) * inverse[j]
            row[j] = np.sqrt(across * across + down * down)
    return result


@dataclass(frozen=True)
class CLR(Method):
    """Each base score against the other scores of its two features (Faith et al. 2007)."""

    base: Method

    @property
    def tolerates_repeats(self) -> bool:
        return self.base.tolerates_repeats

    def check(self, n: int, p: int) -> None:
        if p < 3:
            raise NotApplicable("CLR compares a pair with others, so it needs 3 features or more.")
        self.base.check(n, p)

    def fit(self, samples: Samples, rng: np.random.Generator) -> Fit:
        fit = self.base.fit(samples, rng)
        return replace(fit, matrix=clr(fit.matrix))

    def describe(self) -> Note:
        base = self.base.describe()
        return Note(
            method=f"{base.method} Scores were corrected for each feature's background by the "
            "context likelihood of relatedness (Faith et al. 2007).",
            citations=(*base.citations, "Faith et al. 2007, doi:10.1371/journal.pbio.0050008"),
        )
