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
            yield from _of_trait(str(trait), modules[modules["trait"] == trait], features)
    edges, nodes = tables["edges"], tables["nodes"]
    if edges.empty:
        yield f"No pair of the {len(nodes):,} features passes the cutoff, so there is no network."
        return
    modules = tables.get("modules", pd.DataFrame())
    text = f"The network joins {(nodes['n_edges'] > 0).sum():,} of {len(nodes):,} features by "
    text += _counted(len(edges), "edge")
    yield f"{text}, in {_counted(len(modules), 'module')}." if len(modules) else f"{text}."
    if len(modules) and len(named := modules.dropna(subset="q").sort_values("q", kind="stable")):
        clearest = "; ".join(_module(row) for row in named.head(_NAMED).itertuples())
        yield (
            f"A known pathway or class marks {_counted(len(named), 'module')} (q ≤ {LEVEL}), most "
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
                f"{_counted(len(unknowns), 'unidentified feature')}, such as {best.node}: "
                f"{best.likely_pathway} (confidence {best.confidence:.2f})."
            )


def comparison_findings(tables: Tables, metrics: Mapping[str, float]) -> Iterator[str]:
    if "module_changes" not in tables:  # the groups were only searched for a changed reaction
        yield from tables["reaction_search"]["finding"]
        return
    names = tuple(tables["groups"]["group"])
    nodes, modules = tables["nodes"], tables["module_changes"]
    between = f"{', '.join(names[:-1])} and {names[-1]}"
    verdict = "differ" if metrics["p_value"] <= LEVEL else "do not differ significantly"
    text = f"The networks of {between} {verdict} as a whole (p = {metrics['p_value']:.2g})."
    for best in tables["edge_changes"].head(min(1, int(metrics["n_changed_edges"]))).itertuples():
        text += (
            f" Tested one by one, {_counted(int(metrics['n_changed_edges']), 'pair')} changed "
            f"(q ≤ {LEVEL}), most of all "
            f"{best.source} with {best.target}, which is strongest in {best.strongest_in}."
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
            f"The wiring changed inside {len(changed)} of {_counted(len(modules), 'module')} "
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
            f"Levels shift in {len(moves)} of {_counted(len(modules), 'module')}. Most clearly, "
            f"{'; '.join(moves[:_NAMED])} {where}."
        )


def _led(names: pd.Series, how: str) -> str:
    if names.empty:
        return f"none is {how}"
    return f"{len(names):,} {'is' if len(names) == 1 else 'are'} {how} ({listed(names, _NAMED)})"


def _of_trait(trait: str, modules: pd.DataFrame, features: pd.DataFrame) -> Iterator[str]:
    if features["p"].isna().all():
        yield f"{trait} could not be tested."
        return
    hits = modules[modules["q"] <= LEVEL].drop_duplicates("module")
    singles = features[features["q"] <= LEVEL].drop_duplicates("node")
    if hits.empty and singles.empty:
        yield f"No module or feature is significantly associated with {trait} (q ≤ {LEVEL})."
    for best in hits.head(1).itertuples():
        drivers = singles["node"][singles["module"] == best.module].head(_NAMED)
        yield (
            f"{trait} is associated with {len(hits):,} of "
            f"{_counted(modules['module'].nunique(), 'module')} (q ≤ {LEVEL}). The clearest is "
            f"{_module(best)}: its score is {abs(best.effect):.2f} standard deviations "
            f"{_shift(best)} ({_q_text(best.q)})"
            f"{f', with the clearest changes in {listed(drivers)}' if len(drivers) else ''}."
        )
    if len(singles):  # the strongest may sit in a module whose score follows something else
        first, *others = singles.head(_NAMED).itertuples()
        clearest = [f"{first.node} is {_shift(first)}"] + [
            f"{row.node} is {_shift(row, briefly=pd.isna(row.level) or row.level == first.level)}"
            for row in others
        ]
        yield (
            f"{trait} is associated with {'no module, but with ' if hits.empty else ''}"
            f"{len(singles):,} of {features['node'].nunique():,} single features. Most clearly, "
            f"{'; '.join(clearest)}."
        )


def _shift(row: Any, briefly: bool = False) -> str:
    way = "higher" if row.effect > 0 else "lower"
    if briefly:
        return way
    if pd.isna(row.level):
        return f"{way} with each standard deviation of {row.trait}"
    return f"{way} where {row.trait} is {row.level} than where it is {row.baseline}"


def _module(row: Any) -> str:
    return f"module {row.module} ({row.label})"


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _q_text(q: float) -> str:
    return "q < 1e-300" if q < 1e-300 else f"q = {q:.2g}"
