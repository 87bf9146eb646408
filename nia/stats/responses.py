"""Subjects who follow the shared course more strongly, or later, than others do.

Left in, that makes the features that respond early predict those that respond late.
"""

import numpy as np

from nia.core.arrays import Floats
from nia.stats.subjects import means_of
from nia.stats.timeline import Timeline

_MOST_PARTS = 3  # of a course, each with a gain of its own
_CELLS_A_TERM = 15  # that a series must have, so that the fit takes little else


def without_responses(levels: Floats, rest: Floats, timeline: Timeline) -> Floats:
    """`rest`, which is `levels` without the design, less each series' own gain and delay.

    All features share them, so they cost next to no degree of freedom.
    """
    rest, series = rest.copy(), timeline.series
    for arm in np.unique(timeline.arms):
        rows = np.flatnonzero(timeline.arms == arm)
        own = np.unique(series[rows], return_inverse=True)[1]
        moves = rest[rows] - means_of(rest[rows], own)[own]
        spread = moves.std(axis=0)
        scale = 1 / np.where(spread > 0, spread, np.inf)
        times, knots = timeline.times[rows], timeline.knots(arm)
        hats = np.column_stack([np.interp(times, knots, peak) for peak in np.eye(len(knots))])
        shapes = _shapes(hats, (levels[rows] - rest[rows]) * scale, knots) if own.max() > 2 else []
        for one in range(own.max() + 1) if shapes else ():
            at = np.flatnonzero(own == one)
            terms = np.array([hats[at] @ shape for shape in shapes])
            terms = terms[: moves[at].size // _CELLS_A_TERM]
            if len(at) > 2 and len(terms):
                flat = (terms - terms.mean(axis=1, keepdims=True)).reshape(len(terms), -1)
                gains = np.linalg.lstsq(flat.T, (moves[at] * scale).ravel(), rcond=1e-6)[0]
                rest[rows[at]] -= (gains @ flat).reshape(len(at), -1) * spread
    return rest


def _shapes(hats: Floats, fitted: Floats, knots: Floats) -> list[Floats]:
    """Knots x features: the course beyond chance, its slope and bend in time, and its parts."""
    if len(knots) < 3:
        return []
    course = np.linalg.lstsq(hats, fitted, rcond=1e-8)[0]
    axes, sizes, loadings = np.linalg.svd(course - course.mean(axis=0), full_matrices=False)
    chance = 1.5 * np.sqrt(course.shape).sum() / np.sqrt(len(hats) / len(knots))
    parts = [np.outer(axes[:, k] * sizes[k], loadings[k]) for k in np.flatnonzero(sizes > chance)]
    if not parts:
        return []
    whole = np.sum(parts, axis=0)
    slope = np.gradient(whole, knots, axis=0)
    return [whole, slope, np.gradient(slope, knots, axis=0), *parts[:-1][:_MOST_PARTS]]
