"""Whether modules hold together in halves of the samples.

Fitting the NIA and finding modules again would cost many runs. So a quick network stands in for
the NIA, and each member is asked which module it is tied to most.
"""

import numpy as np
from numpy.typing import NDArray
from scipy import linalg, sparse

from nia.core.arrays import Bools, Floats, Ints, standardise
from nia.core.seeds import stream
from nia.infer import Samples

STABLE = 0.6
_SHRINKAGE = 0.5
_WORK = 4e9  # multiplications for all halves together, roughly
_FEWEST_HALVES, _MOST_HALVES = 4, 20
_MOST_ROWS = 10_000


def stability(samples: Samples, adjacency: Bools, modules: Ints, seed: int) -> Floats:
    """For each module, the mean share of its members that a half's network ties to it most."""
    linked = np.flatnonzero(modules)
    adjacency, modules = adjacency[np.ix_(linked, linked)], modules[linked] - 1
    p, edges, size = len(linked), int(adjacency.sum()) // 2, min(samples.n // 2, _MOST_ROWS)
    if not p or size < 3:
        return np.full(len(set(modules)), np.nan)
    x = samples.x[:, linked].astype(np.float64, copy=False)
    whole = x[:: 1 + samples.n // _MOST_ROWS]
    partial = max(
        (True, False), key=lambda kind: adjacency[_network(whole, edges, kind).coords].sum()
    )
    work = p * p * (size + min(size, p) + 200)
    halves = int(np.clip(_WORK // work, _FEWEST_HALVES, _MOST_HALVES))
    membership = sparse.csr_array((np.ones(p), (np.arange(p), modules)))
    stayed = np.zeros(p)
    for half in range(halves):
        rows = samples.draw(size, stream(seed, "module stability", half))
        ties = (_network(x[rows], edges, partial) @ membership).toarray()
        stayed += (ties.argmax(axis=1) == modules) & ties.any(axis=1)
    return np.bincount(modules, stayed) / np.bincount(modules) / halves


def _network(x: Floats, edges: int, partial: bool) -> sparse.coo_array:
    """The strongest correlations, or shrunk partial correlations, as a symmetric matrix."""
    z = (standardise(x) / np.sqrt(len(x) - 1)).astype(np.float32)
    strength = _partial(z) if partial else z.T @ z
    np.abs(strength, out=strength)
    np.fill_diagonal(strength, 0)
    least = np.partition(strength, -2 * edges, axis=None)[-2 * edges]
    kept = np.flatnonzero(strength >= max(least, 1e-6))
    return sparse.coo_array((strength.take(kept), divmod(kept, len(strength))), strength.shape)


def _partial(z: NDArray[np.float32]) -> NDArray[np.float32]:
    """Up to their sign. A wide table inverts only samples x samples."""
    n, p = z.shape
    ridge = _SHRINKAGE / (1 - _SHRINKAGE) * np.eye(min(n, p), dtype=np.float32)
    if p <= n:
        precision = linalg.inv(z.T @ z + ridge)
        scale = precision.diagonal() ** -0.5
        return np.asarray(precision * scale * scale[:, None])
    half = linalg.solve_triangular(linalg.cholesky(z @ z.T + ridge, lower=True), z, lower=True)
    half /= np.sqrt(1 - (half**2).sum(axis=0))
    return np.asarray(half.T @ half)
