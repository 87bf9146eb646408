"""The figures of docs/validation/runs.md that need no peer.

Run: python tests/benchmarks/runs.py simulated|marks|ordered
     python tests/benchmarks/runs.py noise FOLDER   (a folder a run, with values.csv.gz)
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

import nia
from nia.cutoff import FDR
from nia.infer import Direct
from nia.metrics.confusion import Confusion
from nia.preprocess import Auto, drop_controls
from nia.simulate import Measurement, graph_blueprint
from nia.simulate.gaussian import gaussian
from nia.study import Study

TROUBLES = {
    "clean": {"noise": 0.1},
    "drift": {"noise": 0.1, "drift": 0.3},
    "drift, 13 pools": {"noise": 0.1, "drift": 0.3, "pools": 13},
    "three hidden batches": {"noise": 0.1, "hidden_batches": 3},
    "the same, with drift and its order": {"noise": 0.1, "hidden_batches": 3, "drift": 0.1},
    "unequal dilution": {"noise": 0.1, "dilution": 0.5, "response": 0.3},
    "a quarter measured twice": {"noise": 0.1, "duplicates": 0.25},
    "families of four": {"noise": 0.1, "visits": 4},
    "two hidden factors": {"noise": 0.1, "factors": 2},
}


def table(seed, n=100, p=50, shape="tree", **troubles):
    data = gaussian(graph_blueprint(p, shape, 3, seed), n, 0.9, seed, "raw")
    data = Measurement(seed=seed, **troubles)(data)
    return replace(data, samples=data.samples.rename(columns={"subject": "family_id"}))


def errors(data, **options):
    """FDR and recall. Edges of dropped features count as missed."""
    study = Study(Auto(**options)(data), Direct(), FDR())
    counts = Confusion.of(study.run().selection.keep, data.network.labels(study.samples.names).edge)
    return float(counts.fdr), counts.tp / len(data.network.edges)


def uncleaned(data):
    """Without the pools, the run order and families, and with no search for hidden causes."""
    data = drop_controls(data)
    data = replace(data, samples=data.samples.filter(["batch"]))
    return errors(data, factors=0, ignore=("id",), keep_failed=True)


def simulated(tables=100, first=1000):
    for name, troubles in TROUBLES.items():
        drawn = (table(int(first) + k, **troubles) for k in range(int(tables)))
        found = [[*errors(data), *uncleaned(data)] for data in drawn]
        yield name, *np.mean(found, axis=0).round(3)


def marks(tables=50, first=1000):
    """The FDR of all edges and of the unmarked ones, and the share of true edges that is marked."""
    for n, p, shape, troubles in [
        (100, 50, "tree", {}),
        (100, 50, "tree", {"factors": 2}),
        (100, 5, "chain", {}),
        (100, 5, "chain", {"dilution": 0.5}),
        (100, 10, "chain", {}),
        (100, 10, "chain", {"dilution": 0.5}),
    ]:
        seeds = range(int(first), int(first) + int(tables))
        rows = [marked(table(seed, n, p, shape, **troubles)) for seed in seeds]
        yield p, shape, troubles, *np.mean(rows, axis=0).round(3)


def marked(data):
    edges = nia.infer_network(data, preprocess="auto", prior="none").edges
    true, plain = (
        edges["in_reference"].astype(bool),
        edges.reindex(columns=["caution"])["caution"].isna(),
    )
    shares = (~true, true | True), (~true & plain, plain), (true & ~plain, true)
    return [part.sum() / max(whole.sum(), 1) for part, whole in shares]


def ordered(tables=60, first=1000):
    """Controls are injected first. Six of 60 features are raised by half in the others, or none."""
    for drift, pools in (0, 0), (0.3, 0), (0.3, 13):
        for fold in 1, 1.5:
            rows = []
            for seed in range(int(first), int(first) + int(tables)):
                data = table(seed, p=60, noise=0.1, drift=drift or 1e-9, pools=pools)
                is_case = data.samples["injection_order"] > len(data.values) / 2
                is_case &= ~is_case.index.str.startswith("QC")
                values = data.values.copy()
                values.loc[is_case, list(data.names[:6])] *= fold
                data = replace(data, values=values, samples=data.samples.assign(state=is_case))
                tests = nia.infer_network(data, traits=["state"], preprocess="auto", prior="none")
                found = tests.tables["feature_traits"].query("q <= 0.05")["node"]
                true = found.isin(data.names[:6]).sum() if fold > 1 else 0
                rows.append(((len(found) - true) / max(len(found), 1), true / 6))
            yield drift, pools, fold, *np.mean(rows, axis=0).round(3)


def on_real_noise(folder, seed, p=40):
    """Three in four of a run's pools get simulated biology, and pass for samples."""
    run = nia.read(folder / "values.csv.gz", metadata=folder / "samples.csv")
    run = run.take((run.samples["type"] == "QC").to_numpy())
    base = 2 if folder.name in ("udn", "wehrens_1") else np.e
    noise = run.values.where(run.values > 0) if run.scale == "raw" else base**run.values
    noise = noise.loc[:, noise.notna().mean() > 0.95].sample(frac=1, axis=1, random_state=seed)
    noise, is_pool = noise.iloc[:, :p], np.arange(len(noise)) % 4 == seed % 4
    data = table(seed, len(noise), noise.shape[1])
    biology = np.where(is_pool[:, None], 1, data.values / data.values.median())
    samples = run.samples.filter(["batch", "order"]).assign(type=np.where(is_pool, "QC", "sample"))
    values = pd.DataFrame(noise.to_numpy() * biology, noise.index, data.names)
    return replace(data, values=values, samples=samples), data.take(~is_pool)


def noise(folder, tables=20, first=1000, names=""):
    for path in sorted(Path(folder).glob("*/values.csv.gz")):
        name, rows = path.parent.name, []
        if (names and name not in names) or name == "wehrens_3":  # which has 14 pools
            continue
        for seed in range(int(first), int(first) + int(tables)):
            data, clean = on_real_noise(path.parent, seed)
            rows.append([*errors(data), *uncleaned(data), errors(clean)[1], marked(data)[1]])
        yield name, *np.mean(rows, axis=0).round(2)


if __name__ == "__main__":
    with threadpool_limits(1):
        for row in globals()[sys.argv[1]](*sys.argv[2:]):
            print(*row, flush=True)
