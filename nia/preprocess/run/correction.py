"""From the run's logs to corrected ones, with the study's groups spared."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from nia.core.arrays import Bools, Floats, Ints
from nia.knowledge.standards import namesakes
from nia.preprocess.controls import STUDY
from nia.preprocess.run import standards
from nia.preprocess.run.biology import Biology
from nia.preprocess.run.course import Course
from nia.preprocess.run.drift import drift
from nia.preprocess.run.injections import COVERED, POOL, Run
from nia.preprocess.run.limits import variation
from nia.stats.adjusting import unexplained
from nia.stats.pools import TRUSTED_POOLS
from nia.stats.ranks import median
from nia.stats.smoothing import Smoother
from nia.stats.subsampling import some_of

_SOME_COVERED, _SHOWN = 0.3, 0.2  # shares: of the samples, and of the features
_FEWEST_SAMPLES = 20  # to show a drift without pools
_FOR_A_LEVEL, _ENOUGH_FEATURES = 30, 1000  # features
_TECHNICAL = 0.15  # of the variance of the samples' levels, which the pools must show
_STEADIER = 0.95  # of the pools' median CV, for their level to be removed


@dataclass(frozen=True, eq=False)
class Correction:
    """`x` has a row for each injection of the run."""

    x: Floats
    source: str = ""  # what the drift was learnt from, if it was corrected
    drifting: Bools | None = None
    steps: int = 0  # that no column names
    standard: Sequence[str] = ()  # by which each feature was normalised

    @classmethod
    def of(cls, run: Run, biology: Biology, names: Sequence[str]) -> Self:
        p, pools, samples = len(names), run.being(POOL), run.being(STUDY)
        x = np.hstack([run.x, run.standards.to_numpy()]) if run.standards.size else run.x
        found = cls(x)
        has_pools = pools.sum() >= TRUSTED_POOLS and np.ptp(run.table[["batch", "time"]], 0).any()
        has_samples = bool(run.order or (has_pools and not run.table["time"].any()))
        has_samples &= samples.sum() >= _FEWEST_SAMPLES and not biology.is_in_order
        # Pools that stand in one part of the run would only seem to correct the rest.
        has_pools &= run.covered >= (_SOME_COVERED if has_samples else COVERED)
        if has_pools or has_samples:
            found = cls._smoothed(run, x, biology, pools & has_pools, has_samples)
            assert found.drifting is not None
            if not (run.order or run.batches) and found.drifting.mean() < _SHOWN:
                found = cls(x)  # the pools do not bear out that the file is in the run's order
        x, spiked = found.x[:, :p], found.x[:, p:]
        usable = np.isnan(spiked[samples]).mean(axis=0) < 0.5
        if usable.any():
            labels = list(run.standards.columns[usable])
            own, pools = np.array(namesakes(names, labels)), pools & (pools.sum() >= TRUSTED_POOLS)
            shifts, ways = standards.shifts(x, spiked[:, usable], own, pools, samples)
            used = [
                ("", labels[k], "all standards")[min(w, 2)] for k, w in zip(own, ways, strict=True)
            ]
            x, found = x - shifts, replace(found, standard=used)
        return replace(found, x=x, drifting=None if found.drifting is None else found.drifting[:p])

    @classmethod
    def _smoothed(
        cls, run: Run, x: Floats, biology: Biology, pools: Bools, uses_samples: bool
    ) -> Self:
        samples, batches = run.being(STUDY), pd.factorize(run.table["batch"])[0]
        named, steps = np.eye(batches.max() + 1)[batches], np.zeros(0, np.int64)
        effects = np.zeros((2, len(x), biology.columns.shape[1]))
        if uses_samples:
            known = named[samples]
            if run.order:
                course = Course.of(x[samples], np.hstack([known, biology.columns]))
                steps, known = (
                    np.flatnonzero(samples)[course.steps],
                    np.hstack([known, course.columns]),
                )
            effects[0, samples] = biology.columns - biology.columns.mean(axis=0)
            effects[1, samples] = np.linalg.pinv(unexplained(known, biology.columns), 1e-8).T
        batches = batches + np.searchsorted(steps, np.arange(len(x)), side="right")
        smoother = Smoother.of(run.table["time"].to_numpy(float), batches, pools, uses_samples)
        smoother = smoother if run.covered >= COVERED else replace(smoother, say=0.5)
        kinds = [rows for rows in (pools, samples) if rows.any()]
        # Where groups follow the order, even a drift too slight to be sure of would part them.
        taken = drift(x, smoother, kinds, effects, always=biology.is_in_order)
        sources = {"the pools": pools.any(), "the samples": uses_samples}
        source = " and ".join(name for name, is_used in sources.items() if is_used)
        return cls(x - taken, source, np.asarray(taken.any(axis=0)), len(steps))


def injected(x: Floats, run: Run, biology: Biology) -> Floats | None:
    """Each injection's overall level, if the pools are steadier without it."""
    pools, samples = run.being(POOL), run.being(STUDY)
    if pools.sum() < TRUSTED_POOLS or x.shape[1] < _FOR_A_LEVEL:
        return None
    x = x[:, some_of(x.shape[1], _ENOUGH_FEATURES)]
    level = np.zeros((len(x), 1))
    for rows in _materials(run):
        level[rows, 0] = np.nan_to_num(median(x[rows] - median(x[rows], axis=0), axis=1))
    level[samples] = unexplained(biology.columns, level[samples])
    before, after = (np.nanmedian(variation(one[pools])) for one in (x, x - level))
    is_technical = level[pools].var() > _TECHNICAL * level[samples].var()
    return level if is_technical and after < _STEADIER * before else None


def _materials(run: Run) -> Iterator[Ints]:
    yield from run.table.groupby("material").indices.values()
