"""The sample size at which a NIA reaches a target accuracy or stability."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from nia.errors import NotApplicable, listed, require
from nia.notes import Note
from nia.planning import Goal, default_sizes, largest_size, learning_curve, required_size
from nia.study import Study
from runner.tasks.base import Result, Task


@dataclass(frozen=True)
class Plan(Task):
    """`metric=None` is AUPR where there is a reference, and otherwise stability."""

    metric: Goal | None = None
    target: float = 0.5
    sizes: tuple[int, ...] = ()
    repetitions: int = 20
    brief_in_sweep = True

    def __post_init__(self) -> None:
        require(0 < self.target <= 1, f"target must lie in (0, 1], not {self.target}.")
        require(min(self.sizes, default=3) >= 3, f"sizes must be 3 or more, not {self.sizes}.")
        require(self.repetitions >= 2, f"repetitions must be 2 or more, not {self.repetitions}.")

    def check(self, study: Study) -> None:
        goal = self._goal(study)
        if goal != "stability" and study.reference is None:
            raise NotApplicable(
                f"{goal} needs a reference. Give one, or use task.metric=stability."
            )
        if goal == "stability" and (study.cutoff.needs_reference or study.method.needs_truth):
            raise NotApplicable(
                "Networks that were shown the truth agree for that reason, which is no stability. "
                "Use a NIA and a cutoff that do not see it, such as cutoff=top_k."
            )
        wanted = max(self.sizes, default=max(3, largest_size(study, goal)))
        require(
            wanted <= largest_size(study, goal),
            f"Measuring {goal} at {wanted} samples takes {wanted * (1 + (goal == 'stability'))}, "
            f"and the data have {study.samples.n}. Lower task.sizes, or {_more(study)}.",
        )
        study.check(wanted)

    def run(self, study: Study) -> Result:
        goal = self._goal(study)
        sizes = sorted(set(self.sizes)) or default_sizes(study, goal)
        curve = learning_curve(study, goal, sizes, self.repetitions)
        values = curve.groupby("n_samples")["value"]
        summary = values.agg(mean="mean", sd="std", share_reaching=self._share_reaching)
        needed, largest = required_size(summary["mean"], self.target), summary.index[-1]
        final = summary["mean"].iloc[-1]
        aim = f"a mean {goal if goal in ('stability', 'precision', 'recall') else goal.upper()}"
        if needed is None:
            text = (
                f"No size up to {largest} holds {aim} of {self.target:g}; {largest} samples give "
                f"{final:.2f}. To look further, {_more(study)}."
            )
        else:
            text = (
                f"{needed} samples reach {aim} of {self.target:g}; "
                f"{summary['share_reaching'][needed]:.0%} of the subsets of that size do."
            )
        method = (
            f"Sample size was planned for {aim} of {self.target:g}, over {self.repetitions} "
            f"random {'pairs of disjoint ' * (goal == 'stability')}subsets of each size."
        )
        notes = [study.method.describe(), study.cutoff.describe(), Note(text, method=method)]
        if left_out := [size for size in sizes if size not in summary.index]:
            notes.append(Note(f"The NIA or cutoff does not apply at {listed(left_out)} samples."))
        metrics = {
            "n_required": needed or np.nan,
            "reached": int(needed is not None),
            "target": self.target,
            "n_largest": int(largest),
            "mean_at_largest": final,
        }
        plan = metrics | {"metric": goal, "n_required": str(needed or "none"), "finding": text}
        tables = {
            "plan": pd.DataFrame([plan]),
            "curve": summary.reset_index(),
            "repetitions": curve.rename(columns={"value": goal}),
        }
        return Result(metrics, tables, notes)

    def _goal(self, study: Study) -> Goal:
        return self.metric or ("aupr" if study.reference else "stability")

    def _share_reaching(self, values: pd.Series) -> float:
        return float((values >= self.target).mean())


def _more(study: Study) -> str:
    return "raise simulator.n_samples" if study.data.simulated else "use a larger pilot"
