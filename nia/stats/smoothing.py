"""Each injection's level as its neighbours in the run predict it, itself left out.

Every way of smoothing is tried at once, and they are averaged by how well they predict. A way is
a weighted local line, whose weights fall exponentially and stop at the end of a batch.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from nia.core.arrays import Bools, Floats, Ints
from nia.core.jit import summing_kernel

# A way's reach in injections, and how freely its line tilts. Each goes with and without the
# samples of the study.
_REACHES = np.tile([1e9, 1e9, 150, 60, 25, 10, 4, 1.5], 2)
_TILTS = np.tile([1e-9, 1, 1, 1, 1, 0.3, 0.1, 0.1], 2)
_OF_SAMPLES = np.repeat([0.0, 1.0], 8)
_WAYS = 16
_WORST = 9.0  # a squared error, in variances, beyond which it counts no more
_SAY = 0.1  # of a sample beside a pool, in judging the ways: its neighbours may share its biology
_SHORTEST = 8  # reach without pools, for the same reason


@dataclass(frozen=True, eq=False)
class Smoother:
    """For injections in the order of the run."""

    steps: Floats  # between them, with one before the first and after the last
    decays: Floats  # steps x ways
    stiffness: Floats  # of each way's slope
    shares: Floats  # injections x ways: whether it may inform the others
    is_sample: Ints
    say: float

    @classmethod
    def of(cls, times: Floats, batches: Ints, is_pool: Bools, uses_samples: bool) -> Self:
        reaches = _REACHES if is_pool.any() else np.maximum(_REACHES, _SHORTEST)
        steps = np.abs(np.diff(times, prepend=0, append=0))
        is_within = np.diff(batches, prepend=-1, append=-1) == 0
        decays = np.exp(-steps[:, None] / reaches) * is_within[:, None]
        stiffness = np.minimum(reaches, len(times) / (batches.max() + 1) / 3) ** 2 / _TILTS
        shares = np.where(is_pool[:, None], 1.0, _OF_SAMPLES * uses_samples)
        say = _SAY * uses_samples if is_pool.any() else 1.0
        return cls(steps, decays, stiffness, shares, (~is_pool).astype(np.int64), say)

    def predicted(self, x: Floats, weights: Floats, drift: Floats) -> tuple[Floats, Floats]:
        """The predictions, and what they gain over 0, in twice the log likelihood.

        `x` is features x injections, centred, and 0 in its gaps. `weights` are inverse variances,
        and `drift` is each feature's variance of what is to be predicted.
        """
        out, gains = np.empty_like(x), np.empty(len(x))
        ways = self.steps, self.decays, self.stiffness, self.shares
        _predict(x, weights, drift, *ways, self.is_sample, self.say, out, gains)
        return out, gains


@summing_kernel
def _predict(
    x: Floats,
    weights: Floats,
    drift: Floats,
    steps: Floats,
    decays: Floats,
    stiffness: Floats,
    shares: Floats,
    is_sample: Ints,
    say: float,
    out: Floats,
    gains: Floats,
) -> None:
    n = len(shares)
    sums, guesses = np.zeros((2, n, 5, _WAYS)), np.empty((n, _WAYS))
    for j in range(len(x)):
        y, w, ridge = x[j], weights[j], 1 / drift[j]
        # Of w, w d, w d², w y and w y d, over the injections before and after, at distances d.
        for side in range(2):
            for count in range(n - 1):
                i, new = (n - 1 - count, n - 2 - count) if side else (count, count + 1)
                step, own, value = max(i, new), w[i], y[i]
                d, last, next_ = steps[step], sums[side, i], sums[side, new]
                for k in range(_WAYS):
                    weight, decay = own * shares[i, k], decays[step, k]
                    total, level = last[0, k] + weight, last[3, k] + weight * value
                    next_[0, k] = decay * total
                    next_[1, k] = decay * (last[1, k] + d * total)
                    next_[2, k] = decay * (last[2, k] + d * (2 * last[1, k] + d * total))
                    next_[3, k] = decay * level
                    next_[4, k] = decay * (last[4, k] + d * level)
        saved = np.zeros((2, _WAYS))  # for pools and for samples
        for i in range(n):
            a, b, own, value, row = sums[0, i], sums[1, i], w[i], y[i], saved[is_sample[i]]
            plain = min(own * value**2, _WORST)
            for k in range(_WAYS):
                total, lean = a[0, k] + b[0, k] + ridge, b[1, k] - a[1, k]
                width = a[2, k] + b[2, k] + ridge * stiffness[k]
                level = (a[3, k] + b[3, k]) * width - (b[4, k] - a[4, k]) * lean
                guesses[i, k] = level / (total * width - lean * lean)
                row[k] += plain - min(own * (value - guesses[i, k]) ** 2, _WORST)
        merit = saved[0] + say * saved[1]
        votes = np.exp((merit - merit.max()) / 4)
        votes /= votes.sum()
        gains[j] = (votes * (saved[0] + (say > 0) * saved[1])).sum()
        for i in range(n):
            out[j, i] = 0
            for k in range(_WAYS):
                out[j, i] += guesses[i, k] * votes[k]
