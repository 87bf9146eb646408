"""The ways in which the explorer can colour features or edges, each with its legend."""

import re

import numpy as np
import pandas as pd

from runner.report.columns import Json
from runner.report.palette import FAINT, GREY, NEGATIVE, POSITIVE, Palette
from runner.report.tables import Tables, is_amount
from runner.report.wording import DisplayNames, pretty, printable, text

FEW = 24  # a column of text with more values is a colouring only if some of them repeat
_MUTED = {"explanation": {"unexplained": FAINT}, "higher_in": {"neither": FAINT}}
_BETWEEN_ITEMS = re.compile(r"\s*[;|]\s*(?![^(]*\))")  # but not within brackets


def colourings(rows: pd.DataFrame, first: str, tables: Tables, names: DisplayNames) -> list[Json]:
    rows, found = rows.reset_index(drop=True), []
    for column in sorted(rows, key=lambda column: column != first):
        count = rows[column].nunique()
        if count and (is_amount(rows[column]) or count <= FEW or count < rows[column].count()):
            found.append(_by_column(rows, column, tables, names))
    return found or [_coded("Nothing", [GREY] * len(rows), [])]


def by_sign(edges: pd.DataFrame) -> Json:
    if "weight" not in edges:
        return _coded("Nothing", [POSITIVE] * len(edges), [])
    negative = (edges["weight"] < 0).to_numpy()
    legend = [_entry("positive", POSITIVE, np.flatnonzero(~negative))]
    legend.append(_entry("negative", NEGATIVE, np.flatnonzero(negative)))
    return _coded("Sign", [NEGATIVE if minus else POSITIVE for minus in negative], legend)


def _by_column(rows: pd.DataFrame, column: str, tables: Tables, names: DisplayNames) -> Json:
    """A feature of several pathways belongs to each, and has the colour of the largest."""
    items = cells = rows[column]
    if any(isinstance(v, str) and _BETWEEN_ITEMS.search(v) for v in cells.unique()):
        items = cells.astype("str").str.strip(";| ").str.split(_BETWEEN_ITEMS).explode()
        by_size = items.sort_values(key=lambda v: -v.map(v.value_counts()), kind="stable")
        cells = by_size.groupby(level=0).first()
    palette = Palette(cells, _MUTED.get(column), tables.every(cells), smooth=True)
    colours, legend = palette.of(cells), []
    if palette.gradient:
        steps = np.linspace(*palette.gradient.get_clim(), 5).round(12)
        shades = zip(steps, palette.of(pd.Series(steps)), strict=True)
        legend = [{"label": pretty(step), "colour": shade} for step, shade in shades]
    else:
        members = items.groupby(items.to_numpy(), sort=False).groups
        labels = rows[named].groupby(cells).first() if (named := f"{column}_label") in rows else {}
        for value in palette.levels:
            label = printable(f"{names.value(value)} {text(labels.get(value))}".strip())
            legend.append(_entry(label, palette.colour(value), members[value]))
    for label, colour in palette.remainder.items():
        legend.append(_entry(label, colour, np.flatnonzero(np.array(colours) == colour)))
    return _coded(names.column(column), colours, legend)


def _entry(label: str, colour: str, members: np.ndarray) -> Json:
    return {"label": label, "colour": colour, "members": members.tolist()}


def _coded(name: str, colours: list[str], legend: list[Json]) -> Json:
    codes, swatches = pd.factorize(pd.Series(colours))
    return {"name": name, "codes": codes.tolist(), "swatches": list(swatches), "legend": legend}
