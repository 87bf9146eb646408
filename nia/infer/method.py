"""What every network inference algorithm (NIA) is and can do."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from nia.arrays import Floats
from nia.errors import NotApplicable, require
from nia.infer.samples import Samples
from nia.notes import Note


@dataclass(frozen=True, eq=False)
class Fit:
    matrix: Floats  # p x p and symmetric; the diagonal is ignored
    details: dict[str, float] = field(default_factory=dict)  # reported as metrics
    notes: list[Note] = field(default_factory=list)


class Method:
    """A NIA. Subclasses are frozen dataclasses whose fields are the options."""

    signed = False  # the matrix holds signed weights, and the score is their size
    has_p_values = False
    needs_truth = False

    @property
    def tolerates_repeats(self) -> bool:
        """Whether rows may be drawn with replacement."""
        return True

    def check(self, n: int, p: int) -> None:
        """Raise NotApplicable for a table of this shape, before any work."""

    def fit(self, samples: Samples, rng: np.random.Generator) -> Fit:
        """Score every pair. No column of `samples` is constant."""
        raise NotImplementedError

    def p_values(self, fit: Fit, samples: Samples, rng: np.random.Generator) -> Floats:
        """Two-sided p-values as a pair vector. May add to the details and notes of `fit`."""
        raise NotApplicable(f"{type(self).__name__} has no p-values.")

    def describe(self) -> Note:
        """What was run, for a methods paragraph."""
        return Note(method=f"Pairs of features were scored with {type(self).__name__}.")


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
        larger = np.where(np.abs(matrix) < np.abs(matrix.T), matrix.T, matrix)
        return Fit(np.where(np.isnan(matrix.T), np.nan, larger))

    def describe(self) -> Note:
        return Note(method=f"Pairs of features were scored with a custom method ({self._name}).")

    @property
    def _name(self) -> str:
        inner = getattr(self.function, "func", self.function)
        return str(getattr(inner, "__name__", type(inner).__name__))


def as_method(method: Method | Callable[..., Any]) -> Method:
    return method if isinstance(method, Method) else Function(method)
