"""MRNET: maximum relevance, minimum redundancy selection for each feature."""

from dataclasses import dataclass, replace

import numpy as np

from nia.core.arrays import Floats
from nia.core.jit import kernel
from nia.core.notes import Note
from nia.infer.method import Fit, Wrapper
from nia.infer.samples import Samples


@kernel
def mrnet(scores: Floats) -> Floats:
    """Choose predictors by score minus mean score with those chosen, while that is positive."""
    p = len(scores)
    scores = np.abs(scores)
    result = np.zeros((p, p))
    for target in range(p):
        relevance, redundancy = scores[target].copy(), np.zeros(p)
        relevance[target] = -np.inf
        for n_chosen in range(p - 1):
            best, merit, share = 0, 0.0, 1 / max(n_chosen, 1)
            for j in range(p):
                if relevance[j] - redundancy[j] * share > merit:
                    best, merit = j, relevance[j] - redundancy[j] * share
            if merit == 0:
                break
            result[target, best] = merit
            relevance[best] = -np.inf
            redundancy += scores[best]
    return np.maximum(result, result.T)


@dataclass(frozen=True)
class MRNET(Wrapper):
    """Meyer et al. 2007. A pair takes the larger of its two scores."""

    name = "mrnet"

    def fit(self, samples: Samples, rng: np.random.Generator) -> Fit:
        fit = self.base.fit(samples, rng)
        return replace(fit, matrix=mrnet(fit.matrix))

    def describe(self) -> Note:
        return self._after_base(
            "Redundant pairs were discounted by MRNET (Meyer et al. 2007).",
            "Meyer PE, Kontos K, Lafitte F, Bontempi G (2007). Information-theoretic "
            "inference of large transcriptional regulatory networks. EURASIP Journal on "
            "Bioinformatics and Systems Biology 2007:79879. doi:10.1155/2007/79879",
        )
