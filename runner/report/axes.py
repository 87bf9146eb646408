"""What all charts share: scales, axis names and reference marks."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axis import Axis
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator

from runner.report.canvas import Canvas, Panel
from runner.report.grammar import COLOURS, Chart, Heatmap, Mark, Range, Scale
from runner.report.palette import DASHES, GREY, INK, Look, Palette
from runner.report.tables import Absent, groups, matching, need, need_amounts
from runner.report.wording import fields, fill, tick

HEATMAP_INKS = [COLOURS["red"], COLOURS["orange"], COLOURS["pink"]]
INKS = [INK, COLOURS["red"], COLOURS["purple"], COLOURS["brown"], COLOURS["green"]]


def present(rows: pd.DataFrame, ys: Sequence[str], canvas: Canvas) -> list[str]:
    """Those of `ys` that hold numbers. One absent metric does not cost the whole figure."""
    found = [y for y in ys if y in rows and rows[y].notna().any()]
    need_amounts(rows, found or ys)
    if not found:
        raise Absent(f"'{ys[0]}' holds no values")
    if len(found) < len(ys) and not canvas.spec.optional:
        canvas.remarks.append(f"No values of {', '.join(y for y in ys if y not in found)}.")
    return found


def set_axis(axis: Axis, name: str, scale: Scale, limits: Range, ticks: Any = ()) -> None:
    """Call after plotting. `ticks` are the values that were tried, which are used if few."""
    axes, letter = axis.axes, axis.axis_name  # type: ignore[attr-defined]
    axis.set_label_text(name)
    low, high = axis.get_data_interval()
    if scale != "linear" and high > 0:
        axes.set(**{f"{letter}scale": scale})
        axes.autoscale_view()
        axis.set_minor_locator(NullLocator())
    span = high / max(low, axis.get_minpos())
    if scale == "linear" or (scale == "log" and span < 5):
        axis.set_major_locator(MaxNLocator(6 if letter == "x" else 7, steps=[1, 2, 5, 10]))
    elif scale == "log" and span < 1000:
        axis.set_major_locator(LogLocator(subs=(1, 2, 5) if span < 100 else (1, 3)))
    if scale == "log" and 1 < len(ticks) <= 8:
        axis.set_ticks(ticks)
    axis.set_major_formatter(FuncFormatter(tick))
    if limits != (None, None):
        top = axis.get_view_interval()[1]
        if limits[0] is not None and limits[1] is None and scale == "linear" and high > limits[0]:
            limits = limits[0], max(top, high + 0.05 * (high - limits[0]))  # keep some headroom
        axes.set(**{f"{letter}lim": limits})


def share(panels: Sequence[Panel], letter: str, spec: Chart) -> None:
    """Give the facets of one `y` the same range, so that they can be compared by eye."""
    for y in {panel.y for panel in panels if not spec.free}:
        alike = [getattr(panel.axes, f"{letter}axis") for panel in panels if panel.y == y]
        data = np.array([axis.get_data_interval() for axis in alike])
        for axis in alike:  # so that margins are those of the whole range
            axis.set_data_interval(data[:, 0].min(), data[:, 1].max())
            axis.axes.autoscale_view()
        views = np.array([axis.get_view_interval() for axis in alike if axis.axes.has_data()])
        for axis in alike if len(views) else []:
            axis.axes.set(**{f"{letter}lim": (views[:, 0].min(), views[:, 1].max())})


class Marks:
    """Reference lines. One that differs between coloured series takes each one's colour."""

    def __init__(self, canvas: Canvas, spec: Chart, palette: Palette | None = None) -> None:
        self.canvas, self.spec, self.palette = canvas, spec, palette
        self._labels: list[str] = []

    def draw(self, panel: Panel, turned: bool = False) -> None:
        """`turned` is for charts whose `y` runs across."""
        for mark in self.spec.marks:
            if mark.panel not in (None, panel.y):
                continue
            try:
                rows = self._rows(mark, panel)
            except Absent:
                continue
            for values, part in groups(rows, fields(mark.label)) if len(rows) else []:
                self._draw(panel, mark, fill(mark.label, values), part, turned)

    def _rows(self, mark: Mark, panel: Panel) -> pd.DataFrame:
        tables = self.canvas.tables
        rows = tables.select(mark, self.spec) if mark.table else tables.narrow(panel.rows, mark)
        need(rows, fields(mark.label))
        columns = {"x": mark.x, "y": mark.y}
        need_amounts(rows, [column for column in columns.values() if isinstance(column, str)])
        jobs = panel.rows[tables.swept_in(panel.rows)]
        for option in jobs.columns.intersection(rows.columns):
            rows = rows[rows[option].isin(jobs[option])]
        rows = matching(rows, panel.setting)
        at = {
            f"_{axis}": rows[column] if isinstance(column, str) else column
            for axis, column in columns.items()
            if column is not None
        }
        return rows.assign(**at).replace([np.inf, -np.inf], np.nan).dropna(subset=list(at))

    def _draw(self, panel: Panel, mark: Mark, label: str, rows: pd.DataFrame, turned: bool) -> None:
        axes, is_curve = panel.axes, mark.x is not None and mark.y is not None
        column, upright = "_x" if mark.y is None else "_y", turned or mark.y is None
        if turned and mark.x is not None:  # that axis holds categories
            return
        look = self._look(label, mark.span, is_curve)
        series = self._series(panel, rows, column)
        for ink, part in series:
            own: Look = look | {"color": ink or look["color"]}
            if is_curve and isinstance(self.spec, Heatmap):  # one x for each of its rows
                curve = part.groupby("_y")["_x"].mean()
                axes.plot(curve, curve.index, **own)
            elif is_curve:
                axes.plot(part.groupby("_x")["_y"].mean(), **own)
            elif mark.span:
                ends = part[column].min(), part[column].max()
                (axes.axvspan if upright else axes.axhspan)(*ends, **own).set_linewidth(0)
            else:
                (axes.axvline if upright else axes.axhline)(part[column].mean(), **own)
        if label:
            self.canvas.key(label, **own if len(series) == 1 else look)

    def _series(
        self, panel: Panel, rows: pd.DataFrame, column: str
    ) -> list[tuple[str | None, pd.DataFrame]]:
        """The rows of each coloured series with its colour, unless the mark is common to all."""
        colour = self.canvas.colour
        if self.palette and colour and colour in rows:
            parts = groups(rows, [colour])
            means = [part[column].mean() for _, part in parts]
            if len(parts) < panel.rows[colour].nunique() or not np.allclose(
                means, means[0], atol=0
            ):
                return [(self.palette.colour(key[colour]), part) for key, part in parts]
        return [(None, rows)]

    def _look(self, label: str, is_span: bool, is_curve: bool) -> Look:
        if is_span:
            return {"color": GREY, "alpha": 0.25, "linewidth": 8, "zorder": 0.6}
        if not label:
            return {"color": INK, "linewidth": 0.7}
        if label not in self._labels:
            self._labels.append(label)
        number = self._labels.index(label)
        inks = HEATMAP_INKS if isinstance(self.spec, Heatmap) else [INK] if self.palette else INKS
        return {
            "color": inks[number % len(inks)],
            "linestyle": DASHES[1 + number % (len(DASHES) - 1)],
            "linewidth": 1.7 if is_curve else 1.0,
        }
