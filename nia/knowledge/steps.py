"""All the steps that are known between the features of a table."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product

from nia.core.network import Network
from nia.knowledge.identity import Identity
from nia.knowledge.reactions import Step, human_steps
from nia.knowledge.rules import glycan_steps, lipid_steps


@dataclass(frozen=True, eq=False)
class ReactionNetwork(Network):
    """A network that keeps the steps behind its edges. Several may join one pair."""

    steps: tuple[Step, ...] = ()
    automatic: bool = False  # nobody asked for it, so it yields to a network that was given


def known_steps(identities: Mapping[str, Identity]) -> list[Step]:
    """Human reactions, then lipid and glycan steps, with features as their ends."""
    features = defaultdict(list)
    for name, identity in identities.items():
        if identity.reactant:
            features[identity.reactant].append(name)
    return [
        *between_features(human_steps() if features else (), features),
        *lipid_steps({name: one.lipid for name, one in identities.items() if one.lipid}),
        *glycan_steps({name: one.glycan for name, one in identities.items() if one.glycan}),
    ]


def between_features(
    steps: Iterable[Step], features: Mapping[str, Sequence[str]]
) -> Iterator[Step]:
    """The steps whose two ends are measured. `features` lists those of each compound."""
    for step in steps:
        for a, b in product(features.get(step.substrate, ()), features.get(step.product, ())):
            ends = [(step.substrate, a), (step.product, b)]
            cosubstrates = tuple(name for key, name in ends if key in step.cosubstrates)
            if a != b:
                yield replace(step, substrate=a, product=b, cosubstrates=cosubstrates)
