"""From a declared drawing to its PNG and SVG."""

import warnings
from collections.abc import Callable
from typing import Any

import matplotlib.style
import pandas as pd

from runner.report import charts, means, volcano
from runner.report.blocks import Block
from runner.report.canvas import Canvas
from runner.report.palette import INK
from runner.report.tables import Tables


def _network(canvas: Canvas, spec: Any) -> None:
    from runner.report.network import network  # its layout loads numba

    network(canvas, spec)


PAINTERS: dict[str, Callable[[Canvas, Any], None]] = {
    "line": means.line,
    "bar": means.bars,
    "interval": means.bars,
    "scatter": charts.scatter,
    "histogram": charts.histogram,
    "heatmap": charts.heatmap,
    "volcano": volcano.volcano,
    "network": _network,
}
STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # a feature may be named $x$
    "svg.fonttype": "none",  # text stays editable
    "svg.hashsalt": "nia",  # the same results give the same file
    "font.family": ["sans-serif", "DejaVu Sans"],
    "font.sans-serif": ["Arial", "Helvetica", "Liberation Sans", "DejaVu Sans"],
    "font.size": 9,
    "text.color": INK,
    "axes.labelcolor": INK,
    "axes.labelsize": 9.5,
    "axes.titlesize": 9.5,
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "axes.titley": 1.0,
    "axes.edgecolor": "#8b939e",
    "axes.linewidth": 0.7,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#e9ecf0",
    "grid.linewidth": 0.7,
    "xtick.color": "#8b939e",
    "ytick.color": "#8b939e",
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
    "lines.linewidth": 1.5,
    "lines.markersize": 4,
    "legend.frameon": False,
    "legend.handlelength": 2.3,
    "legend.labelspacing": 0.4,
}


def draw(spec: Any, rows: pd.DataFrame, tables: Tables, chosen: dict[str, Any]) -> Block:
    # Starting from the defaults keeps a user's matplotlibrc, such as text.usetex, out.
    with matplotlib.style.context(["default", STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the SVG has it all the same
        canvas = Canvas(spec, rows, tables, chosen)
        PAINTERS[spec.kind](canvas, spec)
        return canvas.finish()
