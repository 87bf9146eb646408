"""Networks from edge lists and adjacency matrices."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd

from nia.core.arrays import Array
from nia.core.dataset import Dataset
from nia.core.errors import InputError, require, unknown
from nia.core.network import Network
from nia.core.notes import Note
from nia.data.cells import File, read_cells
from nia.prior.match import feature_labels, folded, match

_NUMBER = r"[-+−]?(\d[\d.,]*|[.,]\d+)(e[-+]?\d+)?"
_NO_EDGE = re.compile(r"[-+−]?0*[.,]?0*(e[-+]?\d+)?|[–—]|#?n/?a|nan|null|false|no", re.I)
_EDGE = re.compile(rf"{_NUMBER}|true|yes|x", re.I)
_ENDS = [("source", "target"), ("from", "to"), ("substrate", "product"), ("src", "dest")]
_HEADING = re.compile(
    r"source|target|from|^to|substrate|product|src|dest|node|name|feature|interactor|partner"
    r"|gene|protein|^met|compound|glycan|lipid|molecule|^var|^v\d$|^id|^col"
)


def from_file(
    data: Dataset,
    path: Path | pd.DataFrame,
    sheet: str | None = None,
    columns: tuple[str, str] | None = None,
    match_on: str | None = None,
    widen: bool = False,
) -> Network:
    """An edge list or adjacency matrix, matched to the features."""
    names = [*feature_labels(data, match_on), *data.values.index]
    return match(read_network(path, sheet, columns, names), data, widen, match_on)


def read_network(
    path: Path | pd.DataFrame,
    sheet: str | None = None,
    columns: tuple[str, str] | None = None,
    expected: Sequence[str] = (),
) -> Network:
    """Read an edge list or adjacency matrix. `expected` names help to find a list's two ends."""
    cells, path = read_cells(path, sheet), File.at(path).path
    name = path.name
    remarks = cells.iloc[:, 0].str.startswith("#") & (cells.iloc[:, 1:] == "").all(axis=1)
    cells = cells[~remarks]
    if cells.shape[1] == 1:  # separated by spaces, as in Cytoscape's SIF
        cells = cells.iloc[:, 0].str.split(expand=True).fillna("")
    require(
        cells.shape[1] > 1,
        f"{path} has one column. An edge list has a column for each end of an edge.",
    )
    require(
        not (len(cells) == cells.shape[1] > 2 and set(cells.iloc[0]) <= {"", "0", "1"}),
        f"{path} seems to be a matrix without names. Put the features' names along its top.",
    )
    labelled = None if columns else _as_matrix(cells)
    if labelled is not None:
        return from_matrix(labelled.index, labelled.columns, _entries(labelled, path), name)
    ends = _edge_ends(cells.to_numpy(), columns, {folded(name) for name in expected}, path)
    codes, nodes = pd.factorize(pd.Series(ends.ravel()).replace("", None))
    edges = codes.reshape(-1, 2)
    edges = edges[(edges >= 0).all(axis=1)]  # a name alone on its row is a node without edges
    require(len(edges), f"{path} lists no edges.")
    network = Network.from_indices(list(nodes), edges, name)
    if repeats := len(edges) - len(network.edges):
        text = f"{name}: {repeats:,} repeated, reversed or self edges were folded."
        return replace(network, notes=(Note(text),))
    return network


def from_matrix(rows: Sequence[str], columns: Sequence[str], entries: Array, name: str) -> Network:
    """From the (row, column) positions of a matrix's non-zero entries, in either triangle."""
    codes, nodes = pd.factorize(np.array([*rows, *columns], dtype=object))
    edges = codes[entries + np.array([0, len(rows)])]
    return Network.from_indices(list(nodes), np.sort(edges), name)


def _as_matrix(cells: pd.DataFrame) -> pd.DataFrame | None:
    """The body under its labels, if the header repeats the first column or stands for it."""
    top, side = list(cells.iloc[0]), list(cells.iloc[1:, 0])
    if len(side) == len(top) > 2 and not any(map(_is_name, cells.iloc[1:].to_numpy().ravel())):
        return cells.iloc[1:].set_axis(top).set_axis(top, axis=1)
    top, spelling = top[1:], {_stem(label): label for label in side}
    if 2 * len(spelling.keys() & map(_stem, top)) < max(len(top), len(side), 3):
        return None
    exact = set(side)
    top = [label if label in exact else spelling.get(_stem(label), label) for label in top]
    return cells.iloc[1:, 1:].set_axis(side).set_axis(top, axis=1)


def _stem(label: str) -> str:
    """What is left of a name after R has made a column name of it: 2-HG becomes X2.HG."""
    return re.sub(r"^x(?=[\W\d_])|[\W_]", "", label.casefold())


def _is_name(cell: str) -> bool:
    return not (_NO_EDGE.fullmatch(cell) or _EDGE.fullmatch(cell))


def _entries(matrix: pd.DataFrame, path: Path) -> Array:
    codes, words = pd.factorize(matrix.to_numpy().ravel())
    codes = codes.reshape(matrix.shape)
    for code, word in enumerate(words):
        if _is_name(word):
            i, j = np.argwhere(codes == code)[0]
            raise InputError(
                f"{path}: the entry for {matrix.index[i]} and {matrix.columns[j]} is '{word}'. An "
                "adjacency matrix holds numbers, with 0 or nothing where there is no edge."
            )
    return np.argwhere(np.array([not _NO_EDGE.fullmatch(word) for word in words])[codes])


def _edge_ends(
    cells: Array, columns: tuple[str, str] | None, expected: set[str], path: Path
) -> Array:
    """The two columns that name an edge's ends, without their header."""
    first = [folded(cell).lstrip("# ") for cell in cells[0]]
    for column in columns or ():
        if folded(column) not in first:
            raise unknown(f"column of {path}", column, cells[0])
    for pair in [columns] if columns else _ENDS:
        if all(folded(end) in first for end in pair):
            return cells[1:, [first.index(folded(end)) for end in pair]]

    below = [{folded(cell) for cell in set(column)} - {""} for column in cells[1:].T]
    numeric = [all(re.fullmatch(_NUMBER, cell) for cell in column) for column in below]
    whole = [column | {top} for column, top in zip(below, first, strict=True)]

    def likeness(pair: tuple[int, int]) -> tuple[int, ...]:
        """The ends hold expected names, are not weights, and share names."""
        a, b = (whole[i] for i in pair)
        found = min(len(a & expected), len(b & expected))
        return found, -sum(numeric[i] for i in pair), len(a & b)

    i, j = max(combinations(range(len(first)), 2), key=likeness)
    weights = numeric[i] != numeric[j] or (numeric[i] and len(first) > 3 and len(cells) > 1)
    require(
        not weights or likeness((i, j))[0] > 1,
        f"{path} is neither an edge list nor a matrix with the same names along its top and side. "
        "For a list, head the two ends `source` and `target`.",
    )
    # A header reads like one, where the names below do not, or stands over numbers.
    titled = all(
        _HEADING.search(first[end]) and not all(map(_HEADING.search, below[end])) for end in (i, j)
    ) or any(
        below[k] and numeric[k] and (_is_name(top) or (k, top) == (0, ""))
        for k, top in enumerate(first)
    )
    is_edge = {first[i], first[j]} & (below[i] | below[j] | expected)
    return cells[int(titled and not is_edge) :, [i, j]]
