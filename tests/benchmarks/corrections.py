"""What each correction in `direct` and in the fit of dilution earns: error rates with and without.

Run: python tests/benchmarks/corrections.py [TABLES]   (200 by default; all are simulated)
"""

import sys
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import replace
from typing import NamedTuple
from unittest.mock import patch

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

import nia
from nia.infer import Direct, infer
from nia.metrics.pairwise import ranking
from nia.preprocess import Auto
from nia.simulate import Measurement, graph_blueprint
from nia.simulate.gaussian import gaussian
from nia.simulate.measurement import shuffled
from nia.stats.discoveries import discoveries


def tables(n, p, shape="tree", degree=3, **troubles):
    def draw(seed):
        data = gaussian(graph_blueprint(p, shape, degree, seed), n, 0.9, seed, "raw")
        return Measurement(seed=seed, **troubles)(data)

    return draw


def noise(n, p):
    return lambda seed: shuffled(tables(n, p)(seed), seed)


def with_factors(n, p, count, size, **troubles):
    """Weak causes that are not in the table, and that each move every feature."""

    def draw(seed):
        data, rng = tables(n, p, **troubles)(seed), np.random.default_rng(seed)
        hidden = rng.normal(size=(n, count)) @ rng.normal(0, size, (count, p))
        return replace(data, values=data.values * np.exp(hidden))

    return draw


def star(seed):
    x = np.random.default_rng(seed).normal(size=(200, 8))
    x[:, 1:] += x[:, :1]
    values = pd.DataFrame(x).add_prefix("f")
    spokes = nia.Network.from_pairs(("f0", name) for name in values.columns[1:])
    return nia.Dataset(values, "log", network=spokes)


def with_steady_feature(seed):
    data, rng = tables(100, 30)(seed), np.random.default_rng(seed)
    values = data.values.assign(steady=rng.lognormal(5, 0.01, 100))
    return replace(data, values=values * rng.lognormal(0, 0.5, (100, 1)))


class Correction(NamedTuple):
    target: str  # in nia
    switched_off: object
    draw: Callable
    earns: str  # the rate that it improves
    quick: int  # tables that show it


def _nothing(*_, **__):
    return None


def _plain_scale(alike, n):
    return 1 / np.sqrt(2 + 2 * np.minimum(1.0, alike))


DIRECT, DILUTION = "infer.direct", "preprocess.dilution"
CORRECTIONS = {
    "Joint scale": Correction(
        "stats.nodewise._joint_scale", _plain_scale, tables(100, 50), "false", 10
    ),
    "Entry margin": Correction(
        f"{DIRECT}.entry_threshold",
        lambda p: np.sqrt(2 * np.log(p)),
        with_factors(300, 100, 30, 0.03),
        "false",
        4,
    ),
    "Sure neighbours": Correction(
        f"{DIRECT}._given_sure_neighbours",
        lambda fit, sure, n: fit.z_scores(n),
        noise(30, 200),
        "false",
        12,
    ),
    "Bulk shift": Correction(
        f"{DIRECT}._bulk_shift", lambda bulk: 0.0, tables(500, 50, "random", 6), "false", 5
    ),
    "Bulk spread": Correction(
        f"{DIRECT}.bulk_spread", lambda bulk: 1.0, with_factors(300, 100, 30, 0.03), "false", 2
    ),
    "Normalising": Correction(
        f"{DIRECT}._discount_normalising", _nothing, tables(100, 10, closed=True), "false", 12
    ),
    "Second look": Correction(
        f"{DIRECT}._look_again", _nothing, tables(100, 50, gaps=0.3), "recall", 4
    ),
    "Small samples": Correction(f"{DIRECT}._SMALL_SAMPLE", 0, tables(20, 50), "false", 20),
    "Floor of ranks": Correction(f"{DIRECT}.order_floor", lambda n: 0, noise(8, 60), "false", 20),
    "Even rows": Correction(
        "infer.samples.evened", lambda z: z, tables(100, 50, tail_df=4), "false", 6
    ),
    "Own part": Correction(
        f"{DILUTION}._own_part", lambda *_: 0, tables(100, 20, dilution=0.3), "false", 4
    ),
    "Closed tables": Correction(
        "preprocess.auto.is_closed", lambda data: False, tables(100, 10, closed=True), "false", 4
    ),
    "Edge margin": Correction(f"{DILUTION}._EDGE_MARGIN", 0, with_steady_feature, "false", 10),
    "Clipping": Correction(
        f"{DILUTION}._OUTLYING", 1e9, tables(100, 30, dilution=0.5, outliers=0.02), "false", 12
    ),
    "Least gain": Correction(f"{DILUTION}._LEAST_GAIN", 0, tables(40, 20, "hubs"), "aupr", 20),
    "Dense rival": Correction(
        f"{DILUTION}._RIVAL_WEIGHT", 0, tables(100, 50, "random", 6), "aupr", 6
    ),
    "Root": Correction(f"{DILUTION}._is_root", lambda *_: False, star, "recall", 3),
    "Steady feature": Correction(f"{DILUTION}._SMALL_PANEL", 1000, with_steady_feature, "false", 4),
    "Dense panel": Correction(
        f"{DILUTION}._moves_as_one",
        lambda *_: False,
        with_factors(300, 25, 3, 0.25, dilution=1.0),
        "median_r",
        6,
    ),
}


def _scores(data):
    """In noise, any edge is false. `median_r` is the dilution that is left in the values."""
    cleaned = Auto()(data)
    found = infer(cleaned, Direct(), p_values=True)
    kept, true = discoveries(found.p_value, 0.05), data.network.labels(found.names).edge
    return {
        "false": (kept & ~true).sum() / max(kept.sum(), 1),
        "recall": (kept & true).sum() / max(true.sum(), 1),
        "aupr": ranking(found.score, true)["aupr"] if true.any() else 0,
        "median_r": np.median(np.corrcoef(cleaned.values.T)),
    }


def rates(correction, count, is_on):
    with nullcontext() if is_on else patch(f"nia.{correction.target}", correction.switched_off):
        return pd.DataFrame(_scores(correction.draw(seed)) for seed in range(count)).mean()


if __name__ == "__main__":
    count = int(sys.argv[1]) if sys.argv[1:] else 200
    with threadpool_limits(1):
        for name, correction in CORRECTIONS.items():
            on, off = (rates(correction, count, is_on) for is_on in (True, False))
            print(
                name,
                *(f"{on[rate]:.3f} {off[rate]:.3f}" for rate in on.index),
                sep=" | ",
                flush=True,
            )
