"""A result's tables in a few plain sentences, the most important first."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import pandas as pd

from nia.compare.listings import LEVEL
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
