"""The part of a comparison that asks which reaction changed."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from nia.analysis.network_tables import known_edges
from nia.analysis.result import Result
from nia.compare import Groups, neighbourhood_changes, reaction_changes
from nia.compare.blocks import enzyme_ranking
from nia.compare.enzymes import Candidates, Pair
from nia.compare.reactions import are_z_scores, tempered_shifts
from nia.core.errors import NotApplicable
from nia.core.messages import Message, option
from nia.core.notes import Note
from nia.knowledge.steps import ReactionNetwork
from nia.stats.discoveries import LEVEL
from nia.study import Study

_LEADING = 3  # reactions shown for each of several groups
_Z_SCORES = Note(
    "The values are z-scores, which have no ratios. A shift is that of the difference of two "
    "z-scores (after asinh): it is no fold change, it favours compounds that vary little in the "
    "baseline, and no echo upstream is credited."
)


def changed_reactions(study: Study, groups: Groups, directed: bool, rare: bool = False) -> Result:
    """`rare` says that the groups are rare diagnoses, in which a block is to be expected."""
    known, model, groups = study.known, study.data.network, groups.for_levels()
    if known and model and known.same_as(model):
        known, directed = model, True
    z_scores = are_z_scores(groups)
    try:
        if known:
            candidates = Candidates.of(study.data, known)
            table = reaction_changes(groups, candidates.network, directed, candidates.last)
            table = candidates.described(table)
        else:
            table = neighbourhood_changes(study, groups)
    except NotApplicable as reason:
        text = f"The search for a changed reaction is left out: {reason.message.quoted()}."
        return Result({}, {"reaction_search": _remark(text)}, [Note(text)])
    pairs = candidates.enzymes() if known else {}
    if not (isinstance(known, ReactionNetwork) and known.automatic):
        pairs = {enzyme: joined for enzyme, joined in pairs.items() if joined}
    enzymes = pd.DataFrame(columns=["group", "enzyme", "stands_out"])
    if pairs:
        enzymes = enzyme_ranking(tempered_shifts(groups), candidates.identities, pairs)
    if len(enzymes) and not rare:  # groups of some size can also show that it is no chance
        enzymes["stands_out"] &= np.array(
            [_is_significant(row, table) for row in enzymes.itertuples()]
        )
    named = enzymes[enzymes["stands_out"].astype(bool)]
    changed = int((table["q"] <= LEVEL).sum())
    text = f"No ratio along an edge shifts significantly (q ≤ {LEVEL})."
    if len(named):
        text = _standing_out(named, groups)
    elif changed:
        text = _likeliest(table[table["q"] <= LEVEL].iloc[0], groups.names[0], "enzyme" in table)
    first = enzymes.groupby("group").head(_LEADING) if rare else named
    table = _led_by(table, first, pairs)
    if known is None:
        text += (
            " With no prior or reference, inferred edges were ranked: this points to a "
            "neighbourhood only, not to a reaction."
        )
    elif not directed and not z_scores:
        text += (
            " Directions were estimated; if the edges run from substrate to product, set "
            f"{option('task.directed', True)}."
        )
    shifted = "difference in z-score" if z_scores else "log ratio"
    echo = ", credited with an opposite shift upstream" if known and not z_scores else ""
    method = (
        f"{'Known' if known else 'Inferred'} edges were ranked by the t-statistic of the shift in "
        f"their {shifted}{echo}."
    )
    tables = {"reaction_changes": table.drop(columns="led_by"), "reaction_search": _remark(text)}
    if len(enzymes):
        tables["enzyme_ranking"] = enzymes
        method += " Enzymes were ranked by the rise of their substrates and the fall of products."
    if len(groups.names) > 2:
        tables["leading_reactions"] = _leading(table, named)
    notes = [Note(text, method=method), *([_Z_SCORES] if z_scores else [])]
    return Result({"n_changed_ratios": changed}, tables, notes)


def screened(study: Study, groups: Groups, directed: bool) -> Result:
    """The search alone, for groups that are too many or too small for networks."""
    found = changed_reactions(study, groups, directed, rare=True)
    assert study.known is not None
    text = (
        f"The groups are too many or too small for networks, so each of {len(groups.names) - 1} "
        f"was only searched for a changed reaction, against '{groups.names[0]}'. "
        f"{option('task.levels', ['baseline', 'other'])} chooses the baseline, and the groups for "
        "networks."
    )
    sizes = {"n_samples": groups.samples.n, "n_features": groups.samples.p}
    tables = {
        "groups": pd.DataFrame({"group": groups.names, "n_samples": groups.sizes}),
        "backdrop": known_edges(study.known),
    }
    return replace(
        found,
        metrics=sizes | {"n_groups": len(groups.names)} | found.metrics,
        tables=found.tables | tables,
        notes=[Note(text), *found.notes],
        headline="leading_reactions" if len(groups.names) > 2 else "reaction_changes",
    )


def _is_significant(enzyme: Any, ratios: pd.DataFrame) -> bool:
    passing = ratios[(ratios["group"] == enzyme.group) & (ratios["q"] <= LEVEL)]
    moved = f"{enzyme.raised}; {enzyme.lowered}".split("; ")
    return bool(passing[["source", "target"]].isin(moved).any(axis=None))


def _led_by(
    table: pd.DataFrame, enzymes: pd.DataFrame, pairs: Mapping[str, set[Pair]]
) -> pd.DataFrame:
    """Ranked within groups, with the best pair of each of these enzymes moved to the front."""
    ends = pd.Series(map(frozenset, zip(table["source"], table["target"], strict=True)))
    leaders: dict[int, str] = {}
    for group, enzyme in zip(enzymes["group"], enzymes["enzyme"], strict=True):
        own = ends[(table["group"] == group) & (table["p"] < 1)]  # gaps leave some untested
        for row in own.index[own.isin(pairs[enzyme])][:1]:
            leaders.setdefault(row, enzyme)
    table = table.assign(led_by=pd.Series(leaders, dtype="str"))
    table = pd.concat([table.loc[list(leaders)], table.drop(list(leaders))], ignore_index=True)
    return table.assign(rank=table.groupby("group").cumcount() + 1)


def _leading(table: pd.DataFrame, named: pd.DataFrame) -> pd.DataFrame:
    """An enzyme that stands out comes first, even if it joins no measured pair."""
    rows = table.filter(["group", "source", "target", "shift", "q", "led_by"])
    if len(named):
        words = named[["group", "enzyme", "raised", "lowered"]].assign(led_by=named["enzyme"])
        with_pair = rows["led_by"].notna() & (table["rank"] == 1)
        first = words.merge(rows[with_pair], how="left")
        rows = pd.concat([first, rows])[[*rows, "enzyme", "raised", "lowered"]]
    rows = rows.drop_duplicates(["group", "source", "target"]).groupby("group").head(_LEADING)
    rows.insert(1, "rank", rows.groupby("group").cumcount().to_numpy() + 1)
    return rows.drop(columns="led_by").sort_values(["group", "rank"], ignore_index=True)


def _standing_out(named: pd.DataFrame, groups: Groups) -> str:
    best = named.sort_values("score", ascending=False).iloc[0]
    moved = ". ".join(f"{way.title()}: {best[way]}" for way in ("raised", "lowered") if best[way])
    text = (
        f"The likeliest change is in {best['enzyme']}, which stands out among the human "
        f"enzymes in {best['group']} against {groups.names[0]}. {moved}."
    )
    count = f" An enzyme stands out in {len(named)} of {len(groups.names) - 1} groups."
    return text + (count if len(groups.names) > 2 else "")


def _likeliest(best: pd.Series, baseline: str, has_enzymes: bool) -> str:
    return ("Ratios shift, but no reaction stands out. " if has_enzymes else "") + (
        f"The likeliest change is between {best['source']} and {best['target']}, in "
        f"{best['group']} against {baseline} (t = {best['t']:.3g})."
    )


def _remark(text: str) -> pd.DataFrame:
    return pd.DataFrame({"finding": [Message(text).on_command_line]})
