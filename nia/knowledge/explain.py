"""Why two features might be joined: the closest relation that biochemistry knows between them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pandas as pd

from nia.knowledge.catalogue import catalogue
from nia.knowledge.formulas import ELEMENTS, MASSES, TRANSFORMATIONS, change_vector, element_vectors
from nia.knowledge.identity import Identity
from nia.knowledge.reactions import Step, human_steps

NOT_KNOWN = {"unexplained", "transformation"}  # a difference in mass is only a guess
_PPM = 5  # of each mass
_MOST_ENZYMES = 3
_HUB = 30  # neighbours, beyond which a compound joins things that have nothing in common


def explain(
    edges: pd.DataFrame,
    identities: Mapping[str, Identity],
    steps: Iterable[Step],
    annotated: Mapping[str, str],
) -> pd.DataFrame:
    """The columns explanation, detail, enzyme and change, for `edges` from source to target.

    `annotated` gives the pathway that the table itself states for a feature.
    """
    relations = _Relations(identities, steps, annotated)
    changes = _changes(edges, identities)
    rows = []
    for a, b, change in zip(edges["source"], edges["target"], changes, strict=True):
        fallback = ("transformation", change, "") if change else ("unexplained", "", "")
        rows.append((*(relations.between(a, b) or fallback), change))
    table = pd.DataFrame(rows, edges.index, ["explanation", "detail", "enzyme", "change"], "str")
    return table.where(table != "")


class _Relations:
    def __init__(
        self,
        identities: Mapping[str, Identity],
        steps: Iterable[Step],
        annotated: Mapping[str, str],
    ) -> None:
        self.identities = identities
        self.keys = {name: identity.key for name, identity in identities.items()}
        self.classes = {name: one.lipid.kind for name, one in identities.items() if one.lipid}
        self.steps: dict[frozenset[str], list[Step]] = defaultdict(list)
        self.neighbours = _unmeasured_neighbours(identities)
        for step in steps:
            self.steps[frozenset((step.substrate, step.product))].append(step)
            if not step.cosubstrates:
                self.neighbours[step.substrate].add(step.product)
                self.neighbours[step.product].add(step.substrate)
        self.pathways = {
            name: [
                *([annotated[name]] if name in annotated else []),
                *(identity.compound.pathways if identity.compound and identity.is_human else []),
            ]
            for name, identity in identities.items()
        }

    def between(self, a: str, b: str) -> tuple[str, str, str] | None:
        if self.keys[a] and self.keys[a] == self.keys[b]:
            return "same compound", "or an isomer" if a in self.classes else "", ""
        if found := _of_gene(self.identities[a], self.identities[b]):
            return found
        if found := _of_gene(self.identities[b], self.identities[a]):
            return found
        if steps := self.steps.get(frozenset((a, b))):
            return _described(steps)
        if shared := self.neighbours[a] & self.neighbours[b]:
            return "two steps", f"through {min(shared)}", ""
        if pathway := next((p for p in self.pathways[a] if p in self.pathways[b]), None):
            return "same pathway", pathway, ""
        if a in self.classes and self.classes[a] == self.classes.get(b):
            return "same class", self.classes[a], ""
        return None


def _of_gene(first: Identity, second: Identity) -> tuple[str, str, str] | None:
    if (gene := first.gene) and second.gene and gene.symbol == second.gene.symbol:
        return "same gene", gene.symbol, ""
    if not (gene and second.compound and second.is_human):
        return None
    sides = {"substrate": gene.substrates, "product": gene.products}
    roles = [role for role, ids in sides.items() if not ids.isdisjoint(second.compound.ids)]
    return ("enzyme", f"its {' and '.join(roles)}", gene.symbol) if roles else None


def _described(steps: Sequence[Step]) -> tuple[str, str, str]:
    """Reactions come before rules, and a reaction's main pair before its co-substrates."""
    first = min(steps, key=lambda step: (step.kind != "known reaction", len(step.cosubstrates)))
    alike = [s for s in steps if (s.kind, s.cosubstrates) == (first.kind, first.cosubstrates)]
    enzymes: dict[object, str] = {}  # one for each EC number, though two sources name it
    for step in alike:
        if step.catalyst:
            enzymes.setdefault(step.ec or step.enzyme, step.catalyst)
    detail = first.change or next((step.pathway for step in alike if step.pathway), "")
    if first.cosubstrates:
        detail = f"co-substrate: {', '.join(first.cosubstrates)}"
    return first.kind, detail, "; ".join(list(enzymes.values())[:_MOST_ENZYMES])


def _unmeasured_neighbours(identities: Mapping[str, Identity]) -> defaultdict[str, set[str]]:
    """By name, the compounds one human reaction from each feature that the table lacks."""
    keys = {name: one.reactant for name, one in identities.items() if one.reactant}
    adjacent = defaultdict(set)
    for step in human_steps() if keys else ():
        if not step.cosubstrates:
            adjacent[step.substrate].add(step.product)
            adjacent[step.product].add(step.substrate)
    neighbours, measured = defaultdict(set), set(keys.values())
    for name, key in keys.items():
        for other in adjacent[key] - measured:
            if len(adjacent[other]) <= _HUB and (compound := catalogue().by_id.get(other)):
                neighbours[name].add(compound.name)
    return neighbours


def _changes(edges: pd.DataFrame, identities: Mapping[str, Identity]) -> list[str]:
    """Each edge's transformation, if it is one: by formula where both have one, else by mass."""
    names = pd.Index(list(identities))
    a, b = names.get_indexer(edges["source"]), names.get_indexer(edges["target"])
    weights = np.array([MASSES[element] for element in ELEMENTS])
    exact = element_vectors([identity.formula for identity in identities.values()]) @ weights
    stated = np.array([identity.stated_mass for identity in identities.values()])
    by_formula = ~np.isnan(exact[a] + exact[b])
    # Formulas give exact masses, so one comparison serves for both.
    gain = np.where(by_formula, exact[b] - exact[a], stated[b] - stated[a])
    tolerance = np.where(by_formula, 1e-6, _PPM * 1e-6 * (stated[a] + stated[b]))
    changes = np.where(by_formula & (np.abs(gain) < tolerance), "isomerisation", "").astype(object)
    for change, (forward, back) in TRANSFORMATIONS.items():  # words first: Excel would compute +O
        step = change_vector(change) @ weights
        changes[np.abs(gain - step) < tolerance] = f"{forward} ({change})"
        changes[np.abs(gain + step) < tolerance] = f"{back} ({_reversed(change)})"
    kinds = np.array([one.lipid.kind if one.lipid else "" for one in identities.values()])
    changes[(kinds[a] != kinds[b]) & (kinds[a] != "") & (kinds[b] != "")] = ""  # coincidences
    return list(changes)


def _reversed(change: str) -> str:
    """What is gained stands first: the reverse of "+O-H2" is "+H2-O"."""
    gained, _, lost = change.removeprefix("+").partition("-")
    return f"+{lost}-{gained}" if lost else f"-{gained}"
