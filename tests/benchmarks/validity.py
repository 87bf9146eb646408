"""The figures of docs/validation/error-rates.md that need more than an experiment file.

Run: python tests/benchmarks/validity.py hard|compare|intervals|speed
     python tests/benchmarks/validity.py cohorts FOLDER   (a folder a cohort, with values.csv.gz)
"""

import sys
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

import nia
from nia.compare import Groups, rewiring
from nia.core.parallel import budget
from nia.infer import Direct, GeneNet, Samples, infer
from nia.preprocess import Auto
from nia.simulate import Measurement, graph_blueprint
from nia.simulate.gaussian import gaussian

HARD = [  # samples, features, shape, degree, troubles
    (300, 300, "tree", 3, {}),
    (120, 15, "tree", 3, {"visits": 4}),
    (100, 200, "tree", 3, {"dilution": 0.5}),
    (100, 50, "tree", 3, {"gaps": 0.3}),
    (100, 50, "tree", 3, {"detection_limit": 0.3, "undetected": "missing", "dilution": 0.5}),
    (100, 50, "chain", 3, {"gaps": 0.15}),
    (100, 50, "hubs", 3, {"gaps": 0.15}),
    (500, 50, "random", 6, {}),
    (100, 50, "random", 6, {}),
    (100, 1000, "tree", 3, {}),
    (20, 50, "tree", 3, {"dilution": 0.5}),
    (40, 20, "hubs", 3, {}),
    (100, 5, "chain", 3, {"dilution": 0.5}),
    (100, 10, "chain", 3, {"dilution": 0.5}),
    (100, 10, "tree", 3, {"closed": True}),
]
RATES = ["true_fdr", "recall", "noise_with_edges"]


def tables(n, p, shape="tree", degree=3, scale="raw"):
    return lambda seed: gaussian(graph_blueprint(p, shape, degree, seed), n, 0.9, seed, scale)


def hard():
    for n, p, shape, degree, troubles in HARD:
        draw, measurement = tables(n, p, shape, degree), Measurement(**troubles)
        found = nia.check_validity(draw, measurement=measurement).metrics
        yield n, p, shape, degree, troubles, *(round(found[rate], 3) for rate in RATES)
    for method, cutoff in [("direct", "stability"), ("consensus", "probable")]:
        found = nia.check_validity(tables(100, 30), method, cutoff=cutoff).metrics
        yield method, cutoff, *(round(found[rate], 3) for rate in RATES)


def cohorts(folder):
    for path in sorted(Path(folder).glob("[!d]*/values.csv.gz")):  # DREAM4 is simulated
        data = nia.read(path, metadata=path.with_name("samples.csv"))
        metrics = nia.check_validity(data, tables=100, prior="none").metrics
        yield path.parent.name, metrics["noise_with_edges"]


def compare():
    """Sixty samples against sixty, of 30 features."""

    def rewired(x, rng):
        return np.column_stack([rng.permuted(x[:, :3], axis=0), x[:, 3:]])

    changes = {
        "none": (lambda x, rng: x, {}),
        "8 levels": (lambda x, rng: x + (np.arange(30) < 8), {"dilution": 0.3}),
        "noise": (lambda x, rng: x + 0.3 * rng.normal(size=x.shape), {}),
        "dilution": (lambda x, rng: x + 0.6 * rng.normal(size=(len(x), 1)), {}),
        "none, four visits": (lambda x, rng: x, {"visits": 4}),
        "3 features cut off": (rewired, {}),
    }
    treated = np.arange(120) >= 60
    for name, (change, troubles) in changes.items():
        rejected = []
        for seed in range(200):
            data = Measurement(seed=seed, **troubles)(tables(120, 30, scale="log")(seed))
            values = data.values.copy()
            values[treated] = change(values.to_numpy()[treated], np.random.default_rng(seed))
            data = replace(data, values=values, samples=data.samples.assign(arm=treated))
            groups = Groups.of(Auto()(data.comparing("arm")), "arm")
            rejected.append(rewiring(groups, Direct(), 99, seed).p_value <= 0.05)
        yield name, np.mean(rejected)


def intervals():
    """How often a ranking's interval, from one pool, covers the mean difference over all pools."""
    everyone = gaussian(graph_blueprint(30), 500 * 100)
    for size in (50, 200):
        boards = []
        for seed in range(100):
            pool = everyone.take(np.arange(500) + 500 * seed)
            result = nia.benchmark(pool, ["genenet", "pearson"], n_samples=size, repetitions=30)
            ranking = result.tables["ranking"].query("metric == 'aupr'").set_index("nia")
            row = (
                ranking.loc["pearson"] if ranking.index[0] == "genenet" else ranking.loc["genenet"]
            )
            sign = 1 if ranking.index[0] == "genenet" else -1
            boards.append((sign * row["difference"], row["high"] - row["difference"]))
        difference, margin = np.transpose(boards)
        yield size, np.mean(np.abs(difference - difference.mean()) <= margin)


def speed():
    for n, p in [(77, 63), (300, 300), (1000, 250), (200, 3000), (50_000, 250)]:
        samples, seconds = Samples.of(tables(n, p, scale="log")(0)), {}
        for method in [Direct(), GeneNet()] * 3:
            start = time.perf_counter()
            with budget(1):
                infer(samples, method, p_values=True)
            seconds.setdefault(method.name, []).append(time.perf_counter() - start)
        best = pd.DataFrame(seconds).min()
        yield n, p, *best.round(4), round(best["genenet"] / best["direct"], 2)


if __name__ == "__main__":
    with threadpool_limits(1):
        for row in globals()[sys.argv[1]](*sys.argv[2:]):
            print(*row, flush=True)
