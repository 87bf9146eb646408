"""Every group's pair values under many labellings of the same samples."""

from collections.abc import Callable, Iterator

import numpy as np

from nia.core.arrays import Floats, Ints, n_pairs, to_pairs
from nia.infer import Method, Samples
from nia.infer.method import Linear
from nia.infer.moments import Subsets

# From labellings x rows of group codes, to labellings x groups x pairs.
Splitter = Callable[[Ints, np.random.Generator], Floats]


def splitter(method: Method, samples: Samples, sizes: Ints) -> Splitter:
    """`sizes` are those of the groups."""
    if isinstance(method, Linear) and method.uses_sums(int(sizes.min()), samples.p):
        subsets = Subsets(samples.x)

        def fits(groups: list[Ints], rng: np.random.Generator) -> Iterator[Floats]:
            for rows, sums in zip(groups, subsets.split(groups), strict=True):
                yield method.of_sums(subsets, rows, sums, samples.lost_df)
    else:
        refit = method.refitter(samples)

        def fits(groups: list[Ints], rng: np.random.Generator) -> Iterator[Floats]:
            return (refit(rows, rng) for rows in groups)

    def split(labellings: Ints, rng: np.random.Generator) -> Floats:
        values = np.empty((len(labellings), len(sizes), n_pairs(samples.p)))
        for codes, pairs in zip(labellings, values, strict=True):
            groups = [(codes == group).nonzero()[0] for group in range(len(sizes))]
            for group, matrix in enumerate(fits(groups, rng)):
                pairs[group] = to_pairs(matrix)
        return values

    return split
