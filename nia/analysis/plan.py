"""The sample size at which a NIA reaches a target accuracy or stability."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from nia.analysis.atlas_plan import SIZES, expected_recall
from nia.analysis.choices import DEFAULT_METHOD, MethodChoice, analyse
from nia.analysis.learning_curve import (
    Goal,
    default_sizes,
    largest_size,
    learning_curve,
    required_size,
)
from nia.analysis.result import Result
from nia.analysis.schedule import Scheduled
from nia.core.arguments import built
from nia.core.dataset import Dataset
from nia.core.errors import NotApplicable, listed, require
from nia.core.limits import check_count
from nia.core.messages import Message, option
from nia.core.notes import Note
from nia.cutoff import FDR, TopK
from nia.data.compounds import load_compounds
from nia.data.table import Table
from nia.infer import Direct
from nia.study import Study

_DIRECTED = ("aupr_directed", "right_way")
_NAMES = {name: name.upper() for name in ("aupr", "auroc", "mcc", "f1")} | {
    "aupr_directed": "directed AUPR",
    "right_way": "share of edges the right way round",
}


@dataclass(frozen=True)
class Plan(Scheduled):
    """`metric=None` is AUPR where there is a reference, and otherwise stability."""

    metric: Goal | None = None
    target: float = 0.5
    sizes: tuple[int, ...] = ()
    repetitions: int = 20
    material: str | None = None
    cutoff = "top_k"
    brief_in_sweep = True

    def __post_init__(self) -> None:
        super().__post_init__()
        require(0 < self.target <= 1, f"target must lie in (0, 1], not {self.target}.")
        require(min(self.sizes, default=3) >= 3, f"sizes must be 3 or more, not {self.sizes}.")
        check_count("repetitions", self.repetitions, 2)

    def check(self, study: Study) -> None:
        if not len(study.data.values):
            require(self.metric in (None, "recall"), "Without a pilot, only recall can be planned.")
            require(
                study.method == Direct() and study.cutoff in (TopK(), FDR()),
                "Without a pilot, only the default NIA and cutoff can be planned for. Name "
                "neither.",
            )
            return
        require(
            self.material is None,
            f"{option('task.material')} is for a list of compounds, "
            f"{option('dataset', 'compounds')}.",
        )
        study, goal = self.scheduled(study), self._goal(study)
        labels = study.reference_labels
        if goal in _DIRECTED and (labels is None or labels.arrows is None):
            raise NotApplicable(f"{goal} needs a kinetic model, whose reactions have directions.")
        if goal != "stability" and study.reference is None:
            raise NotApplicable(
                f"{goal} needs a reference. Give one, or use {option('task.metric', 'stability')}."
            )
        if goal == "stability" and (study.cutoff.needs_reference or study.method.needs_truth):
            raise NotApplicable(
                "Networks that were shown the truth agree for that reason, which is no stability. "
                f"Use a NIA and a cutoff that do not see it, such as {option('cutoff', 'top_k')}."
            )
        wanted = max(self.sizes, default=max(3, largest_size(study, goal)))
        needed = 2 * wanted if goal == "stability" else wanted
        require(
            wanted <= largest_size(study, goal),
            f"Measuring {goal} at {wanted} samples takes {needed}, and the data have "
            f"{study.samples.n}. Lower {option('task.sizes')}, or {_more(study)}.",
        )
        study.check(wanted)

    def run(self, study: Study) -> Result:
        if not len(study.data.values):
            return self._without_pilot(study.data)
        study, goal = self.scheduled(study), self._goal(study)
        spacing, said = self.schedule(study)
        each = round(spacing.get("n_times", 1))  # so that sizes are whole subjects
        sizes = sorted(set(self.sizes)) or default_sizes(study, goal, each)
        curve = learning_curve(study, goal, sizes, self.repetitions)
        values = curve.groupby("n_samples")["value"]
        summary = values.agg(mean="mean", sd="std", share_reaching=self._share_reaching)
        needed, largest = required_size(summary["mean"], self.target), summary.index[-1]
        final = summary["mean"].iloc[-1]
        aim = f"a mean {_NAMES.get(goal, goal)}"
        of_subjects = f" ({-(-(needed or 0) // each)} subjects, {each} times each)"
        of_subjects = of_subjects if each > 1 else ""
        if needed is None:
            text = (
                f"No size up to {largest} holds {aim} of {self.target:g}; {largest} samples give "
                f"{final:.2f}. To look further, {_more(study)}."
            )
        else:
            text = (
                f"{needed} samples{of_subjects} reach {aim} of {self.target:g}; "
                f"{summary['share_reaching'][needed]:.0%} of the subsets of that size do."
            )
        subsets = "pairs of disjoint subsets" if goal == "stability" else "subsets"
        method = (
            f"Sample size was planned for {aim} of {self.target:g}, over {self.repetitions} "
            f"random {subsets} of each size."
        )
        notes = [study.method.describe(), study.cutoff.describe(), Note(text, method=method), *said]
        if left_out := [size for size in sizes if size not in summary.index]:
            notes.append(Note(f"The NIA or cutoff does not apply at {listed(left_out)} samples."))
        metrics = self._metrics(needed, largest, final) | spacing
        finding = Message(text).on_command_line
        plan = metrics | {"metric": goal, "n_required": str(needed or "none"), "finding": finding}
        tables = {
            "plan": pd.DataFrame([plan]),
            "curve": summary.reset_index(),
            "repetitions": curve.rename(columns={"value": goal}),
        }
        return Result(metrics, tables, notes, headline="curve")

    def _without_pilot(self, data: Dataset) -> Result:
        curve, edges, note = expected_recall(data, self.material, sorted(set(self.sizes)) or SIZES)
        means = curve.set_index("n_samples")["recall"]
        needed, largest = required_size(means, self.target), int(means.index[-1])
        size = needed or largest
        text = (
            f"{'' if needed else 'Even '}{size:,} samples would find about {means[size]:.0%} of "
            f"the {len(edges):,} known edges, at a false discovery rate of 0.05."
        )
        metrics = self._metrics(needed, largest, means[largest])
        plan = metrics | {"metric": "recall", "n_required": str(needed or "none"), "finding": text}
        tables = {"plan": pd.DataFrame([plan]), "curve": curve, "known_edges": edges}
        tables["unmatched"] = pd.DataFrame({"compound": note.features}, dtype="str")
        return Result(metrics, tables, [Note(text), note], headline="curve")

    def _metrics(self, needed: int | None, largest: int, final: float) -> dict[str, float]:
        return {
            "n_required": needed or np.nan,
            "reached": int(needed is not None),
            "target": self.target,
            "n_largest": int(largest),
            "mean_at_largest": final,
        }

    def _goal(self, study: Study) -> Goal:
        return self.metric or ("aupr" if study.reference else "stability")

    def _share_reaching(self, values: pd.Series) -> float:
        return float((values >= self.target).mean())


def _more(study: Study) -> str:
    size = (
        option("simulator.n_subjects") if study.data.design.time else option("simulator.n_samples")
    )
    return f"raise {size}" if study.data.simulated else "use a larger pilot"


def plan_study(
    data: Table | Dataset | list[str],
    method: MethodChoice = DEFAULT_METHOD,
    *,
    metric: Goal | None = None,
    target: float = Plan.target,
    sizes: Sequence[int] = Plan.sizes,
    repetitions: int = Plan.repetitions,
    material: str | None = None,
    times: int | None = None,
    interval: float | None = None,
    **choices: Any,
) -> Result:
    """Find the sample size at which a NIA reaches a target, on a pilot or on simulated data.

    The answers are the metric `n_required` and the table `curve`.

    Parameters
    ----------
    data, method, **choices
        As for `infer_network`, but the default cutoff is "top_k". `data` may also be a list of
        compounds, whose known edges in the atlas are then the aim.
    metric
        "stability", or with a reference "aupr" (then the default), "auroc", "mcc", "f1",
        "precision" or "recall"; with a kinetic model also "aupr_directed" or "right_way".
    target
        The mean value to reach.
    sizes
        The sample sizes to try. By default 5, 7, 10, 15, 20, 30, 50, ... as far as the data allow.
    repetitions
        Subsets of each size.
    material
        For a list of compounds: "blood", "urine", "stool", "tissue" or "cells". With it, a path is
        read as such a list.
    times, interval
        For series: the samples that each subject keeps, and the least time between them.

    Examples
    --------
    >>> result = nia.plan_study(table, sizes=[10, 100], repetitions=5)
    >>> result.metrics["reached"], list(result.tables["curve"]["n_samples"])
    (1, [10, 100])
    """
    options = {"metric": metric, "target": target, "sizes": sizes, "repetitions": repetitions}
    if isinstance(data, list | tuple | pd.Series | pd.Index):
        data = load_compounds(list(data))
    elif material and isinstance(data, Path | str):
        data = load_compounds(path=Path(data))
    if isinstance(data, Dataset) and not len(data.values):
        choices = {"preprocess": "none", "prior": "none"} | choices
    more = {"material": material, "times": times, "interval": interval}
    return analyse(built(Plan, options | more, "task"), data, method, **choices)
