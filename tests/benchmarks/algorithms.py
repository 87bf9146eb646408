"""Each tuned step beside its peer, on one thread and simulated arachidonic acid samples.

Run: python tests/benchmarks/algorithms.py [N P] [STEP ...]

A peer that would take minutes is timed on part of the work (some pairs, targets or trees) and
scaled up. Wider tables are independent copies of the model, side by side.
"""

import sys

import networkx as nx
import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestRegressor
from sklearn.feature_selection import mutual_info_regression
from threadpoolctl import threadpool_limits
from timing import peak_gigabytes, seconds

from nia.core.arrays import n_pairs, standardise
from nia.core.parallel import budget
from nia.infer import GENIE3, PCLRC, Kendall, MutualInformation, Pearson, Samples, infer
from nia.metrics import centralities
from runner.config.compose import compose
from runner.config.recipe import Recipe


def simulated(n, p):
    copies = -(-p // 83)
    (request,) = compose(["dataset=aa", f"simulator.n_samples={n * copies}"], [], multirun=False)
    values = Recipe(request.jobs[0].config).load().values.to_numpy()
    return Samples.of(pd.DataFrame(np.hstack(np.split(values, copies))[:, :p]))


def ours(samples, method):
    infer(samples.select(np.arange(samples.p) < 5), method.draft())  # compiles
    return seconds(infer, samples, method)


def scikit_learn_mi(x):
    """Each unordered pair once."""
    z, p = standardise(x), x.shape[1]
    others = z[:, 1 : 83 : 1 + len(z) // 10_000]
    return seconds(mutual_info_regression, others, z[:, 0]) * n_pairs(p) / others.shape[1]


def mi(samples):
    return ours(samples, MutualInformation()), scikit_learn_mi(samples.x)


def pclrc_mi(samples):
    """For one resample."""
    resamples = 1000 if samples.n * samples.p < 20_000 else 3
    method = PCLRC(MutualInformation(), resamples)
    infer(samples.select(np.arange(samples.p) < 5), method)  # a draft takes another kernel
    mine = ours(samples, method) / resamples
    return mine, scikit_learn_mi(samples.x[: int(0.75 * samples.n)])


def genie3(samples):
    z, targets = standardise(samples.x), np.linspace(0, samples.p - 1, 8).astype(int)
    trees = 1000 if samples.n * samples.p < 20_000 else 100
    forest = RandomForestRegressor(trees, max_features="sqrt")
    peer = np.mean([seconds(forest.fit, np.delete(z, j, 1), z[:, j], budget=0) for j in targets])
    return ours(samples, GENIE3(trees)) * 1000 / trees, peer * samples.p * 1000 / trees


def kendall(samples):
    part = pd.DataFrame(samples.x[:, : 83 : 1 + samples.n // 10_000])
    peer = seconds(part.corr, "kendall") * n_pairs(samples.p) / n_pairs(part.shape[1])
    return ours(samples, Kendall()), peer


def four_centralities(samples):
    """On a connected network with about as many edges as nodes, like the pathway."""
    graph = nx.random_labeled_tree(samples.p, seed=0)
    adjacency = nx.to_numpy_array(graph, dtype=bool)
    peers = [nx.degree_centrality, nx.betweenness_centrality, nx.closeness_centrality, nx.pagerank]
    centralities(adjacency)
    return seconds(centralities, adjacency), seconds(lambda: [peer(graph) for peer in peers])


def pclrc_pearson(samples):
    def plain_loop(x, resamples):
        (n, p), rng = x.shape, np.random.default_rng(0)
        upper, counts = np.triu_indices(p, 1), 0
        for _ in range(resamples):
            r = np.abs(np.corrcoef(x[rng.choice(n, int(0.75 * n), replace=False)].T))
            others = r[~np.eye(p, dtype=bool)].reshape(p, p - 1)
            z = np.maximum((r - others.mean(axis=1)) / others.std(axis=1, ddof=1), 0)
            score = np.sqrt(z**2 + z.T**2)[upper]
            counts += score >= np.quantile(score, 0.7)
        return counts / resamples

    return ours(samples, PCLRC(Pearson())), seconds(plain_loop, samples.x, 200) * 5


if __name__ == "__main__":
    n, p = [int(word) for word in sys.argv[1:] if word.isdigit()] or (200, 83)
    steps = [mi, pclrc_mi, genie3, kendall, four_centralities, pclrc_pearson]
    chosen = [step for step in steps if step.__name__ in sys.argv] or steps
    samples = simulated(n, p)
    print(f"n = {n}, p = {p}\n{'step':20}{'nia, s':>10}{'peer, s':>10}{'ratio':>8}")
    with threadpool_limits(1), budget(1):
        for step in chosen:
            mine, peer = step(samples)
            print(f"{step.__name__:20}{mine:10.3g}{peer:10.3g}{peer / mine:8.1f}", flush=True)
    print(f"Peak memory, peers included: {peak_gigabytes():.2f} GB")
