"""Which feature now predicts which next, given the target's own past and its other sources.

Plain least squares finds lags that are not there, for four reasons, and each is allowed for:

- Taking out a series' mean mixes its future into its past (Nickell 1981).
- A noisy past cannot account for itself, so whatever moves with it seems to predict.
- Between two readings, a source acts on its target's targets too.
- What is left of the target may be slow, or large where the source is, which widens the null.

Matrices are sources x targets.
"""

from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np
from scipy import sparse

from nia.core.arrays import Bools, Floats, Ints, column_squares
from nia.core.parallel import in_blocks
from nia.stats.discoveries import LEVEL, discoveries, two_sided
from nia.stats.nodewise import Regressions, bulk, bulk_spread, entry_threshold, z_score
from nia.stats.persistence import Persistence
from nia.stats.subjects import means_of
from nia.stats.timeline import Timeline

_FAR = 3.5  # standard deviations, to which a value is drawn in
_TRUSTED = 100  # cells, from which a series' own spread counts for half
_RIDGE = 0.01  # as of a little noise, or near copies would be told apart by rounding
_REACH = 12  # steps over which a change is followed
_ROUNDS = 3  # with more, slopes near 1 run away in short series
_MOST_NOISE = 0.85  # of the variance, in any combination of a target's sources


@dataclass(frozen=True, eq=False)
class Lags:
    z: Floats  # after every allowance
    plain_z: Floats  # after that for the means alone
    weight: Floats  # the target's change for one standard deviation of the source, in its own
    slopes: sparse.csr_array  # of the sources that were chosen, with each feature's own past
    rest: Floats  # steps x features: what the past leaves of each later row
    rows: Ints  # those rows
    persistence: Persistence
    noise: Floats  # the share of each feature's variance that noise and gaps may well be

    @classmethod
    def of(cls, x: Floats, timeline: Timeline, free: int) -> Self:
        """`x` has no shared course, and NaN where unknown. The steps have `free` degrees."""
        x = deviations(_alike(deviations(x, timeline.series), timeline.series), timeline.series)
        own = Persistence.of(x, timeline)
        steps = _Steps(np.nan_to_num(x), timeline, free)
        chosen = np.eye(x.shape[1], dtype=bool)
        for _ in range(2):  # the means mislead less as more sources are known
            chosen = steps.sources(*steps.fitted(chosen)[1:])
        noise = 1 - (1 - np.isnan(x).mean(axis=0)) * (1 - own.most_noise)  # a gap is noise too
        tests = _Tests(steps, chosen, noise)
        z, plain, raw, weight = tests.of_all()
        spread = bulk_spread(bulk(raw[raw != 0], len(z)))
        # A source that was chosen by chance flatters the others, so they must hold without it.
        sure = discoveries(two_sided(plain / spread).ravel(), LEVEL).reshape(z.shape)
        tests = _Tests(steps, chosen & (sure | np.eye(len(z), dtype=bool)), noise)
        z = np.sign(z) * np.minimum(np.abs(z), np.sign(z) * tests.of_all()[0]).clip(0)
        return cls(
            z / spread, plain / spread, weight, tests.slopes, tests.rest, steps.after, own, noise
        )

    def of_means(self, length: float) -> Floats:
        """The covariances of the means of series so long, if subjects had no levels at all.

        Their unit is each feature's variance about its series' mean.
        """
        slopes = self.slopes - sparse.diags_array((self.slopes.diagonal() - 0.97).clip(0))
        news = settled = self.rest.T @ self.rest
        for _ in range(3 * _REACH):
            settled = news + (settled @ slopes).T @ slopes
        shares = np.append(0.5, 1 - np.arange(1, 2 * _REACH) / length).clip(0)
        half = _spread_out(settled, slopes, shares)
        return np.ascontiguousarray(half + half.T) / length


def deviations(x: Floats, series: Ints) -> Floats:
    """From each series' mean, in standard deviations, with outliers drawn in. NaN stays."""
    rounding = 1e-10 * np.nanmax(np.abs(x), axis=0)
    for least in rounding, 0:
        x = x - means_of(x, series)[series]
        spread = np.sqrt(np.nanmean(x * x, axis=0))
        x = (x / np.where(spread > least, spread, np.inf)).clip(-_FAR, _FAR)
    return x


def _alike(x: Floats, series: Ints) -> Floats:
    """With each series' spread over all features brought towards 1, lest a restless few decide."""
    cells = np.bincount(series, np.isfinite(x).sum(axis=1))
    squares = np.bincount(series, np.nansum(x * x, axis=1))
    return np.asarray(x / np.sqrt((squares + _TRUSTED) / (cells + _TRUSTED))[series, None])


def _spread_out(news: Floats, slopes: sparse.csr_array, shares: Floats) -> Floats:
    """Σ_k shares[k] x news A^k: what each step's news does to the rows from then on."""
    total = np.zeros_like(news)
    for share in np.trim_zeros(shares, "b")[::-1]:
        total = total @ slopes + share * news
    return total


class _Steps:
    """The rows before and after each step, without their series' means."""

    def __init__(self, x: Floats, timeline: Timeline, free: int) -> None:
        before, self.after = timeline.steps()
        series = np.unique(timeline.series[before], return_inverse=True)[1]
        past, later = (rows - means_of(rows, series)[series] for rows in (x[before], x[self.after]))
        spread = np.sqrt((column_squares(past) + column_squares(later)) / 2)
        scale = 1 / np.where(spread > 0, spread, np.inf)
        self.past, self.next, self.free = past * scale, later * scale, free
        self.scale = scale * np.sqrt(free)  # from a deviation in `x` to a column's length here
        self.gram = self.past.T @ self.past + _RIDGE * np.eye(x.shape[1])
        self.cross = self.past.T @ self.next
        # A missed visit takes two steps with it.
        places = np.cumsum(np.append(0, np.where(before[1:] == self.after[:-1], 1, 3)))
        places += _REACH * series
        # For each distance, the steps that have another so far on, and those others.
        self.pairs = [
            np.intersect1d(places + k, places, True, True)[1:] for k in range(1, _REACH + 1)
        ]
        sizes = np.bincount(series)
        self.shares = np.array([(1 / sizes[series[first]]).sum() for first, _ in self.pairs])
        self.shares /= (sizes - 1).sum()

    def fitted(self, chosen: Bools) -> tuple[sparse.csr_array, Floats, Floats]:
        """The slopes A, the news e that they leave, and what the means took from the past.

        A mean holds a share of every later row, and so of each step's news: Σ_k share_k e A^k
        (Breitung, Kripfganz and Hayakawa 2022). Slopes and loss are found in turn.
        """
        sources, targets = np.nonzero(chosen)
        sets = [(given, own[:, None]) for own, given in _by_size(chosen)]
        inverses = [np.linalg.inv(self.gram[at[:, :, None], at[:, None]]) for at, _ in sets]
        solved, lost = np.zeros(chosen.shape), np.zeros(len(sources))
        for _ in range(_ROUNDS):
            solved[chosen] = self.cross[chosen] + lost
            for at, inverse in zip(sets, inverses, strict=True):
                solved[at] = (inverse @ solved[at][..., None])[..., 0]
            slopes = sparse.csr_array((solved[chosen], (sources, targets)), chosen.shape)
            rest = self.next - self.past @ slopes
            mixed = _spread_out(rest, slopes, self.shares)
            most = 2 * self.shares.sum() * np.sqrt(column_squares(rest).max())
            mixed /= np.maximum(np.sqrt(column_squares(mixed)) / max(most, 1e-300), 1)
            lost = np.einsum("ij,ij->j", mixed[:, sources], rest[:, targets])
        return slopes, rest, mixed

    def sources(self, rest: Floats, mixed: Floats) -> Bools:
        """By stepwise regression, on the products as they would be had the means taken nothing."""
        p = len(self.gram)
        lost, explained = mixed.T @ rest, self.next - rest
        # The later rows gain what keeps their news as large as it is.
        later = column_squares(rest) + column_squares(explained) + 1e-6
        lengths = np.sqrt(np.append(self.gram.diagonal(), later))
        joint = np.block([[self.gram, self.cross + lost], [(self.cross + lost).T, np.diag(later)]])
        joint /= np.outer(lengths, lengths)
        found = Regressions.stepwise(joint, self.free, entry_threshold(p), predictors=p)[0]
        return np.asarray(found.chosen[p:, :p].T | np.eye(p, dtype=bool))

    def widening(self, rest: Floats) -> Floats:
        """The null variance of each product, against that for independent rows of one spread."""
        a, b = (x / np.sqrt(column_squares(x) + 1e-300) for x in (self.past, rest))
        slow = np.ones(self.gram.shape)
        for (first, second), of_means in zip(self.pairs, self.shares, strict=True):
            if 4 * len(first) > len(a):  # Bartlett's formula
                of_past, of_rest = (np.einsum("ij,ij->j", x[first], x[second]) for x in (a, b))
                slow += 2 * np.outer(of_past, of_rest + of_means) * len(a) / len(first)
        uneven = len(a) * (a * a).T @ (b * b)
        return np.asarray(np.maximum(slow, 1) * np.maximum(uneven, 1))


class _Tests:
    """Every source for every target, beside the sources that were `chosen` for it."""

    def __init__(self, steps: _Steps, chosen: Bools, noise: Floats) -> None:
        slopes, rest, mixed = steps.fitted(chosen)
        self.chosen, self.slopes, self.rest, self.free = chosen, slopes, rest, steps.free
        self.gram, self.noise = steps.gram, noise * steps.scale**2
        self.whole = (steps.past + mixed).T @ (steps.past + mixed)
        self.bare, self.cross = steps.cross, steps.cross + mixed.T @ rest
        self.left, self.widening = np.maximum(column_squares(rest), 1e-6), steps.widening(rest)
        others = slopes - sparse.diags_array(slopes.diagonal())
        self.onward = (others @ others).toarray()

    def of_all(self) -> Floats:
        """The matrices of `of`."""
        p = len(self.chosen)
        found = np.zeros((4, p, p))

        def block(own: Ints, sets: Ints, some: slice) -> None:
            targets, given = own[some], sets[some]
            everyone = np.broadcast_to(np.arange(p), (len(targets), p))
            found[:, everyone, targets[:, None]] = self.of(targets, given, everyone)
            for k in range(1, given.shape[1]):  # each chosen source, given the others
                source, others = given[:, k, None], np.delete(given, k, axis=1)
                found[:, source, targets[:, None]] = self.of(targets, others, source)

        for own, sets in _by_size(self.chosen):
            in_blocks(partial(block, own, sets), len(own), p * sets.shape[1])
        found[:, np.arange(p), np.arange(p)] = 0
        return found

    def of(self, targets: Ints, given: Ints, sources: Ints) -> list[Floats]:
        """Each target's `sources`, one at a time beside those `given`, of which it is the first.

        Returns z; z without the allowances for noise and paths; z with none; and the weight.

        Noise D in what is given adds γ' D β to a source's product with the target, where γ and β
        are their slopes on it. Noise that source and target share takes from the product instead.
        """
        inner, outer = (given[:, :, None], given[:, None]), (given[:, :, None], sources[:, None])
        pairs = sources, targets[:, None]
        gram, shared, noise = self.gram[inner], self.gram[outer], self.noise[given]
        inverse, with_given = np.linalg.inv(gram), self.cross[given, targets[:, None]][..., None]
        gamma = inverse @ shared
        product = self.cross[pairs] - (gamma * with_given).sum(axis=1)
        own = np.maximum(self.gram.diagonal()[sources] - (gamma * shared).sum(axis=1), 1e-6)
        varying = gamma * (self.whole[inner] @ gamma - 2 * self.whole[outer])
        varying = np.maximum(self.whole.diagonal()[sources] + varying.sum(axis=1), own)

        root = np.sqrt(noise)
        largest = np.linalg.eigvalsh(inverse * root[:, :, None] * root[:, None])[:, -1:]
        noise = noise / np.maximum(largest / _MOST_NOISE, 1)
        beta = np.linalg.solve(gram - noise[:, None] * np.eye(given.shape[1]), with_given)
        added = (gamma * beta * noise[..., None]).sum(axis=1)
        common = np.sqrt(noise[:, :1] * self.noise[sources])
        taken = added - beta[:, 0] * shared[:, 0].clip(-common, common)
        sign = np.sign(product)
        doubt = np.maximum(sign * added, sign * taken).clip(0)
        doubt += (sign * self.onward[pairs] * own).clip(0)

        error = np.sqrt(varying * self.left[targets, None] * self.widening[pairs])
        # In short series the allowance for the means is itself unsure, so it may not make a lag.
        bare = self.bare[pairs] - (gamma * self.bare[given, targets[:, None], None]).sum(axis=1)
        both_ways = np.minimum(np.abs(product), sign * bare * np.sqrt(varying / own)).clip(0)
        sizes = (
            sign * np.minimum(np.abs(product) - doubt, both_ways).clip(0),
            sign * both_ways,
            product,
        )
        free = self.free - given.shape[1] - 1
        return [*(z_score(size / np.hypot(size, error), free) for size in sizes), product / own]


def _by_size(chosen: Bools) -> list[tuple[Ints, Ints]]:
    """Targets that have equally many sources, and those sources, with the target itself first."""
    others = chosen.T & ~np.eye(len(chosen), dtype=bool)
    sizes, found = others.sum(axis=1), []
    for size in np.unique(sizes):
        targets = np.flatnonzero(sizes == size)
        sets = np.nonzero(others[targets])[1].reshape(len(targets), size)
        found.append((targets, np.column_stack([targets, sets])))
    return found
