"""From measured values to complete log levels without dilution, for the default preset."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from nia.core.arrays import Array, Bools, Floats, Ints
from nia.core.dataset import BELOW_LIMIT, OUTLYING, UNKNOWN, Dataset
from nia.core.notes import Note
from nia.core.seeds import stream
from nia.infer.adjust import unexplained
from nia.infer.samples import units
from nia.preprocess.dilution import FEWEST_FEATURES, dilution, robust_range
from nia.preprocess.edits import indicators, matrix, median, names, with_values
from nia.preprocess.filters import drop_undetected
from nia.preprocess.gaps import Tails, at_floor, censored_features
from nia.preprocess.impute import Negatives
from nia.preprocess.normalise import FEW_FEATURES, feature_groups, log

_OUTLYING = 4.5  # robust standard deviations
_ENOUGH_ROWS = 2000


def is_closed(data: Dataset) -> bool:
    """Whether the samples were already brought to a common total, mean or median."""
    x = data.values.to_numpy()[:: 1 + len(data.values) // _ENOUGH_ROWS]
    x = x[:, np.fmax.reduce(x) > np.fmin.reduce(x)]
    if data.scale == "standardised" or len(x) < 8 or x.shape[1] < FEWEST_FEATURES:
        return False
    raw = data.scale == "raw"
    logs = np.log(np.where(x > 0, x, np.nan)) if raw else x
    logs = np.nan_to_num(logs - median(logs, axis=0))
    amounts = [x] if raw else [base ** x.clip(max=99) for base in (2, np.e, 10)]
    unrelated = np.random.default_rng(0).permuted(np.sort(logs, axis=0), axis=0)
    # A summary of each row is then far steadier than it would be for unrelated features.
    parts = map(np.nan_to_num, (logs, *amounts))
    return bool(
        any(part.sum(axis=1).var() < 0.1 * part.var(axis=0).sum() for part in parts)
        or median(logs, axis=1).var() < 0.1 * median(unrelated, axis=1).var()
    )


def are_counts(data: Dataset) -> bool:
    """Whole numbers that go down to 1, so that a 0 is a measurement like any other."""
    x = data.values.to_numpy()[:_ENOUGH_ROWS]
    x = x[np.isfinite(x)]
    if data.scale != "raw" or (x < 0).any():
        return False
    return bool(((x > 0) & (x < 3)).mean() > 1e-3 and (x % 1 == 0).mean() > 0.9)


def logged_counts(data: Dataset) -> Dataset:
    note = Note("The values are counts, so a zero is a measurement and no gap.")
    return log(drop_undetected(data.noting(note)), offset=0.5)


def logged(data: Dataset, negatives: Negatives) -> Dataset:
    """Log values, with NaN for the undetected ones, which `imputed` marks."""
    low = np.zeros(data.values.shape, dtype=bool)
    if data.scale == "raw":
        x = matrix(data)
        low = x <= 0 if negatives == "missing" else x == 0
        data = log(with_values(data, np.where(low, np.nan, x)))
    x = matrix(data)
    if "below_limit" in data.features:  # cells such as <LOD, which the reader counted
        gaps, counted = np.isnan(x) & ~low, data.features["below_limit"].fillna(0).to_numpy(float)
        low |= gaps & (2 * counted >= gaps.sum(axis=0))
    low |= at_floor(x)
    return _marked(with_values(data, np.where(low, np.nan, x)), np.where(low, BELOW_LIMIT, 0))


def completed(data: Dataset, groups: str | None, closed: bool, counts: bool) -> Dataset:
    """Fill the gaps and remove dilution. Each needs the other, so they take turns."""
    x, design, order = matrix(data), _design(data), _row_order(data)
    members = pd.get_dummies(feature_groups(data, groups, None)).to_numpy().T
    parts = [] if data.scale == "standardised" else [np.flatnonzero(part) for part in members]
    cohorts = units(data.samples[data.compared]) if data.compared else np.zeros(len(x), np.int64)

    def dilutions(filled: Floats) -> Floats:
        fitted, offset = _fitted(design, filled), np.zeros_like(x)
        for part in parts:
            found = dilution(filled[:, part] - fitted[:, part], closed, order, cohorts)
            if found is not None:
                if (
                    design.size and len(part) >= FEW_FEATURES
                ):  # a whole batch or group may be dilute
                    found += _common_shift(fitted[:, part] - fitted[:, part].mean(axis=0))
                offset[:, part] = found[:, None]
        return offset

    gaps = np.isnan(x)
    low = gaps & (data.imputed is not None and data.imputed.to_numpy() == BELOW_LIMIT)
    if gaps.any():
        filled, offset = _first_guess(x, bool(parts))
        expected = _fitted(design, filled - offset) + offset
        low |= gaps & censored_features(x, expected, gaps & ~low)
        uniform = _uniform(data.names, low, order)
        for _ in range(2):
            filled = Tails.fit(x, expected, low).filled(x, expected, uniform)
            offset = dilutions(filled)
            expected = _fitted(design, filled - offset) + offset
        levels = Tails.fit(x, expected, low).filled(x, expected, uniform) - offset
    else:
        offset = dilutions(x)
        levels = x - offset
    rest = levels - _fitted(design, levels)
    centre, spread = robust_range(rest)
    outlying = np.abs(rest - centre) > _OUTLYING * spread
    marks = np.select([low, gaps, outlying], [BELOW_LIMIT, UNKNOWN, OUTLYING], 0)
    data = _marked(with_values(data, levels), marks)
    if offset.any():
        data = replace(data, opposition=1 / (max(min(map(len, parts)), FEWEST_FEATURES) - 1))
        if counts:  # low counts follow the depth less than in proportion
            depth = offset.mean(axis=1)
            data = replace(data, design=data.design.assign(depth=depth, squared=depth**2))
    if parts:
        data = data.noting(_dilution_note(bool(offset.any()), closed, counts))
    return data.noting(*_gap_notes(data, low, gaps & ~low))


def _marked(data: Dataset, marks: Array) -> Dataset:
    table = pd.DataFrame(marks.astype(np.int8), data.values.index, data.values.columns)
    return replace(data, imputed=table if marks.any() else None)


def _design(data: Dataset) -> Floats:
    """With the groups to be compared, whose differences are neither dilution nor noise."""
    compared = [indicators(data.sample_column(data.compared))] if data.compared else []
    return np.hstack([data.design.to_numpy(np.float64), *compared])


def _fitted(design: Floats, x: Floats) -> Floats:
    return x - unexplained(design, x) if design.size else np.broadcast_to(x.mean(axis=0), x.shape)


def _common_shift(effects: Floats) -> Floats:
    """Each row's biweight mean. A median would follow the features that truly changed."""
    centre = median(effects, axis=1)
    for _ in range(5):
        rest = effects - centre[:, None]
        reach = 5 * median(np.abs(rest), axis=1)[:, None] + 1e-300
        weights = (1 - np.minimum(np.abs(rest) / reach, 1) ** 2) ** 2
        centre = centre + (weights * rest).sum(axis=1) / weights.sum(axis=1)
    return centre


def _first_guess(x: Floats, may_be_dilute: bool) -> tuple[Floats, Floats]:
    """The table without gaps, and its dilution, by medians."""
    centre, offset = median(x, axis=0), np.zeros_like(x)
    if may_be_dilute and x.shape[1] >= FEW_FEATURES:
        offset += np.nan_to_num(median(x - centre, axis=1))[:, None]
    return np.where(np.isnan(x), centre + offset, x), offset


def _row_order(data: Dataset) -> Ints:
    """An order of the samples that depends neither on their order in the file nor on their ids."""
    fullest = data.values.count().sort_index().sort_values(ascending=False, kind="stable")
    return np.lexsort(data.values[fullest.index[:8]].to_numpy().T)


def _uniform(features: tuple[str, ...], low: Bools, order: Ints) -> Floats:
    """A random number for each marked cell. Each feature's are spread evenly over (0, 1)."""
    drawn = np.empty(low.shape)
    for j in np.flatnonzero(low.any(axis=0)):
        rows = order[low[order, j]]
        places = stream(0, "below the limit", features[j]).permutation(len(rows))
        drawn[rows, j] = (places + 0.5) / len(rows)
    return drawn[low]


def _dilution_note(removed: bool, closed: bool, counts: bool) -> Note:
    what = "sequencing depth" if counts else "dilution"
    if not removed:
        return Note(f"The samples show no differences in {what}, so they were not normalised.")
    undone = "The samples had a common total, which makes features look opposed; that was undone."
    return Note(
        undone if closed else f"Removed each sample's {what}.",
        method=f"Each sample's {what} was estimated as a hidden variable beside a sparse network, "
        "and removed.",
    )


def _gap_notes(data: Dataset, low: Bools, unknown: Bools) -> Iterator[Note]:
    for cells, kind, how in [
        (low, "below the detection limit", "draws from the feature's lower tail"),
        (unknown, "missing at random", "the feature's mean"),
    ]:
        if cells.any():
            count = f"{cells.sum():,} values ({cells.mean():.1%})"
            text = f"{count} were taken to be {kind}, and replaced by {how}."
            yield Note(text, names(data, cells), method=text)
