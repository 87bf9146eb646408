"""A comparison's tables in a few plain sentences, the most important first."""

from collections.abc import Iterator, Mapping
from functools import partial

import numpy as np
import pandas as pd

from nia.compare.shifts import suffixes
from nia.core.errors import counted, listed
from nia.findings.sentences import (
    MOST_NAMED,
    basis,
    fit_to_lead,
    module_name,
    of_sets,
    on_or_off,
    shared_change,
    stable,
)
from nia.stats.discoveries import LEVEL, tested_q

_NONE = pd.DataFrame({"q": [1.0]})


def comparison_findings(
    tables: Mapping[str, pd.DataFrame], metrics: Mapping[str, float]
) -> Iterator[str]:
    """Wiring, levels and ratios share one error rate, so each leads only if it passes that."""
    if "module_changes" not in tables:  # the groups were only searched for a changed reaction
        yield from tables["reaction_search"]["finding"]
        return
    names = tuple(tables["groups"]["group"])
    nodes, modules = tables["nodes"], tables["module_changes"]
    least = [
        metrics["p_value"],
        _least(nodes, modules),
        tables.get("reaction_changes", _NONE)["q"].min(),
    ]
    of_wiring, of_levels, of_ratios = tested_q(np.nan_to_num(np.array(least, float), nan=1))
    overall = tables.get("overall_levels")
    levels: list[str] = []
    for name, suffix in suffixes(names).items():
        where = f"in {name} than in {names[0]}"
        own = None if overall is None else overall[overall["group"] == name]
        if own is not None and f"relative_q{suffix}" in nodes and of_levels <= LEVEL:
            count = (nodes[f"relative_q{suffix}"] <= LEVEL).sum()
            yield from shared_change(own[own["p"] <= LEVEL], partial(_placed, where), count)
        if nodes[f"level_p{suffix}"].notna().any():
            levels.append(_of_features(nodes, suffix, where + basis(own), of_levels <= LEVEL))
            if of_levels <= LEVEL:
                levels += _of_detection(tables, name, suffix)
                levels += _of_modules(nodes, modules, suffix, where)
                levels += of_sets(tables, f"in {name} against {names[0]}", group=name)
    yield from _of_wiring(tables, metrics, of_wiring)
    yield from levels
    yield from tables["reaction_search"]["finding"] if of_ratios <= LEVEL else ()


def _placed(where: str, row: object, way: str) -> str:
    return f"{way} {where}"


def _least(*tables: pd.DataFrame) -> float:
    return float(pd.concat(table.filter(regex="^level_q") for table in tables).min().min())


def _of_wiring(
    tables: Mapping[str, pd.DataFrame], metrics: Mapping[str, float], q: float
) -> Iterator[str]:
    *first, last = tables["groups"]["group"]
    nodes, modules, p = tables["nodes"], tables["module_changes"], metrics["p_value"]
    text = f"The networks of {', '.join(first)} and {last} "
    if q > LEVEL:
        allowing = (
            f", or {q:.2g} when corrected for the tests of levels and ratios" if p <= LEVEL else ""
        )
        yield f"{text}do not differ significantly as a whole (p = {p:.2g}{allowing})."
        return
    text += f"differ as a whole (p = {p:.2g})."
    for best in tables["edge_changes"].head(min(1, int(metrics["n_changed_edges"]))).itertuples():
        text += (
            f" Tested one by one, {counted(int(metrics['n_changed_edges']), 'pair')} changed "
            f"(q ≤ {LEVEL}), most of all "
            f"{best.source} with {best.target}, which is strongest in {best.strongest_in}."
        )
    yield text
    rewired = nodes[nodes["connectivity_q"] <= LEVEL].sort_values("connectivity_p", kind="stable")
    changed = [module_name(row) for row in stable(modules).query("q <= @LEVEL").itertuples()]
    if len(rewired):
        yield (
            f"Connections changed for {len(rewired):,} of {len(nodes):,} features (q ≤ {LEVEL}): "
            f"{listed(rewired['node'], MOST_NAMED)}."
        )
    if changed:
        yield (
            f"The wiring changed inside {len(changed)} of "
            f"{counted(len(stable(modules)), 'stable module')} (q ≤ {LEVEL}): "
            f"{listed(changed, MOST_NAMED)}."
        )


def _tested(table: pd.DataFrame, suffix: str) -> pd.DataFrame:
    """With one group's `effect` and `q`, the clearest first."""
    own = table.assign(effect=table[f"level_effect{suffix}"], q=table[f"level_q{suffix}"])
    return own.sort_values(f"level_p{suffix}", kind="stable").drop(columns="level", errors="ignore")


def _of_features(nodes: pd.DataFrame, suffix: str, where: str, may_lead: bool) -> str:
    found = _tested(nodes, suffix).query("q <= @LEVEL")
    if found.empty:
        return f"No feature is significantly higher or lower {where}."
    if not may_lead:
        return (
            f"No feature is clearly higher or lower {where}. The tables have "
            f"{listed(found['node'], MOST_NAMED)} at q ≤ {LEVEL}, but not once the tests of wiring "
            "and ratios share that error rate."
        )
    up, down = found["node"][found["effect"] > 0], found["node"][found["effect"] < 0]
    return (
        f"Of {len(nodes):,} features, {_led(up, 'higher')} and {_led(down, 'lower')} {where} "
        f"(q ≤ {LEVEL})."
    )


def _of_modules(
    nodes: pd.DataFrame, modules: pd.DataFrame, suffix: str, where: str
) -> Iterator[str]:
    shifted = _tested(modules, suffix).query("q <= @LEVEL")
    leading = fit_to_lead(shifted, _tested(nodes, suffix)).head(MOST_NAMED)
    moves = (
        f"{module_name(row)} is {'higher' if size > 0 else 'lower'}"
        for row, size in zip(leading.itertuples(), leading["effect"], strict=True)
    )
    if len(leading):
        yield (
            f"Levels shift in {len(shifted)} of {counted(len(modules), 'module')}. Most clearly of "
            f"the stable ones, {'; '.join(moves)} {where}."
        )


def _of_detection(tables: Mapping[str, pd.DataFrame], name: str, suffix: str) -> Iterator[str]:
    nodes, q = tables["nodes"], f"detection_q{suffix}"
    if q not in nodes:
        return
    seen = nodes[(nodes[q] <= LEVEL) & (nodes[f"level_q{suffix}"] <= LEVEL)]
    sizes = tables["groups"].set_index("group")["n_samples"]
    if len(seen):
        best = seen.nsmallest(1, q).iloc[0]
        shares = (best[f"n_filled_{group}"] / sizes[group] for group in (name, sizes.index[0]))
        yield (
            f"{len(seen):,} of them differ in how often they are detected, most clearly "
            f"{on_or_off(best['node'], *shares)}."
        )


def _led(names: pd.Series, how: str) -> str:
    if names.empty:
        return f"none is {how}"
    return (
        f"{len(names):,} {'is' if len(names) == 1 else 'are'} {how} ({listed(names, MOST_NAMED)})"
    )
