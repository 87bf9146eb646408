"""Lines and bars: the mean of the rows that share a point, with their spread."""

import numpy as np
import pandas as pd

from runner.report.axes import Marks, present, set_axis, share
from runner.report.canvas import LETTER, Canvas
from runner.report.grammar import Averaged, Line
from runner.report.palette import BLUE, DASHES, Look, Palette, levels
from runner.report.tables import groups, is_amount, need, need_amounts
from runner.report.wording import fields, fill, shorten, text

MAX_BARS = 60
SPREADS = {
    "sd": "Mean ± s.d.",
    "ci": "Mean with its 95% confidence interval.",
    "interval": "Mean with the central 95% of the values.",
    "none": "Mean.",
}


def summarise(rows: pd.DataFrame, x: str, y: str, spec: Averaged) -> pd.DataFrame:
    """`mean`, `low`, `high` and `count` at each `x`."""
    values = rows[y].astype(float).replace([np.inf, -np.inf], np.nan).groupby(rows[x], sort=False)
    mean, count = values.mean(), values.count()
    if spec.band:
        low, high = (rows[end].groupby(rows[x], sort=False).mean() for end in spec.band)
    elif spec.spread == "interval":
        low, high = values.quantile(0.025), values.quantile(0.975)
    elif count.max() <= 1:
        low = high = mean * np.nan
    else:
        from scipy import special  # a single run's bars need none of these slow imports

        from nia.metrics.leaderboard import error_factor

        drawn = (
            rows["pool_share"].groupby(rows[x], sort=False).mean() if "pool_share" in rows else 0.0
        )
        ci = special.stdtrit(count - 1, 0.975) * error_factor(count, drawn)
        margin = values.std() * {"sd": 1, "ci": ci, "none": np.nan}[spec.spread]
        low, high = mean - margin, mean + margin
    return pd.DataFrame({"mean": mean, "low": low, "high": high, "count": count})


def _say_spread(canvas: Canvas, spec: Averaged, points: pd.DataFrame) -> None:
    if not spec.band and points["count"].max() > 1:
        canvas.remarks.append(SPREADS[spec.spread])


def line(canvas: Canvas, spec: Line) -> None:
    rows, tables, x = canvas.rows, canvas.tables, spec.x
    need(rows, [x, spec.style])
    need_amounts(rows, spec.band or ())
    ys, x_scale, x_range = present(rows, spec.y, canvas), spec.x_scale, spec.x_range
    jobs = groups(rows, [c for c in tables.unshown(rows, [x]) if c not in spec.across])
    if all(part[x].nunique() == 1 for _, part in jobs):  # no line would have two points
        swept = [c for c in tables.unshown(rows, [*spec.facet, spec.style]) if c not in spec.across]
        amounts = [c for c in swept if is_amount(rows[c]) and c not in (spec.colour, "seed")]
        if not amounts:
            varied = spec.colour if spec.colour in swept or not swept else swept[0]
            return bars(canvas, spec.model_copy(update={"x": varied or x, "kind": "interval"}))
        x, x_scale, x_range = amounts[0], "linear", (None, None)
    canvas.split(spec.style, x)
    if not is_amount(rows[x]):
        canvas.rows = rows = rows.assign(**{x: rows[x].map(canvas.names.value)})
    colour, few = canvas.colour, rows[x].nunique() <= 15
    look: Look = ({} if few else {"marker": ""}) | ({"linestyle": "-"} if spec.style else {})
    palette = canvas.palette(rows[colour], linewidth=1.5, **look) if colour else None
    dashes, marks = canvas.dashes(spec.style), Marks(canvas, spec, palette)
    panels = canvas.panels(ys, (3.3, 2.7))
    for panel in panels:
        axes, series = panel.axes, groups(panel.rows, [colour, spec.style])
        for key, part in series:
            if is_amount(part[x]):
                part = part[part[x] > 0] if x_scale == "log" else part
                part = part.sort_values(x, kind="stable")
            points = summarise(part, x, panel.y, spec)
            _say_spread(canvas, spec, points)
            value = key.get(colour or "")
            ink = palette.colour(value) if palette else BLUE
            pattern = palette.dashes(value) if palette else "-"
            axes.plot(
                points["mean"].index.to_numpy(),
                points["mean"].to_numpy(),
                color=ink,
                marker=(palette.marker(value) if palette else "o") if few else "",
                linestyle=dashes.get(text(key.get(spec.style or "")), pattern),
            )
            alpha = np.clip(0.6 / len(series), 0.05, 0.18)
            axes.fill_between(points.index, points.low, points.high, color=ink, alpha=alpha, lw=0)
            if len(points) == 1:  # a band needs two points
                axes.vlines(points.index, points.low, points.high, color=ink, linewidth=1)
            if spec.overlay in part and part[spec.overlay].notna().any():
                overlay = part.groupby(x, sort=False)[spec.overlay].mean()
                axes.plot(overlay, color=ink, linestyle=DASHES[2], linewidth=1.2)
                name = canvas.names.column(spec.overlay or "")
                canvas.key(name, linestyle=DASHES[2], **{} if palette else {"color": ink})
            if spec.peak and points["mean"].notna().any():
                peak = points["mean"].idxmax(), points["mean"].max()
                axes.plot(*peak, "o", color=ink, markersize=6.5, markeredgecolor="white", zorder=5)
        marks.draw(panel)
        if is_amount(rows[x]):
            set_axis(axes.xaxis, canvas.names.column(x), x_scale, x_range, levels(panel.rows[x]))
        else:
            axes.set_xlabel(canvas.names.column(x))
        set_axis(axes.yaxis, canvas.names.column(panel.y), spec.y_scale, spec.y_range)
        axes.grid(axis="y")
    return share(panels, "y", spec)


def bars(canvas: Canvas, spec: Averaged) -> None:
    """Categories run down the side, where long names have room."""
    rows, names = canvas.rows, canvas.names
    used = fields(spec.x) or [spec.x]
    need(rows, used)
    need_amounts(rows, spec.band or ())
    ys = present(rows, spec.y, canvas)
    canvas.split(*used, getattr(spec, "style", None), may_colour=spec.x not in canvas.tables.swept)
    if style := getattr(spec, "style", None):  # of a line that has become intervals
        canvas.facets.append(style)
    cells = rows[used].to_dict("records")
    labels = [fill(spec.x, c) if fields(spec.x) else names.value(c[spec.x]) for c in cells]
    canvas.rows = rows = rows.assign(_category=labels)
    colour, as_bars = canvas.colour, spec.kind == "bar"
    palette: Palette | None = None
    if colour:
        look: Look = {"linestyle": "", "marker": "s" if as_bars else "o", "markersize": 6}
        palette = canvas.palette(rows[colour], **{} if colour == spec.x else look)
    facets = [part for _, part in groups(rows, canvas.facets)]
    longest = max(part["_category"].nunique() for part in facets)
    # Series stand side by side only where they share a category.
    abreast = max(p.groupby("_category")[colour].nunique().max() for p in facets) if colour else 1
    if longest > MAX_BARS:
        canvas.remarks.append(f"Only the first {MAX_BARS} of {longest:,} are drawn.")
    height = 0.95 + min(longest, MAX_BARS) * max(0.21, 0.11 * abreast)
    margin = LETTER * max(len(shorten(label, 50)) for label in labels)
    width = {1: 4.6, 2: 3.4, 4: 3.4}.get(len(facets) * len(ys), 2.6)  # by the number of panels
    panels = canvas.panels(ys, (width, height), margin=margin)
    marks = Marks(canvas, spec, palette)
    for panel in panels:
        axes, categories = panel.axes, pd.Index(panel.rows["_category"].unique()[:MAX_BARS])
        series = groups(panel.rows[panel.rows["_category"].isin(categories)], [colour])
        step = 0.75 / len(series) if abreast > 1 else 0
        for number, (key, part) in enumerate(series):
            points = summarise(part, "_category", panel.y, spec)
            _say_spread(canvas, spec, points)
            at = categories.get_indexer(points.index) + (number - (len(series) - 1) / 2) * step
            ink = palette.colour(key[colour]) if palette and colour else BLUE
            if as_bars:
                axes.barh(at, points["mean"], step or 0.7, color=ink)
            else:
                axes.plot(points["mean"], at, "o", color=ink, markersize=5.5)
            axes.hlines(at, points.low, points.high, color="#23272e" if as_bars else ink, lw=1.3)
        marks.draw(panel, turned=True)
        axes.set_yticks(range(len(categories)), [shorten(label, 50) for label in categories])
        axes.set_ylim(len(categories) - 0.4, -0.6)
        axes.tick_params(axis="y", length=0)
        if not fields(spec.x) and is_amount(rows[spec.x]):
            axes.set_ylabel(names.column(spec.x))
        set_axis(axes.xaxis, names.column(panel.y), spec.y_scale, spec.y_range)
        axes.grid(axis="x" if as_bars else "both")
    share(panels, "x", spec)
