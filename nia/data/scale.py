"""Tell raw intensities from values that are already logged or standardised."""

from dataclasses import replace
from typing import Literal

import numpy as np

from nia.core.arrays import Floats, column_squares
from nia.core.dataset import Dataset, Scale
from nia.core.errors import require
from nia.core.messages import option
from nia.core.notes import Note
from nia.stats.subsampling import some_of

LogBase = Literal[2, "e", 10]
LARGEST_LOG = 40  # 2^40 is 1e12, above any detector's range
_ENOUGH_ROWS = 2000
_DECISIVE = 2.0  # in log odds


def guess_scale(values: Floats) -> tuple[Scale, str, bool]:
    """The scale, the reason in words, and whether it is sure. The first test that holds decides."""
    values = values[some_of(len(values), _ENOUGH_ROWS)]
    varying = np.fmax.reduce(values) > np.fmin.reduce(values)
    x = values if varying.all() else values[:, varying]
    if not x.size:
        return "raw", "no feature varies", True
    gaps = np.isnan(x)
    counts, centred = len(x) - np.count_nonzero(gaps, axis=0), np.where(gaps, 0, x)
    mean = centred.sum(axis=0) / counts
    centred -= mean
    centred[gaps] = 0
    spread = np.sqrt(column_squares(centred) / (counts - 1))
    if np.median(abs(mean)) < 0.1 and np.median(abs(spread - 1)) < 0.1:
        return "standardised", "features have mean 0 and standard deviation 1", True
    observed, negative = counts.sum(), np.count_nonzero(x < 0)
    if negative > 0.1 * observed:
        return "log", "over 10% of the values are negative", True
    if np.count_nonzero(x > LARGEST_LOG) > 0.01 * observed:
        return "raw", f"over 1% of the values are above {LARGEST_LOG}", True
    if np.allclose(np.nansum(values, axis=1), 100, rtol=0.01):
        return "raw", "each sample sums to 100", True
    if not negative and ((np.rint(x) == x) | gaps).all():
        return "raw", "all values are whole numbers", True
    if np.median(mean[mean >= np.quantile(mean, 0.75)]) < 1 and negative <= 0.02 * observed:
        return "raw", "even the highest features are below 1", True
    if not negative and np.mean((mean > 0.6) & (mean < 1.7)) > 0.8:
        return "raw", "features stay positive and near 1, as ratios do", True
    skews = np.einsum("ij,ij,ij->j", centred, centred, centred) / counts / spread**3
    odds = _odds_of_raw(len(x), mean, spread, skews) - (8 if negative > 0.005 * x.size else 0)
    if odds > _DECISIVE:
        return "raw", "features vary in proportion to their level, or are skewed to the right", True
    if odds < -_DECISIVE:
        return (
            "log",
            f"values stay under {LARGEST_LOG} and lack the spread and skew of levels",
            True,
        )
    # Logs that come near 0 mostly cross it, while small concentrations cannot.
    is_small = not negative and np.quantile(mean, 0.1) < 2 and np.median(mean) < 4
    return (
        "raw" if is_small else "log",
        f"the values stay under {LARGEST_LOG}, and their spread and skew fit either",
        False,
    )


def _odds_of_raw(n: int, mean: Floats, spread: Floats, skews: Floats) -> float:
    """Log odds. A level's spread grows with its mean, and its skew is about three times its
    coefficient of variation. Logs have neither.
    """
    top = np.argsort(-mean)[: max(10, len(mean) // 2)]  # zeros skew low features on any scale
    top = top[mean[top] > 0]
    if not len(top):
        return -np.inf
    level, variation = np.log(mean[top]), np.median(spread[top] / mean[top])
    skew = np.median(skews[top])
    odds = _favouring(min(2.2 * variation, 2), skew, 0.04 + 9 / n / min(len(top), 10))
    if (reach := len(top) * level.var()) > 0:
        slope = (level - level.mean()) @ np.log(spread[top]) / reach
        scatter = max(0.1, float(np.var(np.log(spread[top]) - slope * level)))
        odds += _favouring(0.9, slope, 0.03 + scatter / reach)
    if (
        variation < 0.25 and np.median(mean) > 3 and np.quantile(mean, 0.1) > 2
    ):  # as logged intensities are
        odds -= 5 if np.median(mean) > 8 and variation < 0.12 else 2.5
    return odds


def _favouring(expected: float, found: float, variance: float) -> float:
    """The log likelihood ratio of a statistic's being `expected` rather than 0."""
    found = float(np.clip(found, 0, expected))
    return (found**2 - (found - expected) ** 2) / (2 * variance)


def with_scale(data: Dataset, scale: Scale | Literal["auto"]) -> Dataset:
    data = _with_guess(data) if scale == "auto" else replace(data, scale=scale)
    return replace(data, unknown_base=data.scale == "log")


def _with_guess(data: Dataset) -> Dataset:
    guess, reason, is_sure = guess_scale(data.values.to_numpy())
    other = "log" if guess == "raw" else "raw"
    text = f"The scale is taken to be {guess}, {'as' if is_sure else 'though'} {reason}."
    note = Note(f"{text} If it is not, set {option('dataset.scale', other)}.")
    return replace(data, scale=guess, scale_doubt="" if is_sure else reason).noting(note)


def from_logs(data: Dataset, base: LogBase) -> Dataset:
    """The amounts themselves, so that CVs and fold changes are right whatever the base."""
    amounts = np.power(np.e if base == "e" else float(base), data.values.clip(upper=300))
    require(
        not (amounts > 2.0 ** (2 * LARGEST_LOG)).any(axis=None),
        f"These values are too large for logs to base {base}. Unset {option('dataset.log_base')}.",
    )
    note = Note(f"The values are logs to base {base}, and were turned back into amounts.")
    return replace(data, values=amounts, scale="raw").noting(note)
