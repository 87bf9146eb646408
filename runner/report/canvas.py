"""A figure's panels, with the legend and labels that they share."""

import math
from dataclasses import dataclass
from io import BytesIO
from textwrap import fill
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.cm import ScalarMappable
from matplotlib.colors import AsinhNorm
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter

from runner.report.blocks import Block
from runner.report.grammar import Drawing
from runner.report.labels import Label, place_labels
from runner.report.palette import DASHES, INK, Palette, levels
from runner.report.tables import Tables, groups, is_amount, need
from runner.report.wording import DisplayNames, shorten, text, tick

MANY = 3000  # points or edges beyond this go into an SVG as a bitmap, to keep the report small
DPI = 200
MAX_LEGEND = 32  # entries for one column of the table
_PNG: dict[str, Any] = {"pil_kwargs": {"compress_level": 3}}  # the default takes twice as long
LETTER = 0.068  # inches, for the room that text will need


@dataclass(frozen=True, eq=False)
class Panel:
    axes: Axes
    rows: pd.DataFrame
    setting: dict[str, Any]  # the values that select this panel's rows
    y: str


class Canvas:
    def __init__(
        self, spec: Drawing, rows: pd.DataFrame, tables: Tables, chosen: dict[str, Any]
    ) -> None:
        need(rows, [*spec.facet, spec.colour])
        self.spec, self.rows, self.tables, self.chosen = spec, rows, tables, chosen
        self.names = DisplayNames(spec.names)
        self.figure = Figure(dpi=DPI)  # text is measured as it will be drawn
        FigureCanvasAgg(self.figure)
        self.colour, self.facets = spec.colour, list(spec.facet)
        self.remarks: list[str] = []
        self.labels: dict[Axes, list[Label]] = {}
        self._legend: dict[str, dict[str, Line2D]] = {}
        self._gradients: dict[str, ScalarMappable] = {}

    def split(self, *shown: str | None, may_colour: bool = True) -> None:
        """Give each swept option that the figure does not show a colour or panels of its own."""
        if self.colour in self.tables.options and self.rows[self.colour].nunique() == 1:
            self.colour = None  # the same in all jobs
        rest = self.tables.unshown(self.rows, [*self.facets, self.colour, *shown])
        rest = [option for option in rest if option not in self.spec.across]
        if rest and may_colour and not self.colour:
            self.colour = rest.pop(0)
        self.facets += rest

    def palette(self, cells: pd.Series, smooth: bool = False, **look: Any) -> Palette:
        """Colours for a column, entered in the legend as lines or markers with this `look`."""
        column = str(cells.name)
        spec, every = self.spec, self.tables.every(cells)
        palette = Palette(cells, spec.colours, every, smooth, spec.ordered, spec.colour_limit)
        if palette.gradient:
            self._gradients[self.names.column(column)] = palette.gradient
        elif look and len(palette.levels) <= MAX_LEGEND:
            for value in palette.levels:
                own = {"marker": palette.marker(value), "linestyle": palette.dashes(value)}
                self.key(self.names.value(value), column, color=palette.colour(value), **own | look)
            for label, colour in palette.remainder.items():
                self.key(label, column, color=colour, **look)
        return palette

    def dashes(self, column: str | None) -> dict[str, Any]:
        """A dash pattern for each value of a column, entered in the legend."""
        values = levels(self.rows[column]) if column else []
        patterns = {text(value): DASHES[i % len(DASHES)] for i, value in enumerate(values)}
        for value in values:  # a column that is the colour too has its entries already
            entry = self.key(self.names.value(value), column or "")
            entry.set_linestyle(patterns[text(value)])
        return patterns

    def key(self, label: str, column: str = "", **look: Any) -> Line2D:
        """The legend entry for a label, under the heading of the column that it explains."""
        handle = Line2D([], [], color=look.pop("color", INK), **look)
        return self._legend.setdefault(column, {}).setdefault(label, handle)

    def panels(
        self, ys: list[str], size: tuple[float, float], margin: float = 0, exact: bool = False
    ) -> list[Panel]:
        """One panel for each facet and each of `ys`. `margin` is room for long tick labels.

        Few panels are drawn larger than `size`, unless it is `exact`.
        """
        rows = self.rows
        if self.facets and all(is_amount(rows[column]) for column in self.facets):
            rows = rows.sort_values(self.facets, kind="stable")
        facets = groups(rows, self.facets)
        if len(facets) > (most := max(1, self.spec.max_panels // len(ys))):
            self.remarks.append(f"Only the first {most} of {len(facets)} facets are drawn.")
            facets = facets[:most]
        count = len(facets) * len(ys)
        cells = [(facet, y) for facet in facets for y in ys]
        columns = self.spec.columns or _columns(len(facets), len(ys))
        if not self.spec.columns and 1 < len(facets) <= 4 < len(ys):  # a column for each facet
            cells, columns = [(facet, y) for y in ys for facet in facets], len(facets)
        columns = min(columns, count)
        lines = math.ceil(count / columns)
        wider, taller = ({1: (1.8, 1.45), 2: (1.25, 1.1)} if not margin else {}).get(
            columns, (1, 1)
        )
        width, height = self.spec.size or (size if exact else (size[0] * wider, size[1] * taller))
        self.figure.set_size_inches(columns * (width + margin), lines * height + 0.15)
        grid = self.figure.add_gridspec(lines, columns)
        panels: list[Panel] = []
        for (setting, part), y in cells:
            axes = self.figure.add_subplot(grid[divmod(len(panels), columns)])
            axes.set_title(fill(shorten(self.names.setting(setting), 120), int(width / LETTER)))
            panels.append(Panel(axes, part, self.chosen | setting, y))
        return panels

    def _fixed_options(self) -> str:
        """What the sweep varies but this figure does not, which the reader cannot otherwise see."""
        fixed = {
            option: self.rows[option].iloc[0]
            for option in self.tables.swept_in(self.rows)
            if self.rows[option].nunique() == 1 and option not in [*self.facets, *self.chosen]
        }
        return self.names.setting(fixed)

    def finish(self) -> Block:
        figure = self.figure
        width, height = figure.get_size_inches()
        for title, gradient in self._gradients.items():
            panels = [axes for axes in figure.axes if axes.get_label() != "<colorbar>"]
            ends = "both" if self.spec.colour_limit else "neither"
            shrink = min(0.8, 2.6 / height)
            bar = figure.colorbar(gradient, ax=panels, shrink=shrink, pad=0.02, extend=ends)
            bar.set_label(title)
            bar.minorticks_off()
            if isinstance(gradient.norm, AsinhNorm):
                steps = np.asarray(gradient.norm.inverse(np.array([0.72, 0.94])))
                rounded = [float(f"{step:.1g}") for step in steps]
                bar.set_ticks([0, *rounded, *(-step for step in rounded)])
            bar.formatter = FuncFormatter(tick)
            bar.outline.set_visible(False)
            width += 0.9
        width += self._add_legend(height)
        footnote = [self._fixed_options(), self.tables.origin]
        if any(footnote):
            said = shorten("  ·  ".join(filter(None, footnote)), 150)
            figure.supxlabel(said, x=0.008, ha="left", fontsize=8, color="#626b78")
        figure.set_size_inches(width, height)
        # Laid out once, rather than again for each file.
        ConstrainedLayoutEngine(h_pad=0.06, w_pad=0.07).execute(figure)
        for axes, labels in self.labels.items():
            place_labels(axes, labels)
        dpi = min(DPI, math.sqrt(12e6 / (width * height)))
        images = {}
        for suffix in ("png", "svg"):
            buffer, options = BytesIO(), _PNG if suffix == "png" else {}
            figure.savefig(buffer, format=suffix, dpi=dpi, metadata={"Date": None}, **options)
            images[suffix] = buffer.getvalue()
        remarks = list(dict.fromkeys(self.remarks))
        return Block(remarks=remarks, images=images, pixels=round(96 * width))

    def _add_legend(self, height: float) -> float:
        """Returns the inches that it takes."""
        entries: list[tuple[str, Line2D]] = []
        headings = []
        for column, keys in sorted(self._legend.items(), key=lambda item: not item[0]):
            if column or entries:
                headings.append(len(entries))
                entries.append((column and self.names.column(column), Line2D([], [], lw=0)))
            entries += keys.items()
        if not entries:
            return 0
        # A colour bar has the right side already.
        on_top = bool(self._gradients) and len(entries) <= 7
        columns = len(entries) if on_top else math.ceil(len(entries) * 0.185 / (height - 0.3))
        legend = self.figure.legend(
            [handle for _, handle in entries],
            [shorten(label, 40) for label, _ in entries],
            loc="outside upper left" if on_top else "outside right upper",
            ncols=columns,
        )
        for position in headings:
            legend.get_texts()[position].set_fontweight("bold")
        return 0 if on_top else float(legend.get_window_extent().width / self.figure.dpi)


def _columns(facets: int, ys: int) -> int:
    if facets > 1 and ys > 1:
        return ys if ys <= 5 else 3
    count = facets * ys
    return 2 if count == 4 else 4 if count > 9 else min(count, 3)
