"""Networks that come from the dataset itself, or from other networks."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from nia.core.arrays import Bools, pair_index
from nia.core.dataset import Dataset
from nia.core.errors import NotApplicable, require
from nia.core.messages import option
from nia.core.network import Network
from nia.core.notes import Note
from nia.knowledge.identifiers import UNANNOTATED, plain
from nia.prior.match import folded, match_groups

Loader = Callable[[Dataset], Network | None]  # None where an automatic one finds too little


def from_model(data: Dataset) -> Network:
    """The true network of simulated data."""
    if data.network is None:
        raise NotApplicable(
            "These data come from no model, so they have no true network. Give a known one as a "
            f"file: {option('prior.path', 'FILE')}, or {option('reference.path', 'FILE')}."
        )
    return data.network.restrict(data.names)


def annotated_groups(data: Dataset, column: str) -> dict[str, list[str]]:
    """The features under each value of an annotation."""
    headers = {plain(header): header for header in data.features.columns}
    header = column if column in data.features else headers.get(plain(column), column)
    spelling: dict[str, str] = {}
    groups: dict[str, list[str]] = {}
    for feature, value in data.feature_column(header).dropna().astype(str).items():
        if folded(value) not in UNANNOTATED:
            groups.setdefault(spelling.setdefault(folded(value), value), []).append(feature)
    require(groups, f"The feature annotation '{header}' is empty.")
    return groups


def from_annotation(data: Dataset, column: str) -> Network:
    """Join the features that share a value. Those without one are unknown."""
    return match_groups(annotated_groups(data, column), f"Shared {column}", data)


def shared_edges(network: Network, other: Network) -> Bools:
    """Which edges of `network` are also in `other`."""
    position, size = {node: i for i, node in enumerate(network.nodes)}, len(network.nodes)
    inside = other.restrict(network.nodes)
    ends = np.array([position[node] for node in inside.nodes], dtype=np.int64)[inside.edges]
    return np.isin(
        pair_index(network.edges[:, 0], network.edges[:, 1], size),
        pair_index(ends[:, 0], ends[:, 1], size),
    )


def difference(data: Dataset, network: Loader, minus: Loader | None) -> Network | None:
    """`network` without the edges of `minus`, so that one can guide and the other score."""
    whole = network(data)
    if whole is None or minus is None or (other := minus(data)) is None:
        return whole
    removed = shared_edges(whole, other)
    name = f"{whole.name} minus {other.name}"
    require(not removed.all(), f"{name} has no edges left.")
    text = f"{name}: {removed.sum():,} shared edges were removed, and {(~removed).sum():,} remain."
    return replace(whole, edges=whole.edges[~removed], name=name, notes=(*whole.notes, Note(text)))


def held_out(data: Dataset) -> None:
    """Stands for no one network: each subset is scored against the samples that it leaves out."""
