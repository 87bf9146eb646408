"""A result's tables in a few plain sentences, the most important first."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import pandas as pd

from nia.compare.listings import LEVEL
from nia.compare.shifts import suffixes
from nia.core.errors import listed
from nia.core.messages import Message

Tables = Mapping[str, pd.DataFrame]
_NAMED = 3
_LIKELY = 0.5


def finding_table(sentences: Iterable[str]) -> pd.DataFrame:
    return pd.DataFrame({"finding": [Message(text).on_command_line for text in sentences]})


def network_findings(tables: Tables) -> Iterator[str]:
    if "feature_traits" in tables:
        for trait, features in tables["feature_traits"].groupby("trait", sort=False):
            modules = tables["module_traits"]
            yield _of_trait(str(trait), modules[modules["trait"] == trait], features)
    edges, nodes = tables["edges"], tables["nodes"]
    if edges.empty:
        yield f"No pair of the {len(nodes):,} features passes the cutoff, so there is no network."
        return
    modules = tables.get("modules", pd.DataFrame())
    text = f"The network joins {(nodes['n_edges'] > 0).sum():,} of {len(nodes):,} features by "
    text += counted(len(edges), "edge")
    yield f"{text}, in {counted(len(modules), 'module')}." if len(modules) else f"{text}."
    if len(modules) and len(named := modules.dropna(subset="q").sort_values("q", kind="stable")):
        clearest = "; ".join(_module(row) for row in named.head(_NAMED).itertuples())
        yield (
            f"A known pathway or class marks {counted(len(named), 'module')} (q ≤ {LEVEL}), most "
            f"clearly {clearest}."
        )
    else:
        hubs = nodes.nlargest(_NAMED, "n_edges")
        yield f"The best connected features are {listed(hubs['node'][hubs['n_edges'] > 0])}."
    if "explanation" in edges and (count := (edges["explanation"] != "unexplained").sum()):
        yield (
            f"Known biochemistry, such as a reaction or a shared pathway, accounts for {count:,} "
            f"of the edges ({count / len(edges):.0%})."
        )
    if (unknowns := tables.get("unknowns")) is not None:
        likely = unknowns[unknowns["confidence"] >= _LIKELY]
        for best in likely.head(1).itertuples():
            yield (
                f"A pathway or class is more likely than not for {len(likely):,} of "
                f"{counted(len(unknowns), 'unidentified feature')}, such as {best.node}: "
                f"{best.likely_pathway} (confidence {best.confidence:.2f})."
            )


def comparison_findings(tables: Tables, metrics: Mapping[str, float]) -> Iterator[str]:
    names = tuple(tables["groups"]["group"])
    nodes, modules = tables["nodes"], tables["module_changes"]
    between = f"{', '.join(names[:-1])} and {names[-1]}"
    verdict = "differ" if metrics["p_value"] <= LEVEL else "do not differ significantly"
    text = f"The networks of {between} {verdict} (p = {metrics['p_value']:.2g})."
    for best in tables["edge_changes"].head(min(1, int(metrics["n_changed_edges"]))).itertuples():
        text += (
            f" {counted(int(metrics['n_changed_edges']), 'pair')} changed (q ≤ {LEVEL}), most of "
            f"all {best.source} with {best.target}, which is strongest in {best.strongest_in}."
        )
    yield text
    rewired = nodes[nodes["connectivity_q"] <= LEVEL].sort_values("connectivity_p", kind="stable")
    changed = [_module(row) for row in modules[modules["q"] <= LEVEL].itertuples()]
    if len(rewired):
        yield (
            f"Connections changed for {len(rewired):,} of {len(nodes):,} features (q ≤ {LEVEL}): "
            f"{listed(rewired['node'], _NAMED)}."
        )
    if changed:
        yield (
            f"The wiring changed inside {len(changed)} of {counted(len(modules), 'module')} "
            f"(q ≤ {LEVEL}): {listed(changed, _NAMED)}."
        )
    for name, suffix in suffixes(names).items():
        yield from _of_levels(nodes, modules, suffix, f"in {name} than in {names[0]}")
    yield from tables["reaction_search"]["finding"] if metrics.get("n_changed_ratios") else ()


def score_findings(metrics: Mapping[str, float]) -> Iterator[str]:
    """How the network fared against a reference, if it had one."""
    if {"aupr", "aupr_chance", "precision", "recall"} <= metrics.keys():
        text = (
            f"Against the reference, the ranking of pairs has an AUPR of {metrics['aupr']:.2g}, "
            f"where chance gives {metrics['aupr_chance']:.2g}."
        )
        if metrics["recall"] > 0:
            text += (
                f" At the cutoff, precision is {metrics['precision']:.0%} and recall is "
                f"{metrics['recall']:.0%}."
            )
        yield text


def _of_levels(
    nodes: pd.DataFrame, modules: pd.DataFrame, suffix: str, where: str
) -> Iterator[str]:
    effect, p, q = (f"level_{name}{suffix}" for name in ("effect", "p", "q"))
    if nodes[p].isna().all():
        return
    features = nodes[nodes[q] <= LEVEL].sort_values(p, kind="stable")
    if features.empty:
        yield f"No feature is significantly higher or lower {where}."
    else:
        up, down = features["node"][features[effect] > 0], features["node"][features[effect] < 0]
        yield (
            f"Of {len(nodes):,} features, {_led(up, 'higher')} and {_led(down, 'lower')} {where} "
            f"(q ≤ {LEVEL})."
        )
    shifted = modules[modules[q] <= LEVEL].sort_values(p, kind="stable")
    moves = [
        f"{_module(row)} is {'higher' if size > 0 else 'lower'}"
        for row, size in zip(shifted.itertuples(), shifted[effect], strict=True)
    ]
    if moves:
        yield (
            f"Levels shift in {len(moves)} of {counted(len(modules), 'module')}. Most clearly, "
            f"{'; '.join(moves[:_NAMED])} {where}."
        )


def _led(names: pd.Series, how: str) -> str:
    if names.empty:
        return f"none is {how}"
    return f"{len(names):,} {'is' if len(names) == 1 else 'are'} {how} ({listed(names, _NAMED)})"


def _of_trait(trait: str, modules: pd.DataFrame, features: pd.DataFrame) -> str:
    if features["p"].isna().all():
        return f"{trait} could not be tested."
    hits, singles = modules[modules["q"] <= LEVEL], features[features["q"] <= LEVEL]
    text = (
        f"{trait} is associated with {hits['module'].nunique() or 'none'} of "
        f"{counted(modules['module'].nunique(), 'module')} and "
        f"{singles['node'].nunique() or 'none'} of {features['node'].nunique():,} features "
        f"(q ≤ {LEVEL})."
    )
    best: Any
    for best in hits.head(1).itertuples():
        drivers = singles[(singles["module"] == best.module)].drop_duplicates("node")["node"]
        where = f"where {trait} is {best.level} than where it is {best.baseline}"
        text += (
            f" The clearest is {_module(best)}: it is {abs(best.effect):.2f} standard deviations "
            f"{'higher' if best.effect > 0 else 'lower'} "
            f"{f'for each standard deviation of {trait}' if pd.isna(best.level) else where} "
            f"({q_text(best.q)})"
        )
        text += f", led by {listed(drivers.head(_NAMED))}." if len(drivers) else "."
    if hits.empty and len(singles):
        text += f" The clearest: {listed(singles['node'].drop_duplicates().head(_NAMED))}."
    return text


def _module(row: Any) -> str:
    return f"module {row.module} ({row.label})"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def q_text(q: float) -> str:
    return "q < 1e-300" if q < 1e-300 else f"q = {q:.2g}"
