"""Allowing for a design: the one way in which networks, traits, comparisons and steps do so."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from scipy import linalg

from nia.core.arrays import Bools, Floats, Ints, column_squares, standardise, varies
from nia.core.dataset import Dataset
from nia.core.design import ADJUSTED, Term
from nia.core.labels import indicators, units
from nia.core.parallel import in_blocks
from nia.stats.moments import cosine
from nia.stats.ranks import centred_ranks
from nia.stats.timeline import Timeline

_ROUNDING = 1e-10  # residuals this small a part of a feature's spread are rounding error
_COPY = 0.99  # a covariate that correlates so well with a trait is that trait in other units


@dataclass(frozen=True, eq=False)
class Adjustment:
    """A design as numbers, with a row for each sample."""

    columns: Floats  # of every batch, group and covariate
    factors: Floats  # with the course in time that subjects share
    pending: Floats  # those of both that no step has removed
    spared: Floats  # of what is under test
    subjects: Ints | None
    spent: int

    @property
    def lost_df(self) -> int:
        rest = np.hstack([self.columns, self.factors])
        rest = unexplained(self.spared, rest) if self.spared.size else rest
        return self.spent + (int(np.linalg.matrix_rank(standardise(rest))) if rest.size else 0)

    def applied(self, x: Floats, rows: Bools | slice = slice(None)) -> Floats:
        """`x`, which has these rows, less the effects of the design.

        They are estimated with the spared columns in the model, whose effects therefore stay.
        """
        design = self.pending[rows]
        if not design.size:
            return x
        if not self.spared.size:
            return unexplained(design, x)
        design = standardise(design)
        within = unexplained(self.spared[rows], design)
        return np.asarray(x - design @ np.linalg.lstsq(within, x - x.mean(axis=0), rcond=1e-8)[0])

    def covariates(self) -> Floats:
        """For a test of the spared columns: all but those that they decide or are made of."""
        design = self.columns[:, varies(self.columns)]
        if not self.spared.size:
            return design
        design = design[:, [not _decides(self.spared, column) for column in design.T]]
        if explains(design, self.spared):
            slopes = np.linalg.lstsq(standardise(design), standardise(self.spared), rcond=1e-8)[0]
            design = design[:, np.abs(slopes).max(axis=1) < 1e-6]
        return design


def allow_for(data: Dataset, sparing: Floats | None = None) -> Adjustment:
    """The design of these samples. `sparing` is a trait, or indicators of groups, under test."""
    design, none = data.design, np.empty((len(data.values), 0))

    def numbers(terms: Iterable[Term]) -> Floats:
        return standardise(np.hstack([none, *(term.numbers.to_numpy(float) for term in terms)]))

    terms, timeline = design.having(*ADJUSTED), Timeline.of(design)
    course = standardise(timeline.course()) if timeline else none
    return Adjustment(
        numbers(term for term in terms if term.role not in ("factor", "drift")),
        np.hstack([numbers(design.having("factor", "drift")), course]),
        np.hstack([numbers(term for term in terms if not term.removed), course]),
        none if sparing is None else sparing,
        units(design.subject.labels) if design.subject else None,
        design.spent,
    )


def compared_columns(data: Dataset) -> Floats:
    """Indicators of the groups that are being compared, if any, for a step to spare."""
    compared = data.design.compared
    return indicators(compared.labels) if compared else np.empty((len(data.values), 0))


def explains(design: Floats, x: Floats) -> bool:
    """Whether it leaves nothing of any column of `x`."""
    return bool(design.size and not unexplained(design, x).any())


def _decides(spared: Floats, column: Floats) -> bool:
    trait = spared[:, 0]
    if len(np.unique(trait)) <= 2:  # categories
        return explains(spared, column[:, None])
    if len(np.unique(column)) > 2:
        return bool(abs(cosine(centred_ranks(np.column_stack([trait, column])))[0, 1]) > _COPY)
    band = trait[column == column.max()]  # as 'overweight' is a band of BMI
    return bool(((trait >= band.min()) & (trait <= band.max())).sum() == len(band))


def basis_of(design: Floats) -> Floats:
    """Orthonormal columns that span the design, apart from its mean."""
    basis: Floats = linalg.orth(standardise(design)) if design.size else design
    return basis


def unexplained(design: Floats, x: Floats) -> Floats:
    """Least-squares residuals on a design and a constant; 0 for a feature that it explains."""
    rest: Floats = np.subtract(x, x.mean(axis=0), order="C")
    basis = basis_of(design)
    slopes = basis.T @ rest

    def subtract(rows: slice) -> Floats:
        rest[rows] -= basis[rows] @ slopes
        return column_squares(rest[rows])

    left = np.sum(in_blocks(subtract, *rest.shape), axis=0)
    rest[:, (left <= _ROUNDING**2 * (left + column_squares(slopes))) | ~varies(x)] = 0
    return rest
