"""The NIA for series: which feature now predicts which next."""

from dataclasses import dataclass

import numpy as np

from nia.core.arrays import Floats, standardise, to_matrix, to_pairs
from nia.core.errors import NotApplicable
from nia.core.messages import option
from nia.core.notes import Note
from nia.infer.association import infer
from nia.infer.direct import Direct
from nia.infer.method import Fit, Method
from nia.infer.samples import Samples
from nia.stats.discoveries import two_sided
from nia.stats.lags import Lags, deviations
from nia.stats.subjects import means_of
from nia.stats.timeline import Timeline

MOST_FEATURES = 5000  # each stands twice in one matrix, as it is now and as it is next
FEWEST_STEPS = 12  # beyond those that the subjects' levels and the shared course take
_FEWEST_SERIES = 8


@dataclass(frozen=True, eq=False, kw_only=True)
class LaggedFit(Fit):
    lags: Lags
    free: int  # the degrees of freedom of the steps


@dataclass(frozen=True)
class Lagged(Method):
    """Each source for each target one step on, given the target's past and its other sources.

    A pair takes the better of its two directions. It needs subjects who were sampled three times
    or more, or one long series.
    """

    name = "lagged"
    has_p_values = True
    needs_series = True

    @property
    def tolerates_repeats(self) -> bool:
        return False

    def check(self, n: int, p: int) -> None:
        if p > MOST_FEATURES:
            raise NotApplicable(
                f"Lags are sought among at most {MOST_FEATURES:,} features, and there are {p:,}. "
                f"Keep the most variable with {option('preprocess.max_features', MOST_FEATURES)}."
            )

    def fit(self, samples: Samples, rng: np.random.Generator) -> LaggedFit:
        if (timeline := samples.timeline) is None:
            raise NotApplicable(
                f"Lags need times. Name their column in {option('preprocess.time', 'COLUMN')}."
            )
        before = timeline.steps()[0]
        steps = len(before) - len(np.unique(timeline.series[before]))
        lost = max(samples.lost_df, timeline.course().shape[1])
        if (free := round(steps * (1 - lost / samples.n))) < FEWEST_STEPS:
            raise NotApplicable(
                f"Lags need subjects with three times or more in a row, and {FEWEST_STEPS} steps "
                f"beyond those that levels and the shared course take; there are {max(free, 0)}."
            )
        x = samples.in_series()
        lags = Lags.of(x, timeline, free)
        scores = _scores(x, timeline, lags, free)
        return LaggedFit(np.maximum(scores, scores.T), directed=scores, lags=lags, free=free)

    def p_values(self, fit: Fit, samples: Samples, rng: np.random.Generator) -> Floats:
        assert isinstance(fit, LaggedFit)
        p = two_sided(fit.lags.z)
        return to_pairs(2 * np.minimum(p, p.T)).clip(max=1)

    def describe(self) -> Note:
        return Note(
            method="Each feature was tested as a predictor of each other at the next time, given "
            "that one's own past and the further predictors that stepwise regression chose. The "
            "bias from subjects' means was corrected (Breitung et al. 2022), and a lag had to "
            "exceed what measurement noise or a path through a third feature would give.",
            citations=(
                "Breitung J, Kripfganz S, Hayakawa K (2022). Bias-corrected method of moments "
                "estimators for dynamic panel data models. Econometrics and Statistics 24:116-132. "
                "doi:10.1016/j.ecosta.2021.07.001",
            ),
        )


def _scores(x: Floats, timeline: Timeline, lags: Lags, free: int) -> Floats:
    """link x (1 + 0.4 tanh(lead / 2)) + max(|z| - 3, 0) / 2.

    Few steps of a pathway are slow enough to show as a lag, so the others are ranked by their link:
    the direct association among all rows, within series and between them. `lead` is the z-score
    by which the source's correlation with the target's next value exceeds the reverse.
    """
    moves = np.nan_to_num(deviations(x, timeline.series))
    parts = [(1.0, x), (0.5, moves), (0.3, means_of(x, timeline.series))]
    link = sum(share * _direct(rows) for share, rows in parts if len(rows) >= _FEWEST_SERIES)
    before, after = (standardise(moves[rows]) for rows in timeline.steps())
    ahead, together = (before.T @ rows / len(before) for rows in (after, before))
    lead = (ahead - ahead.T) * np.sqrt(free / (2 * (1.01 - together**2)))
    # A product rises with its substrate, so an opposed pair is less likely a step.
    scores = np.maximum(link, -0.2 * link) * (1 + 0.4 * np.tanh(lead / 2))
    return np.asarray(scores + (np.abs(lags.z) - 3).clip(0) / 2)


def _direct(x: Floats) -> Floats:
    x = np.nan_to_num(x - means_of(x, np.zeros(len(x), np.int64)))
    weight = infer(Samples(x, tuple(map(str, range(x.shape[1])))), Direct()).weight
    assert weight is not None
    return to_matrix(weight)
