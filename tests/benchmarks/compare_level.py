"""How often the permutation test rejects at 0.05, on simulated arachidonic acid cohorts.

Run: python tests/benchmarks/compare_level.py
"""

from dataclasses import replace

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from nia.compare import Groups, rewiring
from nia.core.seeds import stream
from nia.infer import CLR, GeneNet, Pearson
from nia.simulate import arachidonic_acid, time_course

SIZES, PERMUTATIONS = (60, 100), 99
METHODS = {"pearson": Pearson(), "genenet": GeneNet(), "clr_pearson": CLR(Pearson())}


def unchanged(x, rng):
    return x


def shifted(x, rng):
    """Each feature moves by a factor of its own, and by up to five standard deviations."""
    p = x.shape[1]
    return np.exp(rng.normal(size=p)) * (x + rng.uniform(0, 5, p) * x.std(axis=0))


def noisier(x, rng):
    return x * np.exp(0.1 * rng.normal(size=x.shape))


def rewired(x, rng):
    """One feature loses all its associations, and keeps its values."""
    feature = rng.integers(x.shape[1])
    x[:, feature] = rng.permutation(x[:, feature])
    return x


def rejections(pool, method, change, pairs):
    found = []
    for pair in range(pairs):
        rng = stream(0, change.__name__, pair)
        data = pool.take(rng.permutation(len(pool.values))[: sum(SIZES)])
        values = data.values.copy()
        values.iloc[SIZES[0] :] = change(values.to_numpy(copy=True)[SIZES[0] :], rng)
        labels = pd.DataFrame({"cohort": np.repeat(["a", "b"], SIZES)}, values.index)
        groups = Groups.of(replace(data, values=values, samples=labels), "cohort")
        test = rewiring(groups, method, PERMUTATIONS, pair)
        found.append((test.p_value <= 0.05, test.q.min() <= 0.05))
    return np.mean(found, axis=0)


if __name__ == "__main__":
    with threadpool_limits(1):
        pool = time_course(arachidonic_acid(), 4000)
        for name, method in METHODS.items():
            for change, pairs in (unchanged, 200), (shifted, 200), (noisier, 50), (rewired, 50):
                overall, any_edge = rejections(pool, method, change, pairs)
                print(f"{name}, {change.__name__}: global {overall:.1%}, any edge {any_edge:.1%}")
