"""Volcano plots: each feature's effect against its p-value."""

import numpy as np
import pandas as pd

from runner.report.canvas import Canvas
from runner.report.charts import scatter
from runner.report.contrasts import LEVEL
from runner.report.grammar import COLOURS, Mark, Volcano
from runner.report.palette import GREY, Palette
from runner.report.tables import Absent, need_amounts
from runner.report.wording import SMALLEST_P, DisplayNames, text

QUIET = "no clear change"


def volcano(canvas: Canvas, spec: Volcano) -> None:
    """In a comparison, a feature takes the colour of the group in which it is higher."""
    x = spec.x if spec.x in canvas.rows else spec.x_otherwise or spec.x
    columns = [x, spec.y[0], spec.q]
    need_amounts(canvas.rows, columns)
    compared = canvas.tables.get("groups")
    groups = [] if compared is None else list(dict.fromkeys(map(text, compared["group"])))
    colours = {"higher": COLOURS["red"], "lower": COLOURS["blue"]}
    parts = [_points(canvas.rows, columns, "higher", "lower")]
    if len(groups) > 1:
        palette = Palette(pd.Series(groups))
        colours = {f"higher in {group}": palette.colour(group) for group in groups}
        parts = []
        for group in groups[1:]:
            own = columns if group == groups[1] else [f"{name}_{group}" for name in columns]
            if set(own) <= set(canvas.rows):
                part = _points(canvas.rows, own, f"higher in {group}", f"higher in {groups[0]}")
                parts.append(part.assign(_comparison=f"{group} against {groups[0]}"))
        canvas.facets.append("_comparison")
    rows = pd.concat(parts, ignore_index=True).dropna(subset=["_effect", "_evidence"])
    if rows.empty:
        raise Absent(f"'{spec.y[0]}' holds no values")
    if (rows["_evidence"] >= -np.log10(SMALLEST_P)).any():
        canvas.remarks.append(f"Smaller p-values are drawn at {SMALLEST_P}.")
    names = {
        "_effect": canvas.names.column(x),
        "_evidence": "−log10 p",
        "_change": f"At q ≤ {LEVEL}",
    }
    points = spec.model_copy(
        update={
            "x": "_effect",
            "y": ["_evidence"],
            "colours": colours | {QUIET: GREY},
            "marks": [Mark(x=0), *spec.marks],
        }
    )
    canvas.rows = rows.sort_values("_evidence", ascending=False, kind="stable")
    canvas.spec, canvas.colour, canvas.names = points, "_change", DisplayNames(spec.names | names)
    scatter(canvas, points)


def _points(rows: pd.DataFrame, columns: list[str], up: str, down: str) -> pd.DataFrame:
    effect, p, q = (rows[column] for column in columns)
    change = np.where(q <= LEVEL, np.where(effect > 0, up, down), QUIET)
    return rows.assign(
        _effect=effect, _evidence=-np.log10(p.clip(lower=SMALLEST_P)), _change=change
    )
