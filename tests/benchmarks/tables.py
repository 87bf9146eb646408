"""Simulated tables like a lab's, for the timing scripts."""

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

SHAPES = [(77, 63), (1000, 250), (50_000, 250), (200, 3000)]


def table(n, p, gaps=0.02, seed=0):
    """Diluted intensities. Each feature but the first of a pathway follows an earlier one."""
    rng = np.random.default_rng(seed)
    z = rng.standard_normal((p, n))
    for j in range(p):
        if place := j % 25:
            z[j] = 0.6 * z[j - 1 - rng.integers(min(place, 4))] + 0.8 * z[j]
    logs = rng.normal(10, 1.5, p) + 0.5 * z.T + rng.normal(0, 0.3, (n, 1))
    x = np.exp(logs).round(2)
    x[rng.random((n, p)) < gaps] = np.nan
    values = pd.DataFrame(x, pd.Index([f"S{i}" for i in range(n)], name="sample"))
    values = values.add_prefix("feature_")
    return pd.concat(
        [pd.Series(np.resize(["a", "b"], n), values.index, name="arm"), values], axis=1
    )


def saved(path, n, p, **options):
    csv.write_csv(pa.Table.from_pandas(table(n, p, **options).reset_index()), path)
    return path
