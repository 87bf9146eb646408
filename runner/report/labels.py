"""Name points so that no name covers another, and as few points as can be."""

from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes

from runner.report.wording import shorten

SIZE = 7.5  # points
SIDES = np.array([(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, 1), (1, -1), (-1, -1)])


class Label(NamedTuple):
    """A point. One without text is only kept clear."""

    x: float
    y: float
    text: str = ""
    radius: float = 3.5  # points
    within: tuple[float, float, float, float] | None = None  # left, bottom, right and top


def place_labels(axes: Axes, labels: list[Label]) -> None:
    """Greedily, in the order given, leaving out a name without room. The layout must be final."""
    axes.apply_aspect()
    per_point = axes.figure.dpi / 72
    centres = axes.transData.transform([(label.x, label.y) for label in labels]) / per_point
    radii = np.array([[label.radius] for label in labels])
    taken = np.hstack([centres - radii, centres + radii])
    written = np.reshape([text.get_window_extent().extents for text in axes.texts], (-1, 4))
    cores = np.hstack([centres - radii / 2, centres + radii / 2])
    written = np.vstack([written / per_point, cores[[bool(label.text) for label in labels]]])
    for label, centre in zip(labels, centres, strict=True):
        if not label.text:
            continue
        corners = np.reshape(label.within, (2, 2)) if label.within else None
        frame = axes.bbox.get_points() if corners is None else axes.transData.transform(corners)
        letters = np.ptp(frame[:, 0]) / per_point / (0.58 * SIZE)
        name = axes.annotate(
            shorten(label.text, int(np.clip(letters, 14, 34))),
            (label.x, label.y),
            (0, 0),
            textcoords="offset points",
            ha="center",
            va="center",
            fontsize=SIZE,
            zorder=9,
            bbox={"boxstyle": "square,pad=0.05", "color": "white", "alpha": 0.6, "linewidth": 0},
        )
        half = np.array(name.get_window_extent().size) / per_point / 2
        gaps = (label.radius + 1) / np.linalg.norm(SIDES, axis=1, keepdims=True)
        near = SIDES * (half + gaps)
        offsets = np.vstack([near, near + SIDES * [5, 9], near + SIDES * [10, 18]])
        low, high = frame / per_point + [half, -half] - centre
        middle = (low + high) / 2  # for a name that is wider than its frame
        offsets = np.clip(offsets, np.minimum(low, middle), np.maximum(high, middle))
        boxes = np.hstack([centre + offsets - half, centre + offsets + half])
        ring = np.arange(len(offsets)) // len(SIDES)
        blocked = _overlap(boxes, written) > 0
        if blocked.all():
            name.remove()
            continue
        best = int(np.argmin(np.where(blocked, np.inf, _overlap(boxes, taken).round() + 25 * ring)))
        name.set_position(tuple(offsets[best]))
        if ring[best]:  # too far to be read as this point's name without a line
            tip = np.clip(centre, boxes[best, :2], boxes[best, 2:]) - centre
            line = {"arrowstyle": "-", "linewidth": 0.4, "shrinkA": 0, "color": "#626b78"}
            axes.annotate("", name.xy, tuple(tip), textcoords="offset points", arrowprops=line)
        written = np.vstack([written, boxes[best] + [-2, -0.5, 2, 0.5]])


def _overlap(boxes: np.ndarray, others: np.ndarray) -> np.ndarray:
    """The area of `others` that each box covers."""
    reach = boxes[:, :2].min(axis=0), boxes[:, 2:].max(axis=0)
    near = (others[:, 2] > reach[0][0]) & (others[:, 0] < reach[1][0])
    others = others[near & (others[:, 3] > reach[0][1]) & (others[:, 1] < reach[1][1])]
    low = np.maximum(boxes[:, None, :2], others[:, :2])
    high = np.minimum(boxes[:, None, 2:], others[:, 2:])
    return np.asarray(np.maximum(high - low, 0).prod(axis=2).sum(axis=1))
