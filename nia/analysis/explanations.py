"""What biochemistry says of a network's edges, beside what it says of other pairs."""

import numpy as np
import pandas as pd
from scipy import special

from nia.core.dataset import Dataset
from nia.core.seeds import stream
from nia.knowledge.explain import NOT_KNOWN, explain
from nia.knowledge.identifiers import annotated_pathways
from nia.knowledge.identity import Identity
from nia.knowledge.steps import ReactionNetwork, known_steps
from nia.study import Study

_DRAWS = 2000


def explained(
    edges: pd.DataFrame, study: Study, identities: dict[str, Identity]
) -> dict[str, pd.DataFrame]:
    """`edges` with their explanations, and a count of each kind, if any feature is known."""
    if edges.empty or not any(x.key or x.gene or x.mass > 0 for x in identities.values()):
        return {"edges": edges}
    steps = known_steps(identities)
    for network in (study.reference, study.prior):
        if isinstance(network, ReactionNetwork) and not network.automatic:
            steps = [*network.steps, *steps]
    pairs = pd.concat([edges[["source", "target"]], _rewired(edges, study)], ignore_index=True)
    found = explain(pairs, identities, steps, annotated_pathways(study.data.features))
    tables = {"edges": edges.join(found[: len(edges)].set_axis(edges.index))}
    if not study.method.uses_identities:
        kinds = found["explanation"]
        tables["explanations"] = _counted(kinds[: len(edges)], kinds[len(edges) :])
    return tables


def _rewired(edges: pd.DataFrame, study: Study) -> pd.DataFrame:
    """Random pairs of the edges' ends, as well-known features may also have more edges."""
    ends = edges[["source", "target"]].to_numpy().ravel()
    pairs = ends[stream(study.seed, "rewired").integers(len(ends), size=(_DRAWS, 2))]
    return pd.DataFrame(pairs[pairs[:, 0] != pairs[:, 1]], columns=["source", "target"])


def _counted(kinds: pd.Series, by_chance: pd.Series) -> pd.DataFrame:
    """The first row is of all known relations together."""
    rows = []
    for name, members in [("any known", {*kinds, *by_chance} - NOT_KNOWN)] + [
        (kind, {kind}) for kind in kinds.value_counts().index
    ]:
        count, chance = kinds.isin(members).sum(), by_chance.isin(members).mean()
        # The draws are few beside a large network, so their error counts too.
        size = 1 / (1 / len(kinds) + 1 / len(by_chance))
        gap = np.arcsin(np.sqrt(count / len(kinds))) - np.arcsin(np.sqrt(chance))
        exact = special.bdtrc(count - 1, len(kinds), max(chance, 1 / len(by_chance)))
        p = max(exact, special.ndtr(-2 * gap * np.sqrt(size)))
        rows.append((name, count, count / len(kinds), chance, p))
    return pd.DataFrame(rows, columns=["explanation", "n_edges", "share", "chance", "p"])


def between_tables(edges: pd.DataFrame, data: Dataset) -> dict[str, pd.DataFrame]:
    """`cross_edges`, if tables were joined: those whose ends lie in different ones."""
    if data.sources is None:
        return {}
    ends = {f"{end}_table": edges[end].map(data.sources) for end in ("source", "target")}
    table = (
        edges[["source", "target"]].assign(**ends).join(edges.drop(columns=["source", "target"]))
    )
    return {"cross_edges": table.query("source_table != target_table").reset_index(drop=True)}
