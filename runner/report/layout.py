"""Where the nodes of a network drawing go."""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np
import pandas as pd
from scipy.sparse import coo_array, csgraph
from scipy.spatial import KDTree

from nia.core.arrays import Array
from nia.core.jit import summing_kernel
from nia.core.seeds import stream

Edge = tuple[str, str]
ASPECT = 1.45
GAP = 0.9  # between components, in edge lengths
CLEARANCE = 0.4  # between nodes


def pairs(edges: pd.DataFrame) -> list[Edge]:
    return list(zip(edges["source"], edges["target"], strict=True))


def layout(edges: Iterable[Edge]) -> pd.DataFrame:
    """x and y by node, in edge lengths. The same edges, in any order, give the same picture.

    An edge from a node to itself only asks that the node be placed.
    """
    return _layout(tuple(sorted({(min(edge), max(edge)) for edge in edges})))


@lru_cache(maxsize=64)
def _layout(edges: tuple[Edge, ...]) -> pd.DataFrame:
    ends, names = pd.factorize(np.array(edges, dtype=object).ravel())
    joining = ends.reshape(-1, 2)[ends[::2] != ends[1::2]]
    (source, target), p = joining.T, len(names)
    links = coo_array((np.ones(len(source)), (source, target)), shape=(p, p)).tocsr()
    links = links + links.T
    # An edge is longer the fewer neighbours its ends share, which opens
    # hairballs into their modules and makes room around hubs.
    degree = np.bincount(joining.ravel(), minlength=p)
    shared = links[source].multiply(links[target]).sum(axis=1)
    lengths = np.sqrt(degree[source] + degree[target] - 1.5 * shared)
    lengths /= np.median(lengths) if len(lengths) else 1
    graph = coo_array((lengths, (source, target)), shape=(p, p)).tocsr()
    count, component = csgraph.connected_components(graph, directed=False)
    members = sorted((np.flatnonzero(component == c) for c in range(count)), key=len, reverse=True)
    parts = [_stress(csgraph.shortest_path(graph[m][:, m], directed=False)) for m in members]
    packings = [_pack(parts, slack) for slack in (1, 1.2, 1.4, 1.7, 2)]
    points = min(packings, key=lambda packed: (np.ptp(packed, axis=0) / [ASPECT, 1]).max())
    width, height = np.ptp(points, axis=0) + GAP
    points[:, 0] *= np.clip(ASPECT * height / width, 1, 1.5)  # names are wide, and so are pages
    return pd.DataFrame(points, index=names[np.concatenate(members)], columns=["x", "y"])


def _stress(distance: Array) -> Array:
    """Points whose distances match those in the graph, near ones most (stress majorisation).

    NetworkX's Kamada-Kawai layout has the same aim, but takes minutes for a thousand nodes.
    """
    p = len(distance)
    if p <= 2:
        return np.array([[0, 0], [0.7, 0]])[:p]
    squares = distance[:, :: max(1, p // 50)] ** 2  # start from classical scaling on some pivots
    centred = squares - squares.mean(axis=0) - squares.mean(axis=1, keepdims=True) + squares.mean()
    axes, strength, _ = np.linalg.svd(centred, full_matrices=False)
    points = axes[:, :2] * np.sqrt(strength[:2]) + stream(0, "layout").normal(0, 0.1, (p, 2))
    inverse = np.divide(1, distance, out=np.zeros((p, p), np.float32), where=distance > 0)
    places = np.array(points.T, np.float32, order="C")
    _relax(inverse, places, int(np.clip(1e8 / p**2, 20, min(300, 10 * p))))
    points = _spread_out(places.T - places.mean(axis=1, dtype=np.float64))
    return np.asarray(points @ np.linalg.svd(points, full_matrices=False)[2].T)  # long side across


@summing_kernel
def _relax(inverse: Array, places: Array, rounds: int) -> None:
    """Move each point to where its distances to all others would have it, the near ones most."""
    x, y, tiny = places[0], places[1], np.float32(1e-12)
    for _ in range(rounds):
        for i in range(len(x)):
            total = to_x = to_y = np.float32(0)
            row, own_x, own_y = inverse[i], x[i], y[i]
            for j in range(len(x)):
                dx, dy, weight = own_x - x[j], own_y - y[j], row[j] * row[j]
                push = row[j] / np.sqrt(dx * dx + dy * dy + tiny) - weight
                total, to_x, to_y = total + weight, to_x + push * dx, to_y + push * dy
            x[i], y[i] = own_x + to_x / total, own_y + to_y / total


def _spread_out(points: Array) -> Array:
    """Nudge apart the nodes that would be drawn on top of each other."""
    for _ in range(30):
        i, j = KDTree(points).query_pairs(CLEARANCE, output_type="ndarray").T
        if not len(i):
            break
        apart = points[i] - points[j]
        nudge = (
            apart * 0.4 * (CLEARANCE / (np.linalg.norm(apart, axis=1, keepdims=True) + 1e-9) - 1)
        )
        np.add.at(points, i, nudge)
        np.add.at(points, j, -nudge)
    return points


def _pack(parts: list[Array], slack: float) -> Array:
    """Set components in rows, the tallest first, filling a landscape rectangle."""
    sizes = np.array([np.ptp(part, axis=0) + GAP for part in parts])
    width = max(sizes[:, 0].max(), np.sqrt(sizes.prod(axis=1).sum() * ASPECT * slack))
    placed = list(parts)
    free = [(0.0, 0.0, width, np.inf)]  # left, top, width and height of each empty rectangle
    for i in np.argsort(-sizes[:, 1], kind="stable"):
        w, h = sizes[i]
        space = min((s for s in free if s[2] >= w and s[3] >= h), key=lambda s: s[3])
        left, top, room, height = space
        free.remove(space)
        rest = [(left + w, top, room - w, h), (left, top + h, room, height - h)]
        free += [space for space in rest if min(space[2:]) >= GAP]
        placed[i] = parts[i] - parts[i].min(axis=0) + [left, top]
    return np.asarray(np.vstack(placed) * [1, -1])
