"""From measured values to complete log levels without dilution, for the default preset."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from nia.core.arrays import Array, Bools, Floats, Ints
from nia.core.dataset import BELOW_LIMIT, OUTLYING, UNKNOWN, Dataset
from nia.core.design import Term
from nia.core.labels import units
from nia.core.notes import Note
from nia.core.parallel import in_blocks
from nia.core.seeds import stream
from nia.preprocess.dilution import FEWEST_FEATURES
from nia.preprocess.edits import names, view, with_values
from nia.preprocess.filters import drop_undetected
from nia.preprocess.gaps import Gaps, Tails, at_floor, censored_features
from nia.preprocess.impute import Negatives
from nia.preprocess.normalise import FEW_FEATURES, feature_groups, log
from nia.preprocess.shifts import Expected, SampleShifts
from nia.stats.adjusting import allow_for, compared_columns, unexplained
from nia.stats.ranks import median, robust_range
from nia.stats.subsampling import some_of

_OUTLYING = 4.5  # robust standard deviations
_ENOUGH_ROWS = 2000


def is_closed(data: Dataset) -> bool:
    """Whether the samples were already brought to a common total, mean or median."""
    x = data.values.to_numpy()[some_of(len(data.values), _ENOUGH_ROWS)]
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
    x = data.values.to_numpy()[some_of(len(data.values), _ENOUGH_ROWS)]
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
        low = view(data) <= 0 if negatives == "missing" else view(data) == 0
        data = log(_without(data, low))
    x = view(data)
    if "below_limit" in data.features:  # cells such as <LOD, which the reader counted
        gaps, counted = np.isnan(x) & ~low, data.features["below_limit"].fillna(0).to_numpy(float)
        low |= gaps & (2 * counted >= gaps.sum(axis=0))
    floor = at_floor(x)
    return _marked(_without(data, floor), (low | floor) * np.int8(BELOW_LIMIT))


def completed(data: Dataset, groups: str | None, closed: bool, counts: bool) -> Dataset:
    """Fill the gaps and remove dilution. Each needs the other, so they take turns."""
    gaps, order = Gaps.of(np.ascontiguousarray(view(data))), _row_order(data)
    members = pd.get_dummies(feature_groups(data, groups, None)).to_numpy().T
    members = members[:0] if data.scale == "standardised" else members
    compared = data.design.compared  # whose differences are neither dilution nor noise
    cohorts = units(compared.labels) if compared else np.zeros_like(order)
    design = np.hstack([allow_for(data).pending, compared_columns(data)])
    shifts = SampleShifts(design, members, closed, order, cohorts)
    levels, cells = gaps.x.copy(), (gaps.rows, gaps.columns)
    low = np.zeros(len(gaps.rows), dtype=bool)
    if data.imputed is not None:
        low = data.imputed.to_numpy()[cells] == BELOW_LIMIT
    if len(low):
        levels[cells], guess = _first_guess(gaps, bool(len(members)))
        offsets = np.repeat(guess[:, None], len(members), axis=1)
        residuals = gaps.against(shifts.expected(levels, offsets))
        low |= censored_features(residuals, ~low)[gaps.columns]
        uniform = _uniform(data.names, gaps.rows[low], gaps.columns[low], order)
        for _ in range(2):
            levels[cells] = Tails.fit(residuals, low).drawn(uniform)
            offsets = shifts.dilutions(levels)
            residuals = gaps.against(shifts.expected(levels, offsets))
        levels[cells] = Tails.fit(residuals, low).drawn(uniform)
    else:
        offsets = shifts.dilutions(levels)
    diluted = bool(offsets.any())
    if diluted:
        Expected(offsets, members.astype(np.float64)).taken_from(levels, out=levels)
    marks = _outlying(shifts.design, levels) * np.int8(OUTLYING)
    marks[cells] = np.where(low, BELOW_LIMIT, UNKNOWN)
    data = _marked(with_values(data, levels), marks)
    if diluted:
        # Counts and percentages tell only shares, so no overall level is ever to be put back.
        sizes, sets = members.sum(axis=1), [frozenset(names(data, one)) for one in members]
        taken = pd.DataFrame(0 * offsets if counts or closed else offsets, data.values.index, sets)
        data = replace(data, dilution=taken.loc[:, offsets.any(axis=0)])
        if counts:  # low counts follow the depth less than in proportion
            depth = pd.Series(offsets @ sizes / sizes.sum(), data.values.index)
            powers = depth.rename("sequencing depth"), (depth**2).rename("squared depth")
            data = data.declaring(*(Term.of(one, "covariate", "values") for one in powers))
    if len(members):
        data = data.noting(_dilution_note(diluted, closed, counts))
    return data.noting(*_gap_notes(data, gaps.columns[low], gaps.columns[~low]))


def _outlying(design: Floats, levels: Floats) -> Bools:
    rest = unexplained(design, levels) if design.size else levels
    centre, spread = robust_range(rest)
    far = in_blocks(lambda rows: np.abs(rest[rows] - centre) > _OUTLYING * spread, *rest.shape)
    return np.concatenate(far)


def _without(data: Dataset, cells: Bools) -> Dataset:
    return with_values(data, np.where(cells, np.nan, view(data))) if cells.any() else data


def _marked(data: Dataset, marks: Array) -> Dataset:
    table = pd.DataFrame(marks, data.values.index, data.values.columns, copy=False)
    return replace(data, imputed=table if marks.any() else None)


def _first_guess(gaps: Gaps, may_be_dilute: bool) -> tuple[Floats, Floats]:
    """A value for each gap, and each sample's dilution, by medians."""
    x = gaps.x
    centre, offset = median(x, axis=0), np.zeros(len(x))
    if may_be_dilute and x.shape[1] >= FEW_FEATURES:
        parts = in_blocks(lambda rows: median(x[rows] - centre, axis=1), *x.shape)
        offset = np.nan_to_num(np.concatenate(parts))
    return centre[gaps.columns] + offset[gaps.rows], offset


def _row_order(data: Dataset) -> Ints:
    """An order of the samples that depends neither on their order in the file nor on their ids."""
    fullest = data.values.count().sort_index().sort_values(ascending=False, kind="stable")
    return np.lexsort(data.values[fullest.index[:8]].to_numpy().T)


def _uniform(features: tuple[str, ...], rows: Ints, columns: Ints, order: Ints) -> Floats:
    """A random number for each of these cells. Each feature's are spread evenly over (0, 1)."""
    drawn, counts = np.empty(len(rows)), np.bincount(columns)
    in_turn = np.argsort(columns * len(order) + np.argsort(order)[rows])
    for j, end in zip(np.flatnonzero(counts), np.cumsum(counts[counts > 0]), strict=True):
        places = stream(0, "below the limit", features[j]).permutation(counts[j])
        drawn[in_turn[end - counts[j] : end]] = (places + 0.5) / counts[j]
    return drawn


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


def _gap_notes(data: Dataset, low: Ints, unknown: Ints) -> Iterator[Note]:
    """Given the column of each gap."""
    for columns, kind, how in [
        (low, "below the detection limit", "draws from the feature's lower tail"),
        (unknown, "missing at random", "the feature's mean"),
    ]:
        if len(columns):
            count = f"{len(columns):,} values ({len(columns) / data.values.size:.1%})"
            text = f"{count} were taken to be {kind}, and replaced by {how}."
            gappy = np.bincount(columns, minlength=len(data.names)) > 0
            yield Note(text, names(data, gappy), method=text)
