"""Which features form modules: those that rise and fall together, and that edges connect.

Single edges come and go with a few samples, and any merging that follows them does too. So the
groups come from short walks over correlations, which hardly move, and the edges then divide them.
"""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.cluster import hierarchy
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import squareform

from nia.core.arrays import Bools, Floats, Ints, standardise
from nia.stats.moments import products
from nia.stats.subsampling import some_of

_SMALLEST = 3  # two features are only an edge
_ENOUGH_ROWS = 5000
_NEIGHBOURS = 20
_CHANCE = 2.5  # standard errors; weaker ties would knit a small table of noise into one module
_ONE_SIDED = 0.1  # holds a module's weak members, whom no other counts among its closest
_STEPS = 3  # the ends of a pathway hardly correlate, but walks from them meet
_LEAST_OVERLAP = 0.2
_BLOCK = 64  # columns that stay in cache from step to step


def module_numbers(x: Floats, adjacency: Bools) -> Ints:
    """Each feature's module, numbered from the largest; 0 for none."""
    if len(adjacency) < _SMALLEST or not adjacency.any():
        return np.zeros(len(adjacency), np.int64)
    # Features without an edge take part, or gaining one edge would move the others.
    x = x[some_of(len(x), _ENOUGH_ROWS)]
    likeness = _likeness(x)
    overlaps = walk_overlaps(_ties(likeness, np.tanh(_CHANCE / np.sqrt(len(x)))))
    # Short walks cannot cross a module of hundreds, so an edge counts at least its correlation.
    np.maximum(overlaps, likeness, out=overlaps, where=adjacency)
    tree = hierarchy.linkage(1 - squareform(overlaps, checks=False).clip(max=1), "average")
    groups = hierarchy.fcluster(tree, 1 - _LEAST_OVERLAP, "distance")
    _, parts = connected_components(sparse.csr_array(adjacency & (groups == groups[:, None])))
    _, firsts, part, sizes = np.unique_all(parts)
    places = np.lexsort((firsts, -sizes)).argsort() + 1
    return np.where(sizes >= _SMALLEST, places, 0)[part]


def walk_overlaps(ties: sparse.csr_array) -> NDArray[np.float32]:
    """The cosines between rows of S^steps, where S = D^-1/2 ties D^-1/2 and D has the row sums."""
    scale = sparse.diags_array(ties.sum(axis=1) ** -0.5)
    step = (scale @ ties @ scale).astype(np.float32)
    # S is symmetric, so the products of those rows are S^(2 steps): no dense product is needed.
    overlaps = (step @ step).toarray()
    for start in range(0, len(overlaps), _BLOCK):
        block = overlaps[:, start : start + _BLOCK]
        for _ in range(2 * _STEPS - 2):
            block = step @ block
        overlaps[:, start : start + _BLOCK] = block
    lengths = np.sqrt(overlaps.diagonal())
    overlaps /= lengths
    overlaps /= lengths[:, None]
    return np.asarray(overlaps)


def _ties(likeness: NDArray[np.float32], least: float) -> sparse.csr_array:
    """Symmetric weights from each feature to those it correlates with most, beyond `least`."""
    # Weights fade to nothing at the first feature left out, so a change of rank moves little.
    # The floor is just under it, or many copies of one column would have no ties at all.
    first_out = -1 - min(_NEIGHBOURS, len(likeness) // 2)
    floors = 0.999 * np.array([np.partition(row, first_out)[first_out] for row in likeness])
    np.maximum(floors, least, out=floors)
    rows, columns = divmod(np.flatnonzero(likeness > floors[:, None]), len(likeness))
    excess = sparse.csr_array(
        (likeness[rows, columns] - floors[rows], (rows, columns)), likeness.shape
    )
    mutual, either = excess * excess.T, (excess**2 + excess.T**2) / 2
    ties = (1 - _ONE_SIDED) * mutual + _ONE_SIDED * either
    # A walk may also stay, as readily as it takes its best tie. A constant column only stays.
    return sparse.csr_array(ties + sparse.diags_array(ties.max(axis=1).toarray().ravel() + 1e-12))


def _likeness(x: Floats) -> NDArray[np.float32]:
    """Absolute correlations, and 0 on the diagonal."""
    correlations = products((standardise(x) / np.sqrt(len(x) - 1)).astype(np.float32))
    np.fill_diagonal(correlations, 0)
    return np.asarray(np.abs(correlations, out=correlations))
