"""A yardstick for metrics: the truth, blurred by a known amount of noise."""

from dataclasses import dataclass

import numpy as np

from nia.core.arrays import n_pairs, to_matrix
from nia.core.errors import NotApplicable, require
from nia.core.notes import Note
from nia.infer.method import Fit, Method
from nia.infer.samples import Samples


@dataclass(frozen=True)
class Aspirational(Method):
    """U(0, 1) + signal x adjacency (Archinuk et al. 2025). Signal 0 is chance and 1 is perfect."""

    signal: float = 0.5
    name = "aspirational"
    needs_truth = True

    def __post_init__(self) -> None:
        require(0 <= self.signal < np.inf, f"signal must be 0 or more, not {self.signal}.")

    def fit(self, samples: Samples, rng: np.random.Generator) -> Fit:
        if samples.truth is None:
            raise NotApplicable("The aspirational yardstick is built from a reference network.")
        return Fit(to_matrix(rng.random(n_pairs(samples.p))) + self.signal * samples.truth)

    def describe(self) -> Note:
        return Note(
            "These scores are made from the reference, not inferred from the data.",
            method=f"Scores were uniform noise on [0, 1], plus {self.signal:g} for each edge of "
            "the reference (the aspirational network of Archinuk et al. 2025).",
            citations=(
                "Archinuk, Greenyer, Stege, Bennett, Cuperlovic-Culf, Jabbari (2025). "
                "Evaluation of network inference algorithms for derivation of metabolic "
                "relationships from lipidomic and metabolomic datasets. bioRxiv. "
                "doi:10.1101/2025.05.23.654112",
            ),
        )
