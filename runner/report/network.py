"""Drawings of networks."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba_array
from matplotlib.patches import FancyBboxPatch
from matplotlib.patheffects import withStroke

from nia.core.arrays import Array
from runner.report.arrows import add_heads, bent, is_directed
from runner.report.canvas import MANY, Canvas, Panel
from runner.report.grammar import NetworkFigure, Rows
from runner.report.labels import Label
from runner.report.layout import Edge, layout, pairs
from runner.report.palette import (
    DASHES,
    FAINT,
    GREY,
    INK,
    NEGATIVE,
    POSITIVE,
    Look,
    Palette,
    scaled,
)
from runner.report.tables import Absent, matching, need, need_amounts
from runner.report.tiles import TITLE, Tile, page_size, tiled
from runner.report.wording import text

ENDS = ["source", "target"]
BACKGROUND, NODE = "#dde1e6", "#6b7584"
MINUS = (0, (2.5, 1.2))  # the dashes of a negative edge


def network(canvas: Canvas, spec: NetworkFigure) -> None:
    need(canvas.rows, [*ENDS, spec.style])
    need_amounts(canvas.rows, [spec.width])
    canvas.split(spec.style, may_colour=False)
    painter = _Painter(canvas, spec)
    size = (3.9, 3.0) if canvas.facets else (4.9, 4.1)
    if painter.group:
        width, height = page_size(painter.nodes["node"].nunique())
        size = width / 72, height / 72
    for panel in canvas.panels([""], size, exact=bool(painter.group)):
        painter.paint(panel)


class _Painter:
    """Holds what the panels share: the side tables, and the scales for colour and size."""

    def __init__(self, canvas: Canvas, spec: NetworkFigure) -> None:
        self.canvas, self.spec = canvas, spec
        self.background = self._side_table(spec.background, ENDS)
        self.highlight = self._side_table(spec.highlight, ENDS)
        if spec.highlight and spec.highlight.edges:
            self.highlight = pd.DataFrame(spec.highlight.edges, columns=ENDS)
        self.nodes = self._side_table(spec.nodes, ["node"])
        need(self.nodes, [spec.node_colour, spec.node_size])
        self.group = spec.node_group if spec.node_group in self.nodes else None
        edges = canvas.rows
        drawn = pd.concat([table[end] for table in (edges, self.background) for end in ENDS])
        self.nodes = self.nodes[self.nodes["node"].isin(drawn)]
        canvas.rows = edges.assign(_width=scaled(edges[spec.width], 0.7, 3) if spec.width else 1.3)
        self.edge_palette: Palette | None = None
        self.node_palette: Palette | None = None
        if canvas.colour:
            self.edge_palette = canvas.palette(edges[canvas.colour], True, marker="", linestyle="-")
        self.dashes = canvas.dashes(spec.style)
        self.signed = not spec.style and "weight" in edges and bool((edges["weight"] < 0).any())
        if self.signed:
            plus, minus = (INK, INK) if canvas.colour else (POSITIVE, NEGATIVE)
            canvas.key("positive", "association", color=plus)
            canvas.key("negative", "association", color=minus, linestyle=MINUS)
        if spec.node_colour:
            look = {"marker": "o", "markersize": 6, "linestyle": ""}
            look = {} if spec.node_colour == self.group else look  # the tiles are its legend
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
        axes, spec = panel.axes, self.spec
        edges = self._capped(panel.rows, "edges")
        behind = pairs(self._capped(matching(self.background, panel.setting), "background edges"))
        laid_out = {end for edge in behind for end in edge}
        # Edges move the background's layout only to bring in nodes that it lacks.
        shaping = behind + [edge for edge in pairs(edges) if not laid_out.issuperset(edge)]
        nodes = matching(self.nodes, panel.setting).drop_duplicates("node").set_index("node")
        places, tiles = self._lay_out(axes, shaping, nodes)
        nodes = nodes.reindex(places.index)
        tile_of = {node: tile for tile in tiles for node in tile.members}
        marked = pairs(matching(self.highlight, panel.setting).head(spec.max_edges))
        marked = [edge for edge in marked if all(end in places.index for end in edge)]
        stacked = edges[::-1]  # the first on top, and rare colours above common ones
        if self.edge_palette and not self.edge_palette.gradient:
            stacked = stacked.sort_values(self.canvas.colour, key=_rarity, kind="stable")
        lines, look = (
            bent(stacked, _lines(places, pairs(stacked))),
            self._edge_look(stacked, tile_of),
        )
        grey = {"colors": BACKGROUND, "linewidths": 2.4 if len(behind) < 300 else 0.6}
        dotted = {"colors": INK, "linewidths": 2.2, "linestyles": [DASHES[2]]}
        layers: list[tuple[list[Array], Look]] = [
            (_lines(places, behind), grey),
            (lines, look),
            (_lines(places, marked), dotted),
        ]
        for layer, style in layers:
            axes.add_collection(LineCollection(layer, rasterized=len(layer) > MANY, **style))
        degree = edges[ENDS].stack().value_counts().reindex(places.index)
        radii = self._paint_nodes(axes, nodes, places, degree.notna())
        if len(arrows := np.flatnonzero(is_directed(stacked))):
            sizes = radii[stacked["target"]].to_numpy()[arrows], look["linewidths"][arrows]
            add_heads(axes, [lines[i] for i in arrows], *sizes, look["colors"][arrows])
        if not tiles:
            axes.set_aspect("equal", adjustable="datalim")
        axes.set_axis_off()

        interest = degree
        if self.node_palette and self.node_palette.gradient:
            interest = nodes[spec.node_colour].abs()
        first = interest.dropna().sort_values(ascending=False, kind="stable").index
        if spec.nodes and spec.nodes.sort:
            first = pd.Index(self.nodes["node"]).intersection(first, sort=False)
        if tiles:
            first = _in_turn(first, tile_of)[: max(40, 12_000 // len(places))]  # fewer in a crowd
        first = first[: spec.n_labels]
        if named := dict.fromkeys([*(end for edge in marked[:12] for end in edge), *first]):
            if tiles and len(named) < len(places) / 2:  # show which dots the names belong to
                dots, areas = places.loc[list(named)], (2 * radii[list(named)]) ** 2
                axes.scatter(dots.x, dots.y, areas, "none", edgecolors=INK, lw=0.6, zorder=4)
            avoided = [
                (a, b) for a, b in pairs(edges.head(300)) if tile_of.get(a) is tile_of.get(b)
            ]
            start, end = _segments(places, avoided + marked).swapaxes(0, 1)
            on_edges = np.linspace(start, end, 14).reshape(-1, 2)
            self.canvas.labels[axes] = [
                Label(
                    places.x[node],
                    places.y[node],
                    text=node if node in named else "",
                    radius=radii[node],
                    within=tile_of[node].bounds if tiles else None,
                )
                for node in named | dict.fromkeys(places.index)
            ] + [Label(x, y, radius=1.2) for x, y in on_edges]

    def _lay_out(
        self, axes: Axes, edges: list[Edge], nodes: pd.DataFrame
    ) -> tuple[pd.DataFrame, list[Tile]]:
        if not self.group:
            return layout(edges), []
        grid = axes.get_gridspec()
        assert grid is not None
        width, height = 72 * self.canvas.figure.get_size_inches() / grid.get_geometry()[::-1]
        places, tiles = tiled(edges, nodes, self.group, (width, height), self.canvas.names)
        palette = self.node_palette if self.spec.node_colour == self.group else None
        for tile in tiles:
            colour = palette.colour(tile.value) if palette else GREY
            corner = tile.bounds[:2]
            look: Look = {"color": colour, "alpha": 0.1, "lw": 0, "zorder": 0}
            rounded = "round,pad=0,rounding_size=5"
            axes.add_patch(FancyBboxPatch(corner, tile.width, tile.height, rounded, **look))
            title = "\n".join(tile.title)
            axes.text(tile.left + 4, tile.top - 4, title, size=TITLE, weight="bold", va="top")
        axes.set(xlim=(0, width), ylim=(0, height))
        return places, tiles

    def _edge_look(self, edges: pd.DataFrame, tile_of: dict[str, Tile]) -> Look:
        palette, style = self.edge_palette, self.spec.style
        thin = np.clip(np.sqrt((500 if tile_of else 150) / len(edges)), 0.15, 1)
        is_dense = len(edges) > 4 * len(tile_of) if tile_of else thin < 1
        pale = palette and palette.gradient and len(edges) < 150  # white at zero needs an outline
        outline = [withStroke(linewidth=edges["_width"].max() + 1, foreground=GREY)] if pale else []
        negative = edges["weight"] < 0 if self.signed else np.zeros(len(edges), bool)
        signs = [NEGATIVE if minus else POSITIVE for minus in negative]
        dashes = [MINUS if minus else "-" for minus in negative]
        # Edges between tiles are long, and would hide what is within them.
        between = np.array([tile_of.get(a) is not tile_of.get(b) for a, b in pairs(edges)])
        faint = np.clip(2.4 / np.sqrt(between.sum() + 1), 0.08, 0.6)
        alpha = np.where(between, faint, 0.5 if is_dense else 0.9)
        colours = palette.of(edges[self.canvas.colour]) if palette else signs
        return {
            "path_effects": outline,
            "colors": to_rgba_array(colours, alpha),
            "linewidths": edges["_width"].to_numpy() * thin * (1 if palette else 0.8),
            "linestyles": [self.dashes.get(text(v), "-") for v in edges[style]]
            if style
            else dashes,
        }

    def _paint_nodes(
        self, axes: Axes, nodes: pd.DataFrame, places: pd.DataFrame, joined: pd.Series
    ) -> pd.Series:
        """Returns each node's radius in points."""
        spec, palette = self.spec, self.node_palette
        square_inches = axes.bbox.width * axes.bbox.height / axes.figure.dpi**2 / len(nodes)
        area = np.clip(square_inches * (330 if palette and not spec.node_size else 110), 4, 90)
        area = min(area, 40) if self.group else area
        areas = area * nodes.get("_size", pd.Series(1.0, nodes.index)).astype(float).fillna(0.7)
        shades = palette.of(nodes[spec.node_colour]) if palette else np.where(joined, NODE, FAINT)
        rim = GREY if palette and palette.gradient else "white"
        axes.scatter(
            places.x, places.y, areas, shades, edgecolors=rim, lw=min(area / 30, 0.6), zorder=3
        )
        return np.sqrt(areas) / 2

    def _capped(self, edges: pd.DataFrame, what: str) -> pd.DataFrame:
        most = self.spec.max_edges
        if len(edges) > most:
            self.canvas.remarks.append(f"Only the first {most:,} {what} of a panel are drawn.")
        return edges.head(most)


def _in_turn(ranked: pd.Index, tile_of: dict[str, Tile]) -> pd.Index:
    """Each tile's best node first, and then more from the larger tiles."""
    tiles = pd.Series([id(tile_of[node]) for node in ranked], ranked)
    turn = tiles.groupby(tiles).cumcount() / np.sqrt(tiles.map(tiles.value_counts()))
    return turn.sort_values(kind="stable").index


def _rarity(cells: pd.Series) -> pd.Series:
    return -cells.map(cells.value_counts(dropna=False))


def _lines(places: pd.DataFrame, edges: list[Edge]) -> list[Array]:
    return list(_segments(places, edges))


def _segments(places: pd.DataFrame, edges: list[Edge]) -> Array:
    ends = places.loc[[end for edge in edges for end in edge]]
    return np.reshape(ends.to_numpy(), (-1, 2, 2))
