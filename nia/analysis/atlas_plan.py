"""How many samples would find the known edges of some compounds, going by the atlas."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import special

from nia.core.arrays import Floats, n_pairs
from nia.core.dataset import Dataset
from nia.core.errors import NotApplicable
from nia.core.notes import Note
from nia.knowledge.atlas.seen import Overlay, Seen
from nia.stats.discoveries import LEVEL

SIZES = (10, 15, 20, 30, 40, 50, 70, 100, 150, 200, 300, 500, 700, 1000)
# z = gain x atanh(weight) x n^power, fitted to subsets of public cohorts. It grows more slowly than
# √n, as more samples also find more neighbours to allow for.
_GAIN, _POWER = 1.9, 0.35
_OTHER_EDGES = 1.0  # found for each known one, which loosen the cutoff too


def expected_recall(
    data: Dataset, material: str | None, sizes: Sequence[int]
) -> tuple[pd.DataFrame, pd.DataFrame, Note]:
    """The share of known edges that the default analysis finds at each size, and those edges."""
    overlay, names = Overlay.of(data, material), np.array(sorted(data.names), dtype=object)
    seen, matched = overlay.notable(), (overlay.places >= 0).any(axis=0)
    if not seen.replicates.any():
        raise NotApplicable(
            f"The atlas knows {matched.sum()} of the {len(names)} compounds in this material, and "
            "no replicated edge between them. List more, check their names, or name no material."
        )
    seen = overlay.at(seen.a[seen.replicates], seen.b[seen.replicates])
    chances = {n: _chances(seen, n, n_pairs(len(names))) for n in sizes}
    curve = pd.DataFrame({"n_samples": sizes, "recall": [one.mean() for one in chances.values()]})
    edges = pd.DataFrame({"source": names[seen.a], "target": names[seen.b]}).join(seen.table())
    found = pd.DataFrame(chances) >= 0.8
    edges["n_for_80_percent"] = found.idxmax(axis=1).where(found.any(axis=1))
    text = (
        f"The atlas knows {matched.sum():,} of the {len(names):,} compounds, with {len(edges):,} "
        f"edges that replicate in {material or 'any material'}."
    )
    text += "" if matched.all() else " The others are in unmatched.csv."
    method = "Sample size was planned from the weights of the replicated edges in public cohorts."
    edges = edges.sort_values("atlas_weight", key=abs, ascending=False, ignore_index=True)
    return curve, edges, Note(text, tuple(names[~matched]), method=method)


def _chances(seen: Seen, n: int, pairs: int) -> Floats:
    """Each edge's, averaged over the cohorts that the new one might be like."""
    z = _GAIN * np.arctanh(0.99 * seen.weights * np.sign(seen.weight)[seen.pair]) * n**_POWER
    chances = np.ones(len(seen.a))
    for _ in range(10):  # the cutoff of Benjamini and Hochberg follows the number of edges
        found = np.clip((1 + _OTHER_EDGES) * chances.sum(), 1, pairs)
        chances = seen.mean(special.ndtr(z + special.ndtri(LEVEL * found / pairs / 2)))
    return chances
