"""Do the q-values of `task=replicate` hold their level? docs/validation/real-cohorts.md.

python tests/benchmarks/replication.py [STUDIES]
"""

import sys

import numpy as np
import pandas as pd

import nia

# Samples in each cohort, and features.
DESIGNS = {
    "3 x 60, 30 features": ([60] * 3, 30),
    "10 x 40, 30 features": ([40] * 10, 30),
    "30, 100 and 400, 60 features": ([30, 100, 400], 60),
    "5 x 100, 150 features": ([100] * 5, 150),
    "4 x 200, 12 features": ([200] * 4, 12),
}


def study(sizes, p, rng):
    """Diluted intensities of one sparse Gaussian network, with 5% of them undetected."""
    truth = np.zeros((p, p), dtype=bool)
    truth[np.arange(1, p), rng.integers(np.arange(1, p))] = True
    weights = truth * rng.uniform(0.5, 1, (p, p)) * rng.choice([1, 1, 1, -1], (p, p))
    weights += weights.T
    covariance = np.linalg.inv(np.eye(p) - 0.9 * weights / np.linalg.eigvalsh(weights)[-1])
    tables = []
    for n in sizes:
        logs = 0.4 * rng.multivariate_normal(np.zeros(p), covariance, n) + rng.normal(9, 1, p)
        values = np.exp(logs + rng.normal(0, 0.3, (n, 1)))
        values[values < np.quantile(values, 0.05, axis=0)] = np.nan
        tables.append(pd.DataFrame(values).add_prefix("f"))
    return tables, {frozenset((f"f{i}", f"f{j}")) for i, j in np.argwhere(truth)}


def errors(sizes, p, seed):
    rng = np.random.default_rng(seed)
    tables, truth = study(sizes, p, rng)
    noise = [pd.DataFrame(rng.permuted(t, axis=0), columns=t.columns) for t in tables]

    def found(cohorts):
        edges = nia.replicate_network(cohorts, prior="none").edges
        true = [frozenset(pair) in truth for pair in edges[["source", "target"]].to_numpy()]
        return edges.assign(true=np.array(true, dtype=bool))

    edges, alone = found(tables), found([*noise[:-1], tables[-1]])
    return {
        "true FDR": (~edges["true"]).sum() / max(len(edges), 1),
        "recall": edges["true"].sum() / len(truth),
        "heterogeneous": (edges["heterogeneity_p"][edges["true"]] <= 0.05).mean(),
        "shuffled, any edge": len(found(noise)) > 0,
        "one real, any replicated": (alone["q_replicated"] <= 0.05).any(),
    }


if __name__ == "__main__":
    studies = int(sys.argv[1]) if len(sys.argv) > 1 else 60
    for name, (sizes, p) in DESIGNS.items():
        rows = pd.DataFrame([errors(sizes, p, seed) for seed in range(studies)])
        print(name, rows.mean().round(3).to_dict(), flush=True)
