"""The data of the interactive network, for assets/explorer.js."""

import numpy as np
import pandas as pd

from runner.report.arrows import is_directed
from runner.report.blocks import Block
from runner.report.colourings import by_sign, colourings
from runner.report.columns import packed
from runner.report.derived import MAX_EDGES
from runner.report.grammar import Explorer
from runner.report.layout import layout, pairs
from runner.report.palette import scaled
from runner.report.tables import Absent, Tables, matching, need
from runner.report.tiles import Tile, page_size, tiled
from runner.report.wording import CENTRALITIES, printable, shorten

EDGE_PIXELS = 70
ENDS = ["source", "target"]
_EXPLAINING = ["seen_before", "explanation", "detail", "enzyme", "change"]


def explorer(spec: Explorer, rows: pd.DataFrame, tables: Tables) -> Block:
    """Features that are drawn come first. The others are there to be found."""
    need(rows, ENDS)
    if tables.unshown(rows, []):
        raise Absent("an explorer shows one job's network; choose the job with `where`")
    edges = rows.head(spec.max_edges)[tables.own_columns(spec.table)]
    degree = edges[ENDS].stack().value_counts().sort_index()
    n_edges = rows[ENDS].stack().value_counts()
    features = _features(spec, rows, tables)
    features = features.reindex([*dict.fromkeys([*degree.index, *features.index, *n_edges.index])])
    nodes = features.head(len(degree))
    names, edge_names = tables.names(spec.names, features), tables.names(spec.names, edges)
    tiles: list[Tile] = []
    if spec.node_group and spec.node_group in nodes:
        places, tiles = tiled(pairs(edges), nodes, spec.node_group, page_size(len(nodes)), names)
        radii = np.clip(90 / np.sqrt(len(nodes)), 2, 6) * np.array([0.6, 1.3])
    else:
        places, radii = layout(pairs(edges)) * EDGE_PIXELS, np.array([8, 18])
    places = places.loc[nodes.index].round(1)
    ones = pd.Series(1.0, edges.index)
    scores = edges.get("score", ones).astype(float).replace([np.inf, -np.inf], np.nan)
    explaining = [column for column in _EXPLAINING if column in edges]
    edge_facts = [c for c in dict.fromkeys([*explaining, *edges]) if c not in ENDS]
    graph = {
        "table": spec.table,
        "origin": tables.origin,
        "nodes": {
            "name": [printable(str(name)) for name in features.index],
            "nEdges": n_edges.reindex(features.index, fill_value=0).tolist(),
            "label": [shorten(str(name), 28) for name in nodes.index],
            "x": places["x"].tolist(),
            "y": (-places["y"]).tolist(),
            "size": scaled(np.sqrt(degree), *(2 * radii)).tolist(),
            "columns": packed(features, names),
            "facts": sorted(features, key=lambda column: column.split("_")[0] in CENTRALITIES),
            "colourings": colourings(nodes, spec.node_colour, tables, names),
        },
        "edges": {
            "total": _total(spec, rows, tables),
            "source": nodes.index.get_indexer(edges["source"]).tolist(),
            "target": nodes.index.get_indexer(edges["target"]).tolist(),
            "scored": "score" in edges,
            "score": scores.fillna(scores.max()).fillna(1).tolist(),
            "width": scaled(scores, radii[0] / 4, radii[0] / 1.5).tolist(),
            "negative": (edges.get("weight", ones) < 0).astype(int).tolist(),
            "directed": is_directed(edges).astype(int).tolist(),
            "columns": packed(edges, edge_names),
            "facts": edge_facts,
            "colourings": [by_sign(edges), *colourings(edges[edge_facts], "", tables, edge_names)],
        },
        "tiles": [
            {"title": tile.title, "box": [tile.left, -tile.top, tile.width, tile.height]}
            | {"members": nodes.index.get_indexer(tile.members).tolist()}
            for tile in tiles
        ],
    }
    remarks = ["Features without edges are not drawn."]
    if len(rows) > len(edges):
        remarks.append(f"Only the first {len(edges):,} edges are drawn.")
    return Block(graph=graph, remarks=remarks)


def _total(spec: Explorer, rows: pd.DataFrame, tables: Tables) -> int:
    """Of a very large network, `rows` are only the best edges."""
    is_whole_network = spec.table == "edges" and not (spec.where or spec.top)
    known = tables.record.metrics.get("n_edges", 0) if is_whole_network else 0
    return int(known) if len(rows) == MAX_EDGES < known else len(rows)


def _features(spec: Explorer, edges: pd.DataFrame, tables: Tables) -> pd.DataFrame:
    described = tables.get(spec.nodes)
    if described is None or "node" not in described:
        return pd.DataFrame()
    job = {column: edges[column].iloc[0] for column in tables.swept_in(edges)}
    wanted = {*tables.own_columns(spec.nodes), "higher_in", spec.node_colour, spec.node_group}
    described = matching(described, job)[[column for column in described if column in wanted]]
    return described.drop_duplicates("node").set_index("node").dropna(axis="columns", how="all")
