"""Do the groups' networks differ, and in which pairs? A permutation test around any NIA.

A pair's statistic is the spread of its value between the groups, in units of that spread under
relabelling. The unit comes from a separate pilot of relabellings, so the test streams: memory does
not grow with the number of permutations.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

import numpy as np

from nia.compare.bundles import PER_DEAL, Bundles
from nia.compare.connectivity import SetTest, set_sums
from nia.compare.groups import Groups
from nia.compare.splits import Splitter
from nia.core.arrays import Floats, Ints, n_pairs, varies
from nia.core.errors import require
from nia.core.jit import kernel
from nia.core.parallel import parallel_map
from nia.core.seeds import stream
from nia.infer import Method
from nia.infer.correlation import Correlation
from nia.stats.discoveries import q_values

Summary = TypeVar("Summary")
_TIED = 1 - 1e-9  # a relabelling that only renames the groups must tie, whatever the rounding
_MODERATION = 2.0  # the weight of a typical pair's null spread, against 1 for a pair's own
_ROUNDING = 1e-18  # a smaller spread is no spread
_FEWEST, _AS_GOOD, _CLEAR = 24, 10, 100  # permutations; the first lets a q-value reach 0.04
_BATCH_VALUES = 2**16  # small networks are permuted in batches, to spread Python's overhead


@dataclass(frozen=True, eq=False)
class Rewiring:
    """`values` is groups x pairs: the NIA's weights, or its scores. Then come pair vectors."""

    p_value: float
    values: Floats
    statistic: Floats
    p: Floats
    q: Floats
    features: SetTest
    modules: SetTest
    permutations: int


@kernel
def _spread(values: Floats, centre: Floats, weights: Floats) -> Floats:
    """For each labelling and pair, the weighted variance between groups of values - centre."""
    labellings, groups, pairs = values.shape
    result, mean = np.zeros((labellings, pairs)), np.empty(pairs)
    for b in range(labellings):
        mean[:] = 0.0
        for g in range(groups):
            for e in range(pairs):
                mean[e] += weights[g] * (values[b, g, e] - centre[g, e])
        for g in range(groups):
            for e in range(pairs):
                result[b, e] += weights[g] * (values[b, g, e] - centre[g, e] - mean[e]) ** 2
    return result


@kernel
def _reaching(values: Floats, bars: Floats) -> Ints:
    """How many values reach each bar. Both ascend, so one merge without branches tells."""
    counts, below, bar = np.zeros(len(bars), np.int64), np.uint64(0), np.uint64(0)
    while below < len(values) and bar < len(bars):
        is_short = values[below] < bars[bar]
        below += np.uint64(is_short)
        counts[bar] = len(values) - np.int64(below)
        bar += np.uint64(not is_short)
    return counts


def rewiring(
    groups: Groups,
    method: Method,
    permutations: int = 1000,
    seed: int = 0,
    modules: Ints | None = None,
    until_settled: bool = False,
) -> Rewiring:
    """Test all pairs at once, and each against the pooled null of all pairs.

    The global p-value takes the better of two statistics, the sum over pairs (many small changes)
    and the maximum (one large change), and is calibrated on the same permutations. So are
    the tests of each feature and of `modules`, which numbers each feature's module from 1.
    `until_settled` stops once more permutations could hardly change the answer.
    """
    samples, k = groups.levelled(method, seed), len(groups.names)
    # A feature that is constant in a group, as below a detection limit, says nothing of wiring.
    samples.x[:, ~np.all([varies(part.x) for part in groups.split()], axis=0)] = 0
    split, weights = Splitter(method, samples, groups), groups.sizes / groups.sizes.sum()
    batch = int(np.clip(_BATCH_VALUES // (k * n_pairs(samples.p)), 1, 1 + permutations // 40))
    batch = PER_DEAL if isinstance(split.subsets, Bundles) else batch

    def stabilised(values: Floats) -> Floats:
        if not isinstance(method, Correlation):
            return values
        return np.arctanh(values * _TIED)  # Fisher's z, kept finite for a copied feature

    def permuted(
        purpose: str, count: int, label: str, summary: Callable[[Floats], Summary]
    ) -> Iterator[Summary]:
        def work(start: int) -> Summary:
            rng = stream(seed, purpose, start)
            return summary(stabilised(split.shuffled(min(batch, count - start), rng)))

        return parallel_map(work, range(0, count, batch), label)

    values = split.under([groups.codes], stream(seed, "observed"))
    pilots = int(np.clip(permutations // 10, 20, 100))
    centre, unit = _null_moments(
        permuted("pilot", pilots, "Pilot permutations", partial(_sums, weights)), weights
    )
    observed = _spread(stabilised(values), centre, weights)[0] / unit
    require(np.isfinite(observed).all(), "The NIA returned missing or infinite scores.")
    order = np.argsort(observed)
    bars, reached = observed[order] * _TIED, np.zeros(len(order), np.int64)
    members = np.zeros(samples.p, np.int64) if modules is None else modules

    def against_observed(shuffled: Floats) -> tuple[Floats, Floats, Ints]:
        null = _spread(shuffled, centre, weights) / unit
        summary = np.column_stack([null.sum(axis=1), null.max(axis=1)])
        return summary, set_sums(null, members), _reaching(np.sort(null, axis=None), bars)

    summaries = [np.array([[observed.sum(), observed.max()]])]
    sums = [set_sums(observed[None], members)]
    for part in permuted("permutation", permutations, "Permutations", against_observed):
        summaries.append(part[0])
        sums.append(part[1])
        reached += part[2]
        if until_settled and _is_settled(np.concatenate(summaries)):
            break
    permutations = sum(map(len, summaries)) - 1
    p = np.empty(len(order))
    p[order] = (1 + reached) / (1 + permutations * len(order))
    # One count is added for the observed labelling, so no q-value may claim more than that.
    least = max(1 / (1 + permutations), groups.smallest_p)
    q = np.maximum(q_values(p), least)
    p_value = max(_combined_p(np.concatenate(summaries)), groups.smallest_p)
    of_features, of_modules = np.split(np.concatenate(sums), [samples.p], axis=1)
    sets = SetTest.of(of_features, least), SetTest.of(of_modules, least)
    return Rewiring(p_value, values[0], np.sqrt(observed), p, q, *sets, permutations)


def _sums(weights: Floats, values: Floats) -> tuple[int, Floats, Floats]:
    spreads = _spread(values, np.zeros(values.shape[1:]), weights)
    return len(values), values.sum(axis=0), spreads.sum(axis=0)


def _null_moments(
    batches: Iterator[tuple[int, Floats, Floats]], weights: Floats
) -> tuple[Floats, Floats]:
    """Each group's mean values, which depend on its size, and each pair's unit of spread.

    Units are moderated, as a changed pair inflates its own and most pairs of a sparse NIA have
    almost none. For that reason too, the typical unit is a mean weighted by itself.
    """
    count, total, squares = next(batches)
    for more, values, spreads in batches:
        count += more
        total += values
        squares += spreads
    centre = total / count
    unit = np.maximum(squares / count - _spread(centre[None], 0 * centre, weights)[0], _ROUNDING)
    return centre, (unit + _MODERATION * np.average(unit, weights=unit)) / (1 + _MODERATION)


def _is_settled(summaries: Floats) -> bool:
    """Sequential testing (Besag and Clifford 1991): so many relabellings have done as well as the
    real labels that p is large, or so many have failed to that it is below 0.01.
    """
    count = len(summaries) - 1
    as_good = round(_combined_p(summaries) * len(summaries)) - 1
    return (count >= _FEWEST and as_good >= _AS_GOOD) or (count >= _CLEAR and not as_good)


def _combined_p(summaries: Floats) -> float:
    """The p-value of the first row's best rank over the columns (Tippett's combination)."""
    beaten = [np.searchsorted(np.sort(column), column * _TIED) for column in summaries.T]
    best = np.max(beaten, axis=0)
    return float(np.mean(best >= best[0]))
