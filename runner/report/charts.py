"""Scatter plots, histograms and heatmaps."""

from textwrap import wrap

import numpy as np
import pandas as pd
from matplotlib.axis import Axis

from runner.report.axes import Marks, present, set_axis, share
from runner.report.canvas import LETTER, MANY, Canvas
from runner.report.grammar import Heatmap, Histogram, Scatter
from runner.report.labels import Label
from runner.report.palette import BLUE, GREY, Look, levels, scaled
from runner.report.tables import Absent, groups, is_amount, need, need_amounts
from runner.report.wording import fields, fill, pretty, shorten

STARS = (0.05, 0.01, 0.001)
_TURNS = 12


def scatter(canvas: Canvas, spec: Scatter) -> None:
    rows, names = canvas.rows, canvas.names
    template = spec.label if not spec.label or fields(spec.label) else f"{{{spec.label}}}"
    named = fields(template or "")
    need(rows, named)
    need_amounts(rows, [spec.x, spec.point_size])
    ys = present(rows, spec.y, canvas)
    canvas.split(*named, spec.x)
    colour, plain = canvas.colour, 38 if len(rows) < 200 else 14
    areas = scaled(rows[spec.point_size], 14, 150) if spec.point_size else plain
    canvas.rows = rows = rows.assign(_area=areas)
    if spec.point_size:
        for _, row in rows.loc[[areas.idxmin(), areas.idxmax()]].iterrows():  # type: ignore[union-attr]
            look = {"marker": "o", "markersize": row["_area"] ** 0.5, "linestyle": ""}
            canvas.key(pretty(row[spec.point_size]), spec.point_size, color=GREY, **look)
    palette, shaped = None, colour in canvas.tables.swept
    if colour:
        look = {"linestyle": "", "markersize": 6} | ({} if shaped else {"marker": "o"})
        all_named = colour in named and rows[colour].nunique() <= spec.n_labels
        palette = canvas.palette(rows[colour], not shaped, **{} if all_named else look)
    marks = Marks(canvas, spec, palette if shaped else None)
    panels = canvas.panels(ys, (3.6, 2.8))
    for panel in panels:
        axes = panel.axes
        points = panel.rows[np.isfinite(panel.rows[[spec.x, panel.y]].astype(float)).all(axis=1)]
        by = [colour if shaped else None]
        # Points of one colour are stamped many times faster. Taking turns, none hides the others.
        if len(points) > MANY and palette and not (palette.gradient or shaped):
            points, by = points.assign(_turn=np.arange(len(points)) % _TURNS), ["_turn", colour]
        for key, part in groups(points, by):
            shades = palette.of(part[colour]) if palette else [BLUE]
            axes.scatter(
                part[spec.x],
                part[panel.y],
                part["_area"] if spec.point_size else plain,  # one size makes a far smaller SVG
                shades[0] if len(set(shades)) == 1 else shades,
                marker=palette.marker(key[colour]) if palette and colour and shaped else "o",
                alpha=0.85,
                edgecolors="white",
                linewidths=0.4,
                rasterized=len(points) > MANY,
                zorder=3,
            )
        marks.draw(panel)
        if spec.diagonal and len(points):  # across all that is drawn, so the two ranges match
            ends = axes.dataLim.extents
            low = np.min(axes.dataLim.minpos if "log" in (spec.x_scale, spec.y_scale) else ends)
            axes.plot([low, max(ends)], [low, max(ends)], color=GREY, linewidth=0.9)
        axes.margins(0.08)
        set_axis(axes.xaxis, names.column(spec.x), spec.x_scale, spec.x_range)
        set_axis(axes.yaxis, names.column(panel.y), spec.y_scale, spec.y_range)
        axes.grid()
        if template and len(points):
            texts = [fill(template, row) for row in points.head(spec.n_labels).to_dict("records")]
            places = points[spec.x].head(MANY), points[panel.y].head(MANY)
            canvas.labels[axes] = list(map(Label, *places, [*texts, *[""] * MANY]))
    share(panels, "x", spec)
    share(panels, "y", spec)


def histogram(canvas: Canvas, spec: Histogram) -> None:
    present(canvas.rows, [spec.x], canvas)
    ys = present(canvas.rows, spec.y, canvas) if spec.y else [""]
    values, on_log = canvas.rows[spec.x].astype(float), spec.x_scale == "log"
    canvas.rows = rows = canvas.rows[np.isfinite(values) & ((values > 0) | (not on_log))]
    if rows.empty:
        raise Absent(f"'{spec.x}' holds no values that fit its scale")
    canvas.split(may_colour=not spec.y)
    colour = canvas.colour
    palette = canvas.palette(rows[colour], marker="", linewidth=3) if colour else None
    marks = Marks(canvas, spec, palette)
    for panel in canvas.panels(
        ys, (3.6, 2.1) if len(ys) == 1 and not canvas.facets else (3.3, 2.4)
    ):
        values = panel.rows[spec.x].astype(float)
        bins = np.histogram_bin_edges(np.log(values) if on_log else values, spec.bins)
        bins = np.exp(bins + np.linspace(-1e-9, 1e-9, len(bins))) if on_log else bins
        for key, part in groups(panel.rows, [colour]):
            if panel.y:
                counts = part.groupby(spec.x)[panel.y].sum()
                bins = cell_edges(counts.index.to_numpy(dtype=float))
            else:
                counts = np.histogram(part[spec.x].astype(float), bins)[0]
            ink = palette.colour(key[colour]) if palette and colour else BLUE
            panel.axes.stairs(counts, bins, fill=True, color=ink, alpha=0.3 if colour else 0.75)
            if colour:
                panel.axes.stairs(counts, bins, color=ink)
        marks.draw(panel)
        set_axis(panel.axes.xaxis, canvas.names.column(spec.x), spec.x_scale, spec.x_range)
        floor = (0.6, None) if spec.y_scale == "log" else (None, None)  # so that a count of 1 shows
        limits = floor if spec.y_range == (None, None) else spec.y_range
        set_axis(panel.axes.yaxis, canvas.names.column(panel.y or "count"), spec.y_scale, limits)
        if spec.y_scale == "linear":
            panel.axes.locator_params("y", integer=True)
        panel.axes.grid(axis="y")


def cell_edges(centres: np.ndarray) -> np.ndarray:
    """The bounds of cells around ascending centres."""
    if len(centres) == 1:
        return np.asarray(centres + np.array([-0.5, 0.5]) * (abs(centres[0]) / 10 or 1))
    middles = (centres[1:] + centres[:-1]) / 2
    return np.concatenate([[2 * centres[0] - middles[0]], middles, [2 * centres[-1] - middles[-1]]])


def heatmap(canvas: Canvas, spec: Heatmap) -> None:
    """Numbers keep their spacing if there are marks to place among them, or many."""
    rows, x, y, names = canvas.rows, spec.x, spec.y[0], canvas.names
    need(rows, [x, y])
    present(rows, [spec.colour], canvas)
    canvas.colour = None
    canvas.split(x, y, may_colour=False)
    cells = [*canvas.facets, x, y]
    means = rows.groupby(list(dict.fromkeys(cells)))[spec.colour].mean()
    gradient = canvas.palette(means.astype(float), smooth=True).gradient
    spaced = {c: is_amount(rows[c]) and bool(spec.marks or rows[c].nunique() > 15) for c in (x, y)}
    across, down = rows[x].nunique(), rows[y].nunique()
    wide = max(2.4, (0.7 if spec.stars else 0.5) * across + 0.6) if across <= 30 else 8
    size = 3.4 if spaced[x] else wide, 2.8 if spaced[y] else 1.3 + 0.24 * min(down, 60)
    marks = Marks(canvas, spec)
    longest = max(len(shorten(names.value(value), 50)) for value in rows[y].unique())
    need_amounts(rows, [spec.stars])
    if spec.stars:
        name = names.column(spec.stars)
        canvas.remarks.append(
            ", ".join(f"{'*' * n} {name} ≤ {p}" for n, p in enumerate(STARS, 1)) + "."
        )
    for panel in canvas.panels([y], size, margin=0 if spaced[y] else max(1, LETTER * longest)):
        axes = panel.axes
        at = {c: levels(panel.rows[c]) for c in (x, y)}
        grid, tests = (
            panel.rows.groupby([y, x])[column].mean().unstack().reindex(at[y], columns=at[x])
            for column in (spec.colour, spec.stars or spec.colour)
        )
        bounds = [
            cell_edges(np.array(at[c], float)) if spaced[c] else np.arange(len(at[c]) + 1) - 0.5
            for c in (x, y)
        ]
        shading: Look = {"cmap": gradient.cmap, "norm": gradient.norm} if gradient else {}
        mesh = axes.pcolormesh(*bounds, grid.to_numpy(dtype=float), rasterized=True, **shading)
        has_room = grid.size <= 200 and grid.shape[1] <= 30
        if (has_room or spec.stars) and not (spaced[x] or spaced[y]):
            for (i, j), value in np.ndenumerate(grid.to_numpy(dtype=float)):
                said = pretty(value) if has_room else ""
                if spec.stars:
                    stars = "".join("*" for level in STARS if tests.iat[i, j] <= level)
                    said = f"{value:.2f}{stars}".replace("-", "−") if said else stars
                is_dark = np.dot(mesh.cmap(mesh.norm(value))[:3], [0.3, 0.59, 0.11]) < 0.55
                said = said if np.isfinite(value) else ""
                ink = "white" if is_dark else "black"
                axes.text(j, i, said, ha="center", va="center", fontsize=8, color=ink)
        marks.draw(panel)
        for axis, column, scale, limits in [
            (axes.xaxis, x, spec.x_scale, spec.x_range),
            (axes.yaxis, y, spec.y_scale, spec.y_range),
        ]:
            if spaced[column]:
                set_axis(axis, names.column(column), scale, limits)
            else:
                _set_categories(axis, pd.Series(at[column], name=column), canvas)
        if not is_amount(rows[y]):
            axes.invert_yaxis()
        axes.spines[:].set_visible(False)


def _set_categories(axis: Axis, values: pd.Series, canvas: Canvas) -> None:
    labels = [shorten(canvas.names.value(value), 50) for value in values]
    slanted = False
    if axis is axis.axes.xaxis:
        room = max(6, 34 // len(labels))  # letters
        wrapped = [wrap(label, room, break_long_words=False) for label in labels]
        slanted = any(len(lines) > 3 or max(map(len, lines), default=0) > room for lines in wrapped)
        slanted |= len(labels) > 30  # beyond which the panel grows no wider
        labels = labels if slanted else ["\n".join(lines) for lines in wrapped]
    look: Look = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"} if slanted else {}
    step = len(labels) // (31 if axis is axis.axes.xaxis else 61) + 1
    axis.set_ticks(range(0, len(labels), step), labels[::step], **look)
    axis.set_tick_params(length=0)
    if is_amount(values):
        axis.set_label_text(canvas.names.column(str(values.name)))
