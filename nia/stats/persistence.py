"""How long each feature remembers, and how much of it is measurement noise.

A row is its subject's level, plus a state, plus noise. The state keeps `memory` of itself over the
usual interval, and the noise is the share `noise` of the variance of the two. A Kalman filter makes
such rows uncorrelated, whatever their spacing.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from nia.core.arrays import Bools, Floats, column_squares
from nia.core.jit import kernel
from nia.core.parallel import in_blocks
from nia.stats.timeline import Timeline

_MEMORY, _NOISE = (
    grid.ravel()
    for grid in np.meshgrid(
        [0, 0.15, 0.3, 0.45, 0.6, 0.72, 0.82, 0.9, 0.96], [0, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8]
    )
)
_ENOUGH_ROWS = 3000
_ROUNDS = 8  # of learning from all features which values are common


@dataclass(frozen=True, eq=False)
class Persistence:
    """For each feature, the most probable memory and noise, and a noise that may well be."""

    memory: Floats
    noise: Floats
    most_noise: Floats

    @classmethod
    def of(cls, x: Floats, timeline: Timeline) -> Self:
        """By restricted likelihood on a grid, under a prior that all features share.

        `x` has NaN where a value is unknown.
        """
        rows, waits = timeline.order[:_ENOUGH_ROWS], timeline.waits[:_ENOUGH_ROWS]
        x, waits = x[rows] - np.nanmean(x, axis=0), waits / timeline.interval

        def block(some: slice) -> Floats:
            return _log_likelihoods(np.ascontiguousarray(x[:, some]), waits, _MEMORY, _NOISE)

        logs = np.hstack(in_blocks(block, x.shape[1], len(x)))
        likelihood = posterior = np.exp(logs - logs.max(axis=0))
        for _ in range(_ROUNDS):
            prior = (posterior / posterior.sum(axis=0)).sum(axis=1) + 1 / len(_MEMORY)
            posterior = likelihood * prior[:, None]
        posterior /= posterior.sum(axis=0)
        best, mean = posterior.argmax(axis=0), _NOISE @ posterior
        spread = np.sqrt(np.maximum(_NOISE**2 @ posterior - mean**2, 0.05**2))
        return cls(_MEMORY[best], _NOISE[best], np.minimum(mean + spread, _NOISE.max()))

    @property
    def is_wandering(self) -> Bools:
        """Whether its memory is too long to measure."""
        return np.asarray(self.memory == _MEMORY.max())

    def whitened(self, x: Floats, timeline: Timeline) -> tuple[Floats, Floats]:
        """Each row less what its past predicts; and what that leaves of a constant of 1."""
        order, back = timeline.order, np.argsort(timeline.order)
        waits = timeline.waits / timeline.interval
        news, constant = np.empty(x.shape), np.empty(x.shape)
        _filter(np.ascontiguousarray(x[order]), waits, self.memory, self.noise, news, constant)
        return news[back], constant[back]


@kernel
def _filter(
    x: Floats, waits: Floats, memory: Floats, noise: Floats, news: Floats, constant: Floats
) -> Floats:
    """Fill `news` and `constant`, with 0 for NaN. Returns each column's summed log variances."""
    n, p = x.shape
    state, level, doubt, kept = np.zeros(p), np.zeros(p), np.zeros(p), np.zeros(p)
    logs, product = np.zeros(p), np.ones(p)
    for t in range(n):
        if t == 0 or waits[t] != waits[t - 1]:
            for j in range(p):
                same = j and memory[j] == memory[j - 1]
                kept[j] = kept[j - 1] if same else min(memory[j] ** waits[t], 0.99)
        for j in range(p):
            is_known = x[t, j] == x[t, j]
            spread = kept[j] ** 2 * doubt[j] + (1 - kept[j] ** 2) * (1 - noise[j])
            weight = is_known / (spread + noise[j])
            new = x[t, j] - kept[j] * state[j] if is_known else 0.0
            rest, gain = 1 - kept[j] * level[j], spread * weight
            state[j], level[j] = kept[j] * state[j] + gain * new, kept[j] * level[j] + gain * rest
            news[t, j], constant[t, j] = new * np.sqrt(weight), rest * np.sqrt(weight)
            doubt[j] = spread * (1 - gain)
            product[j] *= spread + noise[j] if is_known else 1.0
        if t % 64 == 63 or t == n - 1:  # a log for each cell would take most of the time
            for j in range(p):
                logs[j], product[j] = logs[j] + np.log(product[j]), 1.0
    return logs


def _log_likelihoods(x: Floats, waits: Floats, memories: Floats, noises: Floats) -> Floats:
    """Grid x features, with each series' level integrated out."""
    starts, ones = np.flatnonzero(np.isinf(waits)), np.ones(x.shape[1])
    known = np.add.reduceat(~np.isnan(x), starts)
    free, found = np.maximum(known - 1, 0).sum(axis=0), []
    news, constant = np.empty(x.shape), np.empty(x.shape)
    for memory, noise in zip(memories, noises, strict=True):
        logs = _filter(x, waits, memory * ones, noise * ones, news, constant)
        sizes = np.where(known, np.add.reduceat(constant * constant, starts), 1)
        of_levels = (np.add.reduceat(constant * news, starts) ** 2 / sizes).sum(axis=0)
        squares = np.maximum(column_squares(news) - of_levels, 1e-300)
        found.append(free * np.log(squares) + logs + np.log(sizes).sum(axis=0))
    return np.multiply(found, -0.5)
