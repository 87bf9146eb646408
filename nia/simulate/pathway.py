"""The true network of a kinetic model, and what is left of a network when nodes go unmeasured."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from nia.core.network import Labels, Network, arrows

Arc = tuple[str, str]


@dataclass(frozen=True, eq=False)
class Pathway(Network):
    """A network that knows which way matter flows. A reversible step has an arc each way."""

    arcs: tuple[Arc, ...] = ()

    def labels(self, names: Sequence[str]) -> Labels:
        return replace(super().labels(names), arrows=arrows(self.arcs, names))


def pathway(arcs: Sequence[Arc], measured: Sequence[str], name: str) -> Pathway:
    """Join a measured species to each one that it becomes, directly or through unmeasured ones."""
    following = defaultdict(list)
    for source, target in arcs:
        following[source].append(target)
    visible = set(measured)
    joined: list[Arc] = []
    for source in measured:
        reached, seen = [source], {source}
        for node in reached:
            new = [target for target in dict.fromkeys(following[node]) if target not in seen]
            seen.update(new)
            joined += [(source, target) for target in new if target in visible]
            reached += [target for target in new if target not in visible]
    # A reversible step keeps the orientation in which it was written.
    written = {arc: i for i, arc in enumerate(dict.fromkeys(arcs))}
    joined.sort(key=lambda arc: written.get(arc, len(written)))
    return replace(Pathway.from_pairs(joined, measured, name), arcs=tuple(joined))


def bridge(network: Network, measured: Iterable[str]) -> Network:
    """The network among `measured`. Paths run both ways along edges that have no direction."""
    pairs = network.pairs()
    arcs = network.arcs if isinstance(network, Pathway) else pairs + [(b, a) for a, b in pairs]
    found = pathway(arcs, network.restrict(measured).nodes, network.name)
    return found if isinstance(network, Pathway) else Network(found.nodes, found.edges, found.name)
