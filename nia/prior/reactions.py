"""Networks that join each substrate of a reaction to each product, matched by compound id."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from nia.core.arrays import Ints
from nia.core.dataset import JOIN, Dataset
from nia.core.errors import NotApplicable, listed, require
from nia.core.network import Network
from nia.core.notes import Note
from nia.data.cells import read_cells
from nia.data.sbml import read_sbml
from nia.knowledge.identifiers import annotated_ids, compound_ids, plain
from nia.knowledge.reactions import LUMPED
from nia.knowledge.recognise import recognise
from nia.prior.files import read_network
from nia.prior.match import folded, links_by_compound, match_links

Aliases = frozenset[str]  # a compound's ids and case-folded names

CURRENCY = (
    *("H+", "C00080", "H2O", "C00001", "HMDB02111", "O2", "C00007", "HMDB01377"),
    *("CO2", "C00011", "HMDB01967", "HCO3-", "C00288", "NH3", "NH4+", "C00014", "C01342"),
    *("H2O2", "C00027", "HMDB03125", "Pi", "C00009", "PPi", "C00013", "HMDB00250"),
    *("ATP", "C00002", "HMDB00538", "ADP", "C00008", "HMDB01341", "AMP", "C00020", "HMDB00045"),
    *("GTP", "C00044", "GDP", "C00035", "HMDB01201", "UDP", "C00015", "HMDB00295"),
    *("NAD+", "NAD", "C00003", "HMDB00902", "NADH", "C00004", "HMDB01487"),
    *("NADP+", "NADP", "C00006", "HMDB00217", "NADPH", "C00005", "HMDB00221"),
    *("FAD", "C00016", "HMDB01248", "FADH2", "C01352", "HMDB01197", "CoA", "C00010", "HMDB01423"),
    *("SAM", "C00019", "HMDB01185", "SAH", "C00021", "HMDB00939"),
    *("PAPS", "C00053", "HMDB01134", "PAP", "C00054", "HMDB00061"),
)


def from_reactions(
    data: Dataset,
    path: Path | None,
    compounds: Path | None = None,
    currency: Sequence[str] | None = None,
    widen: bool = False,
) -> Network:
    """From a stoichiometric SBML model, or a table of pairs whose ends `compounds` may describe.

    A feature is a compound when they share an id or a name, or are recognised as the same.
    """
    if path is None:
        raise NotApplicable("It needs an SBML model or a table of pairs, as its option `path`.")
    left_out = aliases(CURRENCY if currency is None else currency)
    if {".xml", ".sbml"} & {suffix.lower() for suffix in Path(path).suffixes}:
        network, known_as = _from_sbml(Path(path), left_out)
    else:
        network = read_network(path)
        described = _described(compounds, network.nodes) if compounds else {}
        known_as = {node: described.get(folded(node), aliases([node])) for node in network.nodes}
    kept = [node for node in network.nodes if not known_as[node] & left_out]
    links = links_by_alias(kept, [known_as[node] for node in kept], data)
    text = f"{network.name}: {len(network.nodes) - len(kept)} currency metabolites were left out."
    network = replace(network.restrict(kept), notes=(*network.notes, Note(text)))
    return match_links(network, data, links, widen)


def links_by_alias(names: Sequence[str], known_as: Sequence[Aliases], data: Dataset) -> Ints:
    """(compound, feature) positions, for compounds with these names and aliases."""
    features = _feature_aliases(data)
    links = {
        (position, feature)
        for position, compound in enumerate(known_as)
        for alias in compound
        for feature in features.get(alias, ())
    }
    return links_by_compound(names, data, np.array(sorted(links), np.int64).reshape(-1, 2))


def aliases(texts: Iterable[str]) -> Aliases:
    """The ids in each text, or else the text as a name."""
    return frozenset(a for text in texts if text for a in compound_ids(text) or [folded(text)])


def _feature_aliases(data: Dataset) -> dict[str, list[int]]:
    features = defaultdict(list)
    annotated = zip(recognise(data).items(), annotated_ids(data.features), strict=True)
    for position, ((name, identity), ids) in enumerate(annotated):
        recognised = identity.compound.ids if identity.compound else []
        for alias in aliases(name.split(JOIN)).union(ids, recognised):
            features[alias].append(position)
    return features


def _described(path: Path, nodes: Sequence[str]) -> dict[str, Aliases]:
    """From a table with a column of `nodes`, and KEGG ids, HMDB ids or names in others."""
    cells = read_cells(path).map(folded)
    listing = cells.isin(set(map(folded, nodes))).sum().to_numpy()
    require(listing.any(), f"No column of {path} has the pairs' ids ({listed(nodes, 3)}).")
    key, rows = listing.argmax(), cells.to_numpy()
    names = [key, *(i for i, title in enumerate(rows[0]) if plain(title).endswith("name"))]
    return {row[key]: aliases(row[names]).union(compound_ids(" ".join(row))) for row in rows}


def _from_sbml(path: Path, currency: Aliases) -> tuple[Network, dict[str, Aliases]]:

    require(path.is_file(), f"There is no file {path}. Check the path.")
    document = read_sbml(path)
    model, problems = document.getModel(), map(document.getError, range(document.getNumErrors()))
    require(
        model is not None and not any(p.isXML() and not p.isWarning() for p in problems),
        f"{path} is truncated or not an SBML model.",
    )
    compound: dict[str, str] = {}  # the same in every compartment, so that transport cancels
    known_as: dict[str, Aliases] = defaultdict(frozenset)
    for species in model.species:
        name = re.sub(r"\s*\[\w+\]$", "", species.name.strip()) or species.id
        ids = compound_ids(
            f"{species.id} {species.getAnnotationString()}{species.getNotesString()}"
        )
        compound[species.id] = name
        known_as[name] |= aliases([name, species.id]).union(ids)
    pairs = []
    for reaction in model.reactions:
        left, right = (
            {compound[part.species] for part in side if part.species in compound}
            for side in (reaction.reactants, reaction.products)
        )
        if sum(not known_as[name] & currency for name in left ^ right) <= LUMPED:
            pairs += [(a, b) for a in sorted(left - right) for b in sorted(right - left)]
    return Network.from_pairs(pairs, known_as, path.name), known_as
