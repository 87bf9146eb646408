"""The validating entry to every NIA, and what it returns."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from nia.core.arrays import Bools, Floats, Ints, n_pairs, pair_ends, to_matrix, to_pairs, varies
from nia.core.dataset import Dataset
from nia.core.errors import require
from nia.core.notes import Note
from nia.infer.method import Fit, Method, as_method
from nia.infer.samples import Samples


@dataclass(frozen=True, eq=False)
class Association:
    """Pair vectors over `names`. A larger score means more likely an edge."""

    names: tuple[str, ...]
    score: Floats
    weight: Floats | None = None
    p_value: Floats | None = None
    details: dict[str, float] = field(default_factory=dict)
    notes: tuple[Note, ...] = ()
    directed: Floats | None = None  # a matrix of scores from row to column

    @classmethod
    def of(cls, names: tuple[str, ...], values: Floats, method: Method, **rest: Any) -> Self:
        """From the upper triangle of the NIA's matrix."""
        require(np.isfinite(values).all(), "The NIA returned missing or infinite scores.")
        if method.signed:
            return cls(names, np.abs(values), values, **rest)
        return cls(names, values, **rest)

    def best_first(self, keep: Bools, most: int | None = None) -> tuple[Ints, pd.DataFrame]:
        """The kept pairs by falling score: their positions, and their source, target and score."""
        pairs = np.flatnonzero(keep)
        pairs = pairs[np.argsort(-self.score[pairs], kind="stable")[:most]]
        names = np.array(self.names, dtype=object)
        source, target = pair_ends(pairs, len(names))
        return pairs, pd.DataFrame(
            {"source": names[source], "target": names[target], "score": self.score[pairs]}
        )

    @property
    def arrows(self) -> Floats:
        """Scores from row to column. Without a direction, a pair's counts both ways."""
        return to_matrix(self.score) if self.directed is None else self.directed

    def to_frame(self) -> pd.DataFrame:
        """The scores as a symmetric table."""
        return pd.DataFrame(to_matrix(self.score), list(self.names), list(self.names))


def infer(
    data: Dataset | pd.DataFrame | Samples,
    method: Method | Callable[..., Any],
    seed: int | np.random.Generator = 0,
    p_values: bool = False,
) -> Association:
    """Score every pair of features. A constant feature scores 0, and is named in a note."""
    method, rng = as_method(method), np.random.default_rng(seed)
    samples = (data if isinstance(data, Samples) else Samples.of(data)).seen_by(method)
    varying = varies(samples.x)
    usable = samples if varying.all() else samples.select(varying)
    if usable.p < 2:
        fit, tested = Fit(np.zeros((usable.p, usable.p))), np.ones(0)
    else:
        method.check(usable.n, usable.p)
        fit = method.fit(usable, rng)
        tested = method.p_values(fit, usable, rng) if p_values else np.ones(0)
    if fit.p_values is not None:
        tested, p_values = to_pairs(fit.p_values), True
    values = _widen(to_pairs(fit.matrix), varying, 0.0)
    if usable is not samples:
        constant = tuple(samples.select(~varying).names)
        text = f"{len(constant)} constant features score 0."
        fit.notes.append(Note(text, features=constant, warning=True))
    found = Association.of(
        samples.names,
        values,
        method,
        p_value=_widen(tested, varying, 1.0) if p_values else None,
        details=fit.details,
        notes=tuple(fit.notes),
    )
    if fit.directed is not None:
        directed = np.zeros((samples.p, samples.p))
        directed[np.ix_(varying, varying)] = fit.directed
        found = replace(found, directed=directed)
    if fit.weights is None:
        return found
    return replace(found, weight=_widen(to_pairs(fit.weights), varying, 0.0))


def _widen(pairs: Floats, varying: Bools, fill: float) -> Floats:
    """From the pairs of the varying features to the pairs of all."""
    if varying.all():
        return pairs
    wide = np.full(n_pairs(len(varying)), fill)
    wide[to_pairs(np.outer(varying, varying))] = pairs
    return wide
