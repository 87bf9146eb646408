"""Each feature regressed on a few others, chosen stepwise. All of it works on a correlation matrix.

Conditioning on one more feature is one step of a Cholesky factorisation, so a feature with k
neighbours costs k² p, whatever the number of samples.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from nia.core.arrays import Array, Bools, Floats, Ints
from nia.core.dataset import UNKNOWN
from nia.core.jit import kernel
from nia.core.parallel import parallel_map

MOST_NEIGHBOURS = 150
_RIDGE = 1e-7  # keeps a copy of a feature from leaving no variance at all
_ROUNDS = 3  # of adding and then dropping
_BLOCK = 256  # features for one thread at a time
_MOST_GIVEN, _MOST_BETWEEN = 12, 3  # in a second look


@dataclass(frozen=True, eq=False)
class Regressions:
    """Row i holds what feature i sees."""

    chosen: Bools  # its neighbours
    partial: Array  # its partial correlation with each other feature, given its other neighbours
    slopes: Array  # its regression on its neighbours
    ratios: Array  # its standard deviation over each other feature's, given its other neighbours

    @classmethod
    def stepwise(cls, r: Floats, n: int, threshold: float) -> Self:
        """Neighbours are added while one reaches the z-score `threshold`, and dropped below it."""
        return cls._fit(r, np.zeros(r.shape, dtype=bool), n, threshold, _ROUNDS)

    @classmethod
    def on(cls, r: Floats, chosen: Bools) -> Self:
        return cls._fit(r, chosen.copy(), 3 * MOST_NEIGHBOURS, 0.0, 0)

    @classmethod
    def _fit(cls, r: Floats, chosen: Bools, n: int, threshold: float, rounds: int) -> Self:
        p = len(r)
        fit = cls(chosen, np.zeros((p, p)), *np.zeros((2, p, p), dtype=np.float32))

        def block(start: int) -> None:
            rows = start, min(start + _BLOCK, p)
            _regress(r, *rows, n, threshold, rounds, chosen, fit.partial, fit.slopes, fit.ratios)

        list(parallel_map(block, range(0, p, _BLOCK)))
        return fit

    def z_scores(self, n: int) -> Floats:
        """For each pair, the sum of its two ends' z-scores, scaled to variance 1 under the null.

        The two correlate by the product of the ends' `ratios`: the more the neighbours explain,
        the more the second end adds.
        """
        z: Floats = _joint_z(self.partial, self.ratios, self.chosen, n)
        return z


def entry_threshold(p: int) -> float:
    """About the largest z-score that chance gives among p features."""
    return max(1.8, float(np.sqrt(2 * np.log(p))) + 0.1)


@kernel
def _z_score(r: float, df: int) -> float:
    """Of a correlation on df degrees of freedom; never above the t-test's (Wallace 1959)."""
    size: float = np.sqrt(-max(df - 0.5, 0.0) * np.log(max(1 - r * r, _RIDGE)))
    return size if r > 0 else -size


@kernel
def _joint_scale(alike: float, n: int) -> float:
    """Wrongly chosen neighbours make the two ends look less alike than they are, hence the root."""
    scale: float = 1 / np.sqrt(2 + 2 * min(1.0, alike) ** min(0.6, 0.8 * n / (n + 40)))
    return scale


@kernel
def _joint_z(partial: Floats, ratios: Array, chosen: Bools, n: int) -> Floats:
    p = len(partial)
    z = np.zeros(p * (p - 1) // 2)
    for i in range(p):
        df = n - 2 - chosen[i].sum()
        for j in range(p):
            if i != j:
                low, high = min(i, j), max(i, j)
                at = low * (2 * p - low - 1) // 2 + high - low - 1
                scale = _joint_scale(float(ratios[i, j] * ratios[j, i]), n)
                z[at] += _z_score(partial[i, j], df + chosen[i, j]) * scale
    return z


@kernel
def _condition(
    r: Floats, i: int, given: Ints, start: int, k: int, factor: Floats, left: Floats
) -> None:
    """Condition on given[start:k]. `left` holds each covariance with i, and each variance."""
    p = len(r)
    if start == 0:
        for j in range(p):
            left[0, j], left[1, j] = r[i, j], r[j, j] + _RIDGE
        left[0, i] += _RIDGE
    for a in range(start, k):
        new, row = given[a], factor[a]
        for j in range(p):
            row[j] = r[new, j]
        row[new] += _RIDGE
        for b in range(a):
            share = factor[b, new]
            for j in range(p):
                row[j] -= share * factor[b, j]
        scale = 1 / np.sqrt(max(left[1, new], _RIDGE))
        share = left[0, new] * scale
        for j in range(p):
            row[j] *= scale
            left[0, j] -= share * row[j]
            left[1, j] -= row[j] * row[j]


@kernel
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


@kernel
def _regress(
    r: Floats,
    start: int,
    stop: int,
    n: int,
    threshold: float,
    rounds: int,
    chosen: Bools,
    partial: Floats,
    slopes: Array,
    ratios: Array,
) -> None:
    p = len(r)
    most = min(p - 1, n // 3, MOST_NEIGHBOURS)
    given, factor = np.empty(p, np.int64), np.empty((most + 1, p))
    left, own = np.empty((2, p)), np.empty((3, most + 1))
    for i in range(start, stop):
        k = 0
        for j in range(p):
            if chosen[i, j] and k < most:
                given[k], k = j, k + 1
        _condition(r, i, given, 0, k, factor, left)
        for _ in range(rounds):
            while k < most:
                best, gain = -1, 0.0
                for j in range(p):
                    if left[0, j] ** 2 > gain * left[1, j] and j != i and not chosen[i, j]:
                        best, gain = j, left[0, j] ** 2 / left[1, j]
                if best < 0 or _z_score(np.sqrt(gain / left[1, i]), n - 2 - k) < threshold:
                    break
                chosen[i, best], given[k], k = True, best, k + 1
                _condition(r, i, given, k - 1, k, factor, left)
            before = k
            while k > 1:
                weakest = _within(i, given, k, factor, left[1, i], own)
                if abs(_z_score(own[1, weakest], n - 1 - k)) >= threshold:
                    break
                chosen[i, given[weakest]], k = False, k - 1
                given[weakest] = given[k]
                _condition(r, i, given, 0, k, factor, left)
            if k == before:
                break
        for j in range(p):
            ratio = np.sqrt(left[1, i] / max(left[1, j], _RIDGE))
            partial[i, j], ratios[i, j] = left[0, j] * ratio / left[1, i], ratio
        partial[i, i] = 0.0
        _within(i, given, k, factor, left[1, i], own)
        for a in range(k):
            j = given[a]
            slopes[i, j], partial[i, j], ratios[i, j] = own[0, a], own[1, a], own[2, a]


def second_look(
    x: Floats, r: Floats, imputed: Array, fit: Regressions, ends: tuple[Ints, Ints], n: int
) -> Floats:
    """How far some pairs' z-scores move once the rows that mislead about them are left out.

    A row in which an end is unknown only adds noise. And where a feature between the ends is no
    plain measurement, it cannot account for what they share, so that they look connected.
    """
    marks = np.ascontiguousarray(imputed.T)
    return _second_look(x, r, marks, fit.partial, fit.chosen, *ends, n)


@kernel
def _second_look(
    x: Floats,
    r: Floats,
    marks: Array,
    partial: Floats,
    chosen: Bools,
    sources: Ints,
    targets: Ints,
    n: int,
) -> Floats:
    p, rows, most = len(r), marks.shape[1], min(_MOST_GIVEN, n // 3)
    moves, size = np.zeros(len(sources)), _MOST_GIVEN + 3
    near, closeness, members = np.empty(p, np.int64), np.empty(p), np.empty(size, np.int64)
    given, known = np.zeros((2, size), np.bool_), np.ones(size)
    sums, left_out = np.zeros((size, size)), np.empty(rows, np.bool_)
    for pair in range(len(sources)):
        i, j = members[0], members[1] = sources[pair], targets[pair]
        count, m = 0, 2
        for k in range(p):
            if (chosen[i, k] or chosen[j, k]) and k != i and k != j:
                closeness[count] = abs(partial[i, k] * partial[j, k]) + (
                    chosen[i, k] and chosen[j, k]
                )
                near[count], count = k, count + 1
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


@kernel
def _pair_z(sums: Floats, given: Bools, m: int, n: int) -> float:
    """As `z_scores`, for the first two of m features and a constant, from sums of products."""
    size = len(sums)
    chosen, factor, left = np.empty(size, np.int64), np.empty((size, size)), np.empty((2, size))
    total, ratios = 0.0, 1.0
    for end in range(2):
        k = 0
        for a in range(2, m + 1):
            if given[end, a]:
                chosen[k], k = a, k + 1
        _condition(sums, end, chosen, 0, k, factor, left)
        own, other = max(left[1, end], _RIDGE), max(left[1, 1 - end], _RIDGE)
        total += _z_score(left[0, 1 - end] / np.sqrt(own * other), n - 1 - k)
        ratios *= np.sqrt(own / other)
    return total * _joint_scale(ratios, n)
