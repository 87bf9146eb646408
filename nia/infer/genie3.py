"""GENIE3: how much of each feature's variance the others explain in a random forest.

Only importances are needed, so no tree is stored. A node's candidate features sit in the lanes of
one vector and are scored together, on ranks computed once.
"""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from nia.core.arrays import Array, Floats, standardise
from nia.core.jit import inlined, kernel
from nia.core.limits import check_count
from nia.core.notes import Note
from nia.core.parallel import parallel_map
from nia.infer import lanes
from nia.infer.lanes import WIDTH
from nia.infer.method import DRAFT_REPEATS, Fit, Method
from nia.infer.samples import Samples
from nia.stats.ranks import centred_ranks, places

_SMALL = 32  # up to this many rows, comparing all with all beats putting them in order
_ROWS_AT_ONCE = 2_000_000  # in the trees of one call, which Ctrl-C has to wait for
_ONE = np.uint64(1)


def importances(x: Floats, trees: int, rng: np.random.Generator) -> Floats:
    """[target, predictor]: the mean reduction in the standardised target's variance per tree."""
    n, p = x.shape
    rank = centred_ranks(x).astype(np.float32, order="C")
    order = np.argsort(rank.T, axis=1, kind="stable").astype(np.uint32, order="C")
    place = places(order)
    # Rounding to single precision absorbs the last-bit effects of a change of units.
    targets = (standardise(x).T * np.sqrt(n / (n - 1))).astype(np.float32, order="C")
    firsts = range(0, trees, max(1, _ROWS_AT_ONCE // n))
    seeds = np.asarray(rng.integers(2**64, size=(p, len(firsts)), dtype=np.uint64))

    def grow(job: int) -> Floats:
        target, part = divmod(job, len(firsts))
        count = min(firsts.step, trees - firsts[part])
        return _forest(targets[target], target, rank, order, place, count, seeds[target, part])

    total = np.zeros((p, p))
    for job, forest in enumerate(parallel_map(grow, range(seeds.size), "Forests")):
        total[job // len(firsts)] += forest
    total /= n * trees
    return total


@inlined
def _random_below(bound: int, state: np.uint64) -> tuple[np.uint64, np.uint64]:
    """SplitMix64 (Steele et al. 2014): a draw, and the next state."""
    state += np.uint64(0x9E3779B97F4A7C15)
    mixed = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ (mixed >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return ((mixed >> np.uint64(32)) * np.uint64(bound)) >> np.uint64(32), state


@kernel
def _forest(
    y: Array, target: int, rank: Array, order: Array, place: Array, trees: int, state: np.uint64
) -> Floats:
    n, p = rank.shape
    tries = max(1, int(np.sqrt(p - 1)))
    importance = np.zeros(p)
    predictors = np.delete(np.arange(p), target).astype(np.uint32)
    weight, residual = np.zeros(n, np.float32), np.zeros(n, np.float32)  # by sample
    rows, spare = np.empty(n + 1, np.uint32), np.empty(n + 1, np.uint32)
    stack = np.empty((n + 1, 2), np.int64)
    table = np.zeros((3, n + 4, WIDTH), np.float32)
    ranks, weights, residuals = table[0], table[1], table[2]
    bits = np.zeros(n // 64 + 1, np.uint64)
    total, found = np.zeros(1, np.float32), np.zeros((2, WIDTH), np.float32)
    for _ in range(trees):
        weight[:] = 0
        for _ in range(n):
            row, state = _random_below(n, state)
            weight[row] += 1
        size = 0
        for i in range(n):
            rows[size] = i
            size += weight[i] > 0
        stack[0, 0], stack[0, 1], depth = 0, size, 1
        while depth:
            depth -= 1
            start, size = stack[depth, 0], stack[depth, 1]
            if size == 2:  # a third of all nodes
                a, b = rows[start], rows[start + 1]
                state = _split_two(a, b, y, weight, rank, predictors, state, importance)
                continue
            mass, mean, pure = 0.0, 0.0, True
            for i in range(start, start + size):
                row = rows[np.uint64(i)]
                mass += weight[row]
                mean += np.float64(weight[row]) * y[row]
                pure &= y[row] == y[rows[start]]
            if pure:
                continue
            total[0], mean = mass, mean / mass
            for i in range(start, start + size):
                row = rows[np.uint64(i)]
                residual[row] = weight[row] * (y[row] - mean)

            # As in scikit-learn, the search goes past `tries` until some feature can split.
            best, feature, threshold, drawn = np.float32(-1), np.uint32(0), np.float32(0), 0
            while drawn < p - 1 and (drawn < tries or best < 0):
                count = max(1, min(WIDTH, tries - drawn))
                for i in range(drawn, drawn + count):
                    state = _draw(predictors, i, state)
                node = (rows, start, size, weight, residual, total)
                if size <= _SMALL:
                    gains, cuts = _compare_all(node, rank, predictors, drawn, count, ranks)
                else:
                    for lane in range(count):
                        _put_in_order(
                            node, rank, order, place, predictors[drawn + lane], lane, bits, table
                        )
                    gains, cuts = _scan(size, total, ranks, weights, residuals)
                lanes.store(found, 0, gains)
                lanes.store(found, WIDTH, cuts)
                winner = -1
                for lane in range(count):
                    winner = lane if found[0, lane] > best else winner
                    best = max(best, found[0, lane])
                if winner >= 0:
                    feature, threshold = predictors[drawn + winner], found[1, winner]
                drawn += count
            if best < 0:
                continue
            importance[feature] += best * mass

            left = right = 0
            for i in range(start, start + size):
                row = rows[np.uint64(i)]
                rows[np.uint64(start + left)] = spare[np.uint64(right)] = row
                goes_left = rank[row, feature] <= threshold
                left += goes_left
                right += not goes_left
            for i in range(right):
                rows[np.uint64(start + left + i)] = spare[i]
            stack[depth, 0], stack[depth, 1] = start, left
            depth += left > 1
            stack[depth, 0], stack[depth, 1] = start + left, right
            depth += right > 1
    return importance


@inlined
def _draw(predictors: Array, i: int, state: np.uint64) -> np.uint64:
    """Move a random one of the predictors from place i on to that place."""
    step, state = _random_below(len(predictors) - i, state)
    here, there = np.uint64(i), np.uint64(i) + step
    predictors[here], predictors[there] = predictors[there], predictors[here]
    return state


@inlined
def _split_two(
    a: int,
    b: int,
    y: Array,
    weight: Array,
    rank: Array,
    predictors: Array,
    state: np.uint64,
    importance: Floats,
) -> np.uint64:
    """Two rows are split equally well by any feature in which they differ."""
    for i in range(len(predictors) if y[a] != y[b] else 0):
        state = _draw(predictors, i, state)
        if rank[a, predictors[i]] != rank[b, predictors[i]]:
            share = weight[a] * weight[b] / (weight[a] + weight[b])
            importance[predictors[i]] += share * (y[a] - y[b]) ** 2
            break
    return state


@inlined
def _better(best: Any, cut: Any, left_weight: Any, left_sum: Any, total: Any) -> Any:
    """Keep, in each lane, the better of `best` and the split after rank `cut`.

    With residuals that sum to 0, a split removes total * sum² / (left * right) from the squares.
    """
    gains, cuts = best
    balance = lanes.multiply(left_weight, lanes.subtract(total, left_weight))
    gain = lanes.divide(lanes.multiply(left_sum, left_sum), balance)
    gain = lanes.if_less(lanes.zeros_like(gain), balance, gain, gains)
    return lanes.maximum(gain, gains), lanes.if_less(gains, gain, cut, cuts)


@inlined
def _no_split(like: Any) -> Any:
    zero = lanes.zeros_like(like)
    return lanes.subtract(zero, lanes.ones_like(like)), zero


@inlined
def _compare_all(
    node: Any, rank: Array, predictors: Array, first: int, count: int, ranks: Array
) -> Any:
    """The best split in each lane, by summing for every row the rows that rank above it."""
    rows, start, size, weight, residual, total = node
    for lane in range(count):
        feature = predictors[np.uint64(first + lane)]
        for i in range(size):
            ranks[i, lane] = rank[rows[np.uint64(start + i)], feature]
    mass = lanes.spread(total, 0)
    best, zero = _no_split(mass), lanes.zeros_like(mass)
    for i in range(0, size, 2):  # two at a time, so that one sum need not wait for the other
        a, b = lanes.load(ranks, i * WIDTH), lanes.load(ranks, min(i + 1, size - 1) * WIDTH)
        a_weight = a_sum = b_weight = b_sum = zero
        for j in range(size):
            row = np.int64(rows[np.uint64(start + j)])
            other = lanes.load(ranks, j * WIDTH)
            w, r = lanes.spread(weight, row), lanes.spread(residual, row)
            a_weight = lanes.if_less(a, other, lanes.add(a_weight, w), a_weight)
            a_sum = lanes.if_less(a, other, lanes.add(a_sum, r), a_sum)
            b_weight = lanes.if_less(b, other, lanes.add(b_weight, w), b_weight)
            b_sum = lanes.if_less(b, other, lanes.add(b_sum, r), b_sum)
        best = _better(_better(best, a, a_weight, a_sum, mass), b, b_weight, b_sum, mass)
    return best


@inlined
def _put_in_order(
    node: Any,
    rank: Array,
    order: Array,
    place: Array,
    feature: np.uint32,
    lane: int,
    bits: Array,
    table: Array,
) -> None:
    """Fill one lane with the node's rows sorted by a feature: mark their places, then read off."""
    rows, start, size, weight, residual, _ = node
    for i in range(start, start + size):
        position = np.uint64(place[feature, rows[np.uint64(i)]])
        bits[position >> np.uint64(6)] |= _ONE << (position & np.uint64(63))
    filled = np.uint64(0)
    for block in range(len(bits)):
        word, bits[block] = bits[block], 0
        while word:
            row = order[feature, np.uint64(64 * block) + lanes.lowest_one(word)]
            table[0, filled, lane] = rank[row, feature]
            table[1, filled, lane] = weight[row]
            table[2, filled, lane] = residual[row]
            filled += _ONE
            word &= word - _ONE


@inlined
def _scan(size: int, total: Array, ranks: Array, weights: Array, residuals: Array) -> Any:
    """The best split in each lane, from running sums over sorted rows."""
    mass = lanes.spread(total, 0)
    best, zero = _no_split(mass), lanes.zeros_like(mass)
    left_weight = left_sum = zero
    for i in range(0, (size - 1) * WIDTH, WIDTH):
        left_weight = lanes.add(left_weight, lanes.load(weights, i))
        left_sum = lanes.add(left_sum, lanes.load(residuals, i))
        cut = lanes.load(ranks, i)
        unless_tied = lanes.if_less(cut, lanes.load(ranks, i + WIDTH), left_weight, zero)
        best = _better(best, cut, unless_tied, left_sum, mass)
    return best


@dataclass(frozen=True)
class GENIE3(Method):
    """Fully grown bootstrap trees with sqrt(p - 1) candidates a split (Huynh-Thu et al. 2010).

    A pair takes the larger of its two directions, and its edge points that way.
    """

    trees: int = 1000
    name = "genie3"

    def __post_init__(self) -> None:
        check_count("trees", self.trees, 1)

    def draft(self) -> Self:
        return replace(self, trees=min(self.trees, DRAFT_REPEATS))

    def fit(self, samples: Samples, rng: np.random.Generator) -> Fit:
        directed = importances(samples.x, self.trees, rng)
        return Fit(np.maximum(directed, directed.T), directed=directed.T)

    def describe(self) -> Note:
        return Note(
            method="Pairs of standardised features were scored by their importance for each other "
            f"in random forests of {self.trees:,} trees (GENIE3; Huynh-Thu et al. 2010).",
            citations=(
                "Huynh-Thu VA, Irrthum A, Wehenkel L, Geurts P (2010). Inferring regulatory "
                "networks from expression data using tree-based methods. PLoS ONE 5:e12776. "
                "doi:10.1371/journal.pone.0012776",
            ),
        )
