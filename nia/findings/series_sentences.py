"""The tables of a time course in a few plain sentences."""

from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from nia.core.errors import counted, listed
from nia.findings.courses import EVERYONE
from nia.findings.sentences import MOST_NAMED, module_name
from nia.findings.two_levels import opposed_names
from nia.stats.discoveries import LEVEL


def series_findings(
    tables: Mapping[str, pd.DataFrame], metrics: Mapping[str, float]
) -> Iterator[str]:
    if "lagged_edges" in tables:
        yield _of_lags(tables["lagged_edges"])
        if count := len(doubtful := tables["doubtful_lags"]):
            yield (
                f"Measurement noise or a path through a third feature could give "
                f"{counted(count, 'further lag')}, such as "
                f"{listed((doubtful['source'] + ' to ' + doubtful['target']).head(MOST_NAMED))}. "
                "doubtful_lags.csv lists them."
            )
    for name, where in [("edges", "Within a subject"), ("between_edges", "Between subjects")]:
        if (edges := tables.get(name)) is not None:
            best = listed((edges["source"] + " with " + edges["target"]).head(MOST_NAMED))
            linked = f"{counted(len(edges), 'pair')} {'is' if len(edges) == 1 else 'are'} linked"
            yield f"{where}, " + (
                f"{linked}, most strongly {best}." if len(edges) else "no pair is linked."
            )
    if len(pairs := tables.get("opposed_pairs", pd.DataFrame())):
        example = opposed_names(pairs.head(1))
        yield f"The two levels are opposed in {counted(len(pairs), 'pair')}, such as {example}."
    if "feature_courses" in tables:
        yield from _of_courses(tables)
    if "aupr_directed" in metrics:
        yield (
            f"Against the reference, the ranking of steps has a directed AUPR of "
            f"{metrics['aupr_directed']:.2g}, where chance gives "
            f"{metrics['aupr_directed_chance']:.2g}."
        )


def _of_lags(edges: pd.DataFrame) -> str:
    if edges.empty:
        return "No feature predicts another at the next time, beyond that one's own past."
    best = "; ".join(
        f"{row.source} predicts {'higher' if row.weight > 0 else 'lower'} {row.target}"
        for row in edges.head(MOST_NAMED).itertuples()
    )
    return (
        f"In {counted(len(edges), 'case')}, one feature predicts another at the next time. Most "
        f"clearly, {best}. A lag is a prediction, and need not be a cause."
    )


def _of_courses(tables: Mapping[str, pd.DataFrame]) -> Iterator[str]:
    features = tables["feature_courses"]
    count, changed = features["node"].nunique(), features[features["q"] <= LEVEL]
    if changed.empty:
        yield f"No feature clearly changes over time in the subjects as a whole (q ≤ {LEVEL})."
    else:
        text = (
            f"{changed['node'].nunique():,} of {count:,} features follow a course that the "
            f"subjects share (q ≤ {LEVEL}), which the networks leave out."
        )
        modules = tables.get("module_courses", features[:0])
        for row in _largest(modules[modules["q"] <= LEVEL]):
            text += f" Among the modules, {module_name(row)} moves most: {_move(row)}."
        yield text + "".join(
            f" Among single features, {row.node} does: {_move(row)}."
            if "modules," in text
            else f" {row.node} moves most: {_move(row)}."
            for row in _largest(changed)
        )
    if "difference_q" in features:
        differing = features[features["difference_q"] <= LEVEL].sort_values("difference_p")
        first, names = features["group"].iloc[0], differing["node"].unique()
        yield (
            f"The course differs from that of '{first}' in {counted(len(names), 'feature')}, most "
            f"clearly {listed(names[:MOST_NAMED])}."
            if len(names)
            else f"No feature's course clearly differs from that of '{first}'."
        )


def _largest(rows: pd.DataFrame) -> list[Any]:
    """The change whose interval lies furthest from 0."""
    least = rows[["low", "high"]].abs().min(axis=1).astype(float)
    return list(rows.loc[least.nlargest(1).index].itertuples())


def _move(row: Any) -> str:
    where = f" in {row.group}" if row.group != EVERYONE else ""
    return f"{row.change:+.2g} in log2 (or the table's own logs) at time {row.visit}{where}"
