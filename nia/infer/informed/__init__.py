"""The informed NIA: the data and the features' chemistry, weighed as real cohorts taught."""

from dataclasses import dataclass

import numpy as np

from nia.core.arrays import Floats, n_pairs, pair_ends, to_matrix
from nia.core.dataset import Dataset
from nia.core.messages import option
from nia.core.notes import Note
from nia.core.parallel import parallel_map
from nia.infer.informed.clues import Chemical, Measured
from nia.infer.informed.model import trained
from nia.infer.informed.training import is_trained_on
from nia.infer.method import Fit, Method
from nia.infer.samples import Samples

_PAIRS_AT_ONCE = 100_000


@dataclass(frozen=True)
class Informed(Method):
    """Each pair's probability of being a known reaction, from the data and formulas or masses.

    It knows which differences in formula reactions make, and looks no pair up.
    """

    name = "informed"
    has_probabilities = True
    calibrated_on_cohorts = True
    by_rank = True

    @property
    def tolerates_repeats(self) -> bool:
        return False  # a repeated row would count as evidence twice

    @property
    def uses_identities(self) -> bool:
        return True

    def has_seen(self, data: Dataset) -> bool:
        return is_trained_on(data)

    def fit(self, samples: Samples, rng: np.random.Generator) -> Fit:
        model, data = trained(), Measured.of(samples, rng)
        chemical, pairs = Chemical(samples.chemistry(), model.known), n_pairs(samples.p)

        def block(start: int) -> Floats:
            ends = pair_ends(np.arange(start, min(start + _PAIRS_AT_ONCE, pairs)), samples.p)
            return model.probability(data, chemical, *ends)

        first = block(0)  # fills the caches that the threads then share
        others = parallel_map(block, range(_PAIRS_AT_ONCE, pairs, _PAIRS_AT_ONCE))
        formulas, masses = int(chemical.has_formula.sum()), int(np.isfinite(chemical.masses).sum())
        details = {"n_formulas": float(formulas), "n_masses_only": float(masses - formulas)}
        matrix = to_matrix(np.concatenate([first, *others]))
        return Fit(matrix, details, [_coverage(formulas, masses, samples.p)])

    def describe(self) -> Note:
        return Note(
            method="Pairs of features were scored by nia's informed method, in which boosted trees "
            "trained on public cohorts weigh partial correlations together with the features' "
            "formulas or masses."
        )


def _coverage(formulas: int, masses: int, p: int) -> Note:
    if masses < 2:
        return Note(
            "The features have no formulas or masses, so pairs are ranked by the data alone. Add "
            f"a column 'formula' or 'mz' with {option('dataset.annotations')}.",
            warning=True,
        )
    return Note(
        f"Of {p:,} features, {formulas:,} have a formula and {masses - formulas:,} only a mass. "
        "Pairs with any other are judged by the data alone."
    )
