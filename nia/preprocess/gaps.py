"""Filling gaps from each feature's own distribution, so that no value is borrowed from another.

A value below the detection limit is drawn from the feature's lower tail, and any other gap gets
its centre. Nearest neighbours would copy the chance resemblances of samples into the features.
"""

from dataclasses import dataclass

import numpy as np
from scipy import special

from nia.core.arrays import Bools, Floats, standardise

_STEPS = 12  # of EM
_DECISIVE = 5.0  # a log likelihood ratio that settles one feature by itself
_WITNESSES = 300  # features asked whether gaps fall where their best partner is low


def at_floor(x: Floats) -> Bools:
    """Cells that share their feature's minimum far more often than rounding would explain.

    That is how a table looks once its undetected values were replaced by a limit or a minimum.
    """
    lowest = x == np.fmin.reduce(x)
    tied = np.flatnonzero(lowest.sum(axis=0) >= 3)
    above = np.where(lowest[:, tied], np.nan, x[:, tied])
    runners_up = (above == np.fmin.reduce(above)).sum(axis=0)
    floor: Bools = np.zeros_like(lowest)
    floor[:, tied] = lowest[:, tied] & (lowest[:, tied].sum(axis=0) >= 3 * runners_up)
    return floor


@dataclass(frozen=True, eq=False)
class Tails:
    """A normal distribution for each feature around `expected`, cut off at its detection limit."""

    mean: Floats
    spread: Floats
    rows: np.ndarray  # of the cells below the limit
    columns: np.ndarray
    room: Floats  # how far each such cell's limit lies above what was expected of it

    @classmethod
    def fit(cls, x: Floats, expected: Floats, low: Bools) -> "Tails":
        """By maximum likelihood (Tobit). `x` has NaN in every gap, and `low` marks the censored."""
        rest, (rows, columns), p = x - expected, np.nonzero(low), x.shape[1]
        room = np.nanmin(x, axis=0)[columns] - expected[rows, columns]
        seen = np.isfinite(x).sum(axis=0)
        total, squares, count = (
            np.nansum(rest, axis=0),
            np.nansum(rest**2, axis=0),
            seen + low.sum(axis=0),
        )
        mean = total / seen
        spread = np.sqrt(np.maximum(squares / seen - mean**2, 1e-24))
        for _ in range(_STEPS if len(rows) else 0):
            centre, scale = mean[columns], spread[columns]
            cut = (room - centre) / scale
            depth = np.sqrt(2 / np.pi) / special.erfcx(-cut / np.sqrt(2))
            first = centre - scale * depth
            second = first**2 + scale**2 * (1 - depth * (cut + depth))
            mean = (total + np.bincount(columns, first, p)) / count
            variance = (squares + np.bincount(columns, second, p)) / count - mean**2
            spread = np.sqrt(np.maximum(variance, 1e-24))
        return cls(mean, spread, rows, columns, room)

    @property
    def log_chance(self) -> Floats:
        """Of each censored cell to lie below its limit."""
        chance: Floats = special.log_ndtr(
            (self.room - self.mean[self.columns]) / self.spread[self.columns]
        )
        return chance

    def filled(self, x: Floats, expected: Floats, uniform: Floats) -> Floats:
        """`uniform` holds a random number in (0, 1) for each censored cell."""
        result = np.where(np.isnan(x), expected + self.mean, x)
        depth = special.ndtri_exp(self.log_chance + np.log(uniform))
        result[self.rows, self.columns] += self.spread[self.columns] * depth
        return result


def censored_features(x: Floats, expected: Floats, gaps: Bools) -> Bools:
    """Which features' `gaps` are values too low to detect, rather than lost at random.

    Two things tell: a distribution that is cut off below, and gaps in the samples in which a
    closely related feature is low. A few gaps say little, so the table is judged as a whole.
    """
    censored, gappy = np.zeros(x.shape[1], dtype=bool), np.flatnonzero(gaps.any(axis=0))
    if not len(gappy):
        return censored
    evidence = _cut_off(x[:, gappy], expected[:, gappy], gaps[:, gappy])
    as_a_rule = evidence.clip(-_DECISIVE, _DECISIVE).mean() > 1 or _partners_are_low(
        x - expected, gaps
    )
    censored[gappy] = as_a_rule | (evidence > _DECISIVE + np.log(len(gappy)))
    return censored


def _cut_off(x: Floats, expected: Floats, gaps: Bools) -> Floats:
    """Each feature's log likelihood ratio of a detection limit against gaps at random."""
    tails, rest = Tails.fit(x, expected, gaps), x - expected
    seen, lost = np.isfinite(x).sum(axis=0), gaps.sum(axis=0)
    limited = np.bincount(tails.columns, tails.log_chance, x.shape[1]) - seen * np.log(tails.spread)
    limited -= np.nansum(((rest - tails.mean) / tails.spread) ** 2, axis=0) / 2
    random = special.xlogy(lost, lost / (seen + lost)) + special.xlogy(seen, seen / (seen + lost))
    random -= seen * (np.log(np.nanstd(rest, axis=0).clip(1e-12)) + 0.5)
    evidence: Floats = limited - random
    return evidence


def _partners_are_low(rest: Floats, gaps: Bools) -> bool:
    lost = gaps.sum(axis=0)
    asked = np.argsort(-lost, kind="stable")[: min(_WITNESSES, np.count_nonzero(lost))]
    z = standardise(np.nan_to_num(rest - np.nanmean(rest, axis=0)))
    r = z[:, asked].T @ z / (len(z) - 1)
    r[np.arange(len(asked)), asked] = 0
    partner = np.abs(r).argmax(axis=1)
    strength = r[np.arange(len(asked)), partner]
    # The slope of the partners' values in the gaps on what a value one spread down would give.
    information = lost[asked] @ strength**2
    depth = -(gaps[:, asked] * z[:, partner]).sum(axis=0) @ strength / max(information, 1e-12)
    return bool(depth > max(0.4, 4 / np.sqrt(max(information, 1e-12))))
