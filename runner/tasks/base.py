"""What every task is given and gives back."""

from dataclasses import dataclass, field

import pandas as pd

from nia.network import Network
from nia.notes import Note
from nia.study import Study


@dataclass(frozen=True, eq=False)
class Result:
    """Becomes metrics.json and one CSV a table; `edges` with `nodes` also network.graphml.

    All of it is published to MLflow, so it holds no sample ids or sample-level values.
    """

    metrics: dict[str, float]
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    notes: list[Note] = field(default_factory=list)


class Task:
    """Subclasses are frozen dataclasses whose fields are the options under `task`."""

    brief_in_sweep = False  # the sweep's report has the figures, so a job's own needs none

    def check(self, study: Study) -> None:
        """Raise InputError or NotApplicable before any long work. Must be quick."""
        study.check()

    def run(self, study: Study) -> Result:
        raise NotImplementedError


def known_edges(network: Network) -> pd.DataFrame:
    return pd.DataFrame(network.pairs(), columns=["source", "target"])
