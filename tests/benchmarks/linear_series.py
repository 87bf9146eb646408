"""Simulated linear series whose three networks are known. Nothing here comes from the product."""

from dataclasses import dataclass

import numpy as np
import pandas as pd


def covariance(p, rng, share=0.5):
    """Of disjoint chains of three features, and its edges."""
    order, precision, edges = rng.permutation(p), np.eye(p), set()
    for start in range(0, int(share * p) - 2, 3):
        for a, b in (order[start : start + 2], order[start + 1 : start + 3]):
            precision[a, b] = precision[b, a] = rng.choice([-1, -1, 1]) * rng.uniform(0.3, 0.5)
            edges.add((min(a, b), max(a, b)))
    matrix = np.linalg.inv(precision)
    return matrix / np.sqrt(np.outer(matrix.diagonal(), matrix.diagonal())), edges


@dataclass
class Series:
    table: pd.DataFrame
    lagged: set
    within: set
    between: set


def linear_series(
    seed, subjects=20, times=15, p=40, lag=0.35, memory=(0.2, 0.6), noise=0.0, missed=0.0,
    gaps=0.0, course=0.0, levels=1.0, tails=0, uneven=False, lags=0.75, gains=0.0,
):  # fmt: skip
    """`noise` is a standard deviation, against 1 for each step's news. Intensities are raw."""
    rng = np.random.default_rng(seed)
    slopes = np.diag(rng.uniform(*memory, p))
    for _ in range(1000):
        if np.count_nonzero(slopes - np.diag(slopes.diagonal())) >= lags * p:
            break
        a, b = rng.choice(p, 2, replace=False)
        before, slopes[a, b] = slopes[a, b], lag * rng.choice([-1, 1])
        if p <= 100 and np.abs(np.linalg.eigvals(slopes)).max() > 0.92:
            slopes[a, b] = before
    (news, within), (between, joined) = covariance(p, rng), covariance(p, rng)
    waits = rng.choice([1, 1, 2, 3], times) if uneven else np.ones(times, int)
    root, state, rows = np.linalg.cholesky(news).T, np.zeros((subjects, p)), []
    for wait in [30, *waits[1:]]:
        for _ in range(wait):
            shocks = rng.standard_normal((subjects, p))
            if tails:
                shocks *= np.sqrt((tails - 2) / rng.chisquare(tails, (subjects, 1)))
            state = state @ slopes + shocks @ root
        rows.append(state)
    x = np.array(rows) + noise * rng.uniform(0.5, 1.5, p) * rng.standard_normal(
        (times, subjects, p)
    )
    x += levels * rng.standard_normal((subjects, p)) @ np.linalg.cholesky(between).T
    shared = course * np.sin(np.arange(times)[:, None, None] / 2 + np.arange(p) * bool(gains))
    shared = shared * rng.standard_normal(p)
    x += shared * (1 + gains * np.random.default_rng(seed).standard_normal((subjects, 1)))
    names = [f"f{j:03}" for j in range(p)]
    table = pd.DataFrame(np.exp(8 + 0.25 * x.reshape(-1, p)), columns=names)
    table = table.mask(rng.random(table.shape) < gaps)
    table.insert(0, "time", np.repeat(np.cumsum(waits), subjects))
    table.insert(0, "subject", [f"P{k}" for k in range(subjects)] * times)
    table = table[rng.random(len(table)) >= missed].sample(frac=1, random_state=seed)
    lagged = {(a, b) for a, b in np.argwhere(slopes) if a != b}
    named = ({(names[a], names[b]) for a, b in edges} for edges in (lagged, within, joined))
    return Series(table.set_axis([f"s{k}" for k in range(len(table))]), *named)
