"""Many networks from random subsets of one size, scored against the reference."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from nia.analysis.choices import DEFAULT_METHOD, Choices, MethodChoice
from nia.analysis.holding_out import METHOD, Judge
from nia.analysis.network_tables import network_tables
from nia.analysis.ranking import RANK_BY, rank
from nia.analysis.result import Result
from nia.analysis.schedule import Scheduled
from nia.core.arguments import built
from nia.core.dataset import Dataset
from nia.core.errors import NotApplicable, require, unknown
from nia.core.limits import check_count
from nia.core.messages import option
from nia.core.notes import Note
from nia.core.parallel import parallel_map
from nia.core.seeds import stream
from nia.data.table import Table
from nia.metrics.centrality import CENTRALITIES
from nia.study import Outcome, Study

# A note that recurs with other numbers in each repetition is given once.
_NO_DIGITS = str.maketrans("", "", "0123456789,.")


@dataclass(frozen=True)
class Benchmark(Scheduled):
    """`n_samples=None` takes all samples, or half if the others are held out.

    `subjects` sets the size of a subset in its place. `nodes` are followed in every repetition.
    """

    n_samples: int | None = 200
    repetitions: int = 100
    nodes: tuple[str, ...] = ()
    subjects: int | None = None
    cutoff = "best_f1"
    brief_in_sweep = holds_out = True

    def __post_init__(self) -> None:
        super().__post_init__()
        size, repetitions = self.n_samples, self.repetitions
        require(size is None or size >= 3, f"n_samples must be 3 or more, not {size}.")
        check_count("repetitions", repetitions, 1)
        check_count("subjects", 1 if self.subjects is None else self.subjects, 1)

    def _size(self, study: Study) -> int:
        if self.subjects:
            return round(self.subjects * self.per_subject(study))
        return self.n_samples or study.samples.n // (2 if study.holds_out else 1)

    def check(self, study: Study) -> None:
        study = self.scheduled(study)
        pool, asked = study.samples.n, option("task.n_samples", self.n_samples)
        asked = option("task.subjects", self.subjects) if self.subjects else asked
        more = (
            option("simulator.n_subjects")
            if study.data.design.time
            else option("simulator.n_samples")
        )
        grow = f", or simulate more with {more}" if study.data.simulated else ""
        require(
            self._size(study) < pool or not study.holds_out,
            f"{asked} leaves none of the {pool} samples to be held out. "
            f"{option('task.n_samples', pool // 2)} takes half.",
        )
        require(
            self._size(study) <= pool,
            f"{asked} is more than the pool of {pool} samples. Ask for {pool} or fewer{grow}.",
        )
        if study.holds_out:
            Judge.of(study).split(np.arange(self._size(study)))
        for node in self.nodes:
            if node not in study.samples.names:
                raise unknown(f"feature in {option('task.nodes')}", node, study.samples.names)
        study.check(self._size(study))

    def run(self, study: Study) -> Result:
        study = self.scheduled(study)
        pool, size = study.samples, self._size(study)
        judge = Judge.of(study) if study.holds_out else None

        def repeat(repetition: int) -> Outcome:
            # The subset depends on the seed alone, so comparisons between NIAs are paired.
            rows = pool.draw(size, stream(study.seed, "subset", repetition))
            if judge:
                return judge.split(rows).run(repetition)
            return study.run(replace(pool.take(rows), pool=pool), repetition)

        tables: dict[str, pd.DataFrame] = {}
        rows, node_rows, curves = [], [], []
        notes: dict[str, Note] = {}
        for repetition, outcome in enumerate(
            parallel_map(repeat, range(self.repetitions), "Repetitions")
        ):
            if not repetition:
                tables, first = network_tables(study, outcome), outcome.association
            rows.append({"repetition": repetition} | outcome.metrics)
            node_rows.append({} if judge else outcome.nodes)
            curves.append(outcome.selection.tables)
            for note in (*outcome.association.notes, *outcome.selection.notes):
                notes.setdefault(note.text.translate(_NO_DIGITS), note)
        repetitions = pd.DataFrame(rows)
        spacing, said = self.schedule(study)
        spacing |= {"n_subjects": size / spacing["n_times"]} if spacing else {}
        tables["repetitions"] = repetitions.assign(pool_share=size / pool.n, **spacing)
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
        described = [summary, study.method.describe(), study.cutoff.describe(), *study.flattery]
        described += [METHOD] if judge else []
        metrics |= {"repetitions": self.repetitions} | spacing
        return Result(metrics, tables, [*described, *said, *notes.values()], first, "repetitions")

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
            for name in CENTRALITIES:
                if f"{name}_error" in table:
                    table[name] = table[f"{name}_reference"] + table[f"{name}_error"]
            tables["node_repetitions"] = table
        return tables


def benchmark(
    data: Table | Dataset,
    method: MethodChoice | Sequence[MethodChoice] = DEFAULT_METHOD,
    *,
    n_samples: int | Sequence[int] | None = Benchmark.n_samples,
    repetitions: int = Benchmark.repetitions,
    nodes: Sequence[str] = Benchmark.nodes,
    subjects: int | None = None,
    times: int | None = None,
    interval: float | None = None,
    **choices: Any,
) -> Result:
    """Score NIAs against a reference, on many random subsets of the samples.

    With one NIA and one size, the metrics are means with their `_sd`. With several, the tables
    are `summary`, `repetitions` and the paired `ranking`, as a sweep writes them.

    Parameters
    ----------
    data, method, **choices
        As for `infer_network`, but `method` may be a list, and the default cutoff is "best_f1".
        With `reference="held_out"`, each subset is scored against the samples that it leaves out.
    n_samples
        The size of each subset, or a list of sizes. None takes all samples.
    repetitions
        Subsets of each size. Every NIA sees the same ones.
    nodes
        Features whose centralities are kept for every repetition.
    subjects, times, interval
        For series: the subjects in each subset (in place of `n_samples`), the samples that each of
        them keeps, and the least time between those.

    Examples
    --------
    >>> data = nia.simulate.time_course(nia.simulate.arachidonic_acid(), n_samples=100)
    >>> result = nia.benchmark(data, ["pearson", "clr_pearson"], n_samples=80, repetitions=5)
    >>> list(result.tables["ranking"].query("metric == 'aupr'")["nia"])
    ['clr_pearson', 'pearson']
    """
    methods: list[Any] = list(method) if isinstance(method, list | tuple) else [method]
    sizes = list(n_samples) if isinstance(n_samples, Iterable) else [n_samples]
    require(methods and sizes, "Give at least one method and one sample size.")
    options = {"repetitions": repetitions, "nodes": nodes, "subjects": subjects}
    options |= {"times": times, "interval": interval}
    tasks = [built(Benchmark, options | {"n_samples": size}, "task") for size in sizes]
    chosen = Choices.of(tasks[0], data, **choices)
    if len(methods) == len(tasks) == 1:
        return chosen.run(tasks[0], methods[0])
    results, skipped = {}, []
    for (name, nia), task in product(_labelled(methods).items(), tasks):
        size = task.n_samples or len(chosen.inputs.data.values)
        try:
            result = chosen.run(task, nia)
            is_asked = task.n_samples and not subjects
            results[name, size if is_asked else round(result.metrics["n_samples"])] = result
        except NotApplicable as reason:
            skipped.append(Note(reason.message).after(f"Skipped {name} at {size} samples: "))
            if len(skipped) == len(methods) * len(tasks):
                raise
    return _side_by_side(results, skipped)


def _labelled(methods: Sequence[Any]) -> dict[str, Any]:
    return {m if isinstance(m, str) else getattr(m, "__name__", repr(m)): m for m in methods}


def _side_by_side(results: dict[tuple[str, int], Result], skipped: list[Note]) -> Result:
    summary = pd.DataFrame(
        {"nia": nia} | result.metrics | {"n_samples": size}
        for (nia, size), result in results.items()
    )
    repetitions = pd.concat(
        result.tables["repetitions"].assign(nia=nia, n_samples=size)
        for (nia, size), result in results.items()
    )
    tables = {"summary": summary, "repetitions": repetitions.reset_index(drop=True)}
    if (ranking := rank(repetitions, (), RANK_BY)) is not None:
        tables["ranking"] = ranking
    first, *others = results.values()
    shared = [note for note in first.notes if all(note in other.notes for other in others)]
    shared += dict.fromkeys(
        note.after(f"{nia}: ")
        for (nia, _), result in results.items()
        for note in result.notes
        if note.warning and note not in shared
    )
    return replace(
        first,
        metrics={"repetitions": first.metrics["repetitions"]},
        tables=tables,
        notes=shared + skipped,
        association=None,
        headline="ranking" if "ranking" in tables else "summary",
    )
