"""From measured values to complete log levels without dilution, for the default preset."""

from dataclasses import replace

import numpy as np
import pandas as pd

from nia.core.arrays import Bools, Floats, Ints
from nia.core.dataset import BELOW_LIMIT, OUTLYING, UNKNOWN, Dataset
from nia.core.notes import Note
from nia.core.seeds import stream
from nia.infer.adjust import unexplained
from nia.infer.samples import units
from nia.preprocess.dilution import dilution
from nia.preprocess.edits import indicators, matrix, names, with_values
from nia.preprocess.gaps import Tails, at_floor, censored_features
from nia.preprocess.impute import Negatives
from nia.preprocess.normalise import feature_groups, require_none

_OUTLYING = 4.5  # robust standard deviations
_ENOUGH_ROWS = 2000


def is_closed(data: Dataset) -> bool:
    """Whether the samples were already brought to a common total, mean or median."""
    x = matrix(data)[:_ENOUGH_ROWS]
    x = x[:, np.fmax.reduce(x) > np.fmin.reduce(x)]
    if data.scale == "standardised" or len(x) < 8 or x.shape[1] < 3:
        return False
    logs = np.log(np.where(x > 0, x, np.nan)) if data.scale == "raw" else x
    logs = np.nan_to_num(logs - pd.DataFrame(logs).median().to_numpy())
    amounts = (
        [np.nan_to_num(x)]
        if data.scale == "raw"
        else [np.nan_to_num(base ** x.clip(max=99)) for base in (2, np.e, 10)]
    )
    shuffled = np.random.default_rng(0).permuted(np.sort(logs, axis=0), axis=0)
    # Each summary of a row is far steadier than it would be for unrelated features.
    return bool(
        any(part.sum(axis=1).var() < 0.1 * part.var(axis=0).sum() for part in (logs, *amounts))
        or np.median(logs, axis=1).var() < 0.1 * np.median(shuffled, axis=1).var()
    )


def logged(data: Dataset, negatives: Negatives) -> tuple[Dataset, bool]:
    """Log values with NaN for the undetected, which `imputed` marks; and whether these are counts."""
    x = matrix(data)
    seen = x[np.isfinite(x)]
    if (
        data.scale == "raw"
        and seen.min() >= 0
        and (seen == 1).mean() > 1e-3
        and not (seen % 1).any()
    ):
        x[:, (x == 0).mean(axis=0) > 0.5] = np.nan
        text = "The values are counts: a zero is a measurement, and log2(x + 0.5) is taken."
        note = Note(text, method="Counts were transformed by log2(x + 0.5).")
        return replace(with_values(data, np.log2(x + 0.5)), scale="log").noting(note), True
    low = np.zeros(x.shape, dtype=bool)
    if data.scale == "raw":
        if negatives == "error":
            require_none(data, x < 0, "Negative values have no logarithm")
        low = x <= 0
        x = np.log2(np.where(low, np.nan, x))
        data = replace(data, scale="log").noting(
            Note("Took log2 of the values.", method="Values were transformed by log2.")
        )
    low |= at_floor(x)
    if "below_limit" in data.features:  # cells such as <LOD, which the reader counted
        low |= np.isnan(x) & (
            2 * data.features["below_limit"].fillna(0).to_numpy(float) >= np.isnan(x).sum(axis=0)
        )
    marks = pd.DataFrame(
        np.where(low, BELOW_LIMIT, 0).astype(np.int8), data.values.index, data.values.columns
    )
    return replace(with_values(data, np.where(low, np.nan, x)), imputed=marks), False


def cleaned(data: Dataset, groups: str | None, closed: bool, counts: bool) -> Dataset:
    """Fill the gaps and remove dilution. Each needs the other, so they take turns."""
    x = matrix(data)
    gaps = np.isnan(x)
    low = gaps & (False if data.imputed is None else data.imputed.to_numpy() == BELOW_LIMIT)
    parts = [
        np.flatnonzero(member)
        for member in pd.get_dummies(feature_groups(data, groups, None)).to_numpy().T
    ]
    design, order = _design(data), _row_order(data)
    cohorts = units(data.samples[data.compared]) if data.compared else np.zeros(len(x), np.int64)
    can_dilute = data.scale != "standardised"
    offset = np.zeros_like(x)
    if gaps.any():
        filled = np.where(gaps, np.nanmedian(x, axis=0), x)
        if can_dilute and x.shape[1] >= 10:
            offset += np.nan_to_num(
                pd.DataFrame(x - np.nanmedian(x, axis=0)).median(axis=1).to_numpy()
            )[:, None]
        filled += gaps * offset
        expected = _fitted(design, filled - offset) + offset
        low |= gaps & censored_features(x, expected, gaps & ~low)
        uniform = _uniform(data.names, low, order)
    else:
        filled = x
    for last in (False, True) if gaps.any() else (True,):
        if gaps.any():
            expected = _fitted(design, filled - offset) + offset
            filled = Tails.fit(x, expected, low).filled(x, expected, uniform)
        fitted, offset = _fitted(design, filled), np.zeros_like(x)
        for part in parts if can_dilute else []:
            found = dilution((filled - fitted)[:, part], closed, order, cohorts)
            if found is not None:
                between = (
                    np.median((fitted - fitted.mean(axis=0))[:, part], axis=1)
                    if len(part) >= 10
                    else 0
                )
                offset[:, part] = (found + between)[:, None]
    if gaps.any():
        expected = _fitted(design, filled - offset) + offset
        filled = Tails.fit(x, expected, low).filled(x, expected, uniform)
    levels = filled - offset
    rest = levels - _fitted(design, levels)
    bottom, centre, top = np.quantile(rest, [0.1, 0.5, 0.9], axis=0)
    outlying = np.abs(rest - centre) > _OUTLYING * (top - bottom) / 2.56
    marks = np.select([low, gaps, outlying], [BELOW_LIMIT, UNKNOWN, OUTLYING], 0).astype(np.int8)
    imputed = pd.DataFrame(marks, data.values.index, data.values.columns) if marks.any() else None
    data = replace(with_values(data, levels), imputed=imputed)
    if offset.any():
        data = replace(data, opposition=1 / max(min(map(len, parts)) - 1, 3))
    if counts and offset.any():  # low counts follow the depth less than in proportion
        depth = offset.mean(axis=1)
        data = replace(data, design=data.design.assign(depth=depth, depth_squared=depth**2))
    return data.noting(*_notes(data, offset, low, gaps & ~low, can_dilute, closed, counts))


def _design(data: Dataset) -> Floats:
    """With the groups to be compared, whose differences are neither dilution nor noise."""
    compared = [indicators(data.sample_column(data.compared))] if data.compared else []
    return np.hstack([data.design.to_numpy(np.float64), *compared])


def _fitted(design: Floats, x: Floats) -> Floats:
    return x - unexplained(design, x) if design.size else np.broadcast_to(x.mean(axis=0), x.shape)


def _row_order(data: Dataset) -> Ints:
    """An order of the samples that depends neither on their order in the file nor on their ids."""
    fullest = data.values.count().sort_index().sort_values(ascending=False, kind="stable")
    return np.lexsort(data.values[fullest.index[:8]].to_numpy().T)


def _uniform(features: tuple[str, ...], low: Bools, order: Ints) -> Floats:
    """A random number for each marked cell. Each feature's are spread evenly over (0, 1)."""
    drawn = np.empty(low.shape)
    for j in np.flatnonzero(low.any(axis=0)):
        rows = order[low[order, j]]
        drawn[rows, j] = (
            stream(0, "below the limit", features[j]).permutation(len(rows)) + 0.5
        ) / len(rows)
    return drawn[low]


def _notes(
    data: Dataset,
    offset: Floats,
    low: Bools,
    unknown: Bools,
    can_dilute: bool,
    closed: bool,
    counts: bool,
) -> list[Note]:
    what, notes = "sequencing depth" if counts else "dilution", []
    if offset.any():
        text = (
            "The samples had been brought to a common total, which makes features look opposed; that was undone."
            if closed
            else f"Removed each sample's {what}."
        )
        notes.append(
            Note(
                text,
                method=f"Each sample's {what} was estimated as a hidden variable beside a sparse network, and removed.",
            )
        )
    elif can_dilute:
        notes.append(
            Note(f"The samples show no differences in {what}, so they were not normalised.")
        )
    for cells, kind, how in [
        (low, "below the detection limit", "draws from the feature's lower tail"),
        (unknown, "missing at random", "the feature's mean"),
    ]:
        if cells.any():
            text = f"{cells.sum():,} values ({cells.mean():.1%}) were taken to be {kind}, and replaced by {how}."
            notes.append(Note(text, names(data, cells), method=text))
    return notes
