"""The run as it was injected: in which order and batches, and with which pools and blanks."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from nia.core.arrays import Bools, Floats, Ints
from nia.core.dataset import JOIN, Dataset
from nia.core.errors import require
from nia.core.labels import categories, units
from nia.core.messages import option
from nia.knowledge.standards import standards
from nia.preprocess.controls import STUDY, materials, sample_kinds, series
from nia.preprocess.edits import view
from nia.preprocess.roles import BATCH, ORDER, PROCESSED, headed, words
from nia.stats.subsampling import some_of

POOL, BLANK, MEDIUM = "pool", "blank", "medium blank"
FEWEST_POOLS, COVERED = 3, 0.9
_UNLIKE_POOLS = re.compile(r"\b(?:dil|dqc|cond|equil|eqc|msms|sst|system)|qcdil")
_OF_A_BATCH = re.compile(r"\b(?:b|batch|p|plate|d|day|run|seq) \d|\d{6}")
_DISTINCT = 0.8  # the share of a run's injections that must have a place of their own


@dataclass(frozen=True, eq=False)
class Run:
    """A row for each injection, in the order of the run. `x` and `standards` are logs."""

    x: Floats
    standards: pd.DataFrame
    table: pd.DataFrame  # by id: kind, material, batch (a code) and time
    order: str | None  # the column of the run order
    batches: tuple[str, ...]  # the columns that its batches come from
    is_log2: bool

    @classmethod
    def of(
        cls,
        whole: Dataset,
        study: Dataset,
        controls: str | None,
        order: str | None,
        batch: str | None,
        ignore: Sequence[str],
        has_controls: bool,
    ) -> Self:
        """`whole` is the table as read, and `study` the logs of its samples and analytes."""
        whole = whole if has_controls else study
        kinds = pd.Series(STUDY, whole.values.index)
        if len(whole.values) > len(study.values):
            kinds = sample_kinds(whole, controls)
            used = (kinds != STUDY) | kinds.index.isin(study.values.index)
            whole, kinds = whole.take(used.to_numpy()), kinds[used]
        is_study = (kinds == STUDY).to_numpy()
        table = pd.DataFrame({"kind": kinds, "material": kinds})
        x = view(study)
        if not is_study.all():
            x = np.empty((len(kinds), len(study.names)))
            x[is_study] = view(study)
            x[~is_study] = _logs(whole.take(~is_study), _as_read(study.names, whole)).to_numpy()
            table = _with_pools(table, whole.take(~is_study), x[~is_study])
        spared = [*ignore, *whole.design.names("compared", "trait", "time")]
        columns = processed(whole, batch, ignore)
        order, times, batches = _sequence(whole, order, columns, spared)
        if order is None and (is_pool := table["kind"] == POOL).any():
            batches = tuple(n for n in columns if whole.samples[n][is_pool].notna().all())[:1]
            times = np.arange(len(x), dtype=float) * _are_interspersed(is_pool.to_numpy())
        codes = _codes(whole, batches, times)
        rows = np.lexsort((times, codes))
        table = table.assign(batch=codes, time=times).iloc[rows]
        aside = replace(whole, values=whole.values.drop(columns=list(study.names), errors="ignore"))
        spiked = whole.values.columns[standards(whole)] if aside.names else ()
        known = _logs(aside, [name for name in spiked if name in aside.values]).iloc[rows]
        x = x if (np.diff(rows) > 0).all() else x[rows]
        return cls(x, known, table, order, batches, not study.unknown_base)

    def being(self, kind: str) -> Bools:
        return np.asarray(self.table["kind"] == kind)

    @property
    def covered(self) -> float:
        """The share of the samples that have a pool in their batch, within a sixth of the run."""
        pools, samples = np.flatnonzero(self.being(POOL)), np.flatnonzero(self.being(STUDY))
        if not len(pools):
            return 0.0
        after, batch = np.searchsorted(pools, samples), self.table["batch"].to_numpy()
        near = pools[np.clip([after - 1, after], 0, len(pools) - 1)]
        reach = len(batch) / 6 if self.table["time"].any() else np.inf
        return float(
            ((batch[near] == batch[samples]) & (abs(near - samples) <= reach)).any(axis=0).mean()
        )

    def take(self, rows: Bools) -> Self:
        own = self.standards[rows], self.table[rows]
        return replace(self, x=self.x[rows], standards=own[0], table=own[1])


def processed(data: Dataset, stated: str | None, ignore: Sequence[str]) -> list[str]:
    """The columns of the laboratory's batches."""
    spared = [*ignore, *data.design.names("compared", "trait", "time")]
    named = [name for name in headed(data, BATCH) if re.fullmatch(PROCESSED, words(name))]
    names = dict.fromkeys([*filter(None, [stated]), *named])
    return [
        name
        for name in names
        if name not in spared and data.sample_column(name).nunique() <= len(data.values) / 3
    ]


def _with_pools(table: pd.DataFrame, controls: Dataset, x: Floats) -> pd.DataFrame:
    """One material serves as the pool. Any other is left to check the correction."""
    kinds = table["kind"][controls.values.index]
    labels = materials(controls, kinds)
    finer = labels + " " + series(controls.values.index)
    for label, rows in labels.groupby(labels).indices.items():
        if _are_materials(finer.iloc[rows], controls.take(rows), x[rows]):
            labels = labels.mask(labels == label, finer)
    sizes = labels[~labels.str.contains(_UNLIKE_POOLS)].value_counts().sort_index()
    table = table.assign(material=labels.reindex(table.index).fillna(STUDY))
    table["kind"] = table["kind"].replace(POOL, "QC sample")
    # Cultures use their medium up, so what it holds is no background.
    table.loc[table["material"].str.contains("blank.*medi(?:a|um)"), "kind"] = MEDIUM
    for fit in [POOL], ["QC sample", "control"], ["reference sample"]:
        own = sizes[sizes.index.isin(labels[kinds.isin(fit)]) & (sizes >= FEWEST_POOLS)]
        if len(own):
            return table.assign(kind=table["kind"].mask(table["material"] == own.idxmax(), POOL))
    return table


def _are_materials(labels: pd.Series, controls: Dataset, x: Floats) -> bool:
    """Whether series such as QC_C_1 and QC_P_1 differ far more than their members do.

    So do the pools of two batches, but those follow one another.
    """
    codes = units(labels)
    if not 1 <= codes.max() < len(codes) / 2 or labels.str.contains(_OF_A_BATCH).any():
        return False
    for name in headed(controls, BATCH):
        if (pd.Series(codes).groupby(units(controls.samples[name])).nunique() == 1).all():
            return False
    table = pd.DataFrame(x[:, some_of(x.shape[1], 300)])
    within = table.groupby(codes).var().mean()
    return bool((within / table.var()).median() < 0.3)


def _as_read(names: Sequence[str], whole: Dataset) -> list[str]:
    """A merged feature has the values of the first of its names."""
    return [
        name if name in whole.values else next(filter(whole.values.__contains__, _heads(name)))
        for name in names
    ]


def _heads(name: str) -> list[str]:
    parts = name.split(JOIN)
    return [JOIN.join(parts[:count]) for count in range(1, len(parts))]


def _logs(data: Dataset, names: Sequence[str]) -> pd.DataFrame:
    values = data.values[list(names)]
    return np.log2(values.where(values > 0)) if data.scale == "raw" else values


def _sequence(
    data: Dataset, stated: str | None, batches: Sequence[str], spared: Sequence[str]
) -> tuple[str | None, Floats, tuple[str, ...]]:
    """The column of the order, each injection's place, and the batches that go with it."""
    headers = sorted(headed(data, ORDER, spared), key=lambda name: "order" not in name.casefold())
    for name in [stated] if stated else headers:
        if (numbers := _as_numbers(data.sample_column(name))).count() < _DISTINCT * len(numbers):
            continue
        if numbers.nunique() >= _DISTINCT * len(numbers):
            times = numbers.rank().interpolate(limit_direction="both").to_numpy()
            return name, times, tuple(n for n in batches if _is_in_blocks(data.samples[n], times))
        for batch in batches:  # in which the count starts again
            within = numbers.groupby(categories(data.samples[batch]).fillna(""))
            if within.nunique().sum() >= _DISTINCT * len(numbers):
                return name, within.rank().interpolate(limit_direction="both").to_numpy(), (batch,)
    require(
        not stated,
        f"'{stated}' gives no run order: each injection needs a number or a time of its own. If "
        f"the count starts again in each batch, name those with {option('preprocess.batch')}.",
    )
    return None, np.zeros(len(data.values)), ()


def _as_numbers(cells: pd.Series) -> pd.Series:
    """Of numbers, of labels such as Inj12, or of dates with times."""
    numbers = pd.to_numeric(cells.astype(object), errors="coerce")
    if numbers.count() >= cells.count() / 2:
        return numbers.astype(float)
    text = cells.astype("str")
    if (counted := text.str.extract(r"^\D*(\d+)$")[0]).count() >= cells.count() / 2:
        return counted.astype(float)
    is_day_first = bool(text.str.match(r"(?:1[3-9]|[23]\d)\D|\d\d?\.").any())
    dates = pd.to_datetime(text, "coerce", dayfirst=is_day_first, format="mixed", utc=True)
    return (dates - dates.min()).dt.total_seconds()


def _is_in_blocks(labels: pd.Series, times: Floats) -> bool:
    """Unlike plates whose samples were dealt over the whole run."""
    codes = pd.factorize(categories(labels).iloc[np.argsort(times)].dropna())[0]
    return bool(
        len(codes) and np.count_nonzero(np.diff(codes)) < 1.5 * (codes.max() + 1) < len(codes) / 3
    )


def _are_interspersed(is_pool: Bools) -> bool:
    """Then the file is probably in the order of the run, which the pools can put to the test."""
    gaps = np.diff(np.flatnonzero(is_pool), prepend=0, append=len(is_pool))
    return bool(gaps.max() < len(is_pool) / 3)


def _codes(data: Dataset, names: Sequence[str], times: Floats) -> Ints:
    """In the order of their first injections. A control without a label goes with the last one."""
    if not names:
        return np.zeros(len(times), np.int64)
    rows = np.argsort(times, kind="stable")
    labels = data.samples[list(names)].iloc[rows].apply(categories).ffill().bfill()
    groups = labels.groupby(list(names), dropna=False).ngroup().to_numpy()[np.argsort(rows)]
    starts = pd.Series(times).groupby(groups).min().to_numpy()
    return np.asarray(np.argsort(np.argsort(starts, kind="stable"))[groups])
