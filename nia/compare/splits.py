"""Every group's pair values under many labellings of the same samples."""

from collections.abc import Callable
from functools import singledispatch

import numpy as np

from nia.core.arrays import Floats, Ints, n_pairs
from nia.core.jit import kernel
from nia.infer import Method, Pearson, Samples

# From labellings x rows of group codes, to labellings x groups x pairs.
Splitter = Callable[[Ints, np.random.Generator], Floats]
_CONSTANT = 1e-12  # a smaller share of a feature's sum of squares is rounding


@singledispatch
def splitter(method: Method, samples: Samples, k: int) -> Splitter:
    refit, upper = method.refitter(samples), np.flatnonzero(~np.tri(samples.p, dtype=bool))

    def split(labellings: Ints, rng: np.random.Generator) -> Floats:
        rows = (np.flatnonzero(codes == group) for codes in labellings for group in range(k))
        return np.reshape([refit(r, rng).take(upper) for r in rows], (-1, k, len(upper)))

    return split


@splitter.register
def _(method: Pearson, samples: Samples, k: int) -> Splitter:
    """The last group's sums of products are the whole table's, less those of the other groups."""
    z = np.column_stack([samples.x, np.ones(samples.n)])  # levelled, so the sums lose no digits
    whole = z.T @ z

    def split(labellings: Ints, rng: np.random.Generator) -> Floats:
        values = np.empty((len(labellings), k, n_pairs(samples.p)))
        for codes, pairs in zip(labellings, values, strict=True):
            rest = whole
            for group in range(k - 1):
                rows = z[codes == group]
                sums = rows.T @ rows
                _correlate(sums, whole, pairs[group])
                rest = rest - sums
            _correlate(rest, whole, pairs[-1])
        return values

    return split


@kernel
def _correlate(sums: Floats, whole: Floats, pairs: Floats) -> None:
    """Fill a pair vector from the sums of products of some features and a column of ones."""
    p = len(sums) - 1
    mean, inverse, start = sums[p] / sums[p, p], np.zeros(p), 0
    for i in range(p):
        squares = sums[i, i] - sums[p, i] * mean[i]
        if squares > _CONSTANT * whole[i, i]:
            inverse[i] = 1 / np.sqrt(squares)
    for i in range(p):
        row, means, inverses, out = sums[i, i + 1 :], mean[i + 1 :], inverse[i + 1 :], pairs[start:]
        total, own = sums[p, i], inverse[i]
        for j in range(p - i - 1):
            out[j] = min(1.0, max(-1.0, (row[j] - total * means[j]) * own * inverses[j]))
        start += p - i - 1
