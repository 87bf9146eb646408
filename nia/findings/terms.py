"""The pathways and classes of the features, from annotations and from built-in knowledge."""

import re
from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from nia.core.dataset import Dataset
from nia.knowledge.identifiers import UNANNOTATED, plain
from nia.knowledge.identity import Identity
from nia.knowledge.lipids import Lipid
from nia.knowledge.reactions import COSUBSTRATES
from nia.metrics.confusion import Confusion
from nia.metrics.fisher import overlap
from nia.stats.discoveries import tested_q

PATHWAY, CLASS, CHAIN = "built-in pathway", "built-in class", "built-in chain"
_GROUPING = re.compile(
    r".*(pathway|class|category|family|ontology|subsystem|geneset|process|function|complex)"
    r"(s|es|name)?"
)
_SPELT_OUT = {
    "CAR": "Acylcarnitines",
    "FA": "Fatty acids",
    "SPB": "Sphingoid bases",
    "SPBP": "Sphingoid base phosphates",
}
_MOST_PATHWAYS = 4
_BROAD = re.compile(r"super.*|.*category")


def terms_of(data: Dataset, identities: Mapping[str, Identity]) -> pd.DataFrame:
    """The columns node, annotation and term, table, and compound, which features may share."""
    table = pd.DataFrame(
        [*_annotated(data.features), *_built_in(identities)],
        columns=["node", "annotation", "term"],
        dtype="str",
    )
    compounds = data.features.get("name_in_source", data.features.index.to_series())
    compounds = pd.Series(
        {n: one.reactant for n, one in identities.items() if one.reactant}, dtype="str"
    ).combine_first(compounds)
    table = table.assign(compound=table["node"].map(compounds)).drop_duplicates()
    table["table"] = "" if data.sources is None else table["node"].map(data.sources)
    return table.sort_values(["annotation", "node"], kind="stable", ignore_index=True)


def is_broad(annotation: str) -> bool:
    return bool(_BROAD.fullmatch(plain(annotation)))


def enrichment(modules: pd.Series, terms: pd.DataFrame) -> pd.DataFrame:
    """Each module against each term, by the hypergeometric test; rows with two members or more.

    The background is the measured compounds that have any term of the annotation. `share` is of
    all the module's members, annotated or not.
    """
    tables = []
    for annotation, rows in terms.assign(module=terms["node"].map(modules)).groupby("annotation"):
        inside = rows[rows["module"] > 0]
        sizes = rows.groupby("term")["compound"].nunique()
        drawn = inside.groupby("module")["compound"].nunique()
        pairs = pd.MultiIndex.from_product([drawn.index[drawn > 1], sizes.index[sizes > 1]])
        found = inside.groupby(["module", "term"])["compound"].nunique()
        table = found.reindex(pairs, fill_value=0).rename("n_members").reset_index()
        table = table.assign(annotation=annotation, n_measured=table["term"].map(sizes), p=1.0)
        some = table[table["n_members"] > 1]
        nodes = inside.groupby(["module", "term"])["node"].nunique().reindex(pairs, fill_value=0)
        table["share"] = nodes.to_numpy() / table["module"].map(modules.value_counts())
        if len(some):
            both = some["n_members"].to_numpy()
            in_module = some["module"].map(drawn).to_numpy() - both
            in_term = some["n_measured"].to_numpy() - both
            neither = rows["compound"].nunique() - both - in_module - in_term
            table.loc[some.index, "p"] = 10 ** -overlap(
                Confusion(both, in_module, in_term, neither)
            )
        tables += [table] if len(table) else []
    columns = ["module", "annotation", "term", "n_members", "n_measured", "share", "p", "q"]
    if not tables:
        return pd.DataFrame(columns=columns)
    table = pd.concat(tables)
    table = table.assign(q=tested_q(table["p"].to_numpy(np.float64)))[table["n_members"] > 1]
    return table[columns].sort_values(["module", "p"], kind="stable", ignore_index=True)


def _annotated(features: pd.DataFrame) -> Iterator[tuple[str, str, str]]:
    for header, column in features.items():
        if _GROUPING.fullmatch(plain(str(header))):
            for node, cell in column.dropna().items():
                for term in map(str.strip, re.split(r"[;|]", str(cell))):
                    if term.casefold() not in UNANNOTATED:
                        yield str(node), str(header), term


def _built_in(identities: Mapping[str, Identity]) -> Iterator[tuple[str, str, str]]:
    for node, identity in identities.items():
        if identity.reactant or identity.glycan:  # a lipid's pathway only repeats its class
            yield from ((node, PATHWAY, pathway) for pathway in _own_pathways(identity))
        if lipid := identity.lipid:
            yield node, CLASS, _SPELT_OUT.get(lipid.kind, lipid.kind)
            yield node, CHAIN, _chain_kind(lipid)
            for chain in lipid.chains:
                yield node, CHAIN, f"{chain.carbons}:{chain.bonds} chains"


def _own_pathways(identity: Identity) -> list[str]:
    """Glutamate takes part in dozens, but tells only of those that are named after it."""
    pathways = identity.pathways
    if identity.key not in COSUBSTRATES and len(pathways) <= _MOST_PATHWAYS:
        return pathways
    stem = max(re.findall("[a-z]+", identity.name.casefold()), key=len, default="")[:7]
    return [pathway for pathway in pathways if stem in pathway.casefold()]


def _chain_kind(lipid: Lipid) -> str:
    if lipid.ether:
        return "Ether lipids"
    if lipid.total.carbons % 2:
        return "Odd-chain lipids"
    return "Polyunsaturated lipids" if lipid.total.bonds > 3 else "Lipids of 0 to 3 double bonds"
