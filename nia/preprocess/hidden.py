"""Causes that no column names, and that would join the features which they move.

Broad factors may be biology, so only those with a sign of being technical are allowed for.
"""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.cluster import hierarchy

from nia.core.arrays import Floats, Ints, column_squares, standardise, to_pairs
from nia.core.dataset import Dataset, Subtracted
from nia.core.design import ADJUSTED, Term
from nia.core.errors import counted
from nia.core.messages import option
from nia.core.notes import Note
from nia.preprocess.edits import view
from nia.preprocess.roles import headed, words
from nia.stats.adjusting import allow_for, compared_columns, unexplained
from nia.stats.moments import first_components
from nia.stats.ranks import robust_spread
from nia.stats.subsampling import some_of

SMALL_PANEL, _FEWEST_SAMPLES = 15, 25
_OF_DILUTION = r"(?:urin\w* |u )?(?:creatinine|crea|ucr|osmola[lr]ity|specific gravity)(?: .*)?"
_FOLLOWING = 0.35  # a correlation
_ENOUGH_FEATURES, _ENOUGH_ROWS = 300, 600
_UNEQUAL = 0.03  # the share of a typical feature's variance that must still follow dilution
_MOST_CLUSTERS, _APART = 10, 3.2  # standard deviations between any two
_FEWEST_IN_CLUSTER = 5
BROAD = 0.15  # the share of the features that a broad factor moves, in effect


def with_factors(data: Dataset, factors: int | None, is_dilution_real: bool) -> Dataset:
    """With them in its design. `factors` adds so many leading components, and 0 allows for none."""
    n, p = data.values.shape
    if factors == 0 or p < SMALL_PANEL or n - allow_for(data).lost_df < _FEWEST_SAMPLES:
        return data
    if is_dilution_real and data.normalised and not data.subtracted:
        data = _evened(data)
    labels = _clusters(_residuals(data))
    if labels is not None and not (_are_named(data, labels) or _are_subjects(data, labels)):
        count = labels.max() + 1
        what = f"{count} clusters of samples that no column names, such as unrecorded batches"
        term = Term.inferred(
            "hidden batches", "factor", data.values.index, np.eye(count)[labels][:, 1:]
        )
        data = data.declaring(term).noting(_allowing(what))
    if count := min(factors or 0, min(n, p, _ENOUGH_FEATURES) // 3):
        z = _residuals(data)
        scores = z @ first_components(z[some_of(n, 5000)], count)[0]
        term = Term.inferred("components", "factor", data.values.index, scores)
        data = data.declaring(term).noting(_allowing(counted(count, "leading principal component")))
    return data


def with_factors_left_in(data: Dataset) -> Dataset:
    terms = tuple(term for term in data.design.terms if term.role not in ("factor", "time"))
    if len(terms) < len(data.design.terms):
        data = replace(data, design=replace(data.design, terms=terms))
    if data.quality and data.subtracted:  # under `auto`, that is unequal dilution alone
        data = replace(data, values=data.values + data.subtracted.cells, subtracted=None)
    return data


def with_reference(data: Dataset) -> Dataset:
    """A small panel cannot show its own dilution, but creatinine or the like may."""
    if data.scale != "log" or not 3 <= len(data.names) <= SMALL_PANEL:
        return data
    taken = data.design.names("ignored", "compared", "trait", "covariate")
    columns = data.samples[headed(data, _OF_DILUTION, taken)].apply(pd.to_numeric, errors="coerce")
    features = [name for name in data.names if re.fullmatch(_OF_DILUTION, words(name))]
    logs = np.log(columns.where(columns > 0).astype(float)).join(data.values[features])
    for name, cells in logs.items():
        others = data.values.drop(columns=name, errors="ignore")
        if (others.corrwith(cells) >= _FOLLOWING).mean() >= 0.75:
            term = Term.inferred(
                f"dilution by {name}", "factor", logs.index, cells.fillna(cells.mean()).to_numpy()
            )
            note = _allowing(f"dilution as '{name}' shows it, which most features follow")
            return data.select(list(others)).declaring(term).noting(note)
    return data


def _allowing(what: str) -> Note:
    text = f"Networks allow for {what}"
    return Note(f"{text}; {option('preprocess.factors', 0)} turns that off.", method=f"{text}.")


def _residuals(data: Dataset) -> Floats:
    known = np.hstack([allow_for(data).pending, compared_columns(data)])
    some = np.array(sorted(data.names))[some_of(len(data.names), _ENOUGH_FEATURES)]
    rest = unexplained(known, data.values[some].to_numpy())
    return standardise((rest / robust_spread(rest[some_of(len(rest), _ENOUGH_ROWS)])).clip(-4, 4))


def breadth(loadings: Floats) -> Floats:
    """For each column, the share of the features that it moves: 1 if all alike, 1/3 if normally."""
    return np.asarray(column_squares(loadings) ** 2 / column_squares(loadings**2) / len(loadings))


def _evened(data: Dataset) -> Dataset:
    """Without what each feature follows dilution by more or less than the others do.

    What they share stays: regressing it out too would make them look opposed.
    """
    assert data.dilution is not None
    known = np.hstack([allow_for(data).pending, compared_columns(data)])
    offsets, rows = unexplained(known, data.dilution.to_numpy()), some_of(len(known), 2000)
    rest = unexplained(known[rows], view(data)[rows])
    spread, slopes = robust_spread(rest), np.zeros((offsets.shape[1], len(data.names)))
    for k, members in enumerate(map(data.values.columns.isin, data.normalised)):
        own, size = offsets[rows, k], spread[members]
        found = own @ rest[:, members].clip(-4 * size, 4 * size) / max(own @ own, 1e-300)
        found -= np.average(found, weights=size**-2)
        share = np.mean(found**2 * own.var() / size**2)
        if members.sum() >= SMALL_PANEL and share > _UNEQUAL + 2 / len(rest):
            slopes[k, members] = found
    if not slopes.any():
        return data
    cells = pd.DataFrame(offsets @ slopes, data.values.index, data.values.columns)
    data = replace(data, values=data.values - cells, subtracted=Subtracted(cells, frozenset()))
    return data.noting(_allowing("each feature's own response to dilution"))


def _clusters(z: Floats) -> Ints | None:
    """Samples that fall into groups with empty space between them, in many features."""
    rows = np.lexsort(z.T[:8].round(6))[some_of(len(z), _ENOUGH_ROWS)]
    places = z @ first_components(z[rows], min(_MOST_CLUSTERS, len(z) // 6))[0]
    for count in range(min(_MOST_CLUSTERS, len(z) // 8), 1, -1):
        own = places[:, : count + 1]
        labels = hierarchy.fcluster(hierarchy.ward(own[rows]), count, "maxclust") - 1
        centres = pd.DataFrame(own[rows]).groupby(labels).mean().to_numpy()
        labels = ((own[:, None] - centres) ** 2).sum(axis=2).argmin(axis=1)
        if np.bincount(labels, minlength=count).min() >= _FEWEST_IN_CLUSTER and _are_apart(
            own, z, labels
        ):
            return np.asarray(labels)
    return None


def _are_named(data: Dataset, labels: Ints) -> bool:
    """Then the user decides: that column was ignored, or a warning names it."""
    for name in data.samples.columns.difference(data.design.names("subject", *ADJUSTED)):
        if 1 < data.samples[name].nunique() <= 2 * _MOST_CLUSTERS:
            counts = pd.crosstab(data.samples[name].to_numpy(), labels).to_numpy()
            for table in counts, counts.T:  # either may be the finer
                wrong, by_chance = (
                    table.sum() - one.max(axis=-1).sum() for one in (table, table.sum(axis=0))
                )
                if wrong < 0.2 * by_chance:
                    return True
    return False


def _are_subjects(data: Dataset, labels: Ints) -> bool:
    """A subject who gave many samples is a cluster too."""
    subject = data.design.subject
    return bool(subject and subject.labels.groupby(labels).nunique().median() < _FEWEST_IN_CLUSTER)


def _are_apart(places: Floats, z: Floats, labels: Ints) -> bool:
    members = np.eye(labels.max() + 1)[labels]
    means = members / members.sum(axis=0)
    centres = means.T @ places
    rest = places - centres[labels]
    free = len(rest) - len(centres) - places.shape[1]
    whitened = centres @ np.linalg.cholesky(
        np.linalg.inv(rest.T @ rest / max(free, 1) + 1e-6 * np.eye(rest.shape[1]))
    )
    gaps = to_pairs(np.linalg.norm(whitened[:, None] - whitened, axis=2))
    first, second = np.triu_indices(len(centres), 1)
    differences = z.T @ (means[:, first] - means[:, second])
    return bool(gaps.min() > _APART + 60 / len(z) and breadth(differences).min() > BROAD)
