"""Whether features and modules stand at other levels in each group than in the baseline."""

import numpy as np
import pandas as pd

from nia.compare.groups import Groups
from nia.core.arrays import Floats, Ints, varies
from nia.core.dataset import Dataset
from nia.findings.changes_in_level import LevelTests, clearest_first, with_one_budget
from nia.findings.modules import Modules
from nia.stats.adjusting import allow_for
from nia.stats.levels import Levels

_MOST_BLOCKS = 50  # to get a term each; more are pairs or the like


def level_shifts(
    groups: Groups, data: Dataset, levels: Levels, modules: Modules
) -> tuple[pd.DataFrame, pd.DataFrame, dict[str, pd.DataFrame]]:
    """Of features, of modules, and further tables. `data` and `levels` have the groups' rows."""
    terms = np.eye(len(groups.names))[groups.codes][:, 1:]
    adjustment = allow_for(data, sparing=terms)
    covariates, subjects = adjustment.covariates(), adjustment.subjects
    if groups.batches is not None:
        columns, subjects = _within(groups.batches, terms, subjects)
        covariates = np.hstack([covariates, columns])
    found = LevelTests.of(levels, modules, terms, covariates, subjects)
    with_one_budget([found])
    fold = np.where(levels.has_ratios, found.features.pop("shift"), np.nan)
    column = "log_fold_change" if levels.unknown_base else "log2_fold_change"
    ratios = {column: fold} if levels.has_ratios.any() else {}
    of_features = _table(groups, ratios | _renamed(found.features))
    if levels.gaps is not None:
        for code, name in enumerate(groups.names):
            of_features[f"n_filled_{name}"] = levels.gaps[groups.codes == code].sum(axis=0)
    others = {}
    for name, table in found.tables().items():
        table.insert(0, "group", np.array(groups.names[1:])[table["contrast"].to_numpy()])
        others[name] = clearest_first(table.drop(columns="contrast"))
    return of_features, _table(groups, _renamed(found.modules)), others


def _within(blocks: Ints, terms: Floats, subjects: Ints | None) -> tuple[Floats, Ints | None]:
    """The further covariates, and the clusters, that compare groups inside blocks only."""
    if blocks.max() < _MOST_BLOCKS:
        return (blocks[:, None] == np.arange(1, blocks.max() + 1)).astype(np.float64), subjects
    # Each block's mix of groups takes up what differs between blocks (Mundlak's device).
    mix = pd.DataFrame(terms).groupby(blocks).transform("mean").to_numpy()
    if subjects is not None:
        blocks = pd.Series(blocks).groupby(subjects).transform("min").to_numpy()
    return mix[:, varies(mix.round(12))], blocks


def _renamed(columns: dict[str, Floats]) -> dict[str, Floats]:
    main = {f"level_{name}": columns[name] for name in ("effect", "p", "q")}
    return main | {name: rows for name, rows in columns.items() if f"level_{name}" not in main}


def _table(groups: Groups, columns: dict[str, Floats]) -> pd.DataFrame:
    return pd.DataFrame(
        {
            name + suffix: rows[k]
            for k, suffix in enumerate(suffixes(groups.names).values())
            for name, rows in columns.items()
        }
    )


def suffixes(names: tuple[str, ...]) -> dict[str, str]:
    """What ends the columns of each group after the baseline."""
    return {name: f"_{name}" if k else "" for k, name in enumerate(names[1:])}
