"""How many samples a study needs: accuracy or stability against sample size."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import numpy as np
import pandas as pd

from nia.core.errors import NotApplicable
from nia.core.parallel import parallel_map
from nia.core.seeds import stream
from nia.metrics import pairwise
from nia.metrics.confusion import Confusion
from nia.study import Study

Goal = Literal[
    "stability", "aupr", "auroc", "mcc", "f1", "precision", "recall", "aupr_directed", "right_way"
]
_ROUND_SIZES = [5, 7] + [
    step * 10**power for power in range(4) for step in (10, 15, 20, 30, 50, 70)
]


def largest_size(study: Study, goal: Goal) -> int:
    """Stability takes two subsets that share no sample."""
    return study.samples.n // 2 if goal == "stability" else study.samples.n


def default_sizes(study: Study, goal: Goal, each: int = 1) -> list[int]:
    largest = largest_size(study, goal)
    return [size * each for size in _ROUND_SIZES if size * each < 0.9 * largest] + [largest]


def learning_curve(
    study: Study, goal: Goal, sizes: Sequence[int], repetitions: int = 20
) -> pd.DataFrame:
    """The goal's value in each repetition, at each of `sizes` at which the NIA applies.

    Stability is the correlation (MCC) between the edges of two independent subsets: about the
    share of edges that a second study of that size would find again, and 0 by chance.
    """
    pool = study.samples
    study = replace(study, metrics=() if goal == "stability" else (pairwise,))

    def measure(job: tuple[int, int]) -> float:
        size, repetition = job
        rng = stream(study.seed, "subset", repetition)  # so all NIAs see the same subsets
        rows = pool.draw(size, rng)
        first = study.run(pool.take(rows), *job)
        if goal != "stability":
            return first.metrics[goal]
        rest = pool.take(np.setdiff1d(np.arange(pool.n), rows))
        if rest.n < 3:
            raise NotApplicable("One subject holds nearly all samples, so none are independent.")
        second = study.run(rest.take(rest.draw(size, rng)), *job, "second")
        return float(Confusion.of(first.selection.keep, second.selection.keep).mcc)

    curve, refusal = [], NotApplicable("No sample size was given.")
    for size in sorted(set(sizes)):
        jobs = [(size, repetition) for repetition in range(repetitions)]
        try:
            values = list(parallel_map(measure, jobs, f"Subsets of {size}"))
        except NotApplicable as error:
            refusal = error
        else:
            curve += [(*job, value) for job, value in zip(jobs, values, strict=True)]
    if not curve:
        raise refusal
    return pd.DataFrame(curve, columns=["n_samples", "repetition", "value"])


def required_size(means: pd.Series, target: float) -> int | None:
    """The smallest size from which the mean stays at the target; `means` ascends by size."""
    stays = means[::-1].cummin()[::-1] >= target
    return int(stays.idxmax()) if stays.any() else None
