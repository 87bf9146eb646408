"""Pearson, Spearman and biweight correlation: each is the cosine of transformed columns."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from nia.core.arrays import Floats, Ints, standardise, to_pairs
from nia.core.errors import NotApplicable
from nia.core.jit import kernel
from nia.core.notes import Note
from nia.core.ranks import median
from nia.infer.method import Fit, Method, Refit
from nia.infer.samples import Samples


def cosine(columns: Floats) -> Floats:
    """Cosine between columns; 0 for a column of zeros."""
    return scale_gram(columns.T @ columns)


@kernel
def scale_gram(gram: Floats) -> Floats:
    """g_ij / sqrt(g_ii g_jj), in place."""
    squares = np.diag(gram)
    inverse = np.where(squares > 0, 1 / np.sqrt(squares), 0.0)
    for i in range(len(gram)):
        for j in range(len(gram)):
            gram[i, j] = min(1.0, max(-1.0, gram[i, j] * (inverse[i] * inverse[j])))
    return gram


def centred_ranks(x: Floats) -> Floats:
    """Average ranks minus their mean. These are exact halves, so equal correlations tie exactly."""
    columns = np.ascontiguousarray(x.T)
    return _ranks_from(columns, np.argsort(columns, axis=1))


@kernel
def _ranks_from(columns: Floats, orders: Ints) -> Floats:
    p, n = columns.shape
    ranks = np.empty((n, p))
    for j in range(p):
        column, order, start = columns[j], orders[j], 0
        for end in range(1, n + 1):
            if end == n or column[order[end]] != column[order[start]]:
                for k in range(start, end):
                    ranks[order[k], j] = (start + end - n) / 2
                start = end
    return ranks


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
    p: Floats = special.betainc(df / 2, 0.5, (1 - r) * (1 + r))
    return p


@kernel
def _other_rows(x: Floats, rows: Ints) -> Floats:
    left_out = np.ones(len(x), np.bool_)
    left_out[rows] = False
    others = np.empty((left_out.sum(), x.shape[1]))
    for i, row in enumerate(np.flatnonzero(left_out)):
        for j in range(x.shape[1]):
            others[i, j] = x[row, j]
    return others


@kernel
def _correlations_without(whole: Floats, part: Floats) -> tuple[Floats, bool]:
    """From sums of products whose last column is 1s. Inaccurate if `part` held all the variance."""
    p = len(whole) - 1
    sums = whole[p] - part[p]
    scaled = sums / np.sqrt(sums[p])
    gram = np.empty((p, p))
    for i in range(p):
        for j in range(p):
            gram[i, j] = whole[i, j] - part[i, j] - scaled[i] * scaled[j]
    is_accurate = np.diag(gram).min() > 1e-3 * whole[p, p]
    return scale_gram(gram), is_accurate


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
class Pearson(Correlation):
    name = "pearson"

    def transform(self, x: Floats) -> Floats:
        centred: Floats = x - x.mean(axis=0)
        return centred

    def refitter(self, samples: Samples) -> Refit:
        """A large subset's sums of products are the whole table's, less those of the other rows."""
        z = np.column_stack([standardise(samples.x), np.ones(samples.n)])
        whole, anew = z.T @ z, super().refitter(samples)

        def refit(rows: Ints, rng: np.random.Generator) -> Floats:
            others = _other_rows(z, rows)
            if len(others) + len(rows) == len(z) and len(others) < len(rows):
                r, is_accurate = _correlations_without(whole, others.T @ others)
                if is_accurate:
                    return r
            return anew(rows, rng)

        return refit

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
