"""What all charts share: scales, axis names and reference marks."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axis import Axis
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator

from runner.report.canvas import Canvas, Panel
from runner.report.grammar import COLOURS, Chart, Mark, Range, Scale
from runner.report.palette import DASHES, INK, Palette
from runner.report.tables import Absent, groups, matching, need, need_amounts
from runner.report.wording import fields, fill, tick

MARK_COLOURS = [INK, COLOURS["red"], COLOURS["purple"], COLOURS["brown"], COLOURS["green"]]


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
        axis.set_major_locator(MaxNLocator(7, steps=[1, 2, 5, 10]))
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
        views = np.array([axis.get_view_interval() for axis in alike if axis.axes.has_data()])
        for axis in alike if len(views) else []:
            axis.axes.set(**{f"{letter}lim": (views[:, 0].min(), views[:, 1].max())})


class Marks:
    """Reference lines. One that differs between coloured series takes each one's colour."""

    def __init__(self, canvas: Canvas, spec: Chart, palette: Palette | None = None) -> None:
        self.canvas, self.spec, self.palette = canvas, spec, palette
        self._looks: dict[str, dict[str, Any]] = {}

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
        number = len(self._looks)
        look = self._looks.setdefault(
            label,
            {
                "linestyle": DASHES[1 + number % (len(DASHES) - 1)] if label else "-",
                "color": INK if self.palette else MARK_COLOURS[number % len(MARK_COLOURS)],
                "linewidth": 1.0 if label else 0.7,
            },
        )
        if mark.x is not None and mark.y is not None:
            curve = rows.groupby("_y")["_x"].mean()
            look |= {"color": COLOURS["red"], "linewidth": 1.8}
            panel.axes.plot(curve, curve.index, **look)
        elif turned and mark.y is None:
            return
        else:
            column = "_x" if mark.y is None else "_y"
            line = panel.axes.axvline if turned or mark.y is None else panel.axes.axhline
            colour = self.canvas.colour if self.canvas.colour in rows else None
            series = [(key, part[column].mean()) for key, part in groups(rows, [colour])]
            if colour and self.palette and not np.allclose([at for _, at in series], series[0][1]):
                for key, at in series:
                    line(at, **look).set_color(self.palette.colour(key[colour]))
            else:
                line(rows[column].mean(), **look)
        if label:
            self.canvas.key(label, **look)
