"""A network laid out with each group of nodes, such as a module, on a named tile of its own."""

from dataclasses import dataclass
from textwrap import wrap
from typing import Any

import numpy as np
import pandas as pd

from runner.report.layout import Edge, layout
from runner.report.palette import MODULE_COLOURS, levels
from runner.report.wording import DisplayNames, printable, shorten

TITLE = 8.0  # the font size of a tile's name. All lengths are in points
LINE = 1.2 * TITLE
GAP, PADDING = 7.0, 10.0


@dataclass(frozen=True)
class Tile:
    value: Any  # None for the nodes that have no tile of their own
    title: list[str]  # its lines
    left: float
    top: float
    width: float
    height: float
    members: pd.Index

    @property
    def bounds(self) -> tuple[float, float, float, float]:
        return self.left, self.top - self.height, self.left + self.width, self.top


def page_size(n_nodes: int) -> tuple[float, float]:
    width = float(np.clip(330 + 50 * np.sqrt(n_nodes), 460, 830))
    return width, 0.72 * width


def tiled(
    edges: list[Edge],
    nodes: pd.DataFrame,
    column: str,
    size: tuple[float, float],
    names: DisplayNames,
) -> tuple[pd.DataFrame, list[Tile]]:
    """x and y by node, with y upwards from the bottom of the page, and the tiles."""
    drawn = pd.Index(sorted({end for edge in edges for end in edge}))
    nodes = nodes.reindex(drawn)
    cells = nodes[column]
    values = levels(cells[cells != 0] if column == "module" else cells)
    if column != "module":  # whose numbers go by size already
        values.sort(key=cells.value_counts().get, reverse=True)
    members = {value: drawn[cells == value] for value in values[: len(MODULE_COLOURS)]}
    if len(rest := drawn[~cells.isin(list(members))]):
        members[None] = rest
    spare = max(7, len(drawn) / 45)  # in nodes, so that even the tile of a pair can be named
    boxes = _strips(np.array([len(own) + spare for own in members.values()]), *size)
    tiles, places = [], []
    for (value, own), (left, top, width, height) in zip(members.items(), boxes, strict=True):
        title = _title(value, nodes.loc[own], column, names)
        lines = _wrapped(title, max(4, int((width - 8) / (0.66 * TITLE))), 3 if height > 75 else 2)
        tiles.append(Tile(value, lines, left, top, width, height, own))
        room = np.maximum([width - 2 * PADDING, height - 2 * PADDING - LINE * len(lines)], 1)
        centre = [left + width / 2, top - (height + LINE * len(lines)) / 2]
        places.append(_fitted(edges, own, room) + centre)
    return pd.concat(places), tiles


def _title(value: Any, nodes: pd.DataFrame, column: str, names: DisplayNames) -> str:
    if value is None:
        return "Others"
    labels = nodes.get(f"{column}_label", pd.Series()).dropna()
    return (
        f"{names.value(value)}  {labels.iloc[0]}" if len(labels) else names.setting({column: value})
    )


def _wrapped(title: str, letters: int, most: int) -> list[str]:
    """Lines end between words only, so a word that is longer than a line is shortened."""
    words = " ".join(shorten(word, letters) for word in printable(title).split(" "))
    return wrap(words, letters, max_lines=most, placeholder="…", break_on_hyphens=False)


def _strips(areas: np.ndarray, width: float, height: float) -> list[tuple[float, ...]]:
    """Left, top, width and height of boxes that fill the page row by row, a little wide each."""
    areas = areas * width * height / areas.sum()

    def misshapen(row: np.ndarray) -> float:
        return float(np.sum(np.log(row / (row.sum() / width) ** 2 / 1.25) ** 2))

    best: list[tuple[float, list[np.ndarray]]] = [(0, [])]  # the rows for each number of boxes
    for end in range(1, len(areas) + 1):
        ways = [
            (cost + misshapen(areas[i:end]), [*rows, areas[i:end]])
            for i, (cost, rows) in enumerate(best)
        ]
        best.append(min(ways, key=lambda way: way[0]))
    boxes: list[tuple[float, ...]] = []
    top = height
    for row in best[-1][1]:
        tall = row.sum() / width
        for right, wide in zip(np.cumsum(row / tall), row / tall, strict=True):
            boxes.append((right - wide + GAP / 2, top - GAP / 2, wide - GAP, tall - GAP))
        top -= tall
    return boxes


def _fitted(edges: list[Edge], members: pd.Index, room: np.ndarray) -> pd.DataFrame:
    """The members laid out by their own edges, and stretched over a box around 0."""
    own = set(members)
    places = layout([edge for edge in edges if own.issuperset(edge)] + [(n, n) for n in own])
    points = places.to_numpy()
    if len(points) <= 3:  # on a slope, so that each name has a line to itself
        points = points @ np.array([[0.8, -0.6], [0.6, 0.8]])
    elif room[1] > 1.2 * room[0]:
        points = points[:, ::-1]
    extent = np.maximum(np.ptp(points, axis=0), 1e-6)
    stretch = room * np.clip(0.45 + 0.05 * len(points), 0, 1) / extent
    points = (points - points.min(axis=0) - extent / 2) * np.minimum(stretch, 3 * stretch.min())
    return pd.DataFrame(points, places.index, ["x", "y"])
