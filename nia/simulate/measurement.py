"""What an instrument does to true levels."""

from dataclasses import dataclass, replace
from math import inf

import numpy as np
import pandas as pd

from nia.core.dataset import Dataset
from nia.core.errors import NotApplicable, require, unknown
from nia.core.notes import Note
from nia.core.seeds import stream
from nia.simulate.pathway import bridge


@dataclass(frozen=True)
class Measurement:
    """Each effect is off at 0.

    `noise` (of each value) and `dilution` (of each sample) are coefficients of variation of
    log-normal factors with median 1. `detection_limit` is the share of each feature's values that
    fall below its limit; they read half the limit. `unmeasured` is a share of the features, or
    their names.
    """

    noise: float = 0.0
    dilution: float = 0.0
    detection_limit: float = 0.0
    unmeasured: float | tuple[str, ...] = 0.0
    seed: int = 0

    def __post_init__(self) -> None:
        for name, value in ("noise", self.noise), ("dilution", self.dilution):
            require(0 <= value < inf, f"{name} must be 0 or more (0.1 is 10%), not {value}.")
        for name, share in (
            ("detection_limit", self.detection_limit),
            ("unmeasured", self.unmeasured),
        ):
            if isinstance(share, float | int):
                require(0 <= share < 1, f"{name} is a share, from 0 to below 1, not {share}.")

    def __call__(self, data: Dataset) -> Dataset:
        if self.unmeasured:
            data = self._hide(data)
        if self.noise or self.dilution or self.detection_limit:
            data = self._read(data)
        return data

    def _hide(self, data: Dataset) -> Dataset:
        if isinstance(self.unmeasured, float | int):
            # One order for every share, so that a sweep hides more and more of the same features.
            order = sorted(data.names, key=lambda name: stream(self.seed, "hide", name).random())
            hidden = order[: round(self.unmeasured * len(order))]
        else:
            hidden = list(dict.fromkeys(self.unmeasured))
            for name in hidden:
                if name not in data.names:
                    raise unknown("feature in `measurement.unmeasured`", name, data.names)
        kept = data.values.columns.drop(hidden)
        require(len(kept) >= 2, f"`measurement.unmeasured` leaves {len(kept)} features; keep 2.")
        text = f"{len(hidden)} of {len(data.names)} features were left unmeasured."
        if data.network:
            text += " A path through them counts as a true edge."
            data = replace(data, network=bridge(data.network, kept))
        return data.select(kept).noting(Note(text, tuple(sorted(hidden)), method=text))

    def _read(self, data: Dataset) -> Dataset:
        if data.scale == "standardised":
            raise NotApplicable(
                "Noise, dilution and a detection limit act on levels, and these data are "
                "standardised. Leave those measurement options at 0."
            )
        n, logged = len(data.values), data.scale == "log"
        errors = [stream(self.seed, "noise", name).standard_normal(n) for name in data.names]
        shift = _log_sd(self.noise) * np.transpose(errors)
        shift += _log_sd(self.dilution) * stream(self.seed, "dilution").standard_normal((n, 1))
        values: pd.DataFrame = data.values + shift if logged else data.values * np.exp(shift)
        if self.detection_limit:
            limit = values.quantile(self.detection_limit)
            half = limit - np.log(2) if logged else limit - limit.abs() / 2
            values = values.mask(values < limit, half, axis="columns")
        effects = {
            f"{100 * self.noise:g}% noise on each value": self.noise,
            f"{100 * self.dilution:g}% variation in each sample's dilution": self.dilution,
            f"each feature's lowest {100 * self.detection_limit:g}% set to half its detection "
            "limit": self.detection_limit,
        }
        text = f"Simulated measurement: {'; '.join(text for text, on in effects.items() if on)}."
        return replace(data, values=values).noting(Note(text, method=text))


def _log_sd(variation: float) -> float:
    return float(np.sqrt(np.log1p(variation**2)))
