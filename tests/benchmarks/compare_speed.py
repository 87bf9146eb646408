"""The permutation test beside a NumPy loop, and glasso beside scikit-learn, on one thread.

Run: python tests/benchmarks/compare_speed.py
"""

import warnings

import numpy as np
from scipy import stats
from sklearn.covariance import graphical_lasso
from threadpoolctl import threadpool_limits
from timing import seconds

from nia.compare import Groups, rewiring
from nia.infer import CLR, GeneNet, Pearson, infer
from nia.infer.glasso import GraphicalLasso
from nia.simulate import arachidonic_acid, time_course


def numpy_loop(a, b, permutations=1000):
    """Pooled p-values of the studentised differences of Fisher's z."""
    z, rng = np.vstack([stats.zscore(a), stats.zscore(b)]), np.random.default_rng(0)
    upper = np.triu_indices(z.shape[1], 1)

    def difference(rows):
        first, second = np.corrcoef(rows[: len(a)].T), np.corrcoef(rows[len(a) :].T)
        return np.arctanh(first[upper]) - np.arctanh(second[upper])

    null = np.array([difference(rng.permutation(z)) for _ in range(permutations)])
    spread = null.std(axis=0)
    pooled = np.sort(np.abs(null / spread), axis=None)
    reached = len(pooled) - np.searchsorted(pooled, np.abs(difference(z) / spread))
    return (1 + reached) / (1 + len(pooled))


def permutations(groups):
    theirs = seconds(numpy_loop, *(part.x for part in groups.split()), budget=3)
    print(f"1,000 permutations of 200 + 200 x 83, NumPy loop: {theirs:.2f} s")
    for method in Pearson(), CLR(Pearson()), GeneNet():
        rewiring(groups, method, 1)
        ours = seconds(rewiring, groups, method, budget=3)
        print(f"  {type(method).__name__}: {ours:.2f} s, ratio {theirs / ours:.2f}")


def glasso(samples):
    infer(samples, GraphicalLasso())
    print(f"glasso with EBIC, 200 x 83: {seconds(infer, samples, GraphicalLasso()):.3f} s")
    for penalty in 0.3, 0.05:
        ours = seconds(infer, samples, GraphicalLasso(penalty=penalty))
        try:
            with warnings.catch_warnings(action="ignore"):
                theirs = seconds(graphical_lasso, np.corrcoef(samples.x.T), penalty)
            peer = f"scikit-learn {theirs:.3f} s, ratio {theirs / ours:.1f}"
        except FloatingPointError:
            peer = "scikit-learn fails"
        print(f"  penalty {penalty}: {ours:.3f} s, {peer}")


if __name__ == "__main__":
    with threadpool_limits(1):
        cohorts = time_course(arachidonic_acid(conditions={"a": [], "b": []}), 200)
        groups = Groups.of(cohorts, "condition")
        permutations(groups)
        glasso(groups.split()[0])
