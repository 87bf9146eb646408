"""False discovery rates after Benjamini and Hochberg."""

import numpy as np
from scipy import special

from nia.core.arrays import Bools, Floats, Ints

LEVEL = 0.05  # at which a finding is stated


def two_sided(z: Floats) -> Floats:
    return np.asarray(2 * special.ndtr(-np.abs(z)))


def discoveries(p_values: Floats, level: float) -> Bools:
    """The tests that pass. Only those that could pass are sorted."""
    best = np.sort(p_values[p_values <= level])
    passing = best * (len(p_values) / np.arange(1, len(best) + 1)) <= level
    return p_values <= float(best[passing].max(initial=-1))


def q_values(p_values: Floats, wanted: Ints | None = None) -> Floats:
    """Adjusted p-values: of all tests, or more quickly of those at the `wanted` positions."""
    ordered = np.sort(p_values)
    adjusted = np.arange(1.0, len(ordered) + 1)
    np.divide(len(ordered), adjusted, out=adjusted)
    adjusted *= ordered
    np.minimum.accumulate(adjusted[::-1], out=adjusted[::-1])
    if wanted is not None:
        return adjusted[np.searchsorted(ordered, p_values[wanted])]
    ordered[np.argsort(p_values)] = adjusted
    return ordered


def tested_q(p: Floats) -> Floats:
    """Benjamini-Hochberg q-values over the tests that could be made."""
    q, made = np.full(p.shape, np.nan), ~np.isnan(p)
    if made.any():
        q[made] = q_values(p[made])
    return q
