"""Human-GEM, the genome-scale model of human metabolism (Robinson et al. 2020)."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import pandas as pd

from nia.core.dataset import Dataset
from nia.core.errors import require
from nia.core.messages import option
from nia.core.network import Network
from nia.core.notes import Note
from nia.data.cells import read_cells
from nia.data.download import Remote, local_or_fetched
from nia.knowledge.enzymes import enzyme_name
from nia.knowledge.identifiers import compound_ids
from nia.knowledge.reactions import Step, joined
from nia.knowledge.steps import ReactionNetwork, between_features
from nia.prior.match import match_links
from nia.prior.reactions import Aliases, aliases, links_by_alias

HUMAN_GEM = Remote(
    "Human-GEM-1.19.xlsx",
    "https://raw.githubusercontent.com/SysBioChalmers/Human-GEM/"
    "022ed5c2c971e27f739e149c4bbe1328de38337f/model/Human-GEM.xlsx",
    "sha256:080953d1004bd2e6478d333681050a1926a8551d80472014cce045c971cd15f4",
)
_MOST_GENES = 4
_CREDIT = Note(
    method="Known reactions were those of Human-GEM (Robinson et al. 2020).",
    citations=(
        "Robinson JL et al. (2020). An atlas of human metabolism. Science Signaling "
        "13:eaaz1482. doi:10.1126/scisignal.aaz1482",
    ),
)


def from_human_gem(
    data: Dataset,
    path: Path | None = None,
    widen: bool = False,
    download: Remote | None = HUMAN_GEM,
) -> Network:
    """Substrates and products in the model's workbook, with their enzymes and genes."""
    path = local_or_fetched(path, download)
    species = sheet(path, "METS", ["ID", "NAME", "MIRIAM"])
    keys: dict[str, str] = {}  # a KEGG id where there is one, by which co-substrates are known
    known_as: dict[str, Aliases] = defaultdict(frozenset)
    names: dict[str, str] = {}
    for identifier, name, links in species.itertuples(index=False):
        ids = compound_ids(links)
        key = keys[identifier] = next((i for i in ids if re.fullmatch(r"C\d{5}", i)), name)
        known_as[key] |= aliases([name, *ids])
        names.setdefault(key, name)
    steps = list(_steps(path, keys))
    model = Network.from_pairs([(step.substrate, step.product) for step in steps], name="Human-GEM")
    nodes = [names.get(key, key) for key in model.nodes]
    links = links_by_alias(nodes, [known_as[key] for key in model.nodes], data)
    found = match_links(replace(model, nodes=tuple(nodes), notes=(_CREDIT,)), data, links, widen)
    features = defaultdict(list)
    for node, feature in links:
        features[model.nodes[node]].append(data.names[feature])
    measured = tuple(between_features(steps, features))
    return ReactionNetwork(found.nodes, found.edges, found.name, found.notes, measured)


def _steps(path: Path, keys: dict[str, str]) -> Iterator[Step]:
    symbols = dict(sheet(path, "GENES", ["NAME", "SHORT NAME"]).itertuples(index=False))
    columns = ["ID", "EQUATION", "EC-NUMBER", "GENE ASSOCIATION", "SUBSYSTEM"]
    for identifier, equation, numbers, rule, pathway in sheet(path, "RXNS", columns).to_numpy():
        left, right = sides(equation, keys)
        ec = tuple(re.findall(r"\d+\.[\d.n-]+", numbers))
        genes = list(dict.fromkeys(symbols[g] for g in re.findall(r"\w+", rule) if g in symbols))
        shown = "/".join(genes[:_MOST_GENES]) + ("/…" if len(genes) > _MOST_GENES else "")
        step = Step(
            *("", ""),
            enzyme=", ".join(filter(None, [enzyme_name(ec), shown])),
            ec=ec,
            pathway=pathway,
            reaction=identifier,
            reversible="<=>" in equation,
        )
        for substrate, product, cosubstrates in joined(left, right):
            yield replace(step, substrate=substrate, product=product, cosubstrates=cosubstrates)


def sides(equation: str, keys: dict[str, str]) -> list[list[str]]:
    return [_side(side, keys) for side in re.split(r"<?=>", equation, maxsplit=1)]


def _side(text: str, keys: dict[str, str]) -> list[str]:
    """The compounds of "2 H+[c] + NAD+[c]"."""
    terms = [term.strip() for term in text.split(" + ") if term.strip()]
    return [keys.get(term) or keys.get(term.partition(" ")[2], term) for term in terms]


def sheet(path: Path, name: str, columns: list[str]) -> pd.DataFrame:
    cells = read_cells(path, name)
    table = cells.iloc[1:].set_axis(list(cells.iloc[0]), axis=1)
    require(
        set(columns) <= set(table.columns),
        f"{path} is not Human-GEM's workbook: its sheet {name} needs the columns "
        f"{', '.join(columns)}. For an SBML model, use {option('prior', 'reactions')}.",
    )
    return table[columns]
