"""Whether features and modules stand at other levels in each group than in the baseline."""

from dataclasses import replace

import numpy as np
import pandas as pd

from nia.compare.groups import Groups
from nia.core.arrays import Floats, Ints, standardise, varies
from nia.findings.levels import Levels, tested_q
from nia.findings.modules import Modules
from nia.findings.regression import effects
from nia.findings.traits import Trait

_MOST_BLOCKS = 50  # to get a term each; more are pairs or the like


def level_shifts(
    groups: Groups, levels: Levels, modules: Modules
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A row for each feature, and for each module. `levels` has the rows of `groups`."""
    terms = np.eye(len(groups.names))[groups.codes][:, 1:]
    trait = Trait("group", np.ones(len(terms), dtype=bool), terms, groups.names)
    levels = replace(levels, design=trait.apart_from(levels.design))
    if groups.batches is not None:
        levels = _within(levels, groups.batches, terms)
    x, count = standardise(levels.impartial()), len(modules.table)
    y = np.hstack([modules.scores(x), x, levels.x])
    found = effects(y, terms, levels.design, levels.subjects)
    parts = [count, count + x.shape[1]]
    module_effect, effect, fold = np.split(found.effect, parts, axis=1)
    module_p, p, _ = np.split(found.p, parts, axis=1)
    ratios = {"log2_fold_change": np.where(levels.has_ratios, fold, np.nan)}
    of_features = (ratios if levels.has_ratios.any() else {}) | _tests(effect, p)
    return _table(groups, of_features), _table(groups, _tests(module_effect, module_p))


def _within(levels: Levels, blocks: Ints, terms: Floats) -> Levels:
    """So that groups are compared inside blocks only."""
    if blocks.max() < _MOST_BLOCKS:
        columns = (blocks[:, None] == np.arange(1, blocks.max() + 1)).astype(np.float64)
        return replace(levels, design=np.hstack([levels.design, columns]))
    # Each block's mix of groups takes up what differs between blocks (Mundlak's device).
    mix = pd.DataFrame(terms).groupby(blocks).transform("mean").to_numpy()
    design = np.hstack([levels.design, mix[:, varies(mix.round(12))]])
    if levels.subjects is not None:
        blocks = pd.Series(blocks).groupby(levels.subjects).transform("min").to_numpy()
    return replace(levels, design=design, subjects=blocks)


def _tests(effect: Floats, p: Floats) -> dict[str, Floats]:
    return {"level_effect": effect, "level_p": p, "level_q": tested_q(p)}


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
