"""Tell raw intensities from values that are already logged or standardised."""

from dataclasses import replace
from typing import Literal

import numpy as np

from nia.core.arrays import Floats
from nia.core.dataset import Dataset, Scale
from nia.core.notes import Note

LARGEST_LOG = 40  # 2^40 is 1e12, above any detector's range


def guess_scale(values: Floats) -> tuple[Scale, str]:
    """The scale, and the reason in words. The first test that holds decides."""
    x = values[:, np.fmax.reduce(values) > np.fmin.reduce(values)]
    if not x.size:
        return "raw", "no feature varies"
    mean, spread = np.nanmean(x, axis=0), np.nanstd(x, axis=0, ddof=1)
    if np.median(abs(mean)) < 0.1 and np.median(abs(spread - 1)) < 0.1:
        return "standardised", "features have mean 0 and standard deviation 1"
    observed = np.isfinite(x).sum()
    if (x < 0).sum() > 0.1 * observed:
        return "log", "over 10% of the values are negative"
    if (x > LARGEST_LOG).sum() > 0.01 * observed:
        return "raw", f"over 1% of the values are above {LARGEST_LOG}"
    if np.allclose(np.nansum(values, axis=1), 100, rtol=0.01):
        return "raw", "each sample sums to 100"
    top = mean >= np.quantile(mean, 0.75)  # low features are skewed by zeros on any scale
    if np.median(mean[top]) < 1:
        return "raw", "even the highest features are below 1"
    variation = np.median(spread[top] / mean[top])
    skew = np.median(np.nanmean(((x[:, top] - mean[top]) / spread[top]) ** 3, axis=0))
    if variation > 0.2 and skew > variation:  # a log-normal feature's skew is 3 times its variation
        return "raw", "features vary widely and are skewed to the right"
    return "log", f"values stay under {LARGEST_LOG} and lack the spread and skew of intensities"


def with_scale(data: Dataset, scale: Scale | Literal["auto"]) -> Dataset:
    if scale != "auto":
        return replace(data, scale=scale)
    guess, reason = guess_scale(data.values.to_numpy())
    other = "log" if guess == "raw" else "raw"
    text = (
        f"The scale is taken to be {guess}, as {reason}. If it is not, set `dataset.scale={other}`."
    )
    return replace(data, scale=guess).noting(Note(text))
