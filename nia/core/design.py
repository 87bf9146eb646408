"""What each sample is in its study, and where that was learnt."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal, Self

import pandas as pd

from nia.core.arrays import Array
from nia.core.labels import indicators

Role = Literal[
    "subject", "replicate", "batch", "order", "group", "covariate", "factor", "drift",
    "time", "compared", "trait", "ignored",
]  # fmt: skip
Origin = Literal["option", "header", "ids", "values"]
ADJUSTED: tuple[Role, ...] = ("batch", "group", "covariate", "factor", "drift")
_Change = Callable[[Any], Any]  # of a Series or a DataFrame with a row for each sample


@dataclass(frozen=True, eq=False)
class Term:
    """One column's part in a design.

    `numbers` is what a regression sees of it: a covariate's values, or indicators of categories.
    A term that is `removed` was taken out of the values by a step, and is not subtracted again.

    Only networks allow for a "factor", which was inferred from the values and may be a trait's
    effect. Tests of levels must hold both with and without a "drift", which nothing corrected.
    """

    name: str
    role: Role
    origin: Origin
    labels: pd.Series
    numbers: pd.DataFrame
    removed: bool = False

    @classmethod
    def inferred(cls, name: str, role: Role, ids: pd.Index, numbers: Array) -> Self:
        """One that no sample column holds. Its first column serves for labels."""
        table = pd.DataFrame(numbers, ids)
        return cls(name, role, "values", table[0].rename(name), table)

    @classmethod
    def of(cls, labels: pd.Series, role: Role, origin: Origin = "option") -> Self:
        numbers = None
        if role in ADJUSTED:
            numbers = labels.to_numpy(float) if role == "covariate" else indicators(labels)
        return cls(str(labels.name), role, origin, labels, pd.DataFrame(numbers, labels.index))


@dataclass(frozen=True, eq=False)
class Design:
    """Says what is to be allowed for. `nia.stats.adjusting.allow_for` does so."""

    terms: tuple[Term, ...] = ()
    spent: int = 0  # degrees of freedom that were taken before the table was read
    by_rank: bool = False  # outliers are expected, so NIAs are to be given ranks

    def having(self, *roles: Role) -> list[Term]:
        return [term for term in self.terms if term.role in roles]

    def names(self, *roles: Role) -> list[str]:
        return [term.name for term in self.having(*roles)]

    @property
    def subject(self) -> Term | None:
        return next(iter(self.having("subject")), None)

    @property
    def time(self) -> Term | None:
        """Once `with_time` has read it, its numbers are each sample's time and arm."""
        return next(iter(self.having("time")), None)

    @property
    def batch(self) -> Term | None:
        """The one within which labels are permuted."""
        return next(iter(self.having("batch")), None)

    @property
    def compared(self) -> Term | None:
        """The groups under test, which no step may adjust away."""
        return next(iter(self.having("compared")), None)

    def declaring(self, *terms: Term) -> Self:
        """With these terms. A design has one column each of subjects, times and compared groups."""

        def place(term: Term) -> str | tuple[str, bool]:
            is_single = term.role in ("subject", "time", "compared")
            return term.role if is_single else (term.name, term.role in ADJUSTED)

        return replace(self, terms=tuple({place(t): t for t in (*self.terms, *terms)}.values()))

    def take(self, ids: pd.Index) -> Self:
        """Of these samples. Others' categories then cost no degree of freedom."""
        if all(term.labels.index.equals(ids) for term in self.terms):
            return self
        return self._changed(lambda table: table.reindex(ids))

    def renamed(self, ids: pd.Index) -> Self:
        return self._changed(lambda table: table.set_axis(ids))

    def averaged(self, key: Array) -> Self:
        """For the means of rows that share a key. Runs on two plates have half of each's effect."""
        return self._changed(
            lambda labels: agreed(labels, key), lambda x: x.groupby(key, sort=False).mean()
        )

    def _changed(self, labels: _Change, numbers: _Change | None = None) -> Self:
        terms = (
            replace(term, labels=labels(term.labels), numbers=(numbers or labels)(term.numbers))
            for term in self.terms
        )
        return replace(self, terms=tuple(terms))

    @classmethod
    def joined(cls, designs: Mapping[str, "Design"]) -> Self:
        """Of named tables on the same samples. Whatever one table asks for holds for all."""
        versions: dict[tuple[str, Role, tuple[object, ...]], tuple[str, Term]] = {}
        for table in sorted(designs):  # so that their order decides nothing
            for term in designs[table].terms:
                key = term.name, term.role, tuple(term.labels.astype("str").fillna(""))
                if key not in versions or not term.removed:
                    versions[key] = table, term
        uses = Counter(key[:2] for key in versions)
        terms = (
            replace(term, name=f"{term.name} ({table})") if uses[key[:2]] > 1 else term
            for key, (table, term) in versions.items()
        )
        spent = max(design.spent for design in designs.values())
        return cls(tuple(terms), spent, any(design.by_rank for design in designs.values()))


def agreed(labels: pd.Series | pd.DataFrame, key: Array) -> pd.Series | pd.DataFrame:
    """For each key, the label of its rows, or none where they differ."""
    grouped = labels.groupby(key, sort=False)
    return grouped.first().where(grouped.nunique() == 1)
