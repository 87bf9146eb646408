"""Node centralities as NetworkX defines them, and their errors against a reference."""

import numpy as np

from nia.core.arrays import Array, Bools, Floats, Ints, neighbour_lists, to_matrix
from nia.core.jit import kernel
from nia.core.network import Labels
from nia.metrics.scores import Scores

DAMPING = 0.85
CENTRALITIES = ("degree", "pagerank", "betweenness", "closeness", "harmonic")


def centralities(adjacency: Bools, paths: bool = True) -> dict[str, Floats]:
    """Degree, PageRank and, with `paths`, betweenness, closeness and harmonic closeness."""
    p = len(adjacency)
    starts, neighbours = neighbour_lists(adjacency)
    neighbours = neighbours.astype(np.uint32)
    local = {"degree": np.diff(starts) / (p - 1), "pagerank": _pagerank(starts, neighbours)}
    if not paths:
        return local
    betweenness, closeness, harmonic = _shortest_paths(starts, neighbours)
    return local | {
        "betweenness": betweenness / max((p - 1) * (p - 2), 1),
        "closeness": closeness / (p - 1),
        "harmonic": harmonic / (p - 1),
    }


def centrality(score: Floats, keep: Bools, reference: Labels) -> Scores:
    """Mean absolute error of each centrality, and its signed error (found - true) per node."""
    found = centralities(to_matrix(keep[reference.known]))
    true = centralities(to_matrix(reference.edge[reference.known]))
    scores = Scores({})
    for name in found:
        error = found[name] - true[name]
        scores.metrics[f"{name}_mae"] = float(np.abs(error).mean())
        for column, values in [(f"{name}_reference", true[name]), (f"{name}_error", error)]:
            scores.nodes[column] = np.full(len(reference.nodes), np.nan)
            scores.nodes[column][reference.nodes] = values
    return scores


@kernel
def _shortest_paths(starts: Ints, neighbours: Array) -> tuple[Floats, Floats, Floats]:
    """One breadth-first search from each node, with Brandes' accumulation on the way back."""
    p = len(starts) - 1
    betweenness, closeness, harmonic = np.zeros(p), np.zeros(p), np.zeros(p)
    distance, queue = np.empty(p, np.int32), np.empty(p, np.uint32)
    paths, credit = np.empty(p), np.empty(p)
    for source in range(p):
        distance[:] = -1
        distance[source], paths[source], queue[0] = 0, 1.0, source
        head, reached, total = 0, 1, 0
        while head < reached:
            node = queue[head]
            head += 1
            step = distance[node] + 1
            for k in range(starts[node], starts[node + 1]):
                other = neighbours[k]
                if distance[other] < 0:
                    distance[other], paths[other], queue[reached] = step, paths[node], other
                    reached += 1
                elif distance[other] == step:
                    paths[other] += paths[node]
        for position in range(reached - 1, 0, -1):
            node = queue[position]
            onward = 0.0
            for k in range(starts[node], starts[node + 1]):
                if distance[neighbours[k]] > distance[node]:
                    onward += credit[neighbours[k]]
            betweenness[node] += paths[node] * onward
            credit[node] = 1 / paths[node] + onward
            total += distance[node]
            harmonic[source] += 1 / distance[node]
        if total:  # scaled by the share of nodes reached (Wasserman and Faust)
            closeness[source] = (reached - 1) ** 2 / total
    return betweenness, closeness, harmonic


@kernel
def _pagerank(starts: Ints, neighbours: Array) -> Floats:
    p = len(starts) - 1
    degree, rank, share = np.zeros(p), np.zeros(p), np.zeros(p)
    for i in range(p):  # loops compile ten times faster than np.diff
        degree[i], rank[i] = starts[i + 1] - starts[i], 1 / p
    change = 1.0
    while change > 1e-10:
        stranded = 0.0  # a node without edges hands its rank to all
        for i in range(p):
            if degree[i]:
                share[i] = rank[i] / degree[i]
            else:
                stranded += rank[i]
        change = 0.0
        for i in range(p):
            received = stranded / p
            for k in range(starts[i], starts[i + 1]):
                received += share[neighbours[k]]
            new = (1 - DAMPING) / p + DAMPING * received
            change += abs(new - rank[i])
            rank[i] = new
    return rank
