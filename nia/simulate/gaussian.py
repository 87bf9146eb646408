"""Samples from a Gaussian graphical model, whose partial correlations are a given network."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd
from scipy import linalg

from nia.core.arrays import Floats
from nia.core.dataset import Dataset
from nia.core.errors import NotApplicable, listed, require
from nia.core.limits import check_features
from nia.core.messages import option
from nia.core.network import Network
from nia.core.notes import Note
from nia.core.seeds import stream
from nia.prior.files import read_network
from nia.prior.igg import igg_network
from nia.prior.match import folded
from nia.stats.moments import invert

_MOST_VALUES = 500_000_000  # 4 GB


@dataclass(frozen=True, eq=False)
class Blueprint:
    """A network to simulate, with annotations of its nodes."""

    network: Network
    features: pd.DataFrame = field(default_factory=pd.DataFrame)


def igg_blueprint() -> Blueprint:
    network = igg_network()
    subclass = {node: node.partition("_")[0] for node in network.nodes}
    return Blueprint(network, pd.DataFrame({"subclass": subclass}))


def load_blueprint(path: Path, sheet: str | None = None) -> Blueprint:
    network = read_network(path, sheet)
    spellings = Counter(map(folded, network.nodes))
    alike = [node for node in network.nodes if spellings[folded(node)] > 1]
    require(
        not alike,
        f"{path} has names that differ only in case or spacing: {listed(alike)}. Spell them alike "
        "if they are one node, or else rename one.",
    )
    return Blueprint(network)


def precision_matrix(network: Network, strength: float, rng: np.random.Generator) -> Floats:
    """I - strength x W, for edge weights in (0.5, 1) scaled by both ends' summed weights.

    The scaling bounds the eigenvalues of W by 1, so the matrix is positive definite for any
    network. An edge's partial correlation is about strength / sqrt(degree_i degree_j).
    """
    p = len(network.nodes)
    weights = np.zeros((p, p))
    weights[network.edges.min(axis=1), network.edges.max(axis=1)] = 1
    weights[weights > 0] = rng.uniform(0.5, 1, len(network.edges))
    weights += weights.T
    scale = 1 / np.sqrt(weights.sum(axis=0).clip(min=0.5))
    precision: Floats = np.eye(p) - strength * weights * np.outer(scale, scale)
    return precision


def gaussian(
    source: object,
    n_samples: int = 669,
    strength: float = 0.9,
    seed: int = 0,
    intensities: Literal["raw", "log"] | None = None,
) -> Dataset:
    """Log-scale samples on `source`, which is a Network or has one as `.network`.

    `intensities` gives each feature a level, and a log standard deviation from 0.2 to 0.6.
    """
    network = source if isinstance(source, Network) else getattr(source, "network", None)
    if network is None:
        raise NotApplicable(
            f"This dataset has no network to simulate. Use {option('simulator', 'none')}."
        )
    names = sorted(network.nodes)
    check_features(len(names))
    require(
        3 <= n_samples <= _MOST_VALUES // len(names),
        f"{option('simulator.n_samples')} must be from 3 to {_MOST_VALUES // len(names):,}, not "
        f"{n_samples}.",
    )
    require(
        0 <= strength < 1,
        f"{option('simulator.strength')} must be from 0 to below 1, not {strength}.",
    )
    precision = precision_matrix(network.restrict(names), strength, stream(seed, "weights"))
    noise = stream(seed, "gaussian").standard_normal((n_samples, len(names)))
    values = linalg.solve_triangular(linalg.cholesky(precision), noise.T).T
    if intensities:
        level, spread = stream(seed, "levels").uniform(
            [[8.0], [0.2]], [[14.0], [0.6]], (2, len(names))
        )
        values = level + spread * values / np.sqrt(invert(precision).diagonal())
        values = np.exp(values) if intensities == "raw" else values
    text = (
        f"{n_samples:,} samples were simulated from a Gaussian graphical model on {network.name} "
        f"({len(names):,} nodes, {len(network.edges):,} edges)."
    )
    return Dataset(
        pd.DataFrame(values, [f"sample_{i + 1}" for i in range(n_samples)], names),
        scale=intensities or "log",
        name=f"{network.name} (simulated)",
        features=source.features if isinstance(source, Blueprint) else pd.DataFrame(),
        simulated=True,
        unknown_base=intensities != "raw",
        network=network,
        notes=(Note(text, method=text),),
    )
