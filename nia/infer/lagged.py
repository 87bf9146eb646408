"""The NIA for series: which feature now predicts which next."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from nia.core.arrays import Floats, to_pairs
from nia.core.errors import NotApplicable
from nia.core.messages import option
from nia.core.notes import Note
from nia.infer.method import Fit, Method
from nia.infer.samples import Samples
from nia.stats.lags import Lags

MOST_FEATURES = 5000  # each stands twice in one matrix, as it is now and as it is next
FEWEST_STEPS = 12  # beyond those that the subjects' levels and the shared course take


@dataclass(frozen=True, eq=False, kw_only=True)
class LaggedFit(Fit):
    lags: Lags
    free: int  # the degrees of freedom of the steps

    @property
    def p(self) -> Floats:
        """Sources x targets."""
        return np.asarray(2 * special.ndtr(-np.abs(self.lags.z)))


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
        lags = Lags.of(samples.in_series(), timeline, free)
        scores = _scores(lags)
        return LaggedFit(np.maximum(scores, scores.T), directed=scores, lags=lags, free=free)

    def p_values(self, fit: Fit, samples: Samples, rng: np.random.Generator) -> Floats:
        assert isinstance(fit, LaggedFit)
        return to_pairs(2 * np.minimum(fit.p, fit.p.T)).clip(max=1)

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


def _scores(lags: Lags) -> Floats:
    return np.abs(lags.z) + 0.1 * np.abs(lags.plain_z)
