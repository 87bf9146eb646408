"""Each feature regressed on a few others, chosen stepwise. All of it works on a correlation matrix.

Conditioning on one more feature is one step of a Cholesky factorisation, so a feature with k
neighbours costs k² p, whatever the number of samples.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from nia.core.arrays import Array, Bools, Floats, Ints, n_pairs, neighbour_lists
from nia.core.dataset import UNKNOWN
from nia.core.jit import kernel, part
from nia.core.parallel import TILE, in_blocks, in_tiles, parallel_map

MOST_NEIGHBOURS = 150
_RIDGE = 1e-7  # keeps a copy of a feature from leaving no variance at all
_FIRST: Any = np.int64(0)  # numba compiles a kernel once more for each plain constant it is given
_ROUNDS = 3  # of adding and then dropping
_MOST_GIVEN, _MOST_BETWEEN = 12, 3  # in a second look
# Room for one regression: its columns, its neighbours' places there, `factor`, `left` and `own`.
Work = tuple[Ints, Ints, Floats, Floats, Floats]


@dataclass(frozen=True, eq=False)
class Regressions:
    """Only the neighbours are kept. All else is cheap to work out again, a tile at a time."""

    r: Floats
    chosen: Bools  # row i holds feature i's neighbours

    @classmethod
    def stepwise(
        cls, r: Floats, n: int, threshold: float, predictors: int = 0
    ) -> tuple[Self, Floats]:
        """Neighbours are added while one reaches the z-score `threshold`, and dropped below it.

        Also returns each feature's partial correlations, each given its other neighbours.
        With `predictors`, the first so many features are the only neighbours, and have none.
        """
        p = len(r)
        chosen, partial, variances = np.zeros((p, p), bool), np.empty((p, p)), r.diagonal().copy()

        def block(start: int) -> None:
            rows = start, min(start + TILE, p)
            _select(r, variances, *rows, predictors or p, n, threshold, chosen, partial)

        list(parallel_map(block, range(predictors, p, TILE)))
        return cls(r, chosen), partial

    def slopes(self) -> Floats:
        """Row i is feature i's regression on its neighbours."""
        return _slopes(self.r, *self._lists())

    def z_scores(self, n: int) -> Floats:
        """For each pair, the sum of its two ends' z-scores, scaled to variance 1 under the null.

        The two correlate by the product of the ends' ratios of standard deviations: the more the
        neighbours explain, the more the second end adds.
        """
        p, (variances, starts, neighbours) = len(self.r), self._lists()
        z, free = np.empty(n_pairs(p)), n - 2 - np.diff(starts)

        def one_end(rows: slice, columns: slice) -> tuple[Floats, Floats]:
            bounds = rows.start, rows.stop, columns.start, columns.stop
            partial, ratios = _seen(self.r, variances, starts, neighbours, *bounds)
            return z_score(partial, free[rows, None] + self.chosen[rows, columns]), ratios

        def tile(rows: slice, columns: slice) -> None:
            first, ratios = one_end(rows, columns)
            second, others = (first, ratios) if rows == columns else one_end(columns, rows)
            joint = (first + second.T) * _joint_scale(ratios * others.T, n)
            _as_pairs(joint, rows.start, columns.start, p, z)

        in_tiles(tile, p)
        return z

    def _lists(self) -> tuple[Floats, Ints, Ints]:
        """The variances; where each feature's neighbours start in one list; and that list."""
        return self.r.diagonal().copy(), *neighbour_lists(self.chosen)


def entry_threshold(p: int) -> float:
    """√(2 ln p) + 0.1, just above the largest z-score that chance gives among p features."""
    return max(1.8, float(np.sqrt(2 * np.log(p))) + 0.1)


def bulk(z: Floats, p: int) -> Floats:
    """The z-scores of pairs without an edge. Causes too weak to be found still move them."""
    inside = z[(z > -entry_threshold(p)) & (z < entry_threshold(p))]
    return inside[:: 1 + len(inside) // 200_000] if len(inside) >= 3 else np.zeros(1)


def bulk_spread(inside: Floats) -> float:
    """max(1, s (1 - 2.3 / √m))², for their robust spread s, less two of its standard errors.

    It is squared, as what widens the middle of the null widens its tails more.
    """
    spread = np.median(np.abs(inside - np.median(inside))) / 0.6745
    return float(max(1.0, spread * (1 - 2.3 / np.sqrt(len(inside)))) ** 2)


def z_score(r: Any, df: Any) -> Any:
    """Of correlations on df degrees of freedom; never above the t-test's (Wallace 1959)."""
    squared = np.maximum(df - 0.5, 0.0) * -np.log(np.maximum(1 - r * r, _RIDGE))
    return np.copysign(np.sqrt(squared), r)


def _joint_scale(alike: Any, n: int) -> Any:
    """1 / √(2 + 2 ρ) for two z-scores that correlate by ρ = alike ^ min(0.6, 0.8 n / (n + 40)).

    Wrongly chosen neighbours make the two ends look less alike than they are, hence the power.
    """
    return 1 / np.sqrt(2 + 2 * np.minimum(1.0, alike) ** min(0.6, 0.8 * n / (n + 40)))


_one_z_score, _one_joint_scale = part(z_score), part(_joint_scale)


@kernel
def _as_pairs(tile: Floats, top: int, left: int, p: int, pairs: Floats) -> None:
    """Copy the part of a tile that lies above the diagonal into a pair vector."""
    for a in range(len(tile)):
        i = top + a
        first = max(0, i + 1 - left)
        source, target = tile[a, first:], pairs[i * (2 * p - i - 3) // 2 + left + first - 1 :]
        for b in range(len(source)):
            target[b] = source[b]


@part
def _condition(
    r: Floats,
    variances: Floats,
    columns: Ints,
    i: int,
    given: Ints,
    start: int,
    k: int,
    factor: Floats,
    left: Floats,
) -> None:
    """Condition on given[start:k]. `left` holds each column's covariance with i, and its variance.

    `i` and `given` are positions in `columns`, which are the features to be looked at.
    """
    width, with_i, own = len(columns), left[0], left[1]
    if start == 0:
        source = r[columns[i]]
        for j in range(width):
            column = np.uint64(columns[j])  # unsigned, which spares numba a check on each index
            with_i[j], own[j] = source[column], variances[column] + _RIDGE
        with_i[i] += _RIDGE
    for a in range(start, k):
        new, row, source = given[a], factor[a], r[columns[given[a]]]
        for j in range(width):
            row[j] = source[np.uint64(columns[j])]
        row[new] += _RIDGE
        for b in range(a):
            earlier, share = factor[b], factor[b, new]
            for j in range(width):
                row[j] -= share * earlier[j]
        scale = 1 / np.sqrt(max(own[new], _RIDGE))
        share = with_i[new] * scale
        for j in range(width):
            row[j] *= scale
            with_i[j] -= share * row[j]
            own[j] -= row[j] * row[j]


@part
def _within(i: int, given: Ints, k: int, factor: Floats, rest: float, own: Floats) -> int:
    """Fill `own` with the neighbours' slopes, partial correlations and ratios. Give the weakest."""
    column, weakest = np.empty(k), 0
    for a in range(k):  # a column of the factor's inverse
        slope = precision = 0.0
        for b in range(a, k):
            value = 1.0 if a == b else 0.0
            for c in range(a, b):
                value -= factor[c, given[b]] * column[c]
            column[b] = value / factor[b, given[b]]
            slope += column[b] * factor[b, i]
            precision += column[b] * column[b]
        ratio = np.sqrt(slope * slope + rest * precision)
        own[0, a], own[1, a], own[2, a] = slope, slope / ratio, ratio
        if abs(own[1, a]) < abs(own[1, weakest]):
            weakest = a
    return weakest


@part
def _report(
    i: int, given: Ints, k: int, factor: Floats, left: Floats, width: int, own: Floats
) -> None:
    """Turn `left` into partial correlations with i and ratios, each given the other neighbours."""
    with_i, variances, rest = left[0], left[1], left[1, i]
    _within(i, given, k, factor, rest, own)
    for j in range(width):
        ratio = np.sqrt(rest / max(variances[j], _RIDGE))
        with_i[j], variances[j] = with_i[j] * (ratio / rest), ratio
    with_i[i] = 0.0
    for a in range(k):
        with_i[given[a]], variances[given[a]] = own[1, a], own[2, a]


@kernel
def _select(
    r: Floats,
    variances: Floats,
    start: int,
    stop: int,
    candidates: int,
    n: int,
    threshold: float,
    chosen: Bools,
    partial: Floats,
) -> None:
    p = len(r)
    most = min(p - 1, n // 3, MOST_NEIGHBOURS)
    given, factor, every = np.empty(p, np.int64), np.empty((most + 1, p)), np.arange(p)
    left, own = np.empty((2, p)), np.empty((3, most + 1))
    with_i, rest = left[0], left[1]
    for i in range(start, stop):
        k, taken = _FIRST, chosen[i]
        _condition(r, variances, every, i, given, _FIRST, k, factor, left)
        for _ in range(_ROUNDS):
            while k < most:
                # No feature that explains less than this can reach the threshold.
                best, gain = -1, 0.999 * rest[i] * -np.expm1(-(threshold**2) / (n - 2.5 - k))
                for j in range(candidates):
                    if with_i[j] ** 2 > gain * rest[j] and j != i and not taken[j]:
                        best, gain = j, with_i[j] ** 2 / rest[j]
                if best < 0 or _one_z_score(np.sqrt(gain / rest[i]), n - 2 - k) < threshold:
                    break
                taken[best], given[k], k = True, best, k + 1
                _condition(r, variances, every, i, given, k - 1, k, factor, left)
            before = k
            while k > 1:
                weakest = _within(i, given, k, factor, rest[i], own)
                if abs(_one_z_score(own[1, weakest], n - 1 - k)) >= threshold:
                    break
                taken[given[weakest]], k = False, k - 1
                given[weakest] = given[k]
                _condition(r, variances, every, i, given, _FIRST, k, factor, left)
            if k == before:
                break
        _report(i, given, k, factor, left, p, own)
        for j in range(p):
            partial[i, j] = with_i[j]


@part
def _regress(
    r: Floats, variances: Floats, i: int, neighbours: Ints, others: Ints, work: Work
) -> None:
    """Report on `others` in `left`, where they come after i and its neighbours."""
    columns, places, factor, left, own = work
    k, width = len(neighbours), 1 + len(neighbours) + len(others)
    columns[0] = i
    for a in range(k):
        columns[1 + a] = neighbours[a]
    for j in range(len(others)):
        columns[1 + k + j] = others[j]
    _condition(r, variances, columns[:width], _FIRST, places, _FIRST, k, factor, left)
    _report(_FIRST, places, k, factor, left, width, own)
    for a in range(1 + k):  # `others` ascend, and may hold these once more
        is_among = len(others) > 0 and others[0] <= columns[a] <= others[-1]
        for j in range(len(others) if is_among else 0):
            if others[j] == columns[a]:
                left[0, 1 + k + j], left[1, 1 + k + j] = left[0, a], left[1, a]


@part
def _work(starts: Ints, others: int) -> Work:
    most = 0
    for i in range(len(starts) - 1):
        most = max(most, starts[i + 1] - starts[i])
    width = 1 + most + others
    matrices = np.empty((most + 1, width)), np.empty((2, width)), np.empty((3, most + 1))
    return np.empty(width, np.int64), np.arange(1, most + 1), *matrices


@kernel
def _slopes(r: Floats, variances: Floats, starts: Ints, neighbours: Ints) -> Floats:
    slopes, work = np.zeros((len(r), len(r))), _work(starts, _FIRST)
    for i in range(len(r)):
        own = neighbours[starts[i] : starts[i + 1]]
        _regress(r, variances, i, own, own[:0], work)
        for a in range(len(own)):
            slopes[i, own[a]] = work[4][0, a]
    return slopes


@kernel
def _seen(
    r: Floats,
    variances: Floats,
    starts: Ints,
    neighbours: Ints,
    top: int,
    bottom: int,
    first: int,
    last: int,
) -> Floats:
    """What the features from `top` to `bottom` see of others, as `_report` has it."""
    others = np.arange(first, last)
    seen, work = np.empty((2, bottom - top, len(others))), _work(starts, len(others))
    for i in range(top, bottom):
        own = neighbours[starts[i] : starts[i + 1]]
        _regress(r, variances, i, own, others, work)
        for kind in range(2):
            source, target = work[3][kind, 1 + len(own) :], seen[kind, i - top]
            for j in range(len(others)):
                target[j] = source[j]
    return seen


def second_look(
    x: Floats, imputed: Array, fit: Regressions, ends: tuple[Ints, Ints], n: int
) -> Floats:
    """How far some pairs' z-scores move once the rows that mislead about them are left out.

    A row in which an end is unknown only adds noise. And where a feature between the ends is no
    plain measurement, it cannot account for what they share, so that they look connected.
    """
    x, marks = np.ascontiguousarray(x), np.array(imputed.T, np.int8, order="C")
    lists, (sources, targets) = fit._lists(), ends

    def block(some: slice) -> Floats:
        return _second_look(x, marks, fit.r, fit.chosen, *lists, sources[some], targets[some], n)

    return np.concatenate(in_blocks(block, len(sources), sum(x.shape) // 8))


@kernel
def _second_look(
    x: Floats,
    marks: Array,
    r: Floats,
    chosen: Bools,
    variances: Floats,
    starts: Ints,
    neighbours: Ints,
    sources: Ints,
    targets: Ints,
    n: int,
) -> Floats:
    p, rows, most = len(r), marks.shape[1], min(_MOST_GIVEN, n // 3)
    moves, size = np.zeros(len(sources)), _MOST_GIVEN + 3
    near, closeness, members = np.empty(p, np.int64), np.empty(p), np.empty(size, np.int64)
    given, known = np.zeros((2, size), np.bool_), np.ones(size)
    sums, left_out = np.zeros((size, size)), np.empty(rows, np.bool_)
    work = _work(starts, 2 * MOST_NEIGHBOURS)
    for pair in range(len(sources)):
        i, j = members[0], members[1] = sources[pair], targets[pair]
        count, m = _FIRST, _FIRST + 2
        for k in range(p):
            if (chosen[i, k] or chosen[j, k]) and k != i and k != j:
                near[count], closeness[count], count = k, 1.0, count + 1
        for end in (i, j):
            own = neighbours[starts[end] : starts[end + 1]]
            _regress(r, variances, end, own, near[:count], work)
            for a in range(count):
                closeness[a] *= abs(work[3][0, 1 + len(own) + a])
        for a in range(count):
            closeness[a] += chosen[i, near[a]] and chosen[j, near[a]]
        while m < most + 2 and count:
            at = 0
            for a in range(count):
                if closeness[a] > closeness[at]:
                    at = a
            members[m], m, count = near[at], m + 1, count - 1
            near[at], closeness[at] = near[count], closeness[count]
        for a in range(m):  # with a column of ones after them, which centres what is left
            given[0, a], given[1, a] = chosen[i, members[a]], chosen[j, members[a]]
            sums[a, m] = sums[m, a] = 0.0
            for b in range(m):
                sums[a, b] = r[members[a], members[b]] * (len(x) - 1)
        sums[m, m], given[0, m], given[1, m] = len(x), True, True
        before = _pair_z(sums, given, m, n)
        for s in range(rows):
            left_out[s] = marks[i, s] == UNKNOWN or marks[j, s] == UNKNOWN
        for a in range(2, min(m, 2 + _MOST_BETWEEN)):
            if given[0, a] and given[1, a]:
                for s in range(rows):
                    left_out[s] |= marks[members[a], s] != 0
        usable = n
        for s in range(rows):
            if left_out[s]:
                usable -= 1
                for a in range(m):
                    known[a] = x[s, members[a]]
                known[m] = 1.0
                for a in range(m + 1):
                    for b in range(m + 1):
                        sums[a, b] -= known[a] * known[b]
        moves[pair] = _pair_z(sums, given, m, usable) - before
    return moves


@part
def _pair_z(sums: Floats, given: Bools, m: int, n: int) -> float:
    """As `z_scores`, for the first two of m features and a constant, from sums of products."""
    size = len(sums)
    chosen, factor, left = np.empty(size, np.int64), np.empty((size, size)), np.empty((2, size))
    total, ratios, variances, every = 0.0, 1.0, np.empty(size), np.arange(m + 1)
    for a in range(size):
        variances[a] = sums[a, a]
    for end in range(2):
        k = _FIRST
        for a in range(2, m + 1):
            if given[end, a]:
                chosen[k], k = a, k + 1
        _condition(sums, variances, every, end, chosen, _FIRST, k, factor, left)
        own, other = max(left[1, end], _RIDGE), max(left[1, 1 - end], _RIDGE)
        total += _one_z_score(left[0, 1 - end] / np.sqrt(own * other), n - 1 - k)
        ratios *= np.sqrt(own / other)
    return total * float(_one_joint_scale(ratios, n))
