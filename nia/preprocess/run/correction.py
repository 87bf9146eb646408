"""From the run's logs to corrected ones, with the study's groups spared."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from nia.core.arrays import Bools, Floats, Ints
from nia.core.dataset import Dataset
from nia.core.labels import MOST_LEVELS, categories, indicators, units
from nia.knowledge.standards import namesakes
from nia.preprocess.controls import STUDY
from nia.preprocess.roles import BATCH, FAMILY, GROUP, REPLICATE, SUBJECT, follows, headed, words
from nia.preprocess.run import standards
from nia.preprocess.run.course import Course
from nia.preprocess.run.drift import drift
from nia.preprocess.run.injections import POOL, Run
from nia.preprocess.run.limits import variation
from nia.preprocess.stems import stems
from nia.stats.adjusting import unexplained
from nia.stats.pools import TRUSTED_POOLS
from nia.stats.ranks import median
from nia.stats.smoothing import Smoother
from nia.stats.subsampling import some_of

_FEWEST_SAMPLES = 20  # to show a drift without pools
_FOR_A_LEVEL, _ENOUGH_FEATURES = 30, 1000  # features
_STEADIER = 0.95  # of the pools' median CV, for their level to be removed
_OF_THE_BENCH = re.compile(
    rf"{BATCH}|.*\b(?:well|tray|vial|position|rack|column|row|box|order)\b.*"
)


@dataclass(frozen=True, eq=False)
class Biology:
    """What is known of the study's samples, which stand in the order of the run."""

    columns: Floats  # of groups, traits and covariates
    groups: Bools  # groups x samples, with all samples first
    is_in_order: bool  # so that a sample's neighbours tell of its biology, and not only of drift

    @classmethod
    def of(cls, data: Dataset, stated: Sequence[str], run: Run) -> Self:
        n, of_run = len(data.values), {run.order, *run.batches, *data.design.names("ignored")}
        asked = [*data.design.names("compared", "trait"), *stated]
        asked = [name for name in asked if name not in of_run]
        others = [
            n for n in data.samples if n not in of_run and not _OF_THE_BENCH.fullmatch(words(n))
        ]
        named = dict.fromkeys([*asked, *headed(data, GROUP, list(map(str, of_run)))])
        few = [name for name in others if 1 < data.samples[name].nunique() <= min(5, n / 6)]
        columns, groups = [np.empty((n, 0))], [np.ones((1, n), dtype=bool)]
        for name in dict.fromkeys([*named, *few[:5]]):
            cells = data.samples[name]
            if 1 < cells.nunique() <= min(MOST_LEVELS, n / 3):
                columns.append(indicators(cells))
                members = pd.get_dummies(categories(cells)).to_numpy().T
                groups += [members[members.sum(axis=1) >= 3]] if name in named else []
            elif cells.dtype.kind in "fiu":
                columns.append(cells.astype(float).fillna(cells.mean()).to_numpy()[:, None])
        design, found = np.hstack(columns), stems(data.values.index)
        kin = [data.samples[n] for n in headed(data, f"{SUBJECT}|{FAMILY}|{REPLICATE}|{GROUP}")]
        kin += [*(data.samples[name] for name in asked), *([found[0]] if found else [])]
        is_in_order = follows(np.arange(n, dtype=float), design) or any(map(_is_blocked, kin))
        return cls(design, np.vstack(groups), is_in_order)


def _is_blocked(labels: pd.Series) -> bool:
    """Whether neighbours share a label far more often than by chance."""
    codes = units(labels)
    chance = ((np.bincount(codes) / len(codes)) ** 2).sum()
    return bool((np.diff(codes) == 0).mean() - chance > 0.4 * (1 - chance) > 0.05)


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
        if has_pools or has_samples:
            found = cls._smoothed(run, x, biology, pools & has_pools, has_samples)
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
    return level if after < _STEADIER * before else None


def _materials(run: Run) -> Iterator[Ints]:
    yield from run.table.groupby("material").indices.values()
