"""Reading and imputing simulated tables, beside pandas and scikit-learn.

Run: python tests/benchmarks/reading.py
"""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.impute import KNNImputer
from tables import SHAPES, table
from threadpoolctl import threadpool_limits
from timing import seconds

from nia.core.parallel import available_cores, budget
from nia.data import load_table
from nia.preprocess import impute_knn, log


def read(path, n, p):
    table(n, p).to_csv(path)
    for cores in sorted({1, available_cores()}):
        with budget(cores), pd.option_context("mode.max_threads", cores):
            turns = [
                [seconds(f, path, budget=0.4) for f in (load_table, pd.read_csv)] for _ in "abc"
            ]
        ours, theirs = np.min(turns, axis=0)
        times = f"{ours:.3f} s, pandas {theirs:.3f} s, ratio {theirs / ours:.2f}"
        print(f"{n} x {p} read on {cores}: {times}", flush=True)


def impute(n, p, peer=True):
    data = log(load_table(table(n, p)))
    with threadpool_limits(1), budget(1):
        ours = seconds(impute_knn, data)
        theirs = seconds(KNNImputer(n_neighbors=10).fit_transform, data.values) if peer else np.nan
    print(f"{n} x {p} impute: {ours:.2f} s, KNNImputer {theirs:.2f} s, ratio {theirs / ours:.2f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for shape in [*SHAPES, (1000, 2000)]:
            read(Path(folder) / "simulated.csv", *shape)
    impute(1000, 2000)
    impute(12_500, 250)
    impute(50_000, 250, peer=False)
