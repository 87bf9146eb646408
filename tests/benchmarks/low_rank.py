"""Does a sparse plus low-rank model keep the true edges? GGLasso (which this needs) beside nia.

Run: python tests/benchmarks/low_rank.py [COHORT_FOLDER ...]   (with none: simulated tables)
GGLasso's own eBIC (gamma 0.3) leaves the low-rank part out of the likelihood, so "full eBIC" puts
it in. "Best AUPR" picks the grid's point by the truth, and is only an upper bound.
"""

import contextlib
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from gglasso.helper.model_selection import single_grid_search
from runs import table
from threadpoolctl import threadpool_limits

import nia
from nia.cutoff import FDR
from nia.infer import Direct
from nia.metrics.pairwise import pairwise
from nia.preprocess import Auto
from nia.prior import read_network
from nia.study import Study

LAMBDAS, MUS = np.geomspace(0.5, 0.03, 8), np.array([8, 4, 2, 1, 0.5])
SHOWN = ["aupr", "fdr", "recall", "n_edges", "rank", "n_features"]


def compare(data, reference):
    for factors in None, 2, 5, 0:
        study = Study(Auto(factors=factors)(data), Direct(), FDR(), reference=reference)
        yield {"method": f"nia, factors={factors}", **study.run().metrics}
    s, n = np.corrcoef(study.samples.x.T), study.samples.n - study.samples.lost_df
    p, upper = len(s), np.triu_indices(len(s), 1)
    for name, latent in ("plain", False), ("latent", True):
        with contextlib.redirect_stdout(None):
            options = {"latent": latent, "mu_range": MUS, "tol": 1e-5, "rtol": 1e-4}
            _, sparse, low, stats = single_grid_search(s, LAMBDAS, n, **options)
        grid = []
        for at in np.ndindex(sparse.shape[:2]):
            theta, both, rank = sparse[at], sparse[at] - low[at], stats["RANK"][at]
            score = np.abs(theta / np.sqrt(np.outer(theta.diagonal(), theta.diagonal())))[upper]
            edges, loss = (score > 0).sum(), n * ((s * both).sum() - np.linalg.slogdet(both)[1])
            loss += (edges + rank * (p - (rank - 1) / 2)) * np.log(n) + 1.2 * edges * np.log(p)
            row = pairwise(score, score > 0, study.reference_labels).metrics
            row |= {"eBIC": stats["BIC"][0.3][at], "full eBIC": loss, "best AUPR": -row["aupr"]}
            grid.append(row | {"n_edges": edges, "rank": rank, "n_features": p})
        for rule in ["eBIC", "best AUPR"] + ["full eBIC"] * latent:
            yield {"method": f"{name}, {rule}", **pd.DataFrame(grid).nsmallest(1, rule).iloc[0]}


def show(name, cases):
    rows = pd.DataFrame(row for case in cases for row in compare(*case))
    means = rows.groupby("method", sort=False)[SHOWN].mean()
    print(f"\n{name}\n{means.round(3).to_string()}", flush=True)


if __name__ == "__main__":
    with threadpool_limits(1):
        for folder in map(Path, sys.argv[1:]):
            data = nia.read(folder / "values.csv.gz", metadata=folder / "samples.csv")
            show(folder.name, [(data, read_network(folder / "reference.csv"))])
        for hidden in () if sys.argv[1:] else (0, 2):
            tables = (table(seed, factors=hidden, noise=0.1) for seed in range(1000, 1010))
            show(f"{hidden} hidden factors", ((data, data.network) for data in tables))
