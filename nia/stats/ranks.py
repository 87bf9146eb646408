"""Statistics of sorted rows or columns. NumPy's vectorised sort is far quicker than its median."""

from collections.abc import Callable

import numpy as np
from scipy import special

from nia.core.arrays import Array, Floats
from nia.core.jit import kernel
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


def in_order(x: Floats) -> tuple[Floats, Array]:
    """The features as rows, and the order of each."""
    values, orders = np.empty(x.shape[::-1]), np.empty(x.shape[::-1], np.uint32)

    def sort(block: slice) -> None:
        values[block] = x[:, block].T
        orders[block] = np.argsort(values[block], axis=1)

    in_blocks(sort, len(values), len(x))
    return values, orders


def centred_ranks(x: Floats) -> Floats:
    """Average ranks minus their mean. These are exact halves, so equal correlations tie exactly."""
    return ordered_ranks(*in_order(x)).T


@kernel
def ordered_ranks(values: Floats, orders: Array) -> Floats:
    p, n = values.shape
    ranks = np.empty((p, n))
    for j in range(p):
        column, order, start = values[j], orders[j], 0
        for end in range(1, n + 1):
            if end == n or column[order[end]] != column[order[end - 1]]:
                for k in range(start, end):
                    ranks[j, order[k]] = (start + end - n) / 2
                start = end
    return ranks


def order_floor(n: int) -> float:
    """The least p-value of ranks: by chance, 2 in n! pairs have the same or the opposite order."""
    return float(2 * np.exp(-special.gammaln(n + 1)))


def robust_spread(rest: Floats) -> Floats:
    """Each column's standard deviation, of centred values held within three times the usual."""
    size = np.abs(rest)
    squares = np.minimum(size, 3 * 1.4826 * median(size, axis=0)) ** 2
    counts = np.maximum((squares == squares).sum(axis=0) - 1, 1)
    return np.asarray(np.sqrt(np.nansum(squares, axis=0) / counts) + 1e-6)
