"""Overlapping blocks of features, in which each feature meets its closest partners."""

from collections.abc import Iterator

import numpy as np

from nia.core.arrays import Bools, Floats, Ints

PARTNERS = 10  # by each of the two measures


def neighbourhoods(r: Floats, partial: Floats, size: int) -> Iterator[tuple[Bools, Ints]]:
    """Blocks of `size` features, as (core, members). Every feature is in the core of one block.

    A core feature has with it those it is most correlated with, plainly and partially.
    """
    p = len(r)
    partners = np.column_stack([np.arange(p), _closest(r), _closest(partial)])
    # Ties go to the best connected, so that no block follows the features' names.
    order = np.argsort(-np.abs(r).sum(axis=1).round(6), kind="stable")
    waiting = np.ones(p, dtype=bool)
    while waiting.any():
        inside, before = np.zeros(p, dtype=bool), waiting.copy()
        while waiting.any():
            candidates = order[waiting[order]]
            best = candidates[inside[partners[candidates]].sum(axis=1).argmax()]
            if len(np.union1d(np.flatnonzero(inside), partners[best])) > size:
                break
            inside[partners[best]], waiting[best] = True, False
        core = before & ~waiting
        closeness = np.where(inside, np.inf, np.abs(partial[core]).max(axis=0))
        members = np.sort(np.argsort(-closeness, kind="stable")[:size])
        yield core[members], members


def _closest(matrix: Floats) -> Ints:
    # Rounded, so that a change of units cannot reorder tied features.
    distance = -np.abs(matrix).round(9)
    np.fill_diagonal(distance, np.inf)
    return np.argpartition(distance, PARTNERS, axis=1)[:, :PARTNERS]
