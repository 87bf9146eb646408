"""A result's tables in a few plain sentences, the most important first."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from nia.core.errors import counted, listed
from nia.core.messages import Message
from nia.findings.cautions import CAUTIONS
from nia.findings.novelty import novelty_findings
from nia.findings.stability import STABLE
from nia.findings.two_levels import opposed_findings
from nia.stats.discoveries import LEVEL

MOST_NAMED = 3
_LIKELY = 0.5
_BEYOND_CHANCE = 0.01
_MOST_CONTRASTS = 2  # of one trait, whose pathways are told
_WORTH_SAYING = 0.03  # of a correlation


def finding_table(sentences: Iterable[str]) -> pd.DataFrame:
    return pd.DataFrame({"finding": [Message(text).on_command_line for text in sentences]})


def network_findings(tables: Mapping[str, pd.DataFrame]) -> Iterator[str]:
    if "feature_traits" in tables:
        yield from _of_traits(tables)
    edges, nodes = tables["edges"], tables["nodes"]
    if edges.empty:
        yield f"No pair of the {len(nodes):,} features passes the cutoff, so there is no network."
        yield from opposed_findings(tables)
        return
    modules = tables.get("modules", pd.DataFrame())
    text = f"The network joins {(nodes['n_edges'] > 0).sum():,} of {len(nodes):,} features by "
    text += counted(len(edges), "edge")
    if len(modules):
        text += (
            f". {modules['n_features'].sum():,} of the features form "
            f"{counted(len(modules), 'module')}"
        )
    yield f"{text}."
    if len(modules) and len(
        named := stable(modules).dropna(subset="q").sort_values("q", kind="stable")
    ):
        clearest = "; ".join(module_name(row) for row in named.head(MOST_NAMED).itertuples())
        yield (
            f"A known pathway or class marks {counted(len(named), 'stable module')} (q ≤ {LEVEL}), "
            f"most clearly {clearest}."
        )
    else:
        hubs = nodes.nlargest(MOST_NAMED, "n_edges")
        yield f"The best connected features are {listed(hubs['node'][hubs['n_edges'] > 0])}."
    if "caution" in edges:
        counts = edges["caution"].str.split("; ").explode().value_counts()
        kinds = [f"{counts[name]:,} {words}" for name, words in CAUTIONS.items() if name in counts]
        yield f"Of the edges, {'; '.join(kinds)}. The column caution marks them."
    yield from opposed_findings(tables)
    if "new_edges" in tables:
        yield from novelty_findings(tables)
    if "cross_edges" in tables:
        yield _of_cross_edges(tables["cross_edges"])
    for known in tables.get("explanations", pd.DataFrame()).head(1).itertuples():
        if known.p <= _BEYOND_CHANCE:
            yield (
                f"Known biochemistry, such as a human reaction or a shared pathway, accounts for "
                f"{known.n_edges:,} of the edges ({known.share:.0%}, against {known.chance:.1%} of "
                "random pairs)."
            )
    if (unknowns := tables.get("unknowns")) is not None:
        likely = unknowns[unknowns["confidence"] >= _LIKELY]
        for best in likely.head(1).itertuples():
            yield (
                f"A pathway or class is more likely than not for {len(likely):,} of "
                f"{counted(len(unknowns), 'unidentified feature')}, such as {best.node}: "
                f"{best.likely_pathway} (confidence {best.confidence:.2f})."
            )


def _of_cross_edges(edges: pd.DataFrame) -> str:
    if edges.empty:
        return "No edge joins features of different tables."
    best = edges.iloc[0]
    text = (
        f"{counted(len(edges), 'edge')} {'joins' if len(edges) == 1 else 'join'} different tables, "
        f"most strongly {best['source']} with {best['target']}."
    )
    if "explanation" in edges and len(enzymes := edges[edges["explanation"] == "enzyme"]):
        pairs = listed(enzymes["source"] + " with " + enzymes["target"], MOST_NAMED)
        text += f" An enzyme meets its substrate or product in {len(enzymes):,}: {pairs}."
    return text


def of_sets(tables: Mapping[str, pd.DataFrame], where: str, **contrast: Any) -> Iterator[str]:
    """The pathways and connected sets of one contrast, which is said to be `where`."""

    def rows(name: str) -> pd.DataFrame:
        table = tables.get(name, pd.DataFrame(columns=[*contrast, "q"]))
        return table[(table[list(contrast)].fillna("") == list(contrast.values())).all(axis=1)]

    pathways = rows("pathway_changes")
    if len(changed := pathways[pathways["q"] <= LEVEL]):
        counts = changed[["n_higher", "n_lower"]]
        # A name speaks for its members only if many of them moved.
        told = changed[(counts.sum(axis=1) >= (changed["n_features"] / 3).clip(lower=2))]
        told = told.sort_values("q_beyond_others", kind="stable")
        beyond = told[told["q_beyond_others"] <= LEVEL]
        named = beyond if len(beyond) else told.sort_values("p", kind="stable")
        if len(named):
            how = (
                "More than the other features do:" if len(beyond)
                else "None stands out from the other features; the clearest:"
            )  # fmt: skip
            yield (
                f"Of {len(pathways):,} pathways and classes, {len(changed):,} "
                f"{'changes' if len(changed) == 1 else 'change'} {where} (q ≤ {LEVEL}). {how} "
                f"{'; '.join(map(_pathway, _distinct(named)))}."
            )
    for best in rows("connected_sets").head(1).itertuples():
        if best.r - best.r_of_best_member < _WORTH_SAYING:
            break
        ways = {"higher": best.higher, "lower": best.lower}
        members = [f"{listed(text.split('; '), 4)} {way}" for way, text in ways.items() if text]
        yield (
            f"The connected set that best carries the change {where} has {', and '.join(members)} "
            f"(r = {best.r:.2f} as found, against {best.r_of_best_member:.2f} for its best member)."
        )


def _distinct(pathways: pd.DataFrame) -> list[Any]:
    """The first few, without any whose changed members an earlier one has mostly told."""
    named: list[Any] = []
    told = {""}
    for row in pathways.itertuples():
        moved = {*str(row.higher).split("; "), *str(row.lower).split("; ")} - {""}
        if len(named) < MOST_NAMED and 2 * len(moved & told) <= len(moved):
            named, told = [*named, row], told | moved
    return named


def _pathway(row: Any) -> str:
    ways = {"higher": row.n_higher, "lower": row.n_lower}
    counts = " and ".join(f"{count} {way}" for way, count in ways.items() if count)
    table = f" in '{row.table}'" if hasattr(row, "table") else ""
    return f"{row.term}{table} ({counts} of {row.n_features})"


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


def stable(modules: pd.DataFrame) -> pd.DataFrame:
    """Those that may lead: the others would be made up otherwise in the next cohort."""
    return modules[modules["stability"] >= STABLE]


def shared_change(
    overall: pd.DataFrame, how: Callable[[Any, str], str], count: int
) -> Iterator[str]:
    """`how` words a row's direction. `count` features differ relative to the rest."""
    for row in overall[overall["as_measured"]].nsmallest(1, "p").itertuples():
        if "log2_change" in overall:
            change = 2**row.log2_change - 1
            way = f"{abs(change):.0%} {'higher' if change > 0 else 'lower'}"
        else:
            way = "higher" if row.log_change > 0 else "lower"
        yield (
            f"The samples' overall level{f' in {row.table}' if 'table' in overall else ''} is "
            f"{how(row, way)} (p = {max(row.p, 1e-300):.2g}). The "
            "data cannot tell whether that is dilution or biology, so levels were tested as "
            f"measured. Relative to the overall level, {counted(count, 'feature')} changed."
        )


def basis(overall: pd.DataFrame | None) -> str:
    """What levels are relative to, if anything."""
    is_relative = overall is not None and not overall["as_measured"].all()
    return ", relative to each sample's overall level" if is_relative else ""


def fit_to_lead(modules: pd.DataFrame, features: pd.DataFrame) -> pd.DataFrame:
    """The stable modules that changed as most members did, and as any that their label names."""

    def agrees(module: Any) -> bool:
        members = features[features["module"] == module.module]
        if "level" in members:
            members = members[
                members["level"].fillna("") == ("" if pd.isna(module.level) else module.level)
            ]
        is_alike = members["effect"] * module.effect > 0
        is_named = members["node"].map(lambda node: module.label.endswith(f"around {node}"))
        return bool(is_alike.mean() > 0.5 and (is_alike & (members["q"] <= LEVEL))[is_named].all())

    # One that is far weaker than the unstable ones would only distract from the features.
    modules = stable(modules[modules["q"] <= np.sqrt(modules["q"].min() + 1e-300)])
    return modules.loc[np.array([agrees(one) for one in modules.itertuples()], dtype=bool)]


def on_or_off(name: str, share: float, baseline: float) -> str:
    return f"{name} ({1 - share:.0%} of samples against {1 - baseline:.0%})"


def _of_traits(tables: Mapping[str, pd.DataFrame]) -> Iterator[str]:
    modules = tables["module_traits"].merge(tables["modules"][["module", "stability"]], how="left")
    overall = tables.get("overall_levels")
    for trait, features in tables["feature_traits"].groupby("trait", sort=False):
        if overall is not None and "relative_q" in features and (features["q"] <= LEVEL).any():
            count = features["node"][features["relative_q"] <= LEVEL].nunique()
            yield from shared_change(overall[overall["trait"] == trait], _shift, count)
        relative = basis(None if overall is None else overall[overall["trait"] == trait])
        yield from _of_trait(str(trait), modules[modules["trait"] == trait], features, relative)
        leads = features[features["q"] <= LEVEL]
        if len(leads) and "pathway_changes" in tables:
            own = tables["pathway_changes"].query("trait == @trait and q <= @LEVEL")
            leads = pd.concat(
                [own.query("q_beyond_others <= @LEVEL").sort_values("q_beyond_others"), leads]
            )
        for best in leads.drop_duplicates("level").head(_MOST_CONTRASTS).itertuples():
            level = "" if pd.isna(best.level) else best.level
            where = (
                f"where {trait} is {level} against {best.baseline}" if level else f"with {trait}"
            )
            yield from of_sets(tables, where, trait=trait, level=level)


def _of_trait(
    trait: str, modules: pd.DataFrame, features: pd.DataFrame, relative: str
) -> Iterator[str]:
    if features["p"].isna().all():
        yield f"{trait} could not be tested."
        return
    hits = modules[modules["q"] <= LEVEL].drop_duplicates("module")
    singles = features[features["q"] <= LEVEL].drop_duplicates("node")
    if hits.empty and singles.empty:
        yield f"No module or feature is significantly associated with {trait} (q ≤ {LEVEL})."
    leading = fit_to_lead(hits, features)
    for best in leading.head(1).itertuples():
        is_alike = (singles["module"] == best.module) & (singles["effect"] * best.effect > 0)
        is_alike &= singles["level"].fillna("") == ("" if pd.isna(best.level) else best.level)
        drivers = singles["node"][is_alike].head(MOST_NAMED)
        most = f", with the clearest changes in {listed(drivers)}" if len(drivers) else ""
        yield (
            f"{trait} is associated with {len(hits):,} of "
            f"{counted(modules['module'].nunique(), 'module')} (q ≤ {LEVEL}). The clearest stable "
            f"one is {module_name(best)}: its score is {abs(best.effect):.2f} standard deviations "
            f"{_shift(best)} "
            f"({_q_text(best.q)}){most}."
        )
    if len(singles):  # the strongest may sit in a module whose score follows something else
        first, *others = singles.head(MOST_NAMED).itertuples()
        clearest = [f"{first.node} is {_shift(first)}"] + [
            f"{row.node} is {_shift(row, briefly=str(row.level) == str(first.level))}"
            for row in others
        ]
        yield (
            f"{trait} is associated with "
            f"{'no module, but with ' if hits.empty else ''}{len(singles):,} of "
            f"{features['node'].nunique():,} single features{relative}. Most clearly, "
            f"{'; '.join(clearest)}."
        )
    elif len(hits) and leading.empty:
        yield f"{trait} is associated with no single feature, and with no module that holds up."
    if "filled" in singles and len(
        seen := singles[singles["detection_q"] <= LEVEL].dropna(subset="filled")
    ):
        best = seen.nsmallest(1, "detection_q").iloc[0]
        yield (
            f"{len(seen):,} of them differ in how often they are detected, most clearly "
            f"{on_or_off(best['node'], best['filled'], best['filled_baseline'])} where {trait} is "
            f"{best['level']} against {best['baseline']}."
        )


def _shift(row: Any, way: str = "", briefly: bool = False) -> str:
    way = way or ("higher" if row.effect > 0 else "lower")
    if briefly:
        return way
    if pd.isna(row.level):
        return f"{way} with each standard deviation of {row.trait}"
    return f"{way} where {row.trait} is {row.level} than where it is {row.baseline}"


def module_name(row: Any) -> str:
    return f"module {row.module} ({row.label})"


def _q_text(q: float) -> str:
    return "q < 1e-300" if q < 1e-300 else f"q = {q:.2g}"
