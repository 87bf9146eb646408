"""Marking values as missing, and filling them in."""

from typing import Literal

import numpy as np

from nia.core.arrays import Bools, Floats, Ints, half_minimum
from nia.core.dataset import Dataset
from nia.core.errors import NotApplicable, listed, require
from nia.core.limits import check_features
from nia.core.notes import Note
from nia.core.parallel import parallel_map
from nia.preprocess.edits import matrix, names, view, with_values
from nia.preprocess.filters import drop_constant

Negatives = Literal["error", "missing"]
DO = (
    "Do KT, Wahl S, Raffler J, et al. (2018). Characterization of missing values in untargeted "
    "MS-based metabolomics data and evaluation of missing data handling strategies. Metabolomics "
    "14:128. doi:10.1007/s11306-018-1420-2"
)
_DONORS, _GAPS_AT_ONCE = 2000, 64
_BLOCK = 64  # features whose correlations with all others are held at once


def zeros_as_missing(data: Dataset, negatives: Negatives = "error") -> Dataset:
    """Instruments write 0 for 'not detected'. Negative values go too, or are left to be refused."""
    x = matrix(data)
    undetected = x <= 0 if negatives == "missing" else x == 0
    if data.scale != "raw" or not undetected.any():
        return data
    x[undetected] = np.nan
    what = "zero or negative values" if negatives == "missing" else "zeros"
    note = Note(
        f"Counted {undetected.sum():,} {what} as missing.",
        names(data, undetected),
        method=f"{what.capitalize()} were treated as missing.",
    )
    return with_values(data, x).noting(note)


def impute_half_minimum(data: Dataset) -> Dataset:
    """Half of each feature's smallest positive value, for values below the detection limit."""
    if data.scale != "raw":
        raise NotApplicable(
            f"Half a minimum means nothing on the {data.scale} scale. Put impute_half_minimum "
            "before log, or use impute_knn."
        )
    data = drop_constant(data)
    x = matrix(data)
    gaps = np.isnan(x)
    if not gaps.any():
        return data
    negative = names(data, gaps.any(axis=0) & (x < 0))
    require(not negative, f"Half a minimum is undefined for negative values: {listed(negative)}.")
    filled = np.where(gaps, half_minimum(x), x)
    return _imputed(data, filled, gaps, "half the feature's minimum", "")


def impute_knn(
    data: Dataset, neighbours: int = 10, min_correlation: float = 0.4, min_features: int = 5
) -> Dataset:
    """Fill each gap with the mean of the nearest samples that have the value.

    Nearness is the mean squared difference over the standardised features that correlate with the
    gap's feature above `min_correlation` in size, and over at least the best `min_features`.
    Of over 2,000 samples that have the value, 2,000 are asked, spread evenly over its range.
    """
    require(neighbours >= 1 and min_features >= 1, "neighbours and min_features must be positive.")
    if not np.isnan(view(data)).any():
        return data
    check_features(len(data.values.columns))
    data = drop_constant(data)
    x = matrix(data)
    gaps = np.isnan(x)
    order = np.argsort(data.values.columns.to_numpy(str))  # ties then follow names, not positions
    z = ((x - np.nanmean(x, axis=0)) / np.nanstd(x, axis=0)).T[order]
    known = np.isfinite(z)
    z[~known] = 0
    seen, squares = known.astype(np.float64), z * z

    def fill(block: Ints) -> None:
        for j, strength in zip(block, _correlation_sizes(z, squares, seen, block), strict=True):
            count = max(min(min_features, len(z) - 1), (strength > min_correlation).sum())
            guides = np.argsort(-strength, kind="stable")[:count]
            column, lacking = x[:, order[j]], np.flatnonzero(~known[j])
            donors = _donors(column, z[guides[0]], neighbours)
            offered = z[np.ix_(guides, donors)], known[np.ix_(guides, donors)]
            for rows in np.array_split(lacking, 1 + len(lacking) // _GAPS_AT_ONCE):
                distance = _distances(
                    z[np.ix_(guides, rows)], known[np.ix_(guides, rows)], *offered
                )
                column[rows] = _mean_of_nearest(distance, column[donors], neighbours)

    gappy = np.flatnonzero(gaps[:, order].any(axis=0))
    if not len(gappy):
        return data
    list(parallel_map(fill, np.split(gappy, range(_BLOCK, len(gappy), _BLOCK)), "Imputing"))
    how = f"the mean of the {neighbours} nearest samples"
    detail = (
        f", judged on the features correlated above {min_correlation:g} with the missing one, and "
        f"on at least {min_features} (Do 2018)"
    )
    return _imputed(data, x, gaps, how, detail, DO)


def _correlation_sizes(z: Floats, squares: Floats, seen: Floats, block: Ints) -> Floats:
    """|r| of the features in `block` with all, each pair on the samples that have both."""
    a, has = z[block], seen[block]
    count, sum_a, sum_b = has @ seen.T, a @ seen.T, has @ z.T
    covariance = count * (a @ z.T) - sum_a * sum_b
    spread_a, spread_b = (
        count * (squares[block] @ seen.T) - sum_a**2,
        count * (has @ squares.T) - sum_b**2,
    )
    defined = (count > 2) & (np.minimum(spread_a, spread_b) > 1e-9)
    size: Floats = defined * abs(covariance) / np.sqrt(np.where(defined, spread_a * spread_b, 1))
    size[np.arange(len(block)), block] = -1
    return size.round(12)


def _donors(column: Floats, guide: Floats, neighbours: int) -> Ints:
    """The samples to choose neighbours from. A bound on them keeps the work linear."""
    donors, most = np.flatnonzero(~np.isnan(column)), max(_DONORS, 20 * neighbours)
    if len(donors) <= most:
        return donors
    ascending = donors[np.argsort(column[donors] + 1j * guide[donors])]  # ties by the guide
    return ascending[(2 * np.arange(most) + 1) * len(donors) // (2 * most)]


def _distances(a: Floats, has: Bools, b: Floats, seen: Bools) -> Floats:
    """Between the columns of `a` and of `b`; infinite where two share no feature."""
    distance: Floats = np.vstack([a * a, has, -2 * a]).T @ np.vstack([seen, b * b, b])
    shared = has.T.astype(np.float32) @ seen.astype(np.float32)
    with np.errstate(divide="ignore", invalid="ignore"):
        distance /= shared
    distance[shared == 0] = np.inf
    return distance.round(10, out=distance)


def _mean_of_nearest(distance: Floats, values: Floats, k: int) -> Floats:
    """Samples tied with the kth all count, so that their order in the file does not."""
    k = min(k, len(values))
    near = distance <= np.partition(distance, k - 1, axis=1)[:, [k - 1]]
    mean: Floats = near @ values / near.sum(axis=1)
    return mean


def _imputed(
    data: Dataset, x: Floats, gaps: Bools, how: str, detail: str, *citations: str
) -> Dataset:
    gappy = names(data, gaps)
    note = Note(
        f"Imputed {gaps.sum():,} values ({gaps.mean():.1%}) in {len(gappy):,} features by {how}.",
        gappy,
        method=f"Missing values ({gaps.mean():.1%}) were imputed by {how}{detail}.",
        citations=citations,
    )
    return with_values(data, x).noting(note)
