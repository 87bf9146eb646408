"""GeneNet: partial correlations of a correlation matrix shrunk towards the identity."""

from dataclasses import dataclass

import numpy as np

from nia.arrays import Floats, standardise
from nia.infer.method import Fit, Method
from nia.infer.pcor import invert, partial_correlations
from nia.infer.samples import Samples
from nia.notes import Note


def shrinkage(z: Floats, r: Floats) -> float:
    """λ = Σ var(r_ij) / Σ r_ij² over i ≠ j, for standardised `z` with correlations `r`.

    var(r_ij) = n / (n-1)³ Σ_k (z_ki z_kj - mean)², summed here without a second p x p matrix.
    """
    n, p = z.shape
    squares = z * z
    products = float((squares.sum(axis=1) ** 2).sum() - np.vdot(squares, squares))
    signal = float(np.vdot(r, r)) - p
    noise = n / (n - 1) ** 3 * (products - (n - 1) ** 2 / n * signal)
    return min(1.0, max(0.0, noise / signal)) if signal > 0 else 1.0


def shrunk_partial_correlations(r: Floats, intensity: float) -> Floats:
    shrunk = (1 - intensity) * r
    np.fill_diagonal(shrunk, 1 + 1e-12)  # λ is 0 for perfectly correlated features
    return partial_correlations(invert(shrunk))


@dataclass(frozen=True)
class GeneNet(Method):
    """Partial correlations of (1 - λ) R + λ I (Schäfer and Strimmer 2005). Works for n < p."""

    signed = True

    def fit(self, samples: Samples, rng: np.random.Generator) -> Fit:
        z = standardise(samples.x)
        r = z.T @ z / (samples.n - 1)
        intensity = shrinkage(z, r)
        fit = Fit(shrunk_partial_correlations(r, intensity), {"lambda": intensity})
        if intensity == 1:
            text = "GeneNet's shrinkage is 1: the data look like noise, so the network is empty."
            fit.notes.append(Note(text, warning=True))
        return fit

    def describe(self) -> Note:
        return Note(
            method="Pairs of features were scored by their absolute shrinkage partial correlation "
            "(GeneNet; Schäfer and Strimmer 2005).",
            citations=("Schäfer and Strimmer 2005, doi:10.2202/1544-6115.1175",),
        )
