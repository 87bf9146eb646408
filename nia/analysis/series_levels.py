"""A study of repeated samples as three: of lags, within subjects, and between them."""

from dataclasses import dataclass, field, fields, replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse, special

from nia.core.arrays import Floats, Ints, column_squares, to_matrix, to_pairs
from nia.core.dataset import Dataset
from nia.core.design import Design
from nia.core.errors import NotApplicable
from nia.core.seeds import stream
from nia.cutoff import Evidence
from nia.infer import Association, Lagged, Samples
from nia.infer.correlation import Correlation
from nia.infer.lagged import LaggedFit
from nia.stats.discoveries import two_sided
from nia.stats.lags import deviations
from nia.stats.moments import cosine, scale_gram
from nia.stats.nodewise import z_score
from nia.stats.persistence import Persistence
from nia.stats.subjects import means_of, spent_between, variance_components
from nia.study import Study

_LONGER = 1.6  # times the short waits
_NO_LEVELS = 0.3  # of a correlation, is doubted where neither feature shows levels of its own
_FITTED = 0.9  # of the steps' degrees of freedom count, as slopes and gains were fitted too
_SURE = 1e-4  # the p-value of an edge through which noise may join two others


@dataclass(frozen=True, eq=False)
class Level(Study):
    """One level, whose p-values allow for what the other levels and noise leave in its rows."""

    leak: Floats = field(default_factory=lambda: np.zeros(0))  # correlations that are not its own
    noise: Floats = field(default_factory=lambda: np.zeros(0))  # each feature's share of variance
    doubt: Floats | None = None  # for means: by how much the leak may be larger

    def evidence_of(
        self, association: Association, samples: Samples, *purpose: str | int
    ) -> Evidence:
        found = association
        if found.p_value is not None and found.weight is not None:
            sign, free = np.sign(found.weight), samples.n - samples.lost_df - 2
            leak = (sign * self.leak).clip(0) + (sign * self._through_noise(found)).clip(0)
            leak += 0 if self.doubt is None else self.doubt
            size = -special.ndtri(found.p_value / 2) - z_score(leak.clip(max=1), free)
            # Leaks add up in a partial correlation, but not in a plain one.
            if self.doubt is not None:
                r = sign * to_pairs(cosine(samples.x - samples.x.mean(axis=0)))
                size = np.minimum(size, z_score(r, free) - z_score(leak.clip(max=1), free))
            found = replace(found, p_value=np.maximum(found.p_value, two_sided(size.clip(0))))
        return super().evidence_of(found, samples, *purpose)

    def _through_noise(self, found: Association) -> Floats | float:
        """A noisy feature leaves its neighbours r_ak r_kb x noise / (1 - noise) of their link."""
        if isinstance(self.method, Correlation):  # which joins them anyway
            return 0.0
        assert found.p_value is not None and found.weight is not None
        sure = sparse.csr_array(to_matrix(found.weight * (found.p_value < _SURE)))
        noise = self.noise.clip(0, 0.6)
        return to_pairs((sure * (noise / (1 - noise)) @ sure).toarray())


@dataclass(frozen=True, eq=False)
class Split:
    study: Study
    samples: Samples  # adjusted for the design
    fit: LaggedFit | None
    why_no_lags: str = ""

    @classmethod
    def of(cls, study: Study) -> "Split":
        samples = Samples.of(study.data)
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

    @cached_property
    def moves(self) -> Floats:
        return np.nan_to_num(deviations(self.x, self.subjects))

    @cached_property
    def within(self) -> Study:
        """Of what the past does not predict; without lags, of the deviations from each mean."""
        if not (self.fit and self.samples.timeline):
            rows = np.flatnonzero(np.bincount(self.subjects)[self.subjects] > 1)
            free = len(rows) - len(np.unique(self.subjects[rows]))
            free = round(free * (1 - self.samples.lost_df / self.samples.n))
            data = self._table(self.study.data.take(rows), self.moves[rows], free)
            return replace(self.study, data=data)
        lags, times = self.fit.lags, self.samples.timeline.times
        waits = times[lags.rows] - times[self.samples.timeline.steps()[0]]
        # In a long wait the lags themselves build up correlation, and a noisy past leaves some in.
        short = waits <= _LONGER * np.quantile(waits, 0.25, method="higher")
        leak = 2 * np.median(lags.noise) * to_pairs(cosine(self.moves) - cosine(lags.rest))
        free = round(_FITTED * self.fit.free * short.mean())
        data = self._table(self.study.data.take(lags.rows[short]), lags.rest[short], free)
        return self._level(data, leak, lags.noise / column_squares(lags.rest).clip(0.1))

    @cached_property
    def between(self) -> Study:
        """A mean of few samples still holds some of what happens within its subject."""
        means = np.nan_to_num(means_of(self.x - np.nanmean(self.x, axis=0), self.subjects))
        share, together = self._passing(means)
        # Generously, as slow changes pass for levels, and so many subjects leave the share unsure.
        share *= 1.1 + np.sqrt(2 / len(means))
        leak = to_pairs(together * (share + share[:, None]) / 2)
        doubt = _NO_LEVELS * to_pairs(np.outer(share, share).clip(max=1))
        if self.fit:  # lags too weak to be sure of add up in a mean too
            lags, kept = self.fit.lags, np.minimum(self.fit.lags.persistence.memory, 0.85)
            gain = np.sqrt(share.clip(max=1) * kept / (1 - kept**2))
            gain, weak = to_pairs(np.outer(gain, gain)), lags.weight * (lags.slopes.toarray() == 0)
            leak += gain * to_pairs(weak + weak.T) / 2
            doubt += gain * np.sqrt(2 / self.fit.free)
            # Short series understate a lag, so its ends may share all of their passing change.
            joined = to_pairs((abs(lags.slopes) + abs(lags.slopes.T)).toarray()) > 0
            doubt = np.maximum(
                doubt, joined * np.sqrt(to_pairs(np.outer(share, share))) - abs(leak)
            )
        first = self.study.data.take(np.unique(self.subjects, return_index=True)[1])
        free = len(means) - 1 - spent_between(self.samples.removed, self.subjects)
        return self._level(
            self._table(replace(first, imputed=None), means, free), leak, share, doubt
        )

    def _passing(self, means: Floats) -> tuple[Floats, Floats]:
        """The share of the means' variance that is passing change, and how that is correlated."""
        x, constant = self.x - np.nanmean(self.x, axis=0), 1.0 * ~np.isnan(self.x)
        if timeline := self.samples.timeline:
            own = self.fit.lags.persistence if self.fit else Persistence.of(x, timeline)
            x, constant = own.whitened(x, timeline)
        _, counts, within, between = variance_components(np.nan_to_num(x), self.subjects, constant)
        error = within * (1 / np.maximum(counts, 0.5)).mean(axis=0)
        share = error / np.maximum(error + between, 1e-300)
        if not self.fit:
            return share, cosine(self.moves)
        # A feature that is fed by a slow one drifts more than its own memory shows.
        together = self.fit.lags.of_means(len(x) / len(means))
        moving = np.nanvar(self.x - means_of(self.x, self.subjects)[self.subjects], axis=0)
        drift = together.diagonal() * moving / np.maximum(means.var(axis=0), 1e-300)
        # Where it may be a random walk, no length of series tells a level from where it has got to.
        drift = np.maximum(drift, own.is_wandering * (1 - own.noise))
        return np.maximum(share, drift.clip(max=1)), scale_gram(together)

    def _table(self, data: Dataset, x: Floats, free: int) -> Dataset:
        design = Design(spent=max(len(x) - 1 - free, 0), by_rank=data.design.by_rank)
        values = pd.DataFrame(x, data.values.index, list(self.samples.names))[list(data.names)]
        data = replace(data, subject=None, quality=None, subtracted=None, design=design)
        return replace(data, values=values, scale="standardised")

    def _level(
        self, data: Dataset, leak: Floats, noise: Floats, doubt: Floats | None = None
    ) -> Level:
        given = {one.name: getattr(self.study, one.name) for one in fields(Study)}
        given["data"] = data
        return Level(**given, leak=leak, noise=noise, doubt=doubt)
