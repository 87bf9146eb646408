"""Reading and imputing simulated tables on one thread, beside pandas and scikit-learn.

Run: python tests/benchmarks/reading.py
"""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.impute import KNNImputer
from threadpoolctl import threadpool_limits
from timing import seconds

from nia.data import load_table
from nia.preprocess import impute_knn, log


def compare(path, n, p, impute=True):
    rng = np.random.default_rng(0)
    x = np.exp(rng.normal(10, 1, (n, p))).round(2)
    x[rng.random((n, p)) < 0.02] = np.nan
    pd.DataFrame(x).add_prefix("m").to_csv(path)
    ours, theirs = seconds(load_table, path), seconds(pd.read_csv, path)
    print(f"{n} x {p} read:   {ours:.2f} s, pandas {theirs:.2f} s, ratio {theirs / ours:.2f}")
    if not impute:
        return
    ours = seconds(impute_knn, log(load_table(path)))
    theirs = seconds(KNNImputer(n_neighbors=10).fit_transform, np.log(x))
    print(f"{n} x {p} impute: {ours:.2f} s, KNNImputer {theirs:.2f} s, ratio {theirs / ours:.2f}")


if __name__ == "__main__":
    with threadpool_limits(1), tempfile.TemporaryDirectory() as folder:
        for shape in [(300, 1000), (1000, 2000)]:
            compare(Path(folder) / "simulated.csv", *shape)
        compare(Path(folder) / "simulated.csv", 50_000, 250, impute=False)
