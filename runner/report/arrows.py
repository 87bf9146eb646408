"""Edges that run from their source to their target."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.path import Path
from matplotlib.transforms import IdentityTransform

from nia.core.arrays import Array, Bools
from runner.report.layout import pairs
from runner.report.wording import text

_BEND = 0.12  # of an edge's length, at its middle
_ALONG = np.linspace(0, 1, 17)[:, None]


def is_directed(edges: pd.DataFrame) -> Bools:
    """A column with gaps comes back from its file as text."""
    cells = edges["directed"] if "directed" in edges else [False] * len(edges)
    return np.array([text(cell).lower() in ("true", "1") for cell in cells], dtype=bool)


def bent(edges: pd.DataFrame, lines: list[Array]) -> list[Array]:
    """The edges' lines. An arrow that has an opposite bends to its own left, so that both show."""
    ends, lines = pairs(edges), list(lines)
    present = set(ends)
    for i in np.flatnonzero(is_directed(edges)):
        if ends[i][::-1] in present:
            start, step = lines[i][0], lines[i][1] - lines[i][0]
            aside = 4 * _BEND * _ALONG * (1 - _ALONG) * [-step[1], step[0]]
            lines[i] = start + _ALONG * step + aside
    return lines


def add_heads(axes: Axes, lines: list[Array], radii: Array, widths: Array, colours: Array) -> None:
    """A head at the end of each line, touching a node of that radius. Sizes are in points."""
    heads = []
    for line, radius, width in zip(lines, radii, widths, strict=True):
        step, length = line[-1] - line[-2], 2 + radius + 2 * width
        x, y = step / (np.hypot(*step) or 1)
        corners = length * np.array([[0, 0], [-1, 0.4], [-1, -0.4], [0, 0]]) - [radius, 0]
        heads.append(Path(corners @ [[x, y], [-y, x]]))
    tips = [line[-1] for line in lines]
    collection = PathCollection(heads, [1], offsets=tips, offset_transform=axes.transData)
    collection.set(transform=IdentityTransform(), facecolor=colours, linewidth=0, zorder=2.5)
    axes.add_collection(collection, autolim=False)
