"""The edges that replicate in the atlas, as a known network."""

from dataclasses import replace

import numpy as np
import pandas as pd

from nia.core.dataset import Dataset
from nia.core.errors import NotApplicable
from nia.core.messages import option
from nia.core.network import Network
from nia.core.notes import Note
from nia.knowledge.atlas.seen import Overlay


def from_atlas(data: Dataset, material: str | None = None) -> Network:
    """Its nodes are the features that two studies or more have measured."""
    overlay, names = Overlay.of(data, material), sorted(data.names)
    seen = overlay.notable()
    if not seen.replicates.any():
        raise NotApplicable(
            "The atlas has no replicated edge between these features. Name them as compounds, or "
            f"add ids with {option('dataset.annotations')}."
        )
    edges = np.column_stack([seen.a, seen.b])[seen.replicates]
    studies = (
        pd.DataFrame(overlay.places >= 0)
        .groupby(np.array([m.people for m in overlay.members]))
        .any()
    )
    covered = np.array(names, dtype=object)[studies.sum().to_numpy() >= 2]
    network = Network.from_indices(names, edges, "The atlas").restrict(covered)
    text = f"The atlas covers {len(covered):,} features, with {len(edges):,} replicated edges."
    method = (
        "The known network held the edges found in two or more other cohorts, and in a third of "
        "those that measured both ends."
    )
    return replace(network, notes=(Note(text, method=method),))
