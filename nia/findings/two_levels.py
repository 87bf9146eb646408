"""Pairs as they go together within subjects, and between them. The two can be opposed."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from nia.core.arrays import Floats, Ints, n_pairs, standardise
from nia.core.errors import counted, listed
from nia.core.messages import option
from nia.core.parallel import in_blocks
from nia.infer import Samples
from nia.stats.discoveries import LEVEL, q_values, two_sided
from nia.stats.lags import deviations
from nia.stats.nodewise import z_score
from nia.stats.normal_scores import normal_scores
from nia.stats.subjects import decorrelated, means_of, spent_between
from nia.stats.subsampling import some_of

OPPOSED = "opposed levels"
_FEWEST, _ENOUGH = 8, 3000  # subjects, and rows beyond a subject's first
_MOST_EDGES, _MOST_PAIRS = 20_000, 100_000
_CLEAR = 2.0  # the z-score that both levels of an edge need, for it to be marked


@dataclass(frozen=True, eq=False)
class TwoLevels:
    """Columns whose products are correlations, and the degrees of freedom of those."""

    names: pd.Index
    within: Floats
    between: Floats
    free: tuple[int, int]

    @classmethod
    def of(cls, samples: Samples) -> Self | None:
        if samples.subjects is None:
            return None
        subjects = np.unique(samples.subjects, return_inverse=True)[1]
        count, x = subjects.max() + 1, samples.in_series()
        among = min(count - spent_between(samples.removed, subjects), _ENOUGH)
        if min(among, samples.n - count - samples.lost_df) < _FEWEST:
            return None
        between = normal_scores(np.nan_to_num(means_of(x, subjects)[some_of(count, _ENOUGH)]))
        within = deviations(x, subjects)
        if samples.timeline:
            within = decorrelated(within, subjects, samples.timeline)
        rows = np.flatnonzero(np.bincount(subjects)[subjects] > 1)
        rows = rows[np.argsort(subjects[rows], kind="stable")][:_ENOUGH]
        free = len(rows) - len(np.unique(subjects[rows])) - samples.lost_by(len(rows)) - 1
        unit = (
            standardise(z) / np.sqrt(len(z) - 1) for z in (np.nan_to_num(within[rows]), between)
        )
        return cls(pd.Index(samples.names), next(unit), next(unit), (free, among - 2))

    def marked(self, edges: pd.DataFrame) -> pd.DataFrame:
        """With `r_within` and `r_between`, and a caution where their signs clearly differ."""
        best = edges.head(_MOST_EDGES)
        a, b = (self.names.get_indexer(best[end]) for end in ("source", "target"))
        r = [np.einsum("ij,ij->j", z[:, a], z[:, b]) for z in (self.within, self.between)]
        edges = edges.join(pd.DataFrame({"r_within": r[0], "r_between": r[1]}, best.index))
        if len(opposed := best.index[self._opposition(*r) > _CLEAR]):
            edges["caution"] = edges.get("caution", pd.Series(None, edges.index, "str"))
            before = edges.loc[opposed, "caution"]
            edges.loc[opposed, "caution"] = (before + f"; {OPPOSED}").fillna(OPPOSED)
        return edges

    def opposed_pairs(self) -> pd.DataFrame:
        """Of all pairs, as two levels that cancel leave no edge. Both must pass the test."""
        p = len(self.names)

        def block(some: slice) -> Floats:
            within, between = (z[:, some].T @ z for z in (self.within, self.between))
            a, b = np.nonzero(np.triu(within * between < 0, some.start + 1))
            z = self._opposition(within[a, b], between[a, b])
            return np.array([a + some.start, b, within[a, b], between[a, b], z])[:, z > _CLEAR]

        found = np.hstack(in_blocks(block, p, p / 4))
        a, b, within, between, z = found[:, np.argsort(-found[-1], kind="stable")[:_MOST_PAIRS]]
        chance = two_sided(z)
        table = pd.DataFrame({"source": self._named(a), "target": self._named(b)}).assign(
            r_within=within, r_between=between, p=chance
        )
        table["q"] = q_values(chance) * n_pairs(p) / max(len(table), 1)
        return table[table["q"] <= LEVEL]

    def _named(self, places: Floats | Ints) -> pd.Index:
        return self.names[places.astype(int)]

    def _opposition(self, within: Floats, between: Floats) -> Floats:
        """The smaller z-score of the two levels where their signs differ, and else 0."""
        sizes = np.abs([z_score(within, self.free[0]), z_score(between, self.free[1])])
        return np.asarray(sizes.min(axis=0) * (within * between < 0))


def opposed_names(pairs: pd.DataFrame) -> str:
    return listed(
        [
            f"{row.source} with {row.target} ({row.r_within:+.2f} within, {row.r_between:+.2f} "
            "between)"
            for row in pairs.itertuples()
        ]
    )


def opposed_findings(tables: Mapping[str, pd.DataFrame]) -> Iterator[str]:
    if len(pairs := tables.get("opposed_pairs", pd.DataFrame())):
        yield (
            "The association within subjects is opposite to that between them in "
            f"{counted(len(pairs), 'pair')}, such as {opposed_names(pairs.head(2))}. One network "
            f"mixes the two; {option('task', 'dynamics')} gives each its own."
        )
