"""Many networks from random subsets of one size, scored against the reference."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from nia.errors import require, unknown
from nia.notes import Note
from nia.parallel import parallel_map
from nia.seeds import stream
from nia.study import Outcome, Study
from runner.tasks.base import Result, Task
from runner.tasks.infer import network_tables


@dataclass(frozen=True)
class Benchmark(Task):
    """`n_samples=None` takes all samples. `nodes` are followed through every repetition."""

    n_samples: int | None = 200
    repetitions: int = 100
    nodes: tuple[str, ...] = ()
    brief_in_sweep = True

    def __post_init__(self) -> None:
        size, repetitions = self.n_samples, self.repetitions
        require(size is None or size >= 3, f"n_samples must be 3 or more, not {size}.")
        require(repetitions >= 1, f"repetitions must be 1 or more, not {repetitions}.")

    def check(self, study: Study) -> None:
        pool = study.samples.n
        grow = ", or simulate more with simulator.n_samples" if study.data.simulated else ""
        require(
            (self.n_samples or pool) <= pool,
            f"task.n_samples={self.n_samples} is more than the pool of {pool} samples. "
            f"Ask for {pool} or fewer{grow}.",
        )
        for node in self.nodes:
            if node not in study.samples.names:
                raise unknown("feature in task.nodes", node, study.samples.names)
        study.check(self.n_samples)

    def run(self, study: Study) -> Result:
        pool = study.samples
        size = self.n_samples or pool.n

        def repeat(repetition: int) -> Outcome:
            # The subset depends on the seed alone, so comparisons between NIAs are paired.
            rows = pool.draw(size, stream(study.seed, "subset", repetition))
            return study.run(replace(pool.take(rows), pool=pool), repetition)

        tables: dict[str, pd.DataFrame] = {}
        rows, node_rows, curves = [], [], []
        notes: dict[str, Note] = {}
        for repetition, outcome in enumerate(
            parallel_map(repeat, range(self.repetitions), "Repetitions")
        ):
            tables = tables or network_tables(study, outcome)
            rows.append({"repetition": repetition} | outcome.metrics)
            node_rows.append(outcome.nodes)
            curves.append(outcome.selection.tables)
            for note in (*outcome.association.notes, *outcome.selection.notes):
                notes.setdefault(note.text.translate(_NO_DIGITS), note)
        tables["repetitions"] = repetitions = pd.DataFrame(rows)
        for name in curves[0]:
            every = {i: curve[name] for i, curve in enumerate(curves) if name in curve}
            tables[name] = pd.concat(every, names=["repetition"]).reset_index("repetition")
        if node_rows[0]:
            tables |= self._node_tables(pool.names, node_rows)
        values = repetitions.drop(columns="repetition")
        metrics = values.mean().to_dict() | values.std().add_suffix("_sd").to_dict()
        summary = Note(
            f"Metrics are means over {self.repetitions} subsets of {size} of the {pool.n} samples. "
            "The edge and node tables show the first subset.",
            method=f"Networks were inferred from {self.repetitions} random subsets of {size} "
            "samples, drawn without replacement.",
        )
        described = [summary, study.method.describe(), study.cutoff.describe()]
        return Result(
            metrics | {"repetitions": self.repetitions}, tables, [*described, *notes.values()]
        )

    def _node_tables(
        self, names: tuple[str, ...], rows: list[dict[str, np.ndarray]]
    ) -> dict[str, pd.DataFrame]:
        """Each node's mean error, and every repetition of the nodes that are followed."""
        stacked = {column: np.array([row[column] for row in rows]) for column in rows[0]}
        means = {column: values.mean(axis=0) for column, values in stacked.items()}
        tables = {"node_errors": pd.DataFrame({"node": names} | means)}
        if self.nodes:
            followed = [names.index(node) for node in self.nodes]
            table = pd.DataFrame(
                {
                    "repetition": np.repeat(np.arange(len(rows)), len(followed)),
                    "node": self.nodes * len(rows),
                }
                | {column: values[:, followed].ravel() for column, values in stacked.items()}
            )
            for name in [c.removesuffix("_error") for c in stacked if c.endswith("_error")]:
                table[name] = table[f"{name}_reference"] + table[f"{name}_error"]
            tables["node_repetitions"] = table
        return tables


# A note that recurs with other numbers in each repetition is given once.
_NO_DIGITS = str.maketrans("", "", "0123456789,.")
