"""The elements of the interactive network, which assets/explorer.js hands to Cytoscape.js."""

from typing import Any

import numpy as np
import pandas as pd

from runner.report.blocks import Block
from runner.report.grammar import Explorer
from runner.report.layout import layout, pairs
from runner.report.palette import Palette, scaled
from runner.report.tables import Absent, Tables, matching, need
from runner.report.wording import CENTRALITIES, Names, shorten

EDGE_PIXELS = 70
POSITIVE, NEGATIVE = "#8d97a5", "#e07070"


def explorer(spec: Explorer, edges: pd.DataFrame, tables: Tables) -> Block:
    need(edges, ["source", "target"])
    if tables.unshown(edges, []):
        raise Absent("an explorer shows one job's network; choose the job with `where`")
    total, edges = len(edges), edges.head(spec.max_edges)
    places = layout(pairs(edges)) * [EDGE_PIXELS, -EDGE_PIXELS]
    described = tables.get(spec.nodes)
    nodes = pd.DataFrame(index=places.index)
    if described is not None and "node" in described:
        job = {column: edges[column].iloc[0] for column in tables.swept_in(edges)}
        described = matching(described, job).drop_duplicates("node")
        nodes = described.set_index("node").reindex(places.index)
    names = Names(spec.names)
    shades = nodes.get(spec.node_colour, pd.Series("", nodes.index))
    degree = pd.concat([edges["source"], edges["target"]]).value_counts()[nodes.index]
    ids = {name: f"n{i}" for i, name in enumerate(nodes.index)}
    # The rest of the centralities would crowd out the annotations.
    hidden = {*tables.options, "n_samples", "source", "target", *CENTRALITIES} - {"pagerank"}
    hidden |= {f"{name}_{end}" for name in CENTRALITIES for end in ("reference", "error")}

    def facts(rows: pd.DataFrame) -> list[list[str]]:
        shown = rows[[column for column in rows if column not in hidden][:12]]
        return [
            [f"{names.column(c)}: {shorten(names.value(v), 90)}" for c, v in cells if pd.notna(v)]
            for cells in (zip(shown, row, strict=True) for row in shown.to_numpy(dtype=object))
        ]

    graph: dict[str, list[dict[str, Any]]] = {"nodes": [], "edges": []}
    for name, place, colour, size, about in zip(
        nodes.index,
        places.round(1).to_dict("records"),
        Palette(shades).of(shades),
        scaled(np.sqrt(degree), 16, 36),
        facts(nodes),
        strict=True,
    ):
        data = {"id": ids[name], "name": name, "label": shorten(name), "colour": colour}
        graph["nodes"].append({"data": data | {"size": size, "facts": about}, "position": place})
    ones = pd.Series(1.0, edges.index)
    negative = edges.get("weight", ones) < 0
    widths = scaled(edges.get("score", ones), 1.6, 5)
    novel = edges.get("in_prior", ones).eq(False)
    for (source, target), minus, is_new, width, about in zip(
        pairs(edges), negative, novel, widths, facts(edges), strict=True
    ):
        data = {"source": ids[source], "target": ids[target], "name": f"{source} – {target}"}
        look = {"colour": NEGATIVE if minus else POSITIVE, "width": width, "facts": about}
        graph["edges"].append({"data": data | look, "classes": "novel" if is_new else ""})

    remarks = ["Scroll to zoom, drag to move, and hover for details."]
    if spec.node_colour in nodes:
        remarks.append(f"Node colour: {names.column(spec.node_colour).lower()}.")
    if negative.any():
        remarks.append("Red edges are negative associations.")
    if novel.any():
        remarks.append("Dashed edges are not in the prior.")
    if total > len(edges):
        remarks.append(f"Only the first {len(edges):,} edges are drawn.")
    return Block(graph=graph, remarks=[*remarks, "Features without edges are not drawn."])
