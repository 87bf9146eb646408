"""Drawings of networks."""

import numpy as np
import pandas as pd
from matplotlib.collections import LineCollection

from runner.report.canvas import Canvas, Panel
from runner.report.grammar import Network, Rows
from runner.report.labels import Label
from runner.report.layout import layout, pairs
from runner.report.palette import DASHES, GREY, INK, Palette, scaled
from runner.report.tables import Absent, matching, need, need_amounts
from runner.report.wording import text

ENDS = ["source", "target"]
BACKGROUND, EDGE, NODE = "#d5d9df", "#5b6472", "#7f8997"


def network(canvas: Canvas, spec: Network) -> None:
    need(canvas.rows, [*ENDS, spec.style])
    need_amounts(canvas.rows, [spec.width])
    canvas.split(spec.style, may_colour=False)
    painter = _Painter(canvas, spec)
    for panel in canvas.panels([""], (4.6, 3.5) if canvas.facets else (5.6, 4.1)):
        painter.paint(panel)


class _Painter:
    """Holds what the panels share: the side tables, and the scales for colour and size."""

    def __init__(self, canvas: Canvas, spec: Network) -> None:
        self.canvas, self.spec = canvas, spec
        self.background = self._side_table(spec.background, ENDS)
        self.highlight = self._side_table(spec.highlight, ENDS)
        if spec.highlight and spec.highlight.edges:
            self.highlight = pd.DataFrame(spec.highlight.edges, columns=ENDS)
        self.nodes = self._side_table(spec.nodes, ["node"])
        need(self.nodes, [spec.node_colour, spec.node_size])
        edges = canvas.rows
        canvas.rows = edges.assign(_width=scaled(edges[spec.width], 0.7, 3) if spec.width else 1.3)
        self.edge_palette: Palette | None = None
        self.node_palette: Palette | None = None
        if canvas.colour:
            self.edge_palette = canvas.palette(edges[canvas.colour], True, marker="", linestyle="-")
        self.dashes = canvas.dashes(spec.style)
        if spec.node_colour:
            look = {"marker": "o", "markersize": 6, "linestyle": ""}
            self.node_palette = canvas.palette(self.nodes[spec.node_colour], True, **look)
        if spec.node_size:
            need_amounts(self.nodes, [spec.node_size])
            self.nodes["_size"] = scaled(self.nodes[spec.node_size], 0.7, 4.5)
            canvas.remarks.append(f"Node size: {canvas.names.column(spec.node_size)}.")
        if spec.background and len(self.background):
            canvas.key(canvas.names.column(spec.background.table), color=BACKGROUND, linewidth=2.5)
        if spec.highlight and spec.highlight.label and len(self.highlight):
            canvas.key(spec.highlight.label, linestyle=DASHES[2], linewidth=2.2)

    def _side_table(self, wanted: Rows | None, columns: list[str]) -> pd.DataFrame:
        """Empty where the run has no such table, as when it has no reference."""
        tables, edges = self.canvas.tables, self.canvas.rows
        try:
            rows = tables.select(wanted, self.spec) if wanted else None
        except Absent:
            rows = None
        if rows is None:
            return pd.DataFrame(columns=columns)
        need(rows, columns)
        for option in set(tables.swept_in(edges)) & set(rows):
            rows = rows[rows[option].isin(edges[option])]
        return matching(rows, self.canvas.chosen)

    def paint(self, panel: Panel) -> None:
        spec, axes, colour = self.spec, panel.axes, self.canvas.colour
        edges = self._capped(panel.rows, "edges")
        behind = self._capped(matching(self.background, panel.setting), "background edges")
        marked = pairs(matching(self.highlight, panel.setting).head(spec.max_edges))
        laid_out = {*behind["source"], *behind["target"]}
        # Edges move the background's layout only to bring in nodes that it lacks.
        places = layout(pairs(behind) + [e for e in pairs(edges) if not laid_out.issuperset(e)])
        marked = [edge for edge in marked if all(end in places.index for end in edge)]

        def lines(ends: list[tuple[str, str]], **look: object) -> None:
            segments = places.loc[[end for edge in ends for end in edge]].to_numpy()
            axes.add_collection(LineCollection(list(segments.reshape(-1, 2, 2)), **look))  # type: ignore[arg-type]

        thin = np.clip(np.sqrt(150 / len(edges)), 0.3, 1)
        lines(pairs(behind), colors=BACKGROUND, linewidths=2.4 if len(behind) < 300 else 0.6)
        edges = edges.iloc[::-1]  # the first on top
        styles = edges[spec.style] if spec.style else []
        lines(
            pairs(edges),
            colors=self.edge_palette.of(edges[colour]) if self.edge_palette else EDGE,
            linewidths=edges["_width"].to_numpy() * thin * (1 if colour else 0.6),
            linestyles=[self.dashes.get(text(value), "-") for value in styles] or "-",
            alpha=0.9 if thin == 1 else 0.6,
        )
        lines(marked, colors=INK, linewidths=2.2, linestyles=[DASHES[2]], zorder=2.5)

        nodes = matching(self.nodes, panel.setting).drop_duplicates("node").set_index("node")
        nodes = nodes.reindex(places.index)
        room = (
            axes.bbox.width * axes.bbox.height / axes.figure.dpi**2 / len(places)
        )  # square inches
        area = np.clip(room * (260 if spec.node_colour else 110), 4, 80)
        areas = area * nodes.get("_size", pd.Series(1.0, nodes.index)).fillna(0.7).astype(float)
        shades = self.node_palette.of(nodes[spec.node_colour]) if self.node_palette else NODE
        rim = GREY if self.node_palette and self.node_palette.gradient else "white"
        axes.scatter(places.x, places.y, areas, shades, edgecolors=rim, linewidths=0.6, zorder=3)
        axes.set_aspect("equal", adjustable="datalim")
        axes.margins(0.05)
        axes.set_axis_off()

        degree = pd.concat([edges["source"], edges["target"]]).value_counts()
        hubs = degree.reindex(places.index, fill_value=0).sort_values(
            ascending=False, kind="stable"
        )
        named = dict.fromkeys([*(end for e in marked for end in e), *hubs.index[: spec.n_labels]])
        if named:
            self.canvas.labels[axes] = [
                Label(*places.loc[node], node * (node in named), areas[node] ** 0.5 / 2)
                for node in named | dict.fromkeys(places.index)
            ]

    def _capped(self, edges: pd.DataFrame, what: str) -> pd.DataFrame:
        most = self.spec.max_edges
        if len(edges) > most:
            self.canvas.remarks.append(f"Only the first {most:,} {what} of a panel are drawn.")
        return edges.head(most)
