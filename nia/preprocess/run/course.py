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

_DEGREES, _MOST_TERMS = 8, 25
_ENOUGH_FEATURES = 200
_SHORTEST = 5  # injections between steps
_CHANCE, _HINT = 0.01, 0.15


@dataclass(frozen=True, eq=False)
class Course:
    columns: Floats  # a row for each injection
    steps: Ints  # the first row after each

    @classmethod
    def of(cls, x: Floats, known: Floats, warily: bool = False) -> Self:
        """By forward selection, beside the `known` columns. The rows are in the run's order.

        Where those follow the order, any trend that is left out biases their effects. `warily` then
        adds the trends for which there is only a hint.
        """
        n = len(x)
        z = x[:, some_of(x.shape[1], _ENOUGH_FEATURES)]
        z = z - median(z, axis=0)
        z = unexplained(known, np.nan_to_num(z / robust_spread(z)).clip(-4, 4))
        curves = trends(np.arange(n, dtype=float), _DEGREES)
        starts = np.arange(_SHORTEST, n - _SHORTEST + 1)
        least, chosen = _beyond_chance(z, len(starts) + _DEGREES), list[int]()

        def columns(terms: list[int]) -> Floats:
            steps = starts[[k - _DEGREES for k in terms if k >= _DEGREES]]
            smooth = curves[:, [k for k in terms if k < _DEGREES]]
            return np.hstack([smooth, np.arange(n)[:, None] >= steps])

        def gains(terms: list[int]) -> Floats:
            """Each term's mean chi-squared, if it were added to these."""
            basis = basis_of(np.hstack([known, columns(terms)]))
            basis = np.column_stack([basis, np.full(n, n**-0.5)])
            rest = z - basis @ (basis.T @ z)
            rest *= np.sqrt((n - basis.shape[1]) / (column_squares(rest) + 1e-12))
            along, inside = (np.vstack([curves.T @ v, _tails(v)[starts]]) for v in (rest, basis))
            free = np.r_[column_squares(curves), n - starts] - (inside**2).sum(axis=1)
            return np.asarray((along**2).mean(axis=1) / np.where(free > 0.5, free, np.inf))

        for _ in range(min(_MOST_TERMS, (n - known.shape[1]) // 6)):
            if (found := gains(chosen)).max() < least:
                break
            chosen.append(int(found.argmax()))
        for term in list(chosen):  # later ones may have done its work, or show a better place
            chosen.remove(term)
            if (found := gains(chosen)).max() >= least:
                chosen.append(int(found.argmax()))
        for degree in range(_DEGREES if warily and chosen else 0):
            higher = gains(chosen)[degree:_DEGREES]
            if degree not in chosen and higher.max() > 1 + (least - 1) * _HINT:
                chosen.append(degree)
        return cls(
            columns(chosen), np.sort(starts[[k - _DEGREES for k in chosen if k >= _DEGREES]])
        )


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
