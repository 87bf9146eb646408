"""What an instrument does to true levels."""

from dataclasses import dataclass, replace
from math import inf
from typing import Literal

import numpy as np
import pandas as pd

from nia.core.arrays import half_minimum
from nia.core.dataset import Dataset
from nia.core.design import Design, Term
from nia.core.errors import NotApplicable, counted, require, unknown
from nia.core.limits import check_count
from nia.core.messages import option
from nia.core.network import Network
from nia.core.notes import Note
from nia.core.seeds import stream
from nia.simulate import troubles
from nia.simulate.pathway import bridge


@dataclass(frozen=True)
class Measurement:
    """Each effect is off at 0.

    `noise` (of each value) and `dilution` (of each sample) are coefficients of variation of
    log-normal factors with median 1. `detection_limit` is the share of each feature's values that
    fall below its limit; they read half the limit. `unmeasured` is a share of the features, or
    their names.

    `outliers` and `gaps` are shares of the cells, which read 50 times too low or are missing.
    `failed` is a number of samples that are 50 times too low, and noisy. `tail_df` gives each
    sample a spread of its own, as in a multivariate t. Each of `plates` and of `groups` moves
    every feature by a factor whose coefficient of variation is `shift`. Each subject has `visits`
    rows, and `between_subjects` of the variance. `closed` makes each sample sum to 100. `shuffle`
    comes first, and leaves no true edge.

    `drift` is the coefficient of variation of each feature's own course along the run order.
    `pools` and `blanks` are numbers of injections, spread over the run. `hidden_batches` follow one
    another, `factors` are normal, and both move features by `shift`; no column names them.
    `response` is the standard deviation of the features' slopes on dilution. `duplicates` is the
    share of the samples that are measured again under new ids.
    """

    noise: float = 0.0
    dilution: float = 0.0
    detection_limit: float = 0.0
    unmeasured: float | tuple[str, ...] = 0.0
    seed: int = 0
    undetected: Literal["half", "missing"] = "half"
    outliers: float = 0.0
    gaps: float = 0.0
    failed: int = 0
    tail_df: float = 0.0
    plates: int = 0
    groups: int = 0
    shift: float = 0.3
    visits: int = 0
    between_subjects: float = 0.5
    closed: bool = False
    shuffle: bool = False
    drift: float = 0.0
    pools: int = 0
    blanks: int = 0
    hidden_batches: int = 0
    factors: int = 0
    response: float = 0.0
    duplicates: float = 0.0

    def __post_init__(self) -> None:
        for name in ("noise", "dilution", "shift", "drift", "response"):
            value = getattr(self, name)
            require(0 <= value < inf, f"{name} must be 0 or more (0.1 is 10%), not {value}.")
        require(0 <= self.tail_df < inf, "tail_df must be 0 or more.")
        for name in (
            "failed",
            "plates",
            "groups",
            "visits",
            "pools",
            "blanks",
            "hidden_batches",
            "factors",
        ):
            check_count(name, getattr(self, name), 0, 10_000)
        for name in (
            "detection_limit",
            "unmeasured",
            "outliers",
            "gaps",
            "between_subjects",
            "duplicates",
        ):
            if isinstance(share := getattr(self, name), float | int):
                require(0 <= share < 1, f"{name} is a share, from 0 to below 1, not {share}.")

    def __call__(self, data: Dataset) -> Dataset:
        if self.shuffle:
            data = shuffled(data, self.seed)
        if self.unmeasured:
            data = self._hide(data)
        effects = "; ".join(text for text, on in self._effects().items() if on)
        if not effects:
            return data
        if data.scale == "standardised":
            raise NotApplicable(
                "Noise, dilution and the like act on levels, and these data are standardised. "
                "Leave those measurement options at 0."
            )
        text = f"Simulated measurement: {effects}."
        return self._read(self._injected(self._sampled(data))).noting(Note(text, method=text))

    def _effects(self) -> dict[str, float]:
        below = "set to half its detection limit" if self.undetected == "half" else "missing"
        return {
            f"{self.visits} visits of each subject": self.visits > 1,
            f"t-distributed samples ({self.tail_df:g} degrees of freedom)": self.tail_df,
            f"{self.plates} plates that differ by {100 * self.shift:g}%": self.plates > 1,
            f"{self.groups} groups that differ by {100 * self.shift:g}%": self.groups > 1,
            counted(self.factors, "hidden factor"): self.factors,
            f"{100 * self.duplicates:g}% of the samples measured twice": self.duplicates,
            f"{self.pools} pools": self.pools,
            f"{self.blanks} blanks": self.blanks,
            f"{self.hidden_batches} unrecorded batches": self.hidden_batches > 1,
            f"{100 * self.drift:g}% drift": self.drift,
            counted(self.failed, "failed injection"): self.failed,
            f"{100 * self.outliers:g}% of the values {troubles.FOLD} times too low": self.outliers,
            f"{100 * self.noise:g}% noise on each value": self.noise,
            f"{100 * self.dilution:g}% variation in each sample's dilution": self.dilution,
            f"responses to it that vary by {100 * self.response:g}%": self.response,
            "each sample scaled to a total of 100": self.closed,
            f"each feature's lowest {100 * self.detection_limit:g}% {below}": self.detection_limit,
            f"{100 * self.gaps:g}% of the values missing at random": self.gaps,
        }

    def _sampled(self, data: Dataset) -> Dataset:
        """The design of the study, and its accidents."""
        x, rng = data.values.to_numpy(), stream(self.seed, "troubles")
        logs = x if data.scale == "log" else np.log(np.maximum(x, half_minimum(x)))
        before = logs = np.where(np.isnan(logs), np.nanmean(logs, axis=0), logs)
        rows, labels = np.arange(len(x)), {}
        if self.visits > 1:
            labels["subject"] = rows // self.visits
            logs = troubles.visited(logs, labels["subject"], self.between_subjects)
        if self.tail_df:
            logs = troubles.heavy_tailed(logs, self.tail_df, rng)
        for name, count in [("plate", self.plates), ("group", self.groups)]:
            if count > 1:
                labels[name] = rng.permutation(rows % count)
                logs = logs + rng.normal(0, _log_sd(self.shift), (count, x.shape[1]))[labels[name]]
        logs = troubles.failed(logs, self.failed, rng)
        logs -= np.log(troubles.FOLD) * (rng.random(x.shape) < self.outliers)
        logs += troubles.factors(x.shape, self.factors, _log_sd(self.shift), rng)
        change = logs - before
        values = data.values + change if data.scale == "log" else data.values * np.exp(change)
        samples = data.samples.assign(**{name: codes + 1 for name, codes in labels.items()})
        return replace(data, values=values, samples=samples)

    def _injected(self, data: Dataset) -> Dataset:
        """The run: its further injections, its order, and what changes along it."""
        rng, n, is_raw = stream(self.seed, "run"), len(data.values), data.scale == "raw"
        again = rng.permutation(n)[: round(self.duplicates * n)]
        if not (len(again) or self.pools or self.blanks or self.drift or self.hidden_batches > 1):
            return data
        amounts = data.values if is_raw else np.exp(data.values)
        added = {f"extra_{k + 1}": amounts.iloc[row] for k, row in enumerate(again)}
        added |= {f"QC_{k + 1}": amounts.mean() for k in range(self.pools)}
        added |= {f"blank_{k + 1}": amounts.median() / 100 for k in range(self.blanks)}
        amounts = pd.concat([amounts, pd.DataFrame(added).T]).astype(float)
        samples = data.samples.iloc[[*range(n), *again]].set_axis(amounts.index[: n + len(again)])
        spaced = (np.linspace(0, 1, count) for count in (self.pools, self.blanks))
        places = (
            np.concatenate([rng.random(len(samples)), *spaced]).argsort(kind="stable").argsort()
        )
        course = troubles.drifted(places, amounts.shape[1], _log_sd(self.drift), rng)
        if self.hidden_batches > 1:
            shifts = rng.normal(0, _log_sd(self.shift), (self.hidden_batches, amounts.shape[1]))
            course += shifts[places * self.hidden_batches // len(places)]
        samples = samples.reindex(amounts.index)
        samples = (
            samples.assign(injection_order=places + 1) if self.drift or self.pools else samples
        )
        values = amounts * np.exp(course) if is_raw else np.log(amounts) + course
        # A series' times are read anew, once preprocessing has set the pools and blanks aside.
        time = [Term.of(samples[name], "time") for name in data.design.names("time")]
        return replace(data, values=values, samples=samples, design=Design(tuple(time)))

    def _hide(self, data: Dataset) -> Dataset:
        if isinstance(self.unmeasured, float | int):
            # One order for every share, so that a sweep hides more and more of the same features.
            order = sorted(data.names, key=lambda name: stream(self.seed, "hide", name).random())
            hidden = order[: round(self.unmeasured * len(order))]
        else:
            hidden = list(dict.fromkeys(self.unmeasured))
            for name in hidden:
                if name not in data.names:
                    raise unknown(
                        f"feature in {option('measurement.unmeasured')}", name, data.names
                    )
        kept = data.values.columns.drop(hidden)
        require(
            len(kept) >= 2,
            f"{option('measurement.unmeasured')} leaves {len(kept)} features; keep 2.",
        )
        text = f"{len(hidden)} of {len(data.names)} features were left unmeasured."
        if data.network:
            text += " A path through them counts as a true edge."
            data = replace(data, network=bridge(data.network, kept))
        return data.select(kept).noting(Note(text, tuple(sorted(hidden)), method=text))

    def _read(self, data: Dataset) -> Dataset:
        n, logged = len(data.values), data.scale == "log"
        errors = [stream(self.seed, "noise", name).standard_normal(n) for name in data.names]
        shift = _log_sd(self.noise) * np.transpose(errors)
        dilution = _log_sd(self.dilution) * stream(self.seed, "dilution").standard_normal((n, 1))
        dilution[n - self.pools - self.blanks :] = 0
        shift += dilution * stream(self.seed, "response").normal(1, self.response, len(data.names))
        values: pd.DataFrame = data.values + shift if logged else data.values * np.exp(shift)
        if self.closed:
            total = (np.exp(values) if logged else values).sum(axis=1) / 100
            values = values.sub(np.log(total), axis=0) if logged else values.div(total, axis=0)
        if self.detection_limit:
            limit = values.quantile(self.detection_limit)
            half = limit - np.log(2) if logged else limit - limit.abs() / 2
            reading = half if self.undetected == "half" else np.nan * half
            values = values.mask(values < limit, reading, axis="columns")
        return replace(
            data, values=values.mask(stream(self.seed, "gaps").random(values.shape) < self.gaps)
        )


def shuffled(data: Dataset, seed: int = 0) -> Dataset:
    """Each column in an order of its own: the same values, and no true edge."""
    x = stream(seed, "shuffle").permuted(data.values.to_numpy(), axis=0)
    text = "Each column was shuffled on its own, so every edge is false."
    return replace(
        data,
        values=pd.DataFrame(x, data.values.index, data.values.columns),
        network=Network.from_pairs([], data.names, "no edges"),
        simulated=True,
    ).noting(Note(text, method=text))


def _log_sd(variation: float) -> float:
    return float(np.sqrt(np.log1p(variation**2)))
