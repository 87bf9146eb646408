"""What every network inference algorithm (NIA) is and can do."""

import inspect
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from nia.core.arrays import Floats, Ints, varies
from nia.core.dataset import Dataset
from nia.core.errors import NotApplicable, require
from nia.core.notes import Note
from nia.infer.samples import Samples
from nia.stats.moments import Subsets, is_wide

DRAFT_REPEATS = 20  # trees or resamples in a method's draft
Refit = Callable[[Ints, np.random.Generator], Floats]


@dataclass(frozen=True, eq=False)
class Fit:
    matrix: Floats  # p x p and symmetric; the diagonal is ignored
    details: dict[str, float] = field(default_factory=dict)  # reported as metrics
    notes: list[Note] = field(default_factory=list)
    weights: Floats | None = None  # p x p, where the scores are no strengths of association
    directed: Floats | None = None  # p x p scores from row to column, if the NIA tells which way
    p_values: Floats | None = None  # p x p, where they come with the scores

    @classmethod
    def of_matrix(cls, matrix: Floats, directed: bool = False) -> Self:
        """Of someone else's. A pair takes the larger of its entries, or the only one."""
        matrix = np.where(np.isnan(matrix), 0 * matrix.T if directed else matrix.T, matrix)
        np.fill_diagonal(matrix, 0)
        larger = np.where(np.abs(matrix) < np.abs(matrix.T), matrix.T, matrix)
        return cls(larger, directed=np.abs(matrix) if directed else None)


@dataclass(frozen=True)
class Resampled:
    matrices: Callable[[list[Ints], np.random.Generator], Iterator[Floats]]
    at_once: int = 1  # the number of draws that it would best be given together


class Method:
    """A NIA. Subclasses are frozen dataclasses whose fields are the options."""

    signed = False  # the matrix holds signed weights, and the score is their size
    has_p_values = False
    may_have_p_values = False  # only its fit tells
    has_probabilities = False  # a score is the chance that its pair is an edge
    calibrated_on_cohorts = False  # and that chance was learnt from measured data
    needs_truth = False
    needs_series = False  # it is given the rows as they follow one another, with their times
    by_rank = False  # it is given normal scores, whatever the preprocessing

    @property
    def tolerates_repeats(self) -> bool:
        """Whether rows may be drawn with replacement."""
        return True

    @property
    def needs_ratios(self) -> bool:
        """Whether it reads the ratios of features, and so is never given ranks."""
        return False

    @property
    def uses_identities(self) -> bool:
        """Whether it reads what the features are, so that biochemistry cannot confirm its edges."""
        return False

    @property
    def is_guided(self) -> bool:
        """Whether its p-values lean on what it knows of the compounds."""
        return self.uses_identities and self.has_p_values

    def has_seen(self, data: Dataset) -> bool:
        """Whether it was trained on this cohort, which therefore cannot score it."""
        return False

    def check(self, n: int, p: int) -> None:
        """Raise NotApplicable for a table of this shape, before any work."""

    def fit(self, samples: Samples, rng: np.random.Generator) -> Fit:
        """Score every pair. No column of `samples` is constant."""
        raise NotImplementedError

    def refitter(self, samples: Samples) -> Refit:
        """The matrix for any rows of `samples`. Overridden where resamples can share work."""

        def refit(rows: Ints, rng: np.random.Generator) -> Floats:
            subset = samples.take(rows)
            varying = varies(subset.x)
            if varying.all():
                return self.fit(subset, rng).matrix
            matrix = np.zeros((samples.p, samples.p))
            if varying.sum() > 1:
                matrix[np.ix_(varying, varying)] = self.fit(subset.select(varying), rng).matrix
            return matrix

        return refit

    def resampled(self, samples: Samples, size: int, rng: np.random.Generator) -> Resampled:
        """As `refitter`, for draws of about `size` rows that are known several at a time."""
        refit = self.refitter(samples)
        return Resampled(lambda subsets, rng: (refit(rows, rng) for rows in subsets))

    def draft(self) -> Self:
        """A cheaper, noisier version, for loops that fit thousands of times."""
        return self

    def p_values(self, fit: Fit, samples: Samples, rng: np.random.Generator) -> Floats:
        """Two-sided p-values as a pair vector. May add to the details and notes of `fit`."""
        raise NotApplicable(f"{type(self).__name__} has no p-values.")

    def describe(self) -> Note:
        """What was run, for a methods paragraph."""
        return Note(method=f"Pairs of features were scored with {type(self).__name__}.")


class Linear(Method):
    """A NIA that needs only moments of its rows, so that resamples can share their sums."""

    def uses_sums(self, n: int, p: int) -> bool:
        """For subsets of n rows. Wide ones are quicker through samples x samples."""
        return not is_wide(n, p)

    def of_sums(self, subsets: Subsets, rows: Ints, sums: Floats, lost_df: int) -> Floats:
        raise NotImplementedError

    def refitter(self, samples: Samples) -> Refit:
        anew = super().refitter(samples)
        if not self.uses_sums(samples.n, samples.p):
            return anew
        subsets = Subsets(samples.x)

        def refit(rows: Ints, rng: np.random.Generator) -> Floats:
            if not self.uses_sums(len(rows), samples.p):
                return anew(rows, rng)
            return self.of_sums(subsets, rows, subsets.sums(rows), samples.lost_by(len(rows)))

        return refit


@dataclass(frozen=True)
class Wrapper(Method):
    """A NIA that works on the scores of another."""

    base: Method

    @property
    def tolerates_repeats(self) -> bool:
        return self.base.tolerates_repeats

    @property
    def needs_ratios(self) -> bool:
        return self.base.needs_ratios

    @property
    def uses_identities(self) -> bool:
        return self.base.uses_identities

    def has_seen(self, data: Dataset) -> bool:
        return self.base.has_seen(data)

    def check(self, n: int, p: int) -> None:
        self.base.check(n, p)

    def draft(self) -> Self:
        return replace(self, base=self.base.draft())

    def _after_base(self, sentence: str, citation: str) -> Note:
        base = self.base.describe()
        return Note(method=f"{base.method} {sentence}", citations=(*base.citations, citation))


@dataclass(frozen=True)
class Function(Method):
    """A plain `function(x)` or `function(x, rng)` from an n x p array to a p x p array.

    A pair scores the larger absolute value of its two entries.
    """

    function: Callable[..., Any]
    signed = True

    def fit(self, samples: Samples, rng: np.random.Generator) -> Fit:
        extra = {"rng": rng} if "rng" in inspect.signature(self.function).parameters else {}
        matrix = np.asarray(self.function(samples.x.copy(), **extra), dtype=np.float64)
        require(
            matrix.shape == (samples.p, samples.p),
            f"{self._name} returned shape {matrix.shape} for {samples.n} samples x {samples.p} "
            f"features. It must return {samples.p} x {samples.p} scores.",
        )
        return Fit.of_matrix(np.where(np.isnan(matrix.T), np.nan, matrix))

    def describe(self) -> Note:
        return Note(method=f"Pairs of features were scored with a custom method ({self._name}).")

    @property
    def _name(self) -> str:
        inner = getattr(self.function, "func", self.function)
        return str(getattr(inner, "__name__", type(inner).__name__))


def as_method(method: Method | Callable[..., Any]) -> Method:
    return method if isinstance(method, Method) else Function(method)
