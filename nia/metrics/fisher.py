"""Fisher's exact test in log space, since real tables go far below 1e-308.

With the margins fixed, the count x of shared edges is hypergeometric: k pairs are selected from
n, of which m are known edges. Tails are summed outwards from x, each term from the one before.
"""

from math import exp, lgamma, log, log1p

import numpy as np

from nia.core.arrays import Floats, Ints
from nia.core.jit import kernel
from nia.metrics.confusion import Confusion

_SAME = 1e-7  # tables this close in log probability are equally likely, as in R's fisher.test
_REMEMBERED = 8191  # tables; a prime


def overlap(table: Confusion, two_sided: bool = False) -> Floats:
    """-log10 p for a network sharing at least so many edges with the known one.

    The two-sided test sums all tables no likelier than this one, so it also rewards a network
    that avoids the known edges.
    """
    counts = np.array(np.broadcast_arrays(table.tp, table.fp, table.fn, table.tn), dtype=np.int64)
    return _overlaps(counts.reshape(4, -1), two_sided).reshape(counts.shape[1:])


@kernel
def _overlaps(counts: Ints, two_sided: bool) -> Floats:
    """Many priors against one network give the same tables over and over: look those up."""
    result = np.empty(counts.shape[1])
    seen = np.full(min(len(result), _REMEMBERED), -1)
    for i in range(len(result)):
        tp, fp, fn, tn = counts[0, i], counts[1, i], counts[2, i], counts[3, i]
        slot = (tp * 1009 + fp) % len(seen)
        j = seen[slot]
        if j >= 0 and (counts[0, j], counts[1, j], counts[2, j], counts[3, j]) == (tp, fp, fn, tn):
            result[i] = result[j]
            continue
        n, m, k = tp + fp + fn + tn, tp + fn, tp + fp
        log_p = _log_both_tails(tp, n, m, k) if two_sided else _log_upper_tail(tp, n, m, k)
        result[i] = -log_p / log(10) if log_p < 0 else 0.0
        seen[slot] = i
    return result


@kernel
def _log_upper_tail(x: int, n: int, m: int, k: int) -> float:
    if x <= max(0, k + m - n):
        return 0.0
    if x > _mode(n, m, k):
        return _log_falling_tail(x, n, m, k)
    return log1p(-exp(_log_falling_tail(k - x + 1, n, n - m, k)))  # fewer shared, more unshared


@kernel
def _log_both_tails(x: int, n: int, m: int, k: int) -> float:
    if x < _mode(n, m, k):  # the mirror image, so that x lies above the mode
        x, m = k - x, n - m
    mode, least = _mode(n, m, k), max(0, k + m - n)
    bound = _log_weight(x, n, m, k) + _SAME
    if _log_weight(mode, n, m, k) <= bound:
        return 0.0
    low, high = least - 1, mode  # bisect for the last count below the mode that is no likelier
    while high - low > 1:
        middle = (low + high) // 2
        if _log_weight(middle, n, m, k) <= bound:
            low = middle
        else:
            high = middle
    upper = _log_falling_tail(x, n, m, k)
    if low < least:
        return upper
    return upper + log1p(exp(_log_falling_tail(k - low, n, n - m, k) - upper))


@kernel
def _log_falling_tail(x: int, n: int, m: int, k: int) -> float:
    """log P(X >= x), for x at or past the mode."""
    term = total = 1.0
    for i in range(x, min(m, k)):
        term *= (m - i) * (k - i) / ((i + 1.0) * (n - m - k + i + 1))
        total += term
        if term < 1e-17 * total:
            break
    margins = lgamma(m + 1) + lgamma(n - m + 1) + lgamma(k + 1) + lgamma(n - k + 1) - lgamma(n + 1)
    return margins + _log_weight(x, n, m, k) + log(total)


@kernel
def _log_weight(x: int, n: int, m: int, k: int) -> float:
    """log P(X = x), but for a term that depends on the margins alone."""
    return -(lgamma(x + 1) + lgamma(m - x + 1) + lgamma(k - x + 1) + lgamma(n - m - k + x + 1))


@kernel
def _mode(n: int, m: int, k: int) -> int:
    return (k + 1) * (m + 1) // (n + 2)
