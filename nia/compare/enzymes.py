"""The reactions among which a change is sought, and the enzymes behind them."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import pandas as pd

from nia.compare.blocks import enzyme_steps
from nia.core.dataset import Dataset
from nia.core.network import Network
from nia.knowledge.bridges import bridged_steps
from nia.knowledge.enzymes import is_listed
from nia.knowledge.identity import Identity
from nia.knowledge.reactions import COSUBSTRATES, Step
from nia.knowledge.recognise import recognise
from nia.knowledge.steps import ReactionNetwork, known_steps

Pair = frozenset[str]
_MOST_ENZYMES = 4
_HUB = 4  # edges, from which a common co-substrate is taken to act as one


@dataclass(frozen=True, eq=False)
class Candidates:
    network: Network
    steps: Mapping[Pair, list[Step]]  # the most direct first
    minor: Mapping[Pair, str]  # pairs joined only through a co-substrate, and which end that is
    identities: Mapping[str, Identity]

    @classmethod
    def of(cls, data: Dataset, known: Network) -> Self:
        """The automatic prior gains the paths through compounds that were not measured."""
        identities = recognise(data, by_name=not data.simulated)
        found = [s for s in known_steps(identities) if not _is_short_chain(s, identities)]
        found += bridged_steps(identities)
        if isinstance(known, ReactionNetwork) and known.automatic:
            known = Network.from_pairs((step.substrate, step.product) for step in found)
        elif isinstance(known, ReactionNetwork):
            found = [*known.steps, *found]
        steps = defaultdict(list)
        for step in sorted(found, key=lambda step: len(step.cosubstrates)):
            steps[frozenset((step.substrate, step.product))].append(step)
        degree = Counter(end for pair in known.pairs() for end in pair)
        hubs = {n for n, one in identities.items() if one.key in COSUBSTRATES and degree[n] >= _HUB}
        minor = {}
        for pair in map(frozenset, known.pairs()):
            if ends := steps[pair][0].cosubstrates if pair in steps else pair & hubs:
                minor[pair] = "; ".join(sorted(ends))
        return cls(known, dict(steps), minor, identities)

    @property
    def last(self) -> set[Pair]:
        """The pairs of co-substrates, and of lipids that no enzyme turns into one another."""
        return {*self.minor} | {
            pair
            for pair, steps in self.steps.items()
            if all(step.kind == "lipid step" and not step.enzyme for step in steps)
        }

    def enzymes(self) -> dict[str, set[Pair]]:
        """The pairs that each human enzyme joins."""
        pairs = defaultdict(set)
        for pair in set(map(frozenset, self.network.pairs())) - self.minor.keys():
            for step in self.steps.get(pair, ()):
                pairs[step.ec].add(pair)
        return {
            name: {pair for step in steps for pair in pairs[step.ec]}
            for name, steps in enzyme_steps().items()
        }

    def described(self, changes: pd.DataFrame) -> pd.DataFrame:
        """With the columns enzyme, route and cosubstrate, where any pair has one."""
        pairs = list(map(frozenset, zip(changes["source"], changes["target"], strict=True)))
        words = {pair: self._words(pair) for pair in set(pairs)}
        rows = [words[pair] for pair in pairs]
        table = pd.DataFrame(rows, changes.index, ["enzyme", "route", "cosubstrate"], "str")
        return changes.join(table.where(table != "").dropna(axis=1, how="all"))

    def _words(self, pair: Pair) -> tuple[str, str, str]:
        steps = [s for s in self.steps.get(pair, ()) if pair in self.minor or not s.cosubstrates]
        enzymes: dict[str, str] = {}
        for step in sorted(steps, key=lambda step: not is_listed(step.ec)):
            if step.catalyst:
                enzymes.setdefault(step.enzyme or step.catalyst, step.catalyst)
        route = steps[0].change if steps else ""
        return "; ".join(list(enzymes.values())[:_MOST_ENZYMES]), route, self.minor.get(pair, "")


def _is_short_chain(step: Step, identities: Mapping[str, Identity]) -> bool:
    """Short acylcarnitines come from amino acids, and not from one another as long ones do."""
    lipids = (identities[end].lipid for end in (step.substrate, step.product))
    return step.kind == "lipid step" and any(
        lipid and lipid.kind == "CAR" and lipid.total.carbons in (3, 5) for lipid in lipids
    )
