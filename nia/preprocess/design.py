"""The study's design, as far as the table shows it: batches and groups."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from scipy import special

from nia.core.arrays import Floats, standardise
from nia.core.dataset import UNKNOWN, Dataset
from nia.core.design import ADJUSTED, Role, Term
from nia.core.labels import categories, indicators
from nia.core.messages import option
from nia.core.notes import Note
from nia.preprocess.covariates import adjusting_for, covariate
from nia.preprocess.edits import view
from nia.preprocess.likeness import some_features
from nia.preprocess.roles import BATCH, GROUP, distinct, headed, used
from nia.preprocess.times import with_time
from nia.stats.adjusting import allow_for, compared_columns, unexplained
from nia.stats.normal_scores import evened, normal_scores
from nia.stats.subsampling import some_of

_NOTABLE = 0.05  # the share of the variance from which an unused column is named
_MANY = 7  # degrees of freedom, from which categories may be individuals
_ENOUGH_ROWS, _ENOUGH_COLUMNS = 2000, 100


def with_design(
    data: Dataset, covariates: Sequence[str], categorical: Sequence[str], batch: str | None
) -> Dataset:
    """The data with what is to be adjusted for: these columns, and its batches and groups."""
    asked = dict.fromkeys([*covariates, *([batch] if batch else []), *categorical])
    terms = [
        Term.of(data.sample_column(name), "batch")
        if name == batch
        else covariate(data, name, name in categorical)
        for name in asked
        if name not in data.design.names("compared")
    ]
    # The degrees of freedom for what was not asked for.
    n, taken = (
        len(data.values),
        [*asked, *data.design.names("ignored", "compared", "subject", "time")],
    )
    if headed(data, "day", taken) and (time := with_time(data, taken).design.time):
        taken.append(time.name)  # a day of the study, and not of the laboratory
    spare = min(n / 3, n - allow_for(data).lost_df - len(asked) - 3)
    kinds: list[tuple[Role, str, str]] = [("batch", BATCH, "batches"), ("group", GROUP, "groups")]
    for role, headers, plural in kinds:
        for name in distinct(data, headed(data, headers, taken), taken):
            count = categories(data.samples[name]).nunique()
            if 1 < count <= spare + 1:
                spare, taken = spare - count + 1, [*taken, name]
                terms.append(Term.of(data.samples[name], role, "header"))
                data = data.noting(used(f"'{name}' is taken to hold {count} {plural}", name))
    return adjusting_for(data, terms) if terms else data


def unused_notes(data: Dataset, ignore: Sequence[str]) -> Iterator[Note]:
    """Name the columns that were not used, and explain much of what is left of the variance."""
    roles = *ADJUSTED, "subject", "order", "time", "compared", "trait"
    taken = [*ignore, *data.design.names(*roles)]
    stated = [term.name for term in data.design.having("covariate") if term.origin == "option"]
    data = some_features(data).take(some_of(len(data.values), _ENOUGH_ROWS))
    columns = [name for name in data.samples if name not in taken][:_ENOUGH_COLUMNS]
    designs = {name: _as_numbers(data.samples[name]) for name in columns}
    usable = distinct(data, [name for name in columns if designs[name].size], taken)
    if not usable:
        return
    # What the compared groups explain is what the comparison is about.
    known = np.hstack([allow_for(data).pending, compared_columns(data)])
    unknown = None if data.imputed is None else data.imputed.to_numpy() == UNKNOWN
    scores = evened(normal_scores(unexplained(known, view(data)), unknown))
    z, witnesses = standardise(unexplained(known, scores)), min(len(data.names), 10)
    for name in usable:
        design = designs[name]
        spent, free = design.shape[1], len(z) - 1 - design.shape[1]
        left = max((unexplained(design, z) ** 2).sum() / max((z * z).sum(), 1e-300), 1e-12)
        share = 1 - left * (len(z) - 1) / free
        # Features are not independent, so only a few count as witnesses.
        chance = special.fdtrc(spent * witnesses, free * witnesses, (1 / left - 1) * free / spent)
        if share >= _NOTABLE and chance < 0.01:
            is_many = spent >= _MANY and not data.design.subject
            subjects = f" If it names subjects, set {option('dataset.subject', name)} instead."
            yield Note(
                f"'{name}' explains {share:.0%} of the variance and was not adjusted for, so edges "
                f"may reflect it. {option('preprocess.covariates', [*stated, name])} adjusts for "
                f"it.{subjects if is_many else ''}",
                warning=True,
            )


def _as_numbers(column: pd.Series) -> Floats:
    """No columns for one that is constant, or that holds names."""
    count = column.nunique()
    if count > 1 and column.dtype.kind in "fiu":
        return np.array(column.astype(float).fillna(column.mean()))[:, None]
    return indicators(column) if 1 < count <= min(len(column) / 3, 100) else np.empty((0, 0))
