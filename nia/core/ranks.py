"""Statistics of sorted rows or columns. NumPy's vectorised sort is far quicker than its median."""

from collections.abc import Callable

import numpy as np

from nia.core.arrays import Array, Floats
from nia.core.parallel import in_blocks


def median(x: Floats, axis: int) -> Floats:
    """Of the observed values, or NaN."""

    def middle(ordered: Floats) -> Floats:
        lines, count = np.arange(len(ordered)), (ordered == ordered).sum(axis=1)  # NaN sorts last
        low, high = ordered[lines, (count - 1) // 2], ordered[lines, count // 2]
        return np.asarray((low + high) / 2)

    return _of_sorted(x if axis else x.T, middle)


def robust_range(x: Floats) -> tuple[Floats, Floats]:
    """Each column's median, and a standard deviation from its first and last deciles."""
    places = np.round(np.array([0.1, 0.5, 0.9]) * (len(x) - 1)).astype(int)
    low, centre, high = _of_sorted(x.T, lambda ordered: ordered[:, places]).T
    return centre, (high - low) / 2.56


def places(orders: Array) -> Array:
    """For each row of `orders`, where each item stands in it."""
    place = np.empty(orders.shape, np.uint32)
    np.put_along_axis(place, orders, np.arange(orders.shape[1], dtype=np.uint32), axis=1)
    return place


def _of_sorted(lines: Floats, statistic: Callable[[Floats], Floats]) -> Floats:
    def block(some: slice) -> Floats:
        ordered = np.array(lines[some], order="C")
        ordered.sort(axis=1)
        return statistic(ordered)

    return np.concatenate(in_blocks(block, *lines.shape))
