"""Declaring what age, sex and the like explain, and removing it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from nia.core.coding import decoded
from nia.core.dataset import Dataset, SampleColumn, Subtracted
from nia.core.design import Design, Term
from nia.core.errors import counted, require
from nia.core.messages import option
from nia.core.notes import Note
from nia.preprocess.edits import matrix, names, with_values, without_features, without_samples
from nia.preprocess.filters import drop_constant
from nia.stats.adjusting import allow_for, compared_columns
from nia.stats.levels import log_levels

_ROUNDING = 1e-10  # residuals this small a part of a feature's spread are rounding error


def residuals(
    data: Dataset,
    covariates: tuple[SampleColumn, ...] = (),
    categorical: tuple[SampleColumn, ...] = (),
) -> Dataset:
    """Each feature's least-squares residuals on the covariates.

    A column of numbers is a linear term unless it is listed in `categorical`. Sets `values`,
    `subtracted` and `design`, and for raw values `scale`.
    """
    spared = data.design.names("compared")
    chosen = [name for name in dict.fromkeys([*covariates, *categorical]) if name not in spared]
    if not chosen:
        return data
    data = drop_constant(with_covariates(data, chosen, categorical))
    terms = [covariate(data, name, name in categorical) for name in chosen]
    adjustment = allow_for(replace(data, design=Design(tuple(terms))), compared_columns(data))
    levels, has_ratios = log_levels(data)
    x = matrix(data)
    x -= np.nanmean(x, axis=0)
    before, gaps = np.nanstd(x, axis=0, ddof=1), np.isnan(x)
    whole = ~gaps.any(axis=0)
    x[:, whole] = adjustment.applied(x[:, whole])
    for j in np.flatnonzero(~whole):
        x[~gaps[:, j], j] = adjustment.applied(x[~gaps[:, j], j, None], ~gaps[:, j])[:, 0]
    after = np.nanstd(x, axis=0, ddof=1)
    explained = after < _ROUNDING * before
    if data.scale == "raw":  # residuals have no ratios or logarithms, so they are raw no more
        x /= np.where(explained, 1, after)
        data = replace(data, scale="standardised")
    data = with_values(adjusting_for(data, [replace(term, removed=True) for term in terms]), x)
    subtracted = Subtracted(levels - data.values, frozenset(names(data, has_ratios)))
    data = replace(data, subtracted=subtracted)
    return without_features(data, explained, "that the covariates explain wholly")


def with_covariates(data: Dataset, chosen: Sequence[str], categorical: Sequence[str]) -> Dataset:
    """Without the samples that lack one."""
    data = decoded(data, (name for name in chosen if name not in categorical))
    lacking = np.zeros(len(data.values), dtype=bool)
    for name in chosen:
        lacking |= data.sample_column(name).isna().to_numpy()
    remedy = "Fill in the sample data, or use fewer covariates."
    return without_samples(data, lacking, f"that lack one of {', '.join(chosen)}", remedy)


def covariate(data: Dataset, name: str, categorical: bool) -> Term:
    """A column that the user asked to adjust for: a linear term, or categories."""
    labels = data.sample_column(name)
    if not categorical:
        numbers = pd.to_numeric(labels, errors="coerce")
        if numbers.notna().all():
            return Term.of(numbers, "covariate")
        words = labels[numbers.isna()]
        require(
            numbers.nunique() <= 2 * words.nunique(),
            f"The covariate '{name}' mixes numbers with text such as '{words.iloc[0]}'. Correct "
            f"that, list it in {option('dataset.missing')}, or use "
            f"{option('preprocess.categorical')}.",
        )
    return Term.of(labels, "group")


def adjusting_for(data: Dataset, terms: Sequence[Term]) -> Dataset:
    """With these terms in the design, if the samples can bear their cost."""
    columns = ", ".join(term.name for term in terms)
    spent = allow_for(replace(data, design=Design(tuple(terms)))).lost_df
    data = data.declaring(*terms)
    require(
        len(data.values) - allow_for(data).lost_df >= 3,
        f"Adjusting for {columns} takes {spent} degrees of freedom, too many for "
        f"{len(data.values)} samples. Use fewer covariates, or ones with fewer categories.",
    )
    note = Note(
        f"Adjusted for {columns}, at a cost of {counted(spent, 'degree')} of freedom.",
        method=f"Each feature was replaced by its residuals from a linear model on {columns}.",
    )
    return data.noting(note)
