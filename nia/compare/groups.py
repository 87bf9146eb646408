"""Which samples form each group, and which relabellings leave the study's design intact."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import exp, lgamma
from typing import Self

import numpy as np
import pandas as pd

from nia.compare.noise import attenuations
from nia.core.arrays import Array, Floats, Ints, half_minimum, varies
from nia.core.dataset import Dataset
from nia.core.errors import require
from nia.core.labels import SMALLEST_GROUP, group_labels, group_names, label_text, units
from nia.core.seeds import stream
from nia.infer import Method, Samples
from nia.preprocess.hidden import with_factors_left_in

_ROOMY = 1e-3  # labels move only within batches, if that still allows so small a p-value


@dataclass(frozen=True, eq=False)
class Groups:
    """Samples with a group each. The first group is the baseline.

    A label belongs to a unit, which is a row or a subject's rows in one group, and is exchanged
    only between units of one block.
    """

    samples: Samples
    names: tuple[str, ...]
    codes: Ints  # for each row, a position in `names`
    batches: Ints | None = None
    data: Dataset | None = None  # of these rows

    @classmethod
    def of(
        cls, data: Dataset, column: str, levels: Sequence[object] = (), within: str | None = None
    ) -> Self:
        """Group by a sample column. Rows with no label, or one outside `levels`, are left out."""
        labels = group_labels(data.sample_column(column))
        names = group_names(labels, column, [label_text(level) for level in levels])
        codes = pd.Index(names).get_indexer(labels)
        kept, batches = codes >= 0, None
        if within is not None:
            batches = pd.factorize(group_labels(data.sample_column(within))[kept])[0]
            require(
                (batches >= 0).all(),
                f"{(batches < 0).sum()} samples have no value in '{within}'. Fill it in for all.",
            )
        groups = cls.coded(data, names, codes, batches)
        if within is None and (batch := data.design.batch):
            blocked = replace(groups, batches=units(group_labels(batch.labels)[kept]))
            groups = blocked if blocked.smallest_p <= max(groups.smallest_p, _ROOMY) else groups
        require(
            groups.smallest_p < 1,
            f"No labels of '{column}' can be exchanged: each "
            + (f"value of '{within}'" if within else "subject")
            + " stands for one group, so the two effects cannot be told apart.",
        )
        return groups

    @classmethod
    def coded(cls, data: Dataset, names: Sequence[str], codes: Ints, batches: Ints | None) -> Self:
        """Of the rows whose code is not -1, adjusted for all that differs within the groups."""
        own = codes[codes >= 0]
        data = data.take(codes >= 0)
        samples = Samples.of(data, sparing=np.eye(len(names))[own][:, 1:])
        return cls(samples, tuple(names), own, batches, data)

    def for_levels(self) -> Self:
        """With the hidden factors left in. They were fitted within the groups, so taking them out
        would shrink a shift's error and not the shift.
        """
        if self.data is None or (data := with_factors_left_in(self.data)) is self.data:
            return self
        x = self.coded(data, self.names, self.codes, self.batches).samples.x
        return replace(self, samples=replace(self.samples, x=x))

    @property
    def sizes(self) -> Ints:
        return np.bincount(self.codes, minlength=len(self.names))

    def split(self) -> list[Samples]:
        return [self.samples.take(self.codes == code) for code in range(len(self.names))]

    def shuffled(self, rng: np.random.Generator) -> Ints:
        """Group codes for the rows, drawn evenly from all that the design allows."""
        unit, block, code = self.exchanges
        codes: Ints = code[np.argsort(block + rng.random(len(block)))].take(unit)
        return codes

    @cached_property
    def smallest_p(self) -> float:
        """The share of relabellings that only rename the groups; no p-value can be lower."""
        _, block, code = self.exchanges
        counts = self._counts(block, code)
        renamings = Counter(tuple(column) for column in counts.T).values()
        top = sum(lgamma(count + 1) for count in [*counts.ravel(), *renamings])
        share = exp(top - sum(lgamma(count + 1) for count in counts.sum(axis=1)))
        return 1.0 if share > 0.99 else share

    def levelled(self, method: Method, seed: int = 0) -> Samples:
        """The samples with each group's means, scales and noise made alike, leaving their wiring.

        Rows are weighted so that all groups have the same mix of blocks. Otherwise a batch effect
        would be taken for a group's level wherever batches are unbalanced.
        """
        x, weights = np.zeros_like(self.samples.x), self._balancing_weights()
        parts = [part.ranked_for(method).x for part in self.split()]  # as each has its own level
        shares = attenuations(
            parts, np.array([_logs(part).var(axis=0, ddof=1) for part in self.split()])
        )
        for code, (values, kept) in enumerate(zip(parts, shares, strict=True)):
            rows = self.codes == code
            weight = weights[rows] / weights[rows].sum()
            if (kept < 1).any():
                noise = stream(seed, "noise", code).standard_normal(values.shape)
                values = kept * values + np.sqrt(1 - kept**2) * values.std(axis=0) * noise
            centred = values - weight @ values
            spread = np.sqrt(weight @ centred**2 / (1 - weight @ weight))
            x[rows] = centred / np.where(varies(values[weight > 0]), spread, np.inf)
        return replace(self.samples, x=x, scale="standardised", is_seen=True)

    def _balancing_weights(self) -> Floats:
        unit, block, _ = self.exchanges
        counts = self._counts(block[unit], self.codes)
        complete = counts.all(axis=1)
        if counts[complete].sum(axis=0).min() < max(SMALLEST_GROUP, self.sizes.min() / 2):
            return np.ones(self.samples.n)  # too few blocks hold every group
        share = 1 / np.maximum(counts, 1)
        weights: Floats = share * (complete / share.sum(axis=1))[:, None]
        return weights[block[unit], self.codes]

    def _counts(self, block: Ints, code: Ints) -> Ints:
        k = len(self.names)
        return np.bincount(block * k + code, minlength=(block.max() + 1) * k).reshape(-1, k)

    @cached_property
    def exchanges(self) -> tuple[Ints, Ints, Ints]:
        """Each row's unit; each unit's block, ascending; each unit's group."""
        n, subjects = self.samples.n, self.samples.subjects
        subjects = np.arange(n) if subjects is None else subjects
        batches = np.zeros(n, np.int64) if self.batches is None else self.batches
        by_subject = pd.DataFrame({"code": self.codes, "batch": batches}).groupby(subjects)
        in_several_groups = by_subject["code"].transform("nunique").to_numpy() > 1
        batch = by_subject["batch"].transform("min").to_numpy()
        block = _combined(np.where(in_several_groups, subjects, -1), batch)
        unit = _combined(block, subjects, self.codes)
        first = np.unique(unit, return_index=True)[1]
        return unit, block[first], self.codes[first]


def _logs(part: Samples) -> Floats:
    is_level = part.scale == "raw" and not (part.x < 0).any()
    return np.log(np.maximum(part.x, half_minimum(part.x))) if is_level else part.x


def _combined(*keys: Array) -> Ints:
    """One code for each combination of the keys, in their sorted order."""
    return np.unique(np.column_stack(keys), axis=0, return_inverse=True)[1].ravel()
