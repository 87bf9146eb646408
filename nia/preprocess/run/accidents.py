"""Injections that failed, and samples that were measured twice under new ids."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.sparse import coo_array, csgraph

from nia.core.arrays import Bools, Floats, Ints, standardise
from nia.core.dataset import IDS, Dataset
from nia.core.design import agreed
from nia.core.errors import counted
from nia.core.messages import option
from nia.core.notes import Note
from nia.preprocess.controls import STUDY
from nia.preprocess.edits import without_samples
from nia.preprocess.likeness import some_features
from nia.preprocess.normalise import FEW_FEATURES, averaged
from nia.preprocess.run.injections import POOL, Run
from nia.preprocess.stems import stems
from nia.stats.adjusting import allow_for, compared_columns, unexplained
from nia.stats.ranks import median
from nia.stats.subsampling import some_of

_FAR = 5 * 1.4826  # median deviations
_FOLD, _FOLD_OF_CONTROLS = 8, 3  # by which a failed sample is low; a pool or a standard
_FEWEST_STANDARDS = 3  # one alone may just be suppressed
_MOST_FAILED = 0.1  # more are a kind of sample
_ENOUGH_FEATURES, _NEIGHBOURS = 300, 11
_FEWEST_ROWS, _MOST_ROWS = 20, 5000  # in which duplicates are sought
_COMPANY = 5  # the neighbour that tells how close strangers come
_CLOSER = 0.25  # of its squared distance


def without_failed(data: Dataset, run: Run) -> tuple[Dataset, Run]:
    found, samples, pools = np.zeros(len(run.x), dtype=bool), run.being(STUDY), run.being(POOL)
    if run.x.shape[1] >= FEW_FEATURES:
        found[samples] = _failed(run.x if samples.all() else run.x[samples], _FOLD)
        found[pools] = _failed(run.x[pools], _FOLD_OF_CONTROLS) if pools.any() else False
    if run.standards.shape[1] >= _FEWEST_STANDARDS:
        spiked = samples | pools
        found[spiked] |= _failed(run.standards.to_numpy()[spiked], _FOLD_OF_CONTROLS)
    if found.any():
        found[samples] &= ~_is_group(data.samples.loc[run.table.index[samples]], found[samples])
    if not found.any():
        return data, run
    ids, keep = run.table.index, option("preprocess.keep_failed", True)
    why = f"as failed injections, far below the others in signal or standards ({keep} keeps them)"
    data = without_samples(data, data.values.index.isin(ids[found]), why, "Check the run.")
    lost = tuple(ids[found & pools])
    method = (
        f"Failed injections ({found.sum():,}), with a signal far below the others, were removed."
    )
    note = Note(
        f"Left out {counted(len(lost), 'pool')} that failed." if lost else "",
        samples=lost,
        method=method,
    )
    return data.noting(note), run.take(~found)


def _is_group(labels: pd.DataFrame, found: Bools) -> Bools:
    """Where a third of a group or batch is low, as a poorer tissue is, none of it has failed."""
    spared, marks = np.zeros_like(found), pd.Series(found, labels.index)
    for name in labels:
        kinds = marks.groupby(labels[name])
        spared |= ((kinds.transform("sum") >= 3) & (kinds.transform("mean") > 0.3)).to_numpy()
    return spared


def _failed(x: Floats, fold: float) -> Bools:
    """The few rows of logs whose overall level lies far below the others, and by this factor."""
    x = x[:, some_of(x.shape[1], _ENOUGH_FEATURES)]
    # What is undetected lies below all that was seen.
    level = median(np.where(np.isnan(x), np.fmin.reduce(x), x) - median(x, axis=0), axis=1)
    # Where the level drifts, only an injection's neighbours show that it is low.
    nearby = (
        pd.Series(level).rolling(_NEIGHBOURS, _NEIGHBOURS // 2, center=True).median().to_numpy()
    )
    found = np.zeros(len(x), dtype=bool)
    for usual in np.nanmedian(level), nearby:
        low = np.nan_to_num(usual - level)
        found |= low > max(_FAR * np.median(np.abs(low)), np.log2(fold))
    return np.asarray(found & (found.sum() <= max(1, _MOST_FAILED * len(x))))


def without_duplicates(data: Dataset, ignore: Sequence[str], stated: Sequence[str]) -> Dataset:
    """With the mean of rows that are far more alike than any others, unless their labels differ."""
    (n, p), design = data.values.shape, data.design
    is_told = IDS in ignore or design.subject or design.time or stems(data.values.index)
    if is_told or p < FEW_FEATURES or not _FEWEST_ROWS <= n <= _MOST_ROWS:
        return data
    x = some_features(data).values
    known = np.hstack([allow_for(data).pending, compared_columns(data)])
    labels = _twins(unexplained(known, np.nan_to_num((x - x.median()).to_numpy())))
    if not (is_twin := np.bincount(labels)[labels] > 1).any():
        return data
    ids, columns = data.values.index, [*stated, *design.names("compared", "trait", "time")]
    differ = np.zeros(n, dtype=bool)
    for name in columns:
        cells = data.samples[name]
        differ |= agreed(cells, labels).isna()[labels].to_numpy() & cells.notna().to_numpy()
    if differ.any():
        text = (
            f"{differ.sum():,} samples look like copies of one another, but differ in their "
            "labels. Check them for a mix-up."
        )
        data = data.noting(Note(text, samples=tuple(ids[differ]), warning=True))
    if not (is_twin := is_twin & ~differ).any():
        return data
    text = (
        f"{is_twin.sum():,} rows are so alike that they must be "
        f"{counted(len(set(labels[is_twin])), 'sample')} measured again, and count once; "
        f"{option('preprocess.ignore', [*ignore, IDS])} keeps them apart."
    )
    names = ids.to_series().groupby(labels).transform("min").where(is_twin, ids.to_series())
    data = data.noting(Note(text, samples=tuple(ids[is_twin]), warning=True))
    return averaged(data, names.rename("likeness"), "values")


def _twins(x: Floats) -> Ints:
    """A label for each row, shared by those that stand much closer than their other neighbours."""
    n, p = x.shape
    z = standardise(x - median(x, axis=1)[:, None] if p > 2 * FEW_FEATURES else x).clip(-4, 4)
    z = z.astype(np.float32)
    sizes = (z * z).sum(axis=1)
    distances = (sizes[:, None] + sizes - 2 * z @ z.T).clip(0)
    np.fill_diagonal(distances, np.inf)
    near = np.sort(np.partition(distances, 2 * _COMPANY, axis=1)[:, : 2 * _COMPANY], axis=1)
    # In few dimensions strangers come close too: by a share s of the distance, with chance s^dim.
    company = near[:, _COMPANY - 1]
    dimensions = np.log(2) / max(np.median(np.log((near[:, -1] + 1e-9) / (company + 1e-9))), 1e-9)
    share = min(_CLOSER, (0.001 / n / _COMPANY) ** (1 / dimensions))
    close = distances < share * np.minimum(company[:, None], company)
    labels = csgraph.connected_components(coo_array(close), directed=False)[1]
    is_crowd = np.bincount(labels)[labels] >= _COMPANY
    return np.asarray(pd.factorize(np.where(is_crowd, -1 - np.arange(n), labels))[0])
