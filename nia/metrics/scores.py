"""What a family of metrics returns."""

from collections.abc import Callable
from dataclasses import dataclass, field

from nia.core.arrays import Bools, Floats
from nia.core.network import Labels


@dataclass(frozen=True, eq=False)
class Scores:
    metrics: dict[str, float]
    nodes: dict[str, Floats] = field(default_factory=dict)  # one value a feature, NaN if unscored


Metric = Callable[[Floats, Bools, Labels], Scores]  # scores, selected pairs, reference
