"""Mutual information by Kraskov's first estimator, with k = 3 and the maximum norm.

I = ψ(k) + ψ(n) - mean(ψ(n_x + 1) + ψ(n_y + 1)), where n_x counts the samples that are nearer in x
than a sample's k-th neighbour is in (x, y). Samples are sorted by x and taken 16 at a time, and
each search stops once x alone puts the rest too far away.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import digamma

from nia.core.arrays import Array, Floats, standardise
from nia.core.errors import NotApplicable
from nia.core.jit import inlined, kernel
from nia.core.notes import Note
from nia.core.parallel import parallel_map
from nia.infer import lanes
from nia.infer.lanes import WIDTH
from nia.infer.method import Fit, Method
from nia.infer.samples import Samples

K = 3
_STEP = 8  # samples visited between two checks for the end of a search
_WORK = 2_000_000  # samples x pairs in one call of the kernel: some tens of milliseconds


def mutual_information(x: Floats, rng: np.random.Generator) -> Floats:
    n, p = x.shape
    values, order = _without_ties(x, rng)
    # Each feature in ascending order, between walls at infinity that end every search.
    ascending = np.full((p, WIDTH * (3 + n // WIDTH)), np.inf, values.dtype)
    ascending[:, :WIDTH] = -np.inf
    ascending[:, WIDTH : WIDTH + n] = np.take_along_axis(values, order, axis=1)
    order = order.astype(np.uint32)
    psi = digamma(np.maximum(np.arange(n + 1), 1))
    mi = np.zeros((p, p))
    rows = max(1, _WORK // (n * p))
    for _ in parallel_map(
        lambda first: _fill(mi, first, min(first + rows, p), values, ascending, order, psi),
        range(0, p, rows),
    ):
        pass
    return mi


def _without_ties(x: Floats, rng: np.random.Generator) -> tuple[Array, Array]:
    """Standardised features as rows, and the order of each.

    Single precision doubles the speed, and its rounding absorbs the last-bit effects of a change
    of units. It is finest near 0, so the median goes there. Breaking ties needs more digits.
    """
    z = np.ascontiguousarray(standardise(x).T)
    order = np.argsort(z, axis=1)
    z -= np.take_along_axis(z, order[:, [len(x) // 2]], axis=1)
    values = z.astype(np.float32)
    ascending = np.take_along_axis(values, order, axis=1)
    if (ascending[:, 1:] > ascending[:, :-1]).all():
        return values, order
    noisy = values + 1e-10 * rng.standard_normal(values.shape)
    return noisy, np.argsort(noisy, axis=1)


@kernel
def _fill(
    mi: Floats, first: int, last: int, values: Array, ascending: Array, order: Array, psi: Floats
) -> None:
    p, n = values.shape
    size = ascending.shape[1]
    y, radius_by_x, radius_by_y = np.zeros((3, size), values.dtype)
    radius, counts = np.zeros(n, values.dtype), np.zeros(size, values.dtype)
    itself = np.zeros((WIDTH, WIDTH), values.dtype)
    for lane in range(WIDTH):
        itself[lane, lane] = np.inf
    for a in range(first, last):
        for b in range(a + 1, p):
            for i in range(n):
                y[WIDTH + i] = values[b, order[a, i]]
            _kth_distances(ascending[a], y, n, itself, radius_by_x)
            for i in range(n):
                radius[order[a, i]] = radius_by_x[WIDTH + i]
            for i in range(n):
                radius_by_y[WIDTH + i] = radius[order[b, i]]
            total = _sum_psi(ascending[a], radius_by_x, n, psi, counts)
            total += _sum_psi(ascending[b], radius_by_y, n, psi, counts)
            estimate = psi[K] + psi[n] - total / n
            # Rounded, or the order of summation would split ties and lift a true 0 above 0.
            mi[a, b] = mi[b, a] = max(np.rint(estimate * 1e11) / 1e11, 0.0)


@inlined
def _insert(distance: Any, best: Any) -> Any:
    """The three smallest so far, without a branch."""
    first, second, third = best
    return (
        lanes.minimum(first, distance),
        lanes.minimum(second, lanes.maximum(first, distance)),
        lanes.minimum(third, lanes.maximum(second, distance)),
    )


@inlined
def _kth_distances(x: Array, y: Array, n: int, itself: Array, radius: Array) -> None:
    for start in range(WIDTH, WIDTH + n, WIDTH):
        xs, ys = lanes.load(x, start), lanes.load(y, start)
        far = lanes.infinite_like(xs)
        best = (far, far, far)
        for lane in range(WIDTH):
            j = start + lane
            in_x, in_y = lanes.gap(lanes.spread(x, j), xs), lanes.gap(lanes.spread(y, j), ys)
            in_y = lanes.maximum(in_y, lanes.load(itself, lane * WIDTH))
            best = _insert(lanes.maximum(in_x, in_y), best)
        left, right = start - 1, start + WIDTH
        more_left = more_right = True
        while more_left or more_right:
            more_left = lanes.any_less(lanes.subtract(xs, lanes.spread(x, left)), best[2])
            if more_left:
                for step in range(_STEP):
                    in_x = lanes.subtract(xs, lanes.spread(x, left - step))
                    in_y = lanes.gap(lanes.spread(y, left - step), ys)
                    best = _insert(lanes.maximum(in_x, in_y), best)
                left -= _STEP
            more_right = right < WIDTH + n and lanes.any_less(
                lanes.subtract(lanes.spread(x, right), xs), best[2]
            )
            if more_right:
                for step in range(_STEP):
                    in_x = lanes.subtract(lanes.spread(x, right + step), xs)
                    in_y = lanes.gap(lanes.spread(y, right + step), ys)
                    best = _insert(lanes.maximum(in_x, in_y), best)
                right += _STEP
        lanes.store(radius, start, best[2])


@inlined
def _sum_psi(x: Array, radius: Array, n: int, psi: Floats, counts: Array) -> float:
    """Σ ψ(n_x + 1), where the sample itself supplies the 1."""
    for start in range(WIDTH, WIDTH + n, WIDTH):
        xs, reach = lanes.load(x, start), lanes.load(radius, start)
        zero, one = lanes.zeros_like(xs), lanes.ones_like(xs)
        count = zero
        for lane in range(WIDTH):
            near = lanes.if_less(lanes.gap(lanes.spread(x, start + lane), xs), reach, one, zero)
            count = lanes.add(count, near)
        left, right = start - 1, start + WIDTH
        while lanes.any_less(lanes.subtract(xs, lanes.spread(x, left)), reach):
            found = zero
            for step in range(_STEP):
                distance = lanes.subtract(xs, lanes.spread(x, left - step))
                found = lanes.if_less(distance, reach, lanes.add(found, one), found)
            count = lanes.add(count, found)
            left -= _STEP
        while right < WIDTH + n and lanes.any_less(
            lanes.subtract(lanes.spread(x, right), xs), reach
        ):
            found = zero
            for step in range(_STEP):
                distance = lanes.subtract(lanes.spread(x, right + step), xs)
                found = lanes.if_less(distance, reach, lanes.add(found, one), found)
            count = lanes.add(count, found)
            right += _STEP
        lanes.store(counts, start, count)
    total = 0.0
    for i in range(n):
        total += psi[np.uint32(counts[WIDTH + i])]
    return total


@dataclass(frozen=True)
class MutualInformation(Method):
    """Kraskov et al. 2004, on standardised features, floored at 0. Seeded noise breaks ties."""

    name = "mi"

    @property
    def tolerates_repeats(self) -> bool:
        return False  # a repeated row is its own nearest neighbour in every pair of features

    def check(self, n: int, p: int) -> None:
        if n <= K:
            raise NotApplicable(f"Mutual information needs at least {K + 1} samples, not {n}.")

    def fit(self, samples: Samples, rng: np.random.Generator) -> Fit:
        return Fit(mutual_information(samples.x, rng))

    def describe(self) -> Note:
        return Note(
            method="Pairs of standardised features were scored by their mutual information, "
            f"estimated from {K} nearest neighbours (Kraskov et al. 2004).",
            citations=(
                "Kraskov A, Stögbauer H, Grassberger P (2004). Estimating mutual information. "
                "Physical Review E 69:066138. doi:10.1103/PhysRevE.69.066138",
            ),
        )
