"""Which group or trait a change belongs to, and what it is measured against."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from runner.report.wording import DisplayNames, text

LEVEL = 0.05  # of q, for a change to count
# The columns that a comparison has for each group after the baseline, and their names in long form.
_OF_EACH_GROUP = {
    "level_effect": "effect",
    "level_p": "p",
    "level_q": "q",
    **{n: n for n in ("log2_fold_change", "log_fold_change")},
    **{n: n for n in ("detection_q", "relative_effect", "relative_q")},
}


def _suffixes(groups: pd.DataFrame) -> dict[str, str]:
    """What ends the columns of each comparison."""
    baseline, *others = map(text, groups["group"])
    return {f"{name} vs {baseline}": f"_{name}" if k else "" for k, name in enumerate(others)}


def levels_by_group(rows: pd.DataFrame | None, groups: pd.DataFrame | None) -> pd.DataFrame | None:
    """A row for each feature or module in each group after the baseline, the clearest first."""
    if rows is None or groups is None or "level_q" not in rows:
        return None
    about = rows.filter(["node", "module", "module_label", "label", "n_features", "stability"])
    parts = []
    for group, suffix in zip(groups["group"][1:], _suffixes(groups).values(), strict=True):
        names = {column + suffix: name for column, name in _OF_EACH_GROUP.items()}
        parts.append(about.assign(group=group).join(rows.filter(names).rename(columns=names)))
    return pd.concat(parts).sort_values("p", kind="stable", ignore_index=True)


def with_directions(rows: pd.DataFrame, groups: pd.DataFrame | None) -> pd.DataFrame:
    """Adds `direction`, `comparison` and `higher_in`, where the table has what they need."""
    added = {}
    if {"effect", "q"} <= {*rows.select_dtypes("number")}:
        ways = pd.Series(np.where(rows["effect"] > 0, "higher", "lower"), rows.index)
        added["direction"] = ways.where(rows["q"] <= LEVEL)
    if groups is not None and "group" in rows:
        comparisons = dict(zip(groups["group"][1:], _suffixes(groups), strict=True))
        added["comparison"] = rows["group"].map(comparisons)
    if groups is not None and {"level_effect", "level_q"} <= {*rows}:
        (baseline, *others), ends = groups["group"], _suffixes(groups).values()
        q, effect = (rows[[f"level_{name}{end}" for end in ends]] for name in ("q", "effect"))
        clearest = q.fillna(1).to_numpy().argmin(axis=1)
        is_up = effect.to_numpy()[np.arange(len(rows)), clearest] > 0
        higher = pd.Series(others).take(clearest).set_axis(rows.index).where(is_up, baseline)
        added["higher_in"] = higher.where(q.min(axis=1) <= LEVEL, "neither")
    return rows.assign(**{name: cells for name, cells in added.items() if name not in rows})


def basis(overall: pd.DataFrame | None) -> str:
    """What higher and lower are relative to, from the table `overall_levels`."""
    if overall is None or overall["as_measured"].all():
        return ""
    but = ", except where the findings say otherwise" if overall["as_measured"].any() else ""
    return f"Levels are relative to each sample's overall level{but}."


def naming_groups(declared: Mapping[str, str], groups: pd.DataFrame | None) -> DisplayNames:
    """Names that say which two groups a column compares."""
    plain, names = DisplayNames(declared), dict(declared)
    for comparison, suffix in ({} if groups is None else _suffixes(groups)).items():
        for column in _OF_EACH_GROUP:
            names[column + suffix] = f"{plain.column(column)}, {comparison}"
    return DisplayNames(names)
