"""Tell raw intensities from values that are already logged or standardised."""

from dataclasses import replace
from typing import Literal

import numpy as np

from nia.core.arrays import Floats
from nia.core.dataset import Dataset, Scale
from nia.core.notes import Note

LARGEST_LOG = 40  # 2^40 is 1e12, above any detector's range
_ENOUGH_ROWS = 2000
_DECISIVE = 2.0  # in log odds


def guess_scale(values: Floats) -> tuple[Scale, str, bool]:
    """The scale, the reason in words, and whether it is sure. The first test that holds decides."""
    values = values[:: 1 + len(values) // _ENOUGH_ROWS]
    x = values[:, np.fmax.reduce(values) > np.fmin.reduce(values)]
    if not x.size:
        return "raw", "no feature varies", True
    mean, spread = np.nanmean(x, axis=0), np.nanstd(x, axis=0, ddof=1)
    if np.median(abs(mean)) < 0.1 and np.median(abs(spread - 1)) < 0.1:
        return "standardised", "features have mean 0 and standard deviation 1", True
    observed = np.isfinite(x).sum()
    if (x < 0).sum() > 0.1 * observed:
        return "log", "over 10% of the values are negative", True
    if (x > LARGEST_LOG).sum() > 0.01 * observed:
        return "raw", f"over 1% of the values are above {LARGEST_LOG}", True
    if np.allclose(np.nansum(values, axis=1), 100, rtol=0.01):
        return "raw", "each sample sums to 100", True
    if not (x[np.isfinite(x)] % 1).any() and not (x < 0).any():
        return "raw", "all values are whole numbers", True
    if np.median(mean[mean >= np.quantile(mean, 0.75)]) < 1 and not (x < 0).any():
        return "raw", "even the highest features are below 1", True
    odds = _odds_of_raw(x, mean, spread)
    if odds > _DECISIVE:
        return "raw", "features vary in proportion to their level, or are skewed to the right", True
    if odds < -_DECISIVE:
        return (
            "log",
            f"values stay under {LARGEST_LOG} and lack the spread and skew of levels",
            True,
        )
    return (
        "log",
        f"the values stay under {LARGEST_LOG}, and their spread and skew fit either",
        False,
    )


def _odds_of_raw(x: Floats, mean: Floats, spread: Floats) -> float:
    """Log odds. A level's spread grows with its mean, and its skew is about three times its
    coefficient of variation. Logs have neither.
    """
    top = np.argsort(-mean)[: max(10, len(mean) // 2)]  # zeros skew low features on any scale
    top = top[mean[top] > 0]
    if not len(top):
        return -np.inf
    level, variation = np.log(mean[top]), np.median(spread[top] / mean[top])
    skew = np.median(np.nanmean(((x[:, top] - mean[top]) / spread[top]) ** 3, axis=0))
    odds = _favouring(min(2.2 * variation, 2), skew, 0.04 + 9 / len(x) / min(len(top), 10))
    if (reach := len(top) * level.var()) > 0:
        slope = (level - level.mean()) @ np.log(spread[top]) / reach
        scatter = max(0.1, float(np.var(np.log(spread[top]) - slope * level)))
        odds += _favouring(0.9, slope, 0.03 + scatter / reach)
    if variation < 0.25 and np.median(mean) > 3:  # as logged intensities are
        odds -= 5 if np.median(mean) > 8 and variation < 0.12 else 2.5
    return odds - 8 if (x < 0).mean() > 0.005 else odds


def _favouring(expected: float, found: float, variance: float) -> float:
    """The log likelihood ratio of a statistic's being `expected` rather than 0."""
    found = float(np.clip(found, 0, expected))
    return (found**2 - (found - expected) ** 2) / (2 * variance)


def with_scale(data: Dataset, scale: Scale | Literal["auto"]) -> Dataset:
    if scale != "auto":
        return replace(data, scale=scale)
    guess, reason, is_sure = guess_scale(data.values.to_numpy())
    other = "log" if guess == "raw" else "raw"
    text = f"The scale is taken to be {guess}, {'as' if is_sure else 'though'} {reason}."
    note = Note(f"{text} If it is not, set `dataset.scale={other}`.")
    return replace(data, scale=guess, scale_doubt="" if is_sure else reason).noting(note)
