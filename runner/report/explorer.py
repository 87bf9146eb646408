"""The data of the interactive network, which assets/explorer.js hands to Cytoscape.js."""

from typing import Any

import numpy as np
import pandas as pd

from runner.report.blocks import Block
from runner.report.grammar import Explorer
from runner.report.layout import layout, pairs
from runner.report.palette import FAINT, GREY, NEGATIVE, POSITIVE, Palette, scaled
from runner.report.tables import Absent, Tables, is_amount, matching, need
from runner.report.tiles import Tile, page_size, tiled
from runner.report.wording import CENTRALITIES, DisplayNames, cell, pretty, printable, shorten, text

EDGE_PIXELS = 70
FEW = 24  # a column of text with more values is a colouring only if some of them repeat
_EXPLAINING = ["seen_before", "explanation", "detail", "enzyme", "change"]
_MUTED = {"explanation": {"unexplained": FAINT}, "higher_in": {"neither": FAINT}}
Json = dict[str, Any]


def explorer(spec: Explorer, edges: pd.DataFrame, tables: Tables) -> Block:
    need(edges, ["source", "target"])
    if tables.unshown(edges, []):
        raise Absent("an explorer shows one job's network; choose the job with `where`")
    total, edges, names = len(edges), edges.head(spec.max_edges), DisplayNames(spec.names)
    nodes = _nodes(spec, edges, tables)
    tiles: list[Tile] = []
    if spec.node_group and spec.node_group in nodes:
        places, tiles = tiled(pairs(edges), nodes, spec.node_group, page_size(len(nodes)), names)
        radii = np.clip(90 / np.sqrt(len(nodes)), 2, 6) * np.array([0.6, 1.3])
    else:
        places, radii = layout(pairs(edges)) * EDGE_PIXELS, np.array([8, 18])
    places = places.loc[nodes.index].round(1)
    degree = pd.concat([edges["source"], edges["target"]]).value_counts()[nodes.index]
    ones = pd.Series(1.0, edges.index)
    scores = edges.get("score", ones).astype(float).replace([np.inf, -np.inf], np.nan)
    negative = edges.get("weight", ones) < 0
    hidden = {*tables.added, "source", "target"}
    annotations_first = sorted(nodes, key=lambda column: column.split("_")[0] in CENTRALITIES)
    node_facts = nodes[[column for column in annotations_first if column not in hidden]]
    ordered = dict.fromkeys([*(column for column in _EXPLAINING if column in edges), *edges])
    edge_facts = edges[[column for column in ordered if column not in hidden]]
    by_sign = {"name": "Sign" if "weight" in edges else "Nothing"}
    signs = {"positive": POSITIVE, "negative": NEGATIVE} if "weight" in edges else {}
    graph = {
        "origin": tables.origin,
        "nodes": {
            "name": [printable(name) for name in nodes.index],
            "label": [shorten(name, 28) for name in nodes.index],
            "x": places["x"].tolist(),
            "y": (-places["y"]).tolist(),
            "size": scaled(np.sqrt(degree), *(2 * radii)).tolist(),
            "facts": _facts(node_facts, names),
            "colourings": _colourings(node_facts, spec.node_colour, tables, names),
        },
        "edges": {
            "source": nodes.index.get_indexer(edges["source"]).tolist(),
            "target": nodes.index.get_indexer(edges["target"]).tolist(),
            "score": scores.fillna(scores.max()).fillna(1).tolist(),
            "width": scaled(scores, radii[0] / 4, radii[0] / 1.5).tolist(),
            "negative": negative.astype(int).tolist(),
            "facts": _facts(edge_facts, names),
            "colourings": [
                by_sign | _coded([NEGATIVE if minus else POSITIVE for minus in negative], signs),
                *_colourings(edge_facts, "", tables, names),
            ],
        },
        "tiles": [
            {"title": tile.title, "box": [tile.left, -tile.top, tile.width, tile.height]}
            | {"members": nodes.index.get_indexer(tile.members).tolist()}
            for tile in tiles
        ],
    }
    remarks = ["Click a feature, an edge or a colour in the legend. After a click, scroll to zoom."]
    if total > len(edges):
        remarks.append(f"Only the first {len(edges):,} edges are drawn.")
    return Block(graph=graph, remarks=[*remarks, "Features without edges are not drawn."])


def _nodes(spec: Explorer, edges: pd.DataFrame, tables: Tables) -> pd.DataFrame:
    drawn = pd.Index(sorted({*edges["source"], *edges["target"]}))
    described = tables.get(spec.nodes)
    if described is None or "node" not in described:
        return pd.DataFrame(index=drawn)
    job = {column: edges[column].iloc[0] for column in tables.swept_in(edges)}
    return matching(described, job).drop_duplicates("node").set_index("node").reindex(drawn)


def _facts(rows: pd.DataFrame, names: DisplayNames) -> list[tuple[str, list[str]]]:
    """Each column's name and its cells as text."""
    return [
        (names.column(column), ["" if pd.isna(v) else shorten(cell(column, v), 300) for v in cells])
        for column, cells in rows.dropna(axis="columns", how="all").items()
    ]


def _colourings(rows: pd.DataFrame, first: str, tables: Tables, names: DisplayNames) -> list[Json]:
    found = []
    for column in sorted(rows, key=lambda column: column != first):
        cells = rows[column]
        count = cells.nunique()
        if not count or not (is_amount(cells) or count <= FEW or count < cells.count()):
            continue
        palette = Palette(cells, _MUTED.get(column), tables.every(cells), smooth=True)
        labels = rows.get(f"{column}_label", pd.Series()).dropna().groupby(cells).first()
        legend = {
            printable(f"{names.value(value)} {text(labels.get(value))}".strip()): palette.colour(
                value
            )
            for value in palette.levels
        } | palette.remainder
        if palette.gradient:
            steps = np.linspace(*palette.gradient.get_clim(), 5).round(12)
            legend = {pretty(step): palette.colour(step) for step in steps} | legend
        named = {"name": names.column(column), "smooth": bool(palette.gradient)}
        found.append(named | _coded(palette.of(cells), legend))
    return found or [{"name": "Nothing"} | _coded([GREY] * len(rows), {})]


def _coded(colours: list[str], legend: dict[str, str]) -> Json:
    codes, swatches = pd.factorize(pd.Series(colours))
    return {"codes": codes.tolist(), "swatches": list(swatches), "legend": list(legend.items())}
