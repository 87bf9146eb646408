"""An undirected network over a known set of nodes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from nia.core.arrays import Array, Bools, Ints, n_pairs, pair_index, to_pairs
from nia.core.notes import Note


@dataclass(frozen=True, eq=False)
class Labels:
    """What a network says about each pair of some features, as pair vectors."""

    nodes: Bools  # the features in its node set
    known: Bools  # pairs inside its node set: only these are scored
    edge: Bools
    arrows: Bools | None = None  # a matrix from row to column, if the network tells which way


@dataclass(frozen=True, eq=False)
class Network:
    """Edges among `nodes`. A pair with an end outside `nodes` is unknown, not absent.

    Each edge stands once, in the orientation first given, which for a reaction is
    (substrate, product). Storage is sparse, so a genome-wide prior is cheap.

    Parameters
    ----------
    nodes
        The names that the network can speak of, with or without edges.
    edges
        An m x 2 array of positions in `nodes`. `from_pairs` takes names instead.

    Examples
    --------
    >>> known = nia.Network.from_pairs([("a", "b"), ("b", "c")], nodes=["d"])
    >>> nia.infer_network(table, reference=known).metrics["recall"]
    1.0
    """

    nodes: tuple[str, ...]
    edges: Ints  # (m, 2) positions in `nodes`
    name: str = "network"
    notes: tuple[Note, ...] = ()

    @classmethod
    def from_indices(cls, nodes: Sequence[str], edges: Array, name: str = "network") -> Self:
        """Build from positions in `nodes`, folding repeated, reversed and self edges."""
        edges = np.asarray(edges, dtype=np.int64).reshape(-1, 2)
        edges = edges[edges[:, 0] != edges[:, 1]]
        _, first = np.unique(pair_index(edges[:, 0], edges[:, 1], len(nodes)), return_index=True)
        return cls(tuple(nodes), edges[np.sort(first)], name)

    @classmethod
    def from_pairs(
        cls, pairs: Iterable[Sequence[str]], nodes: Iterable[str] = (), name: str = "network"
    ) -> Self:
        """Build from named pairs. The node set is `nodes` and every name in a pair."""
        position = {node: i for i, node in enumerate(dict.fromkeys(nodes))}
        edges = [[position.setdefault(end, len(position)) for end in pair] for pair in pairs]
        return cls.from_indices(list(position), np.array(edges), name)

    @cached_property
    def _index(self) -> pd.Index:
        return pd.Index(self.nodes, dtype=object)

    def pairs(self) -> list[tuple[str, str]]:
        return [(self.nodes[i], self.nodes[j]) for i, j in self.edges.tolist()]

    def restrict(self, names: Iterable[str]) -> Self:
        """The part among those of `names` that are nodes, in the order of `names`."""
        found = self._index.get_indexer(pd.Index(list(names), dtype=object))
        found = found[found >= 0]
        position = np.full(len(self.nodes), -1)
        position[found] = np.arange(len(found))
        edges = position[self.edges]
        nodes = tuple(self.nodes[i] for i in found)
        return replace(self, nodes=nodes, edges=edges[(edges >= 0).all(axis=1)])

    def labels(self, names: Sequence[str]) -> Labels:
        """Lay the network over the pairs of `names`."""
        covered = self._index.get_indexer(pd.Index(names, dtype=object)) >= 0
        ends = np.flatnonzero(covered)[self.restrict(names).edges]
        edge = np.zeros(n_pairs(len(names)), dtype=bool)
        edge[pair_index(ends[:, 0], ends[:, 1], len(names))] = True
        return Labels(covered, to_pairs(np.outer(covered, covered)), edge)

    def same_as(self, other: "Network") -> bool:
        return set(self.nodes) == set(other.nodes) and np.array_equal(
            self._edge_keys(), other.restrict(self.nodes)._edge_keys()
        )

    def _edge_keys(self) -> Ints:
        return np.sort(pair_index(self.edges[:, 0], self.edges[:, 1], len(self.nodes)))


def arrows(arcs: Iterable[Sequence[str]], names: Sequence[str]) -> Bools:
    """A matrix from row to column, of those (source, target) that join two of `names`."""
    place, matrix = {name: i for i, name in enumerate(names)}, np.zeros((len(names),) * 2, bool)
    for source, target in arcs:
        if source != target and source in place and target in place:
            matrix[place[source], place[target]] = True
    return matrix
