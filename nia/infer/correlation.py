"""Pearson, Spearman and biweight correlation: each is the cosine of transformed columns."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from nia.core.arrays import Floats, Ints, to_pairs
from nia.core.errors import NotApplicable
from nia.core.jit import kernel
from nia.core.notes import Note
from nia.core.parallel import in_blocks
from nia.core.ranks import median
from nia.infer.method import Fit, Linear, Method
from nia.infer.moments import Subsets, cosine
from nia.infer.samples import Samples
from nia.infer.tails import tabulated


def centred_ranks(x: Floats) -> Floats:
    """Average ranks minus their mean. These are exact halves, so equal correlations tie exactly."""
    ranks = np.empty(x.shape[::-1])

    def rank(block: slice) -> None:
        columns = np.array(x[:, block].T, np.float64, order="C")
        _rank(columns, np.argsort(columns, axis=1), ranks[block])

    in_blocks(rank, *ranks.shape)
    return ranks.T


@kernel
def _rank(columns: Floats, orders: Ints, ranks: Floats) -> None:
    p, n = columns.shape
    for j in range(p):
        column, order, start = columns[j], orders[j], 0
        for end in range(1, n + 1):
            if end == n or column[order[end]] != column[order[start]]:
                for k in range(start, end):
                    ranks[j, order[k]] = (start + end - n) / 2
                start = end


def require_freedom(df: int) -> None:
    if df < 1:
        raise NotApplicable(
            "No degrees of freedom are left for p-values. Use fewer covariates, or `cutoff=top_k`."
        )


def order_floor(n: int) -> float:
    """The least p-value of ranks: by chance, 2 in n! pairs have the same or the opposite order."""
    return float(2 * np.exp(-special.gammaln(n + 1)))


def t_test(r: Floats, df: int) -> Floats:
    """Two-sided p-values of correlations, from r² ~ Beta(1/2, df/2) under the null."""
    require_freedom(df)
    return tabulated(lambda r: special.betainc(df / 2, 0.5, (1 - r) * (1 + r)), r, df)


class Correlation(Method):
    signed = True
    has_p_values = True

    def transform(self, x: Floats) -> Floats:
        raise NotImplementedError

    def fit(self, samples: Samples, rng: np.random.Generator) -> Fit:
        return Fit(cosine(self.transform(samples.x)))

    def p_values(self, fit: Fit, samples: Samples, rng: np.random.Generator) -> Floats:
        return t_test(to_pairs(fit.matrix), samples.n - 2 - samples.lost_df)


@dataclass(frozen=True)
class Pearson(Correlation, Linear):
    name = "pearson"

    def transform(self, x: Floats) -> Floats:
        centred: Floats = x - x.mean(axis=0)
        return centred

    def uses_sums(self, n: int, p: int) -> bool:
        return True

    def of_sums(self, subsets: Subsets, rows: Ints, sums: Floats, lost_df: int) -> Floats:
        return subsets.correlations(rows, sums)

    def describe(self) -> Note:
        return Note(method="Pairs of features were scored by their absolute Pearson correlation.")


@dataclass(frozen=True)
class Spearman(Correlation):
    name = "spearman"

    def transform(self, x: Floats) -> Floats:
        return centred_ranks(x)

    def p_values(self, fit: Fit, samples: Samples, rng: np.random.Generator) -> Floats:
        p: Floats = np.maximum(super().p_values(fit, samples, rng), order_floor(samples.n))
        return p

    def describe(self) -> Note:
        return Note(method="Pairs of features were scored by their absolute Spearman correlation.")


@dataclass(frozen=True)
class Bicor(Correlation):
    """Biweight midcorrelation: deviations from the median, weighted by (1 - u²)² for |u| < 1.

    u = (x - median) / (9 MAD). A feature whose MAD is 0 is centred on its mean instead.
    """

    name = "bicor"

    def transform(self, x: Floats) -> Floats:
        deviation = x - median(x, axis=0)
        mad = median(np.abs(deviation), axis=0)
        u = deviation / (9 * np.where(mad > 0, mad, np.inf))
        weighted: Floats = deviation * np.maximum(1 - u * u, 0) ** 2
        flat = mad == 0
        weighted[:, flat] = x[:, flat] - x[:, flat].mean(axis=0)
        return weighted

    def describe(self) -> Note:
        return Note(
            method="Pairs of features were scored by their absolute biweight midcorrelation "
            "(Langfelder and Horvath 2012).",
            citations=(
                "Langfelder P, Horvath S (2012). Fast R functions for robust correlations and "
                "hierarchical clustering. Journal of Statistical Software 46(11). "
                "doi:10.18637/jss.v046.i11",
            ),
        )
