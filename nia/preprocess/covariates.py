"""Removing what age, sex and the like explain."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import linalg

from nia.core.arrays import Floats, standardise
from nia.core.dataset import Dataset, SampleColumn
from nia.core.errors import require
from nia.core.notes import Note
from nia.preprocess.edits import (
    categories,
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
    chosen = list(dict.fromkeys([*covariates, *categorical]))
    if not chosen:
        return data
    terms = ", ".join(chosen)
    lacking = np.any([data.sample_column(name).isna() for name in chosen], axis=0)
    remedy = "Fill in the sample data, or use fewer covariates."
    data = drop_constant(without_samples(data, lacking, f"that lack one of {terms}", remedy))
    columns = [_columns(data.samples[name], name in categorical) for name in chosen]
    design = np.column_stack([np.ones(len(data.values)), standardise(np.hstack(columns))])
    spent = int(np.linalg.matrix_rank(design)) - 1
    require(
        len(design) - data.lost_df - spent >= 3,
        f"Adjusting for {terms} takes {spent} degrees of freedom, too many for {len(design)} "
        "samples. Use fewer covariates, or ones with fewer categories.",
    )
    x = matrix(data)
    x -= np.nanmean(x, axis=0)
    before, gaps = np.nanstd(x, axis=0, ddof=1), np.isnan(x)
    whole = ~gaps.any(axis=0)
    x[:, whole] = _unexplained(design, x[:, whole])
    for j in np.flatnonzero(~whole):
        x[~gaps[:, j], j] = _unexplained(design[~gaps[:, j]], x[~gaps[:, j], j])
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
    return np.array(pd.get_dummies(categories(covariate), drop_first=True), dtype=np.float64)


def _unexplained(design: Floats, y: Floats) -> Floats:
    basis = linalg.orth(design)
    rest: Floats = y - basis @ (basis.T @ y)
    return rest
