"""Kendall's tau-b, by counting agreements between bitsets of pair signs."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from nia.core.arrays import Array, Floats, Ints, to_pairs
from nia.core.jit import kernel
from nia.core.notes import Note
from nia.infer import lanes
from nia.infer.method import Fit, Method
from nia.infer.moments import scale_gram
from nia.infer.samples import Samples

_EXACT_UP_TO = 33  # samples, as in SciPy


@kernel
def _concordance(values: Floats, order: Ints) -> Floats:
    """Concordant minus discordant pairs of samples. The diagonal counts the untied pairs.

    Takes 64 samples j at a time: bit j of `above[f, i]` says that sample i > j is the larger in
    feature f, and `untied` that they differ at all.
    """
    p, n = values.shape
    result = np.zeros((p, p))
    above, untied = np.empty((p, n), np.uint64), np.empty((p, n), np.uint64)
    one = np.uint64(1)
    for first in range(0, n, 64):
        for f in range(p):
            smaller = tie = np.uint64(0)
            start = 0
            for end in range(1, n + 1):
                j = order[f, end - 1]
                tie |= np.uint64(first <= j < first + 64) << np.uint64(j & 63)
                if end == n or values[f, order[f, end]] != values[f, j]:
                    for k in range(start, end):
                        above[f, order[f, k]], untied[f, order[f, k]] = smaller, ~tie
                    smaller, tie, start = smaller | tie, np.uint64(0), end
            for i in range(first, min(first + 64, n)):
                untied[f, i] &= (one << np.uint64(i - first)) - one
        for f in range(p):
            for g in range(f, p):
                count = 0
                for i in range(np.uint64(first), np.uint64(n)):
                    both = untied[f, i] & untied[g, i]
                    opposite = both & (above[f, i] ^ above[g, i])
                    count += lanes.count_ones(both) - 2 * lanes.count_ones(opposite)
                result[g, f] = result[f, g] = result[f, g] + count
    return result


def _exact_tail(n: int) -> Floats:
    """P(at most d discordant pairs) among n untied samples."""
    chances = np.ones(1)
    for size in range(2, n + 1):
        chances = np.convolve(chances, np.full(size, 1 / size))
    return np.cumsum(chances)


@dataclass(frozen=True)
class Kendall(Method):
    name = "kendall"
    signed = True
    has_p_values = True

    def fit(self, samples: Samples, rng: np.random.Generator) -> Fit:
        values = np.ascontiguousarray(samples.x.T)
        return Fit(scale_gram(_concordance(values, np.argsort(values, axis=1))))

    def p_values(self, fit: Fit, samples: Samples, rng: np.random.Generator) -> Floats:
        """Normal with Kendall's correction for ties, or exact for few samples without any."""
        n = samples.n
        sizes = [np.unique(column, return_counts=True)[1].astype(float) for column in samples.x.T]
        # Ordered pairs and triples of samples, less those within one tie.
        pairs = n * (n - 1) - np.array([t @ (t - 1) for t in sizes])
        triples = n * (n - 1) * (n - 2) - np.array([t @ ((t - 1) * (t - 2)) for t in sizes])

        def products(values: Array) -> Array:
            return to_pairs(np.outer(values, values))

        surplus = np.abs(to_pairs(fit.matrix)) * np.sqrt(products(pairs)) / 2
        variance = (products(triples) / (9 * (n - 2)) + products(pairs) / 2) / (n * (n - 1))
        kept = max(n - 1 - samples.lost_df, 0) / (n - 1)
        p: Floats = special.erfc(surplus * np.sqrt(kept / variance / 2))
        if n <= _EXACT_UP_TO and not samples.lost_df:
            untied = products(pairs == n * (n - 1))
            discordant = np.rint(n * (n - 1) / 4 - surplus[untied] / 2).astype(int)
            p[untied] = np.minimum(2 * _exact_tail(n)[discordant], 1)
        return p

    def describe(self) -> Note:
        return Note(method="Pairs of features were scored by their absolute Kendall tau-b.")
