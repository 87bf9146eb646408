"""What goes wrong in real studies, applied to a table of natural logs."""

import numpy as np

from nia.core.arrays import Floats, Ints

FOLD = 50  # by which an outlier, or a failed injection, is too low


def visited(logs: Floats, subjects: Ints, share: float) -> Floats:
    """Widen the subjects' means until `share` of the variance lies between them.

    For independent rows this is exactly a random intercept with the features' own covariance.
    """
    centred, counts = logs - logs.mean(axis=0), np.bincount(subjects)[:, None]
    means = np.add.reduceat(centred, np.flatnonzero(np.diff(subjects, prepend=-1))) / counts
    extra = (np.sqrt(1 + counts * share / (1 - share)) - 1) * means
    result: Floats = logs.mean(axis=0) + np.sqrt(1 - share) * (centred + extra[subjects])
    return result


def heavy_tailed(logs: Floats, df: float, rng: np.random.Generator) -> Floats:
    """A multivariate t: some samples stray further than others, in all their features."""
    centre = logs.mean(axis=0)
    result: Floats = centre + (logs - centre) * np.sqrt(df / rng.chisquare(df, (len(logs), 1)))
    return result


def failed(logs: Floats, count: int, rng: np.random.Generator) -> Floats:
    """So many samples are far too low, and hold little but noise."""
    result, rows = logs.copy(), rng.permutation(len(logs))[:count]
    result[rows] += rng.standard_normal(result[rows].shape) - np.log(FOLD)
    return result


def drifted(places: Ints, p: int, size: float, rng: np.random.Generator) -> Floats:
    """Each feature's own mix of a slope and of slower and quicker waves, along the run."""
    waves = np.arange(1, 7)
    shapes = np.sqrt(2) * np.cos(np.pi * np.outer(places / len(places), waves)) / waves
    return np.asarray(size / np.linalg.norm(1 / waves) * shapes @ rng.standard_normal((6, p)))


def factors(shape: tuple[int, ...], count: int, size: float, rng: np.random.Generator) -> Floats:
    """So many causes, each of which moves every feature by a slope of its own."""
    return np.asarray(
        rng.standard_normal((shape[0], count)) @ rng.normal(0, size, (count, shape[1]))
    )
