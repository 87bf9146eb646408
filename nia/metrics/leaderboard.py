"""Rank methods that were scored on the same repetitions."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from nia.core.arrays import Floats

LEVEL = 0.05


def error_factor(repetitions: Any, share: Any) -> Any:
    """From the standard deviation over subsets of one pool to the standard error of their mean.

    However many subsets are drawn, their mean keeps the luck of the pool. A subset's own luck
    stands to that as 1 - share to share (Nadeau and Bengio 2003). Whole pools give no estimate.
    """
    return np.sqrt(1 / repetitions + share / np.where(share < 1, 1 - share, np.nan))


def leaderboard(
    scores: pd.DataFrame, lower_is_better: bool = False, share: float = 0.0
) -> pd.DataFrame:
    """One row for each column of `scores` (repetitions x methods), best first.

    `difference` is to the best method, with its 95% paired t interval from `low` to `high`.
    Pairing cancels what a repetition's subset does to all methods alike. `p_value` is the paired
    t-test's, Holm-adjusted over the comparisons with the best; `tied` is where it exceeds 0.05.
    Only repetitions in which every method has a score count. `share` is the part of one pool
    that each repetition drew.
    """
    scores = scores.dropna(axis="columns", how="all").dropna()
    means = scores.mean().sort_values(ascending=lower_is_better, kind="stable")
    differences = scores[means.index].sub(scores[means.index[0]], axis="index")
    n, difference = len(scores), differences.mean()
    error = differences.std() * error_factor(n, share)
    margin = special.stdtrit(n - 1, 1 - LEVEL / 2) * error
    t = (difference.abs() / error).where(difference != 0, 0)
    p_value = np.append(np.nan, _holm(2 * special.stdtr(n - 1, -t.to_numpy()[1:])))
    return pd.DataFrame(
        {
            "rank": means.rank(method="min", ascending=lower_is_better).astype(int),
            "mean": means,
            "sd": scores.std()[means.index],
            "difference": difference,
            "low": difference - margin,
            "high": difference + margin,
            "p_value": p_value,
            "tied": ~(p_value <= LEVEL),
            "repetitions": n,
        }
    )


def _holm(p: Floats) -> Floats:
    order = np.argsort(p)
    adjusted = np.empty_like(p)
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return np.minimum(adjusted, 1)
