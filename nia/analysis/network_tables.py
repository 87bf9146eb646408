"""An inferred network as edge and node tables."""

import networkx as nx
import numpy as np
import pandas as pd

from nia.analysis.explanations import between_tables, explained
from nia.core.arrays import Array, Ints, pair_ends, to_matrix
from nia.core.network import Network
from nia.data.impersonal import publishable
from nia.findings.cautions import cautions
from nia.findings.linkage import module_numbers
from nia.findings.novelty import novelty, with_atlas
from nia.findings.two_levels import TwoLevels
from nia.infer import Association, Samples
from nia.knowledge.identity import Identity, identity_table
from nia.knowledge.recognise import recognise
from nia.metrics import centralities
from nia.stats.discoveries import q_values
from nia.study import Outcome, Study

DENSE = 200_000  # edges, beyond which modules and shortest paths take minutes and say little


def network_tables(study: Study, outcome: Outcome) -> dict[str, pd.DataFrame]:
    score = outcome.association.score
    flat = np.ptp(score) <= 1e-12 * np.abs(score).max()  # equal but for rounding
    counts, bounds = np.histogram(np.full_like(score, score[0]) if flat else score, bins=60)
    # A model's species are not the body's, whatever they are called.
    identities = {} if study.data.simulated else recognise(study.data)
    edges = edge_table(study, outcome)
    if study.data.quality and (doubts := cautions(edges, study.samples, study.data)).notna().any():
        edges["caution"] = doubts
    levels = TwoLevels.of(Samples.of(study.data)) if study.data.design.subject else None
    tables = explained(levels.marked(edges) if levels else edges, study, identities)
    tables |= {"opposed_pairs": levels.opposed_pairs()} if levels else {}
    if (overlay := study.samples.overlay()).members:
        tables["edges"] = with_atlas(tables["edges"], study.samples, overlay)
        tables |= novelty(tables["edges"], study.samples, overlay) if study.samples.n else {}
    tables["edges"] = _pointed(tables["edges"], outcome.association)
    tables |= between_tables(tables["edges"], study.data) | {
        "nodes": identified(node_table(study, outcome), identities),
        "score_distribution": pd.DataFrame(
            {"score": (bounds[:-1] + bounds[1:]) / 2, "pairs": counts}
        ),
    }
    if study.reference:
        tables["reference_edges"] = known_edges(study.reference.restrict(study.samples.names))
    return tables | outcome.selection.tables


def _pointed(edges: pd.DataFrame, association: Association) -> pd.DataFrame:
    """From `source` to `target`, if the NIA tells which way. A tie keeps the order of the names."""
    if (scores := association.directed) is None:
        return edges
    a, b = (pd.Index(association.names).get_indexer(edges[end]) for end in ("source", "target"))
    is_turned = scores[b, a] > scores[a, b]
    return edges.assign(
        source=edges["source"].mask(is_turned, edges["target"]),
        target=edges["target"].mask(is_turned, edges["source"]),
        directed=True,
        reverse_score=np.minimum(scores[a, b], scores[b, a]),
    )


def known_edges(network: Network) -> pd.DataFrame:
    return pd.DataFrame(network.pairs(), columns=["source", "target"])


def edge_table(study: Study, outcome: Outcome) -> pd.DataFrame:
    """The selected edges, best first."""
    association = outcome.association
    kept, table = association.best_first(outcome.selection.keep)
    if association.weight is not None:
        table["weight"] = association.weight[kept]
    if association.p_value is not None:
        table["p"], table["q"] = association.p_value[kept], q_values(association.p_value, kept)
    for name, values in outcome.selection.columns.items():
        table[name] = values[kept]
    for name, labels in [
        ("in_prior", study.prior_labels),
        ("in_reference", study.reference_labels),
    ]:
        if labels:  # empty where the network cannot speak of the pair
            table[name] = pd.arrays.BooleanArray(labels.edge[kept], ~labels.known[kept])
    return table


def node_table(study: Study, outcome: Outcome) -> pd.DataFrame:
    """Every feature with its centralities, module, errors against the reference and annotations."""
    names, keep = list(outcome.association.names), outcome.selection.keep
    adjacency = to_matrix(keep)
    columns: dict[str, Array] = {"n_edges": adjacency.sum(axis=1)}
    if sparse := bool(keep.sum() <= DENSE):
        x = study.samples.x
        columns["module"] = module_numbers(x, adjacency) if len(x) else _pooled_modules(outcome)
    table = pd.DataFrame(
        {"node": names} | columns | centralities(adjacency, sparse) | outcome.nodes
    )
    return table.join(publishable(study.data), on="node", suffixes=("", "_annotation"))


def _pooled_modules(outcome: Outcome) -> Ints:
    """Louvain communities, from the largest: pooled cohorts have no one table to correlate."""
    module = np.zeros(len(outcome.association.names), np.int64)
    ends = pair_ends(np.flatnonzero(outcome.selection.keep), len(module))
    graph = nx.Graph(np.column_stack(ends).tolist())
    communities = nx.community.louvain_communities(graph, seed=0)
    for number, members in enumerate(sorted(communities, key=lambda c: (-len(c), min(c))), 1):
        module[list(members)] = number
    return module


def identified(nodes: pd.DataFrame, identities: dict[str, Identity]) -> pd.DataFrame:
    """With what each feature was recognised as. The user's own columns keep their names."""
    if not any(identity.matched_by for identity in identities.values()):
        return nodes
    for header, column in identity_table(identities).items():
        while header in nodes:
            header += "_recognised"
        nodes = nodes.assign(**{header: nodes["node"].map(column)})
    return nodes
