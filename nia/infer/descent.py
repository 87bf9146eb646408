"""The graphical lasso by block coordinate descent on the covariance W (Friedman et al. 2008).

Each column's lasso is solved exactly on its active set: coordinate descent alone stalls on the
nearly collinear features of a pathway.
"""

import numpy as np

from nia.core.arrays import Floats, Ints
from nia.core.jit import inlined, kernel

_ENTERING = 8  # features that may join an active set at once
_CHUNK = 64  # cells that one vectorised test can pass over
# For one column: its active features, their signs, their goal, their Cholesky factor, and Wβ.
Work = tuple[Ints, Floats, Floats, Floats, Floats]


@kernel
def sweep(r: Floats, penalty: float, w: Floats, beta: Floats, tolerance: float) -> bool:
    """Update `w` and the regressions `beta` (one a row) in place. Returns whether they settled."""
    p, moved = len(r), 0
    fitted = np.empty(p)
    work = np.empty(p, np.int64), np.empty(p), np.empty(p), np.empty((p, p)), fitted
    for j in range(p):
        _lasso(w, r[j], j, penalty, beta[j], work)
        fitted[j], row = 1.0, w[j]
        for k in range(p):
            moved += abs(fitted[k] - row[k]) > tolerance * penalty
            row[k] = fitted[k]
        for k in range(p):
            w[k, j] = fitted[k]
    return moved == 0


@inlined
def _lasso(w: Floats, r: Floats, j: int, penalty: float, beta: Floats, work: Work) -> None:
    """Minimise β'Wβ/2 - r'β + penalty |β| with β_j = 0, in place, by sign search."""
    (active, sign, goal, factor, fitted), p = work, len(w)
    size = factored = 0
    for start in range(0, p, _CHUNK):
        chunk, count = beta[start : start + _CHUNK], 0
        for k in range(len(chunk)):
            count += chunk[k] != 0
        for k in range(len(chunk) if count else 0):
            if chunk[k] != 0:
                active[size], sign[size] = start + k, np.sign(chunk[k])
                size += 1
    for _ in range(10 * p):
        _extend_factor(w, active, factored, size, factor)
        for a in range(size):
            goal[a] = r[active[a]] - penalty * sign[a]
        _solve(factor, size, goal)
        step, leaving = 1.0, size  # move towards the goal until a coefficient reaches 0
        for a in range(size):
            now = beta[active[a]]
            if goal[a] * sign[a] < 0 and now / (now - goal[a]) <= step:
                step, leaving = now / (now - goal[a]), a
        for a in range(size):
            beta[active[a]] += step * (goal[a] - beta[active[a]])
        factored = leaving
        if leaving < size:
            beta[active[leaving]] = 0.0
            size -= 1
            for a in range(leaving, size):
                active[a], sign[a] = active[a + 1], sign[a + 1]
            continue
        _combine(w, active, goal, size, fitted)
        entering = _most_violated(r, fitted, beta, j, penalty * (1 + 1e-9), active[size:])
        if not entering:
            break
        for a in range(size, size + entering):
            sign[a] = np.sign(r[active[a]] - fitted[active[a]])
        size += entering


@inlined
def _combine(w: Floats, active: Ints, slopes: Floats, size: int, fitted: Floats) -> None:
    """Wβ. Four rows at a time keep the memory busy."""
    for k in range(len(fitted)):
        fitted[k] = 0.0
    for a in range(0, size - 3, 4):
        one, two, three, four = w[active[a]], w[active[a + 1]], w[active[a + 2]], w[active[a + 3]]
        b1, b2, b3, b4 = slopes[a], slopes[a + 1], slopes[a + 2], slopes[a + 3]
        for k in range(len(fitted)):
            fitted[k] += b1 * one[k] + b2 * two[k] + b3 * three[k] + b4 * four[k]
    for a in range(size - size % 4, size):
        row, slope = w[active[a]], slopes[a]
        for k in range(len(fitted)):
            fitted[k] += slope * row[k]


@inlined
def _most_violated(
    r: Floats, fitted: Floats, beta: Floats, j: int, bound: float, found: Ints
) -> int:
    """Put the inactive features whose gradient is most beyond `bound` in `found`; count them."""
    count = 0
    for start in range(0, len(r), _CHUNK):
        target, reached, beyond = r[start : start + _CHUNK], fitted[start : start + _CHUNK], 0
        for k in range(len(target)):
            beyond += abs(target[k] - reached[k]) > bound
        for k in range(start, start + len(target) if beyond else start):
            size = abs(r[k] - fitted[k])
            if size > bound and k != j and beta[k] == 0:
                count = min(count + 1, _ENTERING)
                at = count - 1
                while at and abs(r[found[at - 1]] - fitted[found[at - 1]]) < size:
                    found[at], at = found[at - 1], at - 1
                found[at] = k
                if count == _ENTERING:
                    bound = abs(r[found[count - 1]] - fitted[found[count - 1]])
    return count


@inlined
def _extend_factor(w: Floats, active: Ints, start: int, size: int, factor: Floats) -> None:
    """Rows `start` to `size` of the Cholesky factor of w[active, active]; 1/L on the diagonal."""
    for a in range(start, size):
        row, source = factor[a], w[active[a]]
        for b in range(a + 1):
            rest = source[active[b]]
            for c in range(b):
                rest -= row[c] * factor[b, c]
            row[b] = rest * factor[b, b] if b < a else 1 / np.sqrt(rest)


@inlined
def _solve(factor: Floats, size: int, x: Floats) -> None:
    for a in range(size):
        rest = x[a]
        for b in range(a):
            rest -= factor[a, b] * x[b]
        x[a] = rest * factor[a, a]
    for a in range(size - 1, -1, -1):
        solved = x[a] = x[a] * factor[a, a]
        for b in range(a):
            x[b] -= factor[a, b] * solved
