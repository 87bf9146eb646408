"""The table as an algorithm sees it, and the ways to resample it."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from nia.core.arrays import Array, Bools, Floats, Ints
from nia.core.dataset import Dataset, Scale
from nia.core.errors import listed, require
from nia.core.limits import check_features


@dataclass(frozen=True, eq=False)
class Samples:
    """Finite values, n x p, with features in name order so that no seed follows column position."""

    x: Floats
    names: tuple[str, ...]
    scale: Scale = "raw"
    subjects: Ints | None = None  # rows with one code are drawn together
    lost_df: int = 0
    pool: "Samples | None" = None  # what a benchmark drew these rows from
    truth: Bools | None = None  # p x p, given only to a method that `needs_truth`

    @classmethod
    def of(cls, data: Dataset | pd.DataFrame) -> Self:
        if isinstance(data, pd.DataFrame):
            data = Dataset(data.rename(columns=str))
        n, p = data.values.shape
        check_features(p)
        require(n >= 3, f"A network needs at least 3 samples; the data have {n}.")
        require(p >= 2, f"A network needs at least 2 features; the data have {p}.")
        names = sorted(data.names)
        x = np.ascontiguousarray(data.values[names].to_numpy(np.float64))
        gaps = np.array(names)[~np.isfinite(x).all(axis=0)]
        require(
            not len(gaps),
            f"Missing or infinite values in {listed(gaps)}. Impute them with `preprocess=basic`.",
        )
        subjects = None
        if data.subject is not None:
            subjects = pd.factorize(data.sample_column(data.subject))[0]
            unnamed = subjects < 0
            subjects[unnamed] = subjects.max() + 1 + np.arange(unnamed.sum())
        return cls(x, tuple(names), data.scale, subjects, data.lost_df)

    @property
    def n(self) -> int:
        return len(self.x)

    @property
    def p(self) -> int:
        return len(self.names)

    def take(self, rows: Array) -> Self:
        subjects = None if self.subjects is None else self.subjects[rows]
        return replace(self, x=self.x[rows], subjects=subjects)

    def select(self, columns: Bools) -> Self:
        return replace(
            self,
            x=np.ascontiguousarray(self.x[:, columns]),
            names=tuple(name for name, kept in zip(self.names, columns, strict=True) if kept),
            pool=self.pool and self.pool.select(columns),
            truth=None if self.truth is None else self.truth[np.ix_(columns, columns)],
        )

    def draw(self, size: int, rng: np.random.Generator, repeats: bool = False) -> Ints:
        """Random row positions. With subjects: whole subjects, until `size` rows are reached."""
        if self.subjects is None:
            return rng.integers(self.n, size=size) if repeats else rng.permutation(self.n)[:size]
        counts = np.unique(self.subjects, return_counts=True)[1]
        members = np.split(np.argsort(self.subjects, kind="stable"), np.cumsum(counts)[:-1])
        order = rng.integers(len(counts), size=size) if repeats else rng.permutation(len(counts))
        needed = np.searchsorted(np.cumsum(counts[order]), size) + 1
        return np.concatenate([members[subject] for subject in order[:needed]])
