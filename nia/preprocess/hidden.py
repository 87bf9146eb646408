"""Causes that no column names, and that would join the features which they move.

Broad factors may be biology, so only those with a sign of being technical are allowed for.
"""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import pandas as pd
from scipy.cluster import hierarchy

from nia.core.arrays import Floats, Ints, column_squares, standardise, to_pairs
from nia.core.dataset import Dataset
from nia.core.design import Term
from nia.core.messages import option
from nia.core.notes import Note
from nia.core.seeds import stream
from nia.preprocess.edits import view
from nia.stats.adjusting import allow_for, compared_columns, unexplained
from nia.stats.moments import first_components
from nia.stats.ranks import robust_spread
from nia.stats.subsampling import some_of

_FEWEST_FEATURES, _FEWEST_SAMPLES = 15, 25
_ENOUGH_FEATURES, _ENOUGH_ROWS = 300, 600
_UNEQUAL = 0.03  # the share of a typical feature's variance that must still follow dilution
_MOST_CLUSTERS, _APART = 10, 3.2  # standard deviations between any two
BROAD = 0.15  # the share of the features that a broad factor moves, in effect
_MOST_OF_POOLS, _TECHNICAL = (
    8,
    0.5,
)  # patterns, and the share of one's variance that pools must show
Found = Iterator[tuple[str, str, Floats]]  # a name, what it is in words, and its columns


def with_factors(data: Dataset, factors: int | None, is_dilution_real: bool) -> Dataset:
    """With them in its design. `factors` adds so many leading components, and 0 allows for none."""
    n, p = data.values.shape
    if factors == 0 or p < _FEWEST_FEATURES or n - allow_for(data).lost_df < _FEWEST_SAMPLES:
        return data
    names = sorted(data.names)
    some = data.select([names[j] for j in some_of(p, _ENOUGH_FEATURES)])
    finders: list[Callable[[Dataset, Floats], Found]] = (
        [_unequal_dilution] if is_dilution_real else []
    )
    finders += (
        [_clusters, _of_pools] if len(data.quality.pools if data.quality else ()) else [_clusters]
    )
    for find in [*finders, *([partial(_leading, count=factors)] if factors else [])]:
        for name, what, columns in find(some, _residuals(some)):
            term = Term.inferred(name, "factor", data.values.index, columns)
            text = f"Networks allow for {what}"
            note = Note(
                f"{text}; {option('preprocess.factors', 0)} turns that off.", method=f"{text}."
            )
            data, some = data.declaring(term).noting(note), some.declaring(term)
    return data


def _residuals(data: Dataset) -> Floats:
    known = np.hstack([allow_for(data).pending, compared_columns(data)])
    rest = unexplained(known, view(data))
    return standardise((rest / robust_spread(rest[some_of(len(rest), _ENOUGH_ROWS)])).clip(-4, 4))


def breadth(loadings: Floats) -> Floats:
    """For each column, the share of the features that it moves: 1 if all alike, 1/3 if normally."""
    return np.asarray(column_squares(loadings) ** 2 / column_squares(loadings**2) / len(loadings))


def _unequal_dilution(data: Dataset, z: Floats) -> Found:
    if data.dilution is None:
        return
    known = np.hstack([allow_for(data).pending, compared_columns(data)])
    offsets = standardise(unexplained(known, data.dilution.to_numpy()))
    unequal = [
        members.sum() >= _FEWEST_FEATURES
        and (offset @ z[:, members] / len(z)).var() > _UNEQUAL + 2 / len(z)
        for offset, members in zip(
            offsets.T, map(data.values.columns.isin, data.normalised), strict=True
        )
    ]
    if any(unequal):
        yield "unequal dilution", "each feature's own response to dilution", offsets[:, unequal]


def _clusters(data: Dataset, z: Floats) -> Found:
    """Samples that fall into groups with empty space between them, in many features."""
    rows = np.lexsort(z.T[:8].round(6))[some_of(len(z), _ENOUGH_ROWS)]
    places = z @ first_components(z[rows], min(_MOST_CLUSTERS, len(z) // 6))[0]
    for count in range(min(_MOST_CLUSTERS, len(z) // 8), 1, -1):
        own = places[:, : count + 1]
        labels = hierarchy.fcluster(hierarchy.ward(own[rows]), count, "maxclust") - 1
        centres = pd.DataFrame(own[rows]).groupby(labels).mean().to_numpy()
        labels = ((own[:, None] - centres) ** 2).sum(axis=2).argmin(axis=1)
        if np.bincount(labels, minlength=count).min() >= 5 and _are_apart(own, z, labels):
            what = f"{count} clusters of samples that no column names, such as unrecorded batches"
            yield "hidden batches", what, np.eye(count)[labels][:, 1:]
            return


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
    return bool(gaps.min() > _APART + 6 / np.sqrt(len(z)) and breadth(differences).min() > BROAD)


def _of_pools(data: Dataset, z: Floats) -> Found:
    """What moves features together in the pools, which have no biology, as the samples show it."""
    if data.quality is None or len(pools := data.quality.pools[list(data.names)].to_numpy()) < 5:
        return
    noise = robust_spread(pools)
    own = np.nan_to_num(pools / noise).clip(-4, 4)
    own -= own.mean(axis=0)
    _, sizes, axes = np.linalg.svd(own, full_matrices=False)
    chance = np.linalg.norm(stream(0, "pools").permuted(np.sort(own, axis=0), axis=0), 2)
    count = min(int((sizes > 1.1 * chance).sum()), _MOST_OF_POOLS, z.shape[1] // 5, len(z) // 8)
    spread = robust_spread(unexplained(allow_for(data).pending, view(data)))
    shared = np.sqrt((sizes[:count] ** 2 - sizes[count:] @ sizes[count:] / len(sizes)) / len(own))
    loadings = axes[:count].T * shared * np.minimum(noise / spread, 1)[:, None]
    # Weights that look away from the samples' own biology, as far as they can be trusted.
    weights = np.linalg.solve(0.2 * z.T @ z / len(z) + 0.8 * np.eye(len(loadings)), loadings)
    scores = z @ weights
    scores = scores[:, (weights * loadings).sum(axis=0) ** 2 > _TECHNICAL * scores.var(axis=0)]
    if scores.size:
        yield "pool noise", f"{scores.shape[1]} pattern(s) of noise that the pools show", scores


def _leading(data: Dataset, z: Floats, count: int) -> Found:
    if count := min(count, min(z.shape) // 3):
        loadings = first_components(z[some_of(len(z), 5000)], count)[0]
        yield "components", f"the first {count} principal component(s)", z @ loadings
