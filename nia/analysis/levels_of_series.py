"""A study of repeated samples as three: of lags, within subjects, and between them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import special

from nia.core.arrays import Bools, Floats, Ints, to_pairs
from nia.core.dataset import Dataset
from nia.core.design import Design
from nia.core.errors import NotApplicable
from nia.core.seeds import stream
from nia.cutoff import FDR
from nia.cutoff.statistical import Significant
from nia.infer import Lagged, Samples
from nia.infer.lagged import LaggedFit
from nia.stats.lags import deviations, spread_out
from nia.stats.moments import cosine
from nia.stats.nodewise import z_score
from nia.stats.persistence import Persistence
from nia.stats.subjects import means_of, spent_between, variance_components
from nia.study import Outcome, Study


@dataclass(frozen=True, eq=False)
class Split:
    study: Study
    samples: Samples  # in logs, and adjusted for the design
    fit: LaggedFit | None
    why_no_lags: str = ""

    @classmethod
    def of(cls, study: Study, samples: Samples) -> "Split":
        try:
            Lagged().check(samples.n, samples.p)
            return cls(study, samples, Lagged().fit(samples, stream(study.seed, "lags")))
        except NotApplicable as reason:
            return cls(study, samples, None, reason.message)

    @cached_property
    def subjects(self) -> Ints:
        if self.samples.subjects is None:
            return np.zeros(self.samples.n, np.int64)
        return np.unique(self.samples.subjects, return_inverse=True)[1]

    @cached_property
    def x(self) -> Floats:
        return self.samples.in_series()

    @property
    def rule_for_lags(self) -> Significant:
        return self.study.cutoff if isinstance(self.study.cutoff, Significant) else FDR()

    def lagged(self) -> Bools:
        """Sources x targets."""
        assert self.fit is not None
        keep = ~np.eye(self.samples.p, dtype=bool)
        keep[keep] = self.rule_for_lags.passing(self.fit.p[keep])
        return keep

    @cached_property
    def within(self) -> Study:
        """Of what the past does not predict; without lags, of the deviations from each mean."""
        if self.fit:
            x, rows, free = self.fit.lags.rest, self.fit.lags.rows, self.fit.free
        else:
            rows = np.flatnonzero(np.bincount(self.subjects)[self.subjects] > 1)
            x = np.nan_to_num(deviations(self.x, self.subjects))[rows]
            free = len(rows) - len(np.unique(self.subjects[rows]))
            free = round(free * (1 - self.samples.lost_df / self.samples.n))
        data = self.study.data.take(rows)
        return self._of(data, pd.DataFrame(x, data.values.index), free)

    @cached_property
    def between(self) -> Study:
        means, data = pd.DataFrame(means_of(self.x, self.subjects)), self.study.data
        spent = spent_between(self.samples.removed, self.subjects)
        first = data.take(np.unique(self.subjects, return_index=True)[1])
        means = means.fillna(means.mean()).set_axis(first.values.index)
        return self._of(replace(first, imputed=None), means, len(means) - 1 - spent)

    def run_between(self) -> Outcome:
        """A mean of few samples still holds what happens within a subject, which is taken off."""
        study = self.between
        evidence = study.evidence(p_values=study.method.has_p_values)
        found = evidence.association
        if found.p_value is not None:
            leaked = z_score(to_pairs(self._leak()), study.samples.n - study.samples.lost_df - 2)
            leaked = np.abs(leaked) if found.weight is None else np.sign(found.weight) * leaked
            z = -special.ndtri(found.p_value / 2) - leaked.clip(0)
            p = np.where(leaked > 0, 2 * special.ndtr(-z.clip(0)), found.p_value)
            evidence = replace(evidence, association=replace(found, p_value=p))
        return study.outcome(evidence)

    def _leak(self) -> Floats:
        """The correlations of the subjects' means if subjects did not differ in common."""
        x, constant = self.x - np.nanmean(self.x, axis=0), 1.0 * ~np.isnan(self.x)
        moves = np.nan_to_num(deviations(x, self.subjects))
        if (timeline := self.samples.timeline) is not None:
            x, constant = Persistence.of(x, timeline).whitened(x, timeline)
        if self.fit:
            length = self.samples.n / (self.subjects.max() + 1)
            shares = (1 - np.arange(min(length, 20)) / length).clip(0)
            moves = spread_out(self.fit.lags.rest, self.fit.lags.slopes, shares)
        _, counts, within, between = variance_components(np.nan_to_num(x), self.subjects, constant)
        error = within * (1 / np.maximum(counts, 0.5)).mean(axis=0)
        share = np.sqrt(error / np.maximum(error + between, 1e-300))
        return np.asarray(cosine(moves) * np.outer(share, share))

    def _of(self, data: Dataset, x: pd.DataFrame, free: int) -> Study:
        design = Design(spent=max(len(x) - 1 - free, 0), by_rank=data.design.by_rank)
        values = x.set_axis(list(self.samples.names), axis=1)[list(data.names)]
        bare = {"subject": None, "quality": None, "subtracted": None}
        data = replace(data, values=values, scale="standardised", design=design, **bare)  # type: ignore[arg-type]
        return replace(self.study, data=data)
