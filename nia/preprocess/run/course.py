"""What all features together show of the run's course: smooth trends, and sudden steps."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from nia.core.arrays import Floats, Ints, column_squares
from nia.stats.adjusting import basis_of, unexplained
from nia.stats.moments import scale_gram
from nia.stats.ranks import median, robust_spread
from nia.stats.regression import trends
from nia.stats.subsampling import some_of

_DEGREES, _MOST_TERMS = 10, 25
_ENOUGH_FEATURES = 200
_SHORTEST = 5  # injections between steps
_CHANCE, _HINT = 0.01, 0.15


@dataclass(frozen=True, eq=False)
class Course:
    columns: Floats  # a row for each injection
    steps: Ints  # the first row after each

    @classmethod
    def of(cls, x: Floats, known: Floats, warily: bool = False, repeats: float = 1) -> Self:
        """By stepwise selection, beside the `known` columns. The rows are in the run's order.

        Where those follow the order, any trend that is left out biases their effects. `warily` then
        adds the trends for which there is only a hint. Each sample or subject fills `repeats` rows.
        """
        z = x[:, some_of(x.shape[1], _ENOUGH_FEATURES)]
        z = z - median(z, axis=0)
        search = _Search(
            unexplained(known, np.nan_to_num(z / robust_spread(z)).clip(-4, 4)), known, repeats
        )
        # A steep trend passes for steps, and steps for a trend, so each gets to go first.
        starts = list[int](), search.grown([], _DEGREES)
        chosen = min((search.pruned(search.grown(terms)) for terms in starts), key=search.cost)
        for degree in range(_DEGREES if warily and chosen else 0):
            if search.gains(chosen)[degree:_DEGREES].max() > 1 + (search.least - 1) * _HINT:
                chosen = list(dict.fromkeys([*chosen, degree]))
        return cls(search.columns(chosen), np.sort(search.steps(chosen)))


class _Search:
    """A term is a number: first the degrees of a polynomial, then the places of a step."""

    def __init__(self, z: Floats, known: Floats, repeats: float) -> None:
        self.z, self.known, n = z, known, len(z)
        self.curves = trends(np.arange(n, dtype=float), _DEGREES)
        self.starts = np.arange(_SHORTEST, n - _SHORTEST + 1)
        self.least = repeats * _beyond_chance(z, len(self.starts) + _DEGREES)
        self.most = min(_MOST_TERMS, (n / repeats - known.shape[1]) // 6)

    def steps(self, terms: list[int]) -> Ints:
        return self.starts[[k - _DEGREES for k in terms if k >= _DEGREES]]

    def columns(self, terms: list[int]) -> Floats:
        smooth = self.curves[:, [k for k in terms if k < _DEGREES]]
        return np.hstack([smooth, np.arange(len(self.z))[:, None] >= self.steps(terms)])

    def gains(self, terms: list[int]) -> Floats:
        """Each term's mean chi-squared, if it were added to these."""
        n, basis = len(self.z), basis_of(np.hstack([self.known, self.columns(terms)]))
        basis = np.column_stack([basis, np.full(n, n**-0.5)])
        rest = self.z - basis @ (basis.T @ self.z)
        rest *= np.sqrt((n - basis.shape[1]) / (column_squares(rest) + 1e-12))
        along, inside = (
            np.vstack([self.curves.T @ v, _tails(v)[self.starts]]) for v in (rest, basis)
        )
        free = np.r_[column_squares(self.curves), n - self.starts] - (inside**2).sum(axis=1)
        return np.asarray((along**2).mean(axis=1) / np.where(free > 0.5, free, np.inf))

    def grown(self, terms: list[int], among: int | None = None) -> list[int]:
        while len(terms) < self.most and (gains := self.gains(terms)[:among]).max() >= self.least:
            terms = [*terms, int(gains.argmax())]
        return terms

    def pruned(self, terms: list[int]) -> list[int]:
        """Later terms may have done an earlier one's work, or show a better place for it."""
        for term in list(terms):
            gains = self.gains(terms := [other for other in terms if other != term])
            terms += [int(gains.argmax())] if gains.max() >= self.least else []
        return terms

    def cost(self, terms: list[int]) -> float:
        left = column_squares(unexplained(np.hstack([self.known, self.columns(terms)]), self.z))
        return float(len(self.z) * np.log(left + 1e-12).mean() + self.least * len(terms))


def _tails(x: Floats) -> Floats:
    return np.asarray(np.cumsum(x[::-1], axis=0)[::-1])


def _beyond_chance(z: Floats, tests: int) -> float:
    """A bound on the mean of correlated chi-squares (Laurent and Massart 2000).

    Their correlation is that of the steps from row to row, which drift hardly touches.
    """
    moves = np.diff(z, axis=0)
    spectrum = np.linalg.eigvalsh(scale_gram(moves.T @ moves + 1e-9 * np.eye(z.shape[1])))
    p, depth = len(spectrum), np.log(tests / _CHANCE)
    squares = max(spectrum @ spectrum - 1.5 * p * p / len(moves), p)
    largest = max(spectrum[-1] - 1.5 * p / len(moves), 1)
    return float(1 + 2 * (np.sqrt(depth * squares) + depth * largest / 2) / p)
