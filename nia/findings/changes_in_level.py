"""Whether features and modules stand higher or lower with a trait, or in a group.

A change that most features share looks just like dilution. So removing dilution may sharpen a
test, but it never gets to make a change that the values as measured do not show.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np
import pandas as pd
from scipy import special

from nia.core.arrays import Bools, Floats, Ints, spreads, standardise
from nia.findings.modules import Modules
from nia.findings.sets import TermSets, connected_sets
from nia.stats.adjusting import unexplained
from nia.stats.discoveries import LEVEL, tested_q
from nia.stats.levels import Levels
from nia.stats.regression import Effects, effects

_SHARED = 0.01  # the chance, over all of a run's tests, of taking dilution for a shared change
_DOUBTFUL = 0.2
_FEWEST_GAPS, _FEWEST_FOR_A_MODE = 3, 10
_MODE_STEPS = 101


@dataclass(frozen=True, eq=False)
class LevelTests:
    """Each column of `features`, `modules` and `pathways` is terms x those."""

    features: dict[str, Floats]
    modules: dict[str, Floats]
    pathways: dict[str, Floats]
    overall: pd.DataFrame  # a row for each term and each set of features that was normalised
    _sets: Callable[[], dict[str, pd.DataFrame]]

    def tables(self) -> dict[str, pd.DataFrame]:
        """Those that have rows, once the q-values are known. `contrast` numbers the terms."""
        tables = {"overall_levels": self.overall} | self._sets()
        return {name: table for name, table in tables.items() if len(table)}

    @classmethod
    def of(
        cls,
        levels: Levels,
        modules: Modules,
        terms: Floats,
        covariates: Floats,
        subjects: Ints | None,
        traits: int = 1,
    ) -> Self:
        """`traits` counts those that the run tests, this one included."""

        def test(y: Floats) -> Effects:
            return (levels.run.effects if levels.run else effects)(y, terms, covariates, subjects)

        detection, low = np.full((terms.shape[1], len(levels.names)), np.nan), None
        if (gaps := levels.gaps) is not None:
            gappy = (gaps.sum(axis=0) >= _FEWEST_GAPS) & ~gaps.all(axis=0)
            detection[:, gappy] = test(gaps[:, gappy].astype(np.float64)).p
            # Gaps that go with the trait are no accident, whatever they were taken for.
            low = gaps if levels.unknown is None else gaps & ~levels.unknown
            low = low | (gaps & (tested_q(detection) <= LEVEL).any(axis=0))
        measured = partial(_filled, levels, low, covariates, as_measured=True)
        as_measured = test(measured()) if len(levels.diluted) else None  # first, to hold one table
        x = _filled(levels, low, covariates)
        found, overall = test(x), test(levels.dilution)
        # Features that did change have pulled the estimate of dilution their way.
        modes = np.hstack([overall.effect[:, :0], *(_mode(found[one]) for one in levels.diluted)])
        # Features move together, so what they share is known no better than a typical one's effect.
        typical = np.transpose([np.median(found[one].error, axis=1) for one in levels.diluted])
        modes_or_none = np.where(levels.dilution.any(axis=0), modes, np.nan)  # counts have no level
        overall = Effects(
            overall.effect + modes_or_none,
            np.hypot(overall.error, typical.reshape(modes.shape)),
            overall.df,
        )
        is_shared = np.asarray((overall.p * overall.p.size * traits <= _SHARED).any(axis=0))
        p, beside = found.p, {}
        if as_measured is not None:
            chosen = levels.diluted[is_shared].any(axis=0)
            if chosen.any():
                beside = {"relative_effect": found.effect / _spread(x), "relative_q": tested_q(p)}
                np.copyto(x, measured(), where=chosen)
            p = np.where(
                chosen,
                as_measured.p,
                _guarded(found, as_measured, overall, modes, levels.diluted),
            )
            found = replace(found, effect=np.where(chosen, as_measured.effect, found.effect))
        of_modules = test(modules.scores(x))
        features = {"effect": found.effect / _spread(x), "p": p, "shift": found.effect}
        features |= beside | ({} if low is None else {"detection_q": tested_q(detection)})
        term, which = np.indices(overall.p.shape).reshape(2, -1)
        summary = {
            "contrast": term,
            "n_features": levels.diluted.sum(axis=1)[which],
            **({"table": np.array(levels.sources)[which]} if any(levels.sources) else {}),
            "log_change" if levels.unknown_base else "log2_change": overall.effect.ravel(),
            "p": overall.p.ravel(),
            "as_measured": is_shared[which],
        }
        pathways = TermSets.of(modules.terms, levels.names)
        of_means = test(
            standardise(pathways.means(standardise(x))) if pathways.members else x[:, :0]
        )
        rest = unexplained(np.hstack([terms, covariates]), x) if pathways.members else x[:2]
        of_pathways = pathways.tested(of_means, rest, found.effect, p)

        def sets() -> dict[str, pd.DataFrame]:
            connected = connected_sets(
                x, terms, covariates, features, modules.adjacency, levels.names
            )
            changes = pathways.changes(of_pathways, features)
            return {"pathway_changes": changes, "connected_sets": connected}

        scores = {"effect": of_modules.effect, "p": of_modules.p}
        return cls(features, scores, of_pathways, pd.DataFrame(summary), sets)


def clearest_first(table: pd.DataFrame) -> pd.DataFrame:
    by = "p" if "p" in table else "r"
    return table.sort_values(by, ascending=by == "p", kind="stable", ignore_index=True)


def _spread(x: Floats) -> Floats:
    return np.asarray(spreads(x).clip(1e-300))


def _filled(
    levels: Levels, low: Bools | None, covariates: Floats, as_measured: bool = False
) -> Floats:
    """Without regard to the labels. A value below the limit gets the mean of a normal tail."""
    x = levels.with_gaps_refilled(covariates, as_measured)
    if low is None or levels.gaps is None or not low.any():
        return x
    some = low.any(axis=0) & ~levels.gaps.all(axis=0)
    seen, share = np.where(levels.gaps[:, some], np.nan, x[:, some]), low[:, some].mean(axis=0)
    cut = special.ndtri(share)
    density = np.exp(-(cut**2) / 2) / np.sqrt(2 * np.pi)
    above = density / (1 - share)
    spread = np.nanstd(seen, axis=0) / np.sqrt(1 + cut * above - above**2)
    depth = np.maximum(spread * (density / share + cut), 0.1)  # even if all that is seen is equal
    x[:, some] = np.where(low[:, some], np.nanmin(seen, axis=0) - depth, x[:, some])
    return x


def _guarded(
    relative: Effects, measured: Effects, overall: Effects, modes: Floats, sets: Bools
) -> Floats:
    """The p-values without dilution, or those of another fair reading where they are larger."""
    p = relative.p
    for k, members in enumerate(sets):
        own, plain = relative[members], measured[members]
        recentred = replace(own, effect=own.effect - modes[:, [k]])
        worst = np.maximum(own.p, recentred.p)
        # If the others rose, a feature that stayed seems to fall.
        is_doubtful = (overall.p[:, [k]] <= _DOUBTFUL) & (own.effect * overall.effect[:, [k]] < 0)
        worst = np.where(is_doubtful, np.maximum(worst, plain.p), worst)
        agree = (own.effect * plain.effect > 0) & (own.effect * recentred.effect > 0)
        p[:, members] = np.where(agree, worst, np.maximum(worst, np.maximum(plain.p, 0.5)))
    return p


def _mode(found: Effects) -> Floats:
    """For each term, the effect that most features could share (as in LinDA, Zhou et al. 2022)."""
    modes = np.zeros((len(found.effect), 1))
    for k, (effect, error) in enumerate(zip(found.effect, found.error, strict=True)):
        if len(effect) >= _FEWEST_FOR_A_MODE and np.isfinite(error).all():
            grid = np.linspace(np.quantile(effect, 0.1), np.quantile(effect, 0.9), _MODE_STEPS)
            modes[k] = grid[np.exp(-(((effect - grid[:, None]) / error) ** 2) / 2).sum(1).argmax()]
    return modes


def with_one_budget(tests: list[LevelTests]) -> None:
    """Add `q`, over all their terms, features, modules and pathways together.

    Each weighs as much as another, so a trait of many categories cannot swamp the rest.
    """
    tables = [table for one in tests for table in (one.features, one.modules, one.pathways)]
    p = np.concatenate([table["p"].ravel() for table in tables])
    weights = np.concatenate([np.full(t["p"].size, 1 / len(t["p"])) for t in tables])
    q = np.maximum(tested_q(p * weights.mean() / weights), p).clip(max=1)
    ends = np.cumsum([table["p"].size for table in tables])
    for table, own in zip(tables, np.split(q, ends[:-1]), strict=True):
        table["q"] = own.reshape(table["p"].shape)
