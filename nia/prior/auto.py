"""A prior from the features' own names."""

from collections import Counter
from dataclasses import replace

from nia.core.arrays import n_pairs
from nia.core.dataset import Dataset
from nia.core.messages import option
from nia.core.notes import Note
from nia.knowledge.identity import Identity
from nia.knowledge.names import ENOUGH
from nia.knowledge.reactions import human_steps
from nia.knowledge.recognise import recognise
from nia.knowledge.steps import ReactionNetwork, known_steps

_CITATIONS = {
    "known reaction": (
        "Li S et al. (2013). Predicting network activity from high throughput "
        "metabolomics. PLoS Computational Biology 9:e1003123. "
        "doi:10.1371/journal.pcbi.1003123"
    ),
    "lipid step": (
        "Kopczynski D, Hoffmann N, Peng B, Ahrends R (2020). Goslin: a grammar of "
        "succinct lipid nomenclature. Analytical Chemistry 92:10957-10960. "
        "doi:10.1021/acs.analchem.0c01690"
    ),
}
_SOURCES = {
    "known reaction": "the human reactions of mummichog (Li et al. 2013)",
    "lipid step": "single steps between lipids of Goslin's classes (Kopczynski et al. 2020)",
    "glycan step": "steps of one sugar between glycans",
}


def from_names(data: Dataset) -> ReactionNetwork | None:
    """Known human reactions, lipid steps and one-sugar steps; None if too few join the features."""
    identities = recognise(data)
    steps = known_steps(identities)
    reacting = set()
    if any(identity.reactant for identity in identities.values()):
        reacting = {end for step in human_steps() for end in (step.substrate, step.product)}
    covered = [name for name, one in identities.items() if _can_speak_of(one, reacting)]
    pairs = [(step.substrate, step.product) for step in steps]
    network = ReactionNetwork.from_pairs(pairs, covered, "The automatic prior")
    if not ENOUGH <= len(network.edges) < n_pairs(len(network.nodes)):
        return None
    first = {frozenset((step.substrate, step.product)): step for step in reversed(steps)}
    kinds = Counter(step.kind for step in first.values())
    recognised = sum(bool(identity.key) for identity in identities.values())
    outside = tuple(n for n, one in identities.items() if not _can_speak_of(one, reacting))
    text = (
        f"{recognised:,} of the {len(identities):,} features were recognised. The automatic prior "
        f"covers {len(covered):,}, with {len(network.edges):,} edges among them "
        f"({', '.join(f'{kind}s: {kinds[kind]:,}' for kind in _SOURCES if kinds[kind])})."
    )
    if kinds["known reaction"]:
        text += f" The reactions are human; {option('dataset.organism', 'other')} turns them off."
    if outside:
        text += f" The {len(outside):,} features outside it are left out of its overlap."
    note = Note(
        text,
        features=outside,
        method=f"The prior network held {' and '.join(_SOURCES[k] for k in _SOURCES if kinds[k])}.",
        citations=tuple(citation for kind, citation in _CITATIONS.items() if kinds[kind]),
    )
    return replace(network, steps=tuple(steps), automatic=True, notes=(note,))


def _can_speak_of(identity: Identity, reacting: set[str]) -> bool:
    """The reactions of a compound outside the human network are unknown, not absent."""
    return bool(identity.lipid or identity.glycan or identity.reactant in reacting)
