"""Which enzyme is blocked? The one whose substrates pile up while its products do not.

With S the root sum of squares of the rises on its substrates' side, and P+ and P- those of the
rises and falls on its products' side, an enzyme's evidence is S + (P- - P+) / 2. Neither end need
be measured, and many compounds may speak for one enzyme.
"""

from collections import defaultdict
from collections.abc import Container, Mapping
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd

from nia.knowledge.bridges import overflows, stand_ins
from nia.knowledge.enzymes import enzyme_name, is_listed
from nia.knowledge.identity import Identity
from nia.knowledge.reactions import Step, human_steps

_NEXT_DOOR = 0.7  # the weight of a compound one reaction away from an end that is not measured
_REVERSED = 0.5  # of the opposite reading: a faster enzyme, or a reaction written backwards
_UNLISTED = 0.5  # of an enzyme without a name of its own: most are side activities
_BREADTH = 0.1  # the power of its number of substrates that divides an enzyme's evidence
_CLASS = 5  # lipids, from which their median is the shift of their class
_LEAST, _LEAD = 1.5, 1.2  # to stand out: the least score, and its least ratio to the next
_UNREST = 5  # and to the upper quartile of all shifts, since in a tumour everything moves


@cache
def enzyme_steps() -> dict[str, list[Step]]:
    """The steps of each human enzyme, under its name and numbers."""
    found = defaultdict(list)
    for step in human_steps():
        if step.ec and not step.cosubstrates:
            found[step.enzyme if is_listed(step.ec) else step.catalyst].append(step)
    return {_shown(steps): steps for steps in found.values()}


def _shown(steps: list[Step]) -> str:
    own = {ec for step in steps for ec in step.ec if enzyme_name([ec]) == step.enzyme}
    return replace(
        steps[0], ec=tuple(sorted(own if is_listed(steps[0].ec) else steps[0].ec))
    ).catalyst


def enzyme_ranking(
    shifts: pd.DataFrame, identities: Mapping[str, Identity], among: Container[str]
) -> pd.DataFrame:
    """Each group's enzymes that have any evidence, the best first. `shifts`: features x groups."""
    shifts, near = _beyond_class(shifts, identities), _witnesses(identities)
    enzymes = {name: steps for name, steps in enzyme_steps().items() if name in among}
    sides = np.zeros((len(enzymes), len(shifts)))
    for row, steps in zip(sides, enzymes.values(), strict=True):
        for feature, weight in _sides(steps, near).items():
            row[shifts.index.get_loc(feature)] = weight
    trust = [
        (1 if is_listed(steps[0].ec) else _UNLISTED) / len({s.substrate for s in steps}) ** _BREADTH
        for steps in enzymes.values()
    ]
    before, after = np.maximum(sides, 0) ** 2, np.minimum(sides, 0) ** 2
    tables = []
    for group, shift in shifts.items():
        up, down = shift.clip(lower=0).to_numpy() ** 2, shift.clip(upper=0).to_numpy() ** 2
        block, reverse = (
            np.sqrt(a @ up) + (np.sqrt(b @ down) - np.sqrt(b @ up)) / 2
            for a, b in ((before, after), (after, before))
        )
        score = trust * np.maximum(block, _REVERSED * reverse)
        table = pd.DataFrame({"group": group, "enzyme": list(enzymes), "score": score})
        best = np.argsort(-score, kind="stable")[: min(10, (score > 0).sum())]
        first, second = np.sort([0, 0, *score])[[-1, -2]]
        least = max(_LEAST, _LEAD * second, _UNREST * shift.abs().quantile(0.75))
        is_block = (block >= _REVERSED * reverse)[best, None]
        told = sides[best] * shift.to_numpy() * np.where(is_block, 1, -1)
        tables.append(
            table.iloc[best].assign(
                rank=np.arange(len(best)) + 1,
                stands_out=(score[best] == first) & (first >= least),
                raised=[_strongest(row * (shift > 0)) for row in told],
                lowered=[_strongest(row * (shift < 0)) for row in told],
            )
        )
    return pd.concat(tables, ignore_index=True)


def _strongest(evidence: pd.Series) -> str:
    return "; ".join(evidence[evidence > 0].nlargest(3).index)


def _beyond_class(shifts: pd.DataFrame, identities: Mapping[str, Identity]) -> pd.DataFrame:
    """Diet or a batch moves a whole class of lipids, which says nothing of any one step."""
    kinds = {name: f"{i.lipid.kind} {i.lipid.ether}" for name, i in identities.items() if i.lipid}
    classes = shifts.groupby(shifts.index.map(lambda name: kinds.get(name, name)))
    shared = classes.transform("median").where(classes.transform("count") >= _CLASS, 0)
    return (shifts - shared).clip(shifts.clip(upper=0), shifts.clip(lower=0))


def _witnesses(identities: Mapping[str, Identity]) -> dict[str, dict[str, float]]:
    """For each compound, the features that tell of its level, with their weights."""
    measured, near = stand_ins(identities), defaultdict[str, dict[str, float]](dict)
    for name, one in identities.items():
        for key in overflows(name, one.compound) if one.is_human else ():
            near[key][name] = 1
    for key, names in measured.items():
        near[key] |= dict.fromkeys(names, 1)
    own = {key: list(names) for key, names in near.items()}
    for step in human_steps():
        for key, other in (step.substrate, step.product), (step.product, step.substrate):
            if key not in measured and not step.cosubstrates:
                near[key] = dict.fromkeys(own.get(other, ()), _NEXT_DOOR) | near[key]
    return near


def _sides(steps: list[Step], near: Mapping[str, Mapping[str, float]]) -> dict[str, float]:
    """Each feature's weight for an enzyme: positive by a substrate, negative by a product."""
    weights = []
    for step in steps:
        before, after = near.get(step.substrate, {}), near.get(step.product, {})
        weights += [(w, 1, name) for name, w in before.items() if w > after.get(name, 0)]
        weights += [(w, -1, name) for name, w in after.items() if w > before.get(name, 0)]
    return {name: side * weight for weight, side, name in sorted(weights)}  # the nearest counts
