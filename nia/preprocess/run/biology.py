"""What is known of a run's samples, and must survive its correction."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from nia.core.arrays import Bools, Floats, standardise
from nia.core.dataset import Dataset
from nia.core.labels import MOST_LEVELS, categories, indicators, units
from nia.preprocess.controls import STUDY, series
from nia.preprocess.normalise import FEW_FEATURES
from nia.preprocess.roles import (
    BATCH,
    FAMILY,
    GROUP,
    ORDER,
    REPLICATE,
    SUBJECT,
    follows,
    headed,
    words,
)
from nia.preprocess.run.injections import Run
from nia.preprocess.stems import stems
from nia.stats.ranks import median
from nia.stats.subsampling import some_of

_OF_THE_BENCH = re.compile(
    rf"{BATCH}|{ORDER}|.*\b(?:well|tray|vial|position|rack|column|row|box|order|id|no|number|index)\b.*"
)
_MOST_UNASKED = 10  # columns that are spared though no option or header speaks for them


@dataclass(frozen=True, eq=False)
class Biology:
    """The samples stand in the order of the run."""

    columns: Floats  # of groups, traits and covariates
    groups: Bools  # groups x samples, with all samples first
    has_groups: bool  # by a column or by the ids
    follows_order: bool  # any column does
    repeats: float  # the mean number of neighbours that are one sample or subject

    @classmethod
    def of(cls, data: Dataset, stated: Sequence[str], run: Run) -> Self:
        n, of_run = len(data.values), {run.order, *run.batches, *data.design.names("ignored")}
        asked = [*data.design.names("compared", "trait", "time"), *stated, *headed(data, GROUP)]
        named = {name: data.samples[name] for name in asked if name not in of_run}
        others = [
            data.samples[name]
            for name in data.samples
            if name not in {*of_run, *named} and not _OF_THE_BENCH.fullmatch(words(name))
        ]
        others = [one for one in others if one.nunique() <= 5 or one.dtype.kind in "fiu"]
        spelt = series(data.values.index)
        others = [*others[: min(_MOST_UNASKED, n // 10)], spelt]
        columns = np.hstack([_numbers(cells) for cells in (*named.values(), *others)])
        groups = [np.ones((1, n), dtype=bool)]
        for cells in named.values():
            if cells.nunique() <= MOST_LEVELS:
                members = pd.get_dummies(categories(cells)).to_numpy().T
                groups.append(members[members.sum(axis=1) >= 3])
        found = stems(data.values.index)
        kin = [data.samples[name] for name in headed(data, f"{SUBJECT}|{FAMILY}|{REPLICATE}")]
        kin += [one for one in named.values() if one.nunique() > MOST_LEVELS]
        lengths = [_run_length(one) for one in [*kin, *([found[0]] if found else [])]]
        repeats = max([_repeats(run.x[run.being(STUDY)]), *lengths])
        is_ordered = follows(np.arange(n, dtype=float), columns)
        is_ordered |= any(_is_blocked(cells) for cells in named.values())
        has_groups = bool(named) or _numbers(spelt).size > 0
        return cls(columns, np.vstack(groups), has_groups, is_ordered, repeats)

    @property
    def is_in_order(self) -> bool:
        """Whether a sample's neighbours tell of its biology, and not only of drift."""
        return self.follows_order or self.repeats > 1.4


def _numbers(cells: pd.Series) -> Floats:
    if 1 < cells.nunique() <= min(MOST_LEVELS, len(cells) / 3):
        return indicators(cells)
    if cells.dtype.kind in "fiu" and cells.nunique() > 1:
        return np.asarray(cells.astype(float).fillna(cells.mean()))[:, None]
    return np.empty((len(cells), 0))


def _run_length(labels: pd.Series) -> float:
    length = len(labels) / (1 + np.count_nonzero(np.diff(units(labels))))
    return length if length <= len(labels) / 5 else 1.0


def _repeats(x: Floats) -> float:
    """Judged by the neighbours that hardly differ."""
    if x.shape[1] < FEW_FEATURES:
        return 1.0
    moves = np.diff(x[:, some_of(x.shape[1], 200)], axis=0)
    moves = np.nan_to_num(moves - median(moves, axis=1)[:, None])
    sizes = np.median(standardise(moves) ** 2, axis=1)
    return float(1 / (1 - (sizes < 0.1 * np.quantile(sizes, 0.85)).mean()))


def _is_blocked(labels: pd.Series) -> bool:
    """Whether neighbours share a label far more often than by chance."""
    codes = units(labels)
    chance = ((np.bincount(codes) / len(codes)) ** 2).sum()
    return bool((np.diff(codes) == 0).mean() - chance > 0.4 * (1 - chance) > 0.05)
