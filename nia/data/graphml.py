"""Edge and node tables as GraphML, for Cytoscape and Gephi."""

import re
from collections.abc import Iterator
from pathlib import Path
from xml.sax.saxutils import escape

import pandas as pd

_TYPES = {"b": "boolean", "i": "long", "u": "long", "f": "double"}
_ENTITIES = {'"': "&quot;", "\n": "&#10;", "\r": "&#13;", "\t": "&#9;"}
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def write_graphml(path: Path, nodes: pd.DataFrame, edges: pd.DataFrame, simulated: bool) -> None:
    """Line by line, as NetworkX's tree of elements takes gigabytes for a million edges."""
    named = nodes.rename(columns=lambda c: f"{c}_annotation" if c.casefold() == "name" else c)
    named = named.assign(name=nodes["node"])
    node_data, edge_data = named.drop(columns="node"), edges.drop(columns=["source", "target"])
    if "weight" in edge_data:  # to Gephi that is a strength, which must not be negative
        signed = edge_data["weight"]
        sign = signed.lt(0).map({True: "negative", False: "positive"})
        edge_data = edge_data.assign(weight=signed.abs(), signed_weight=signed, sign=sign)
    node_rows = zip(nodes["node"], _rows(node_data, "n"), strict=True)
    edge_rows = zip(edges["source"], edges["target"], _rows(edge_data, "e"), strict=True)
    name = {node: _text(node) for node in nodes["node"]}
    head = [
        '<?xml version="1.0" encoding="utf-8"?>',
        '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">',
        '<key id="simulated" for="graph" attr.name="simulated" attr.type="boolean"/>',
        *_keys(node_data, "node"),
        *_keys(edge_data, "edge"),
        f'<graph edgedefault="{"directed" if "directed" in edges else "undirected"}">',
        f'<data key="simulated">{str(simulated).lower()}</data>',
        *(f'<node id="{name[node]}">{data}</node>' for node, data in node_rows),
    ]
    with path.open("w", encoding="utf-8") as file:
        file.writelines(f"{line}\n" for line in head)
        for a, b, data in edge_rows:
            file.write(f'<edge source="{name[a]}" target="{name[b]}">{data}</edge>\n')
        file.write("</graph>\n</graphml>\n")


def _text(value: object) -> str:
    return escape(_NOT_XML.sub("\ufffd", str(value)), _ENTITIES)


def _keys(table: pd.DataFrame, owner: str) -> Iterator[str]:
    taken = set[str]()
    for i, (name, column) in enumerate(table.items()):
        while str(name).casefold() in taken:  # Cytoscape would let one overwrite the other
            name = f"{name}_"
        taken.add(str(name).casefold())
        kind = _TYPES.get(column.dtype.kind, "string")
        attribute = f'attr.name="{_text(name)}" attr.type="{kind}"'
        yield f'<key id="{owner[0]}{i}" for="{owner}" {attribute}/>'


def _rows(table: pd.DataFrame, prefix: str) -> Iterator[str]:
    """Each row's <data> elements; a missing value has none."""

    def cells(key: str, column: pd.Series) -> Iterator[str]:
        number = column.dtype.kind in _TYPES
        for value, missing in zip(column, column.isna(), strict=True):
            text = str(value).lower() if number else _text(value)
            yield "" if missing else f'<data key="{key}">{text}</data>'

    columns = [cells(f"{prefix}{i}", column) for i, (_, column) in enumerate(table.items())]
    return map("".join, zip(*columns, strict=True)) if columns else iter([""] * len(table))
