"""Removing what age, sex and the like explain."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import linalg

from nia.core.arrays import Bools, Floats, standardise
from nia.core.dataset import Dataset, SampleColumn
from nia.core.errors import require
from nia.core.notes import Note
from nia.infer.adjust import beside_groups
from nia.preprocess.edits import (
    indicators,
    matrix,
    with_values,
    without_features,
    without_samples,
)
from nia.preprocess.filters import drop_constant

_ROUNDING = 1e-10  # residuals this small a part of a feature's spread are rounding error


def residuals(
    data: Dataset,
    covariates: tuple[SampleColumn, ...] = (),
    categorical: tuple[SampleColumn, ...] = (),
) -> Dataset:
    """Each feature's least-squares residuals on the covariates, whose rank adds to `lost_df`.

    A column of numbers is a linear term unless it is listed in `categorical`.
    """
    chosen = [name for name in dict.fromkeys([*covariates, *categorical]) if name != data.compared]
    if not chosen:
        return data
    terms = ", ".join(chosen)
    data = drop_constant(with_covariates(data, chosen))
    columns, spent = design_matrix(data, chosen, categorical)
    groups = indicators(data.sample_column(data.compared)) if data.compared else None

    def adjusted(rows: Bools | slice, y: Floats) -> Floats:
        if groups is not None:
            return beside_groups(design[rows], groups[rows], y)
        basis = linalg.orth(design[rows])
        rest: Floats = y - basis @ (basis.T @ y)
        return rest

    design = np.column_stack([np.ones(len(columns)), columns])
    data = replace(data, unadjusted=_unadjusted(data, columns, chosen))
    x = matrix(data)
    x -= np.nanmean(x, axis=0)
    before, gaps = np.nanstd(x, axis=0, ddof=1), np.isnan(x)
    whole = ~gaps.any(axis=0)
    x[:, whole] = adjusted(slice(None), x[:, whole])
    for j in np.flatnonzero(~whole):
        x[~gaps[:, j], j] = adjusted(~gaps[:, j], x[~gaps[:, j], j])
    after = np.nanstd(x, axis=0, ddof=1)
    explained = after < _ROUNDING * before
    if data.scale == "raw":  # residuals have no ratios or logarithms, so they are raw no more
        x /= np.where(explained, 1, after)
        data = replace(data, scale="standardised")
    note = Note(
        f"Adjusted for {terms}, at a cost of {spent} degree(s) of freedom.",
        method=f"Each feature was replaced by its residuals from a linear model on {terms}.",
    )
    data = replace(with_values(data, x), lost_df=data.lost_df + spent).noting(note)
    return without_features(data, explained, "that the covariates explain wholly")


def _unadjusted(data: Dataset, columns: Floats, chosen: Sequence[str]) -> Dataset:
    """What the tests of traits start from, as a covariate may be a trait too."""
    before = data.unadjusted or Dataset(data.values, data.scale)
    design = [before.design, pd.DataFrame(columns, data.values.index)]
    return replace(
        before,
        design=pd.concat(design, axis=1, ignore_index=True),
        adjusted_for=(*before.adjusted_for, *chosen),
    )


def with_covariates(data: Dataset, chosen: Sequence[str]) -> Dataset:
    """Without the samples that lack one."""
    lacking = np.zeros(len(data.values), dtype=bool)
    for name in chosen:
        lacking |= data.sample_column(name).isna().to_numpy()
    remedy = "Fill in the sample data, or use fewer covariates."
    return without_samples(data, lacking, f"that lack one of {', '.join(chosen)}", remedy)


def design_matrix(
    data: Dataset, chosen: Sequence[str], categorical: Sequence[str]
) -> tuple[Floats, int]:
    """The covariates as standardised numbers, and the degrees of freedom that they take."""
    columns = standardise(
        np.hstack([_columns(data.sample_column(name), name in categorical) for name in chosen])
    )
    spent = int(np.linalg.matrix_rank(columns)) if columns.size else 0
    require(
        len(columns) - data.lost_df - spent >= 3,
        f"Adjusting for {', '.join(chosen)} takes {spent} degrees of freedom, too many for "
        f"{len(columns)} samples. Use fewer covariates, or ones with fewer categories.",
    )
    return columns, spent


def _columns(covariate: pd.Series, categorical: bool) -> Floats:
    if not categorical:
        numbers = pd.to_numeric(covariate, errors="coerce")
        if numbers.notna().all():
            return np.array(numbers, dtype=np.float64)[:, None]
        words = covariate[numbers.isna()]
        require(
            numbers.nunique() <= 2 * words.nunique(),
            f"The covariate '{covariate.name}' mixes numbers with text such as '{words.iloc[0]}'. "
            "Correct that, list it in `dataset.missing`, or use `preprocess.categorical`.",
        )
    return indicators(covariate)
