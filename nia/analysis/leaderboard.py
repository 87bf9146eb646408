"""One NIA on several cohorts, each scored against its own reference."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from nia.analysis.across_cohorts import AcrossCohorts, cohort_studies
from nia.analysis.choices import DEFAULT_METHOD, MethodChoice, Tables, analyse
from nia.analysis.result import Result
from nia.core.arguments import built
from nia.core.errors import NotApplicable, listed, require
from nia.core.messages import option
from nia.core.network import arrows
from nia.core.notes import Note
from nia.data.cells import read_cells
from nia.data.cohorts import about_table
from nia.infer import Association
from nia.metrics.pairwise import direction
from nia.study import Study

_SHOWN = ("n_samples", "n_features", "aupr", "aupr_chance", "auroc", "early_precision", "n_edges")
_AT_CUTOFF = ("precision", "expected_precision", "recall", "f1")


@dataclass(frozen=True)
class Leaderboard(AcrossCohorts):
    """`directed` also scores ordered pairs, as the DREAM challenges do."""

    directed: bool = False
    cutoff = "own"
    brief_in_sweep = True

    def check(self, study: Study) -> None:
        if not (study.reference or any(c.data.reference_file for c in study.cohorts.values())):
            raise NotApplicable(
                "There is nothing to score against. Put a reference.csv in each cohort's folder, "
                f"or give one for all: {option('reference.path', 'FILE')}."
            )
        study.cutoff.check(study.method, study.prior is not None, has_reference=True)

    def findings(self, result: Result) -> list[str]:
        metrics = result.metrics
        return [
            f"Over {metrics['n_cohorts']} cohorts the mean AUPR is {metrics['aupr']:.3f}, where "
            f"chance gives {metrics['aupr_chance']:.3f}."
        ]

    def run(self, study: Study) -> Result:
        rows = []
        notes = [study.method.describe(), study.cutoff.describe()]
        for name, own in cohort_studies(study).items():
            try:
                with about_table(name):
                    if own.reference is None:
                        raise NotApplicable("It has no reference.")
                    if own.method.has_seen(own.data):
                        raise NotApplicable("The NIA was trained on it.")
                    own.check()
                    outcome = own.run()
            except NotApplicable as reason:
                notes.append(Note(reason.message, warning=True).after("Left out "))
                continue
            row = {key: outcome.metrics.get(key, np.nan) for key in (*_SHOWN, *_AT_CUTOFF)}
            if self.directed and own.data.reference_file:
                row |= _directed(own, outcome.association, own.data.reference_file)
            rows.append({"cohort": name} | row)
            notes += own.flattery
        if not rows:
            raise NotApplicable(
                f"No cohort can be scored. {' '.join(note.text for note in notes[2:])}"
            )
        table = pd.DataFrame(rows).dropna(axis=1, how="all")
        means = table.drop(columns=["cohort", "n_samples", "n_features"]).mean().to_dict()
        return Result(means | {"n_cohorts": len(table)}, {"cohorts": table}, notes, None, "cohorts")


def _directed(study: Study, association: Association, path: Path) -> dict[str, float]:
    """Edges run from the first column of the file to the second."""
    truth = arrows(read_cells(path).iloc[:, :2].to_numpy(), association.names)
    require(
        truth.any(),
        f"{option('task.directed')} needs {path} to begin with two columns of the features' exact "
        f"names, such as {listed(association.names, 3)}.",
    )
    assert study.reference_labels is not None
    return direction(association.arrows, replace(study.reference_labels, arrows=truth))


def score_cohorts(
    data: Tables,
    method: MethodChoice = DEFAULT_METHOD,
    *,
    group: str | None = None,
    directed: bool = Leaderboard.directed,
    **choices: Any,
) -> Result:
    """Score a NIA on each of several cohorts, as `nia task=leaderboard` does.

    The table `cohorts` has a row for each, and the metrics are their means.

    Parameters
    ----------
    data, group
        As for `replicate_network`. A cohort's folder may hold its own reference.csv.
    method, **choices
        As for `infer_network`, but the default cutoff is "own".
    directed
        Whether to score ordered pairs too, against references that run from cause to effect.

    Examples
    --------
    >>> chain = nia.Network.from_pairs(["ab", "bc", "cd", "de"])
    >>> result = nia.score_cohorts([table[:100], table[100:]], reference=chain)
    >>> result.tables["cohorts"]["aupr"].tolist()
    [1.0, 1.0]
    """
    task = built(Leaderboard, {"group": group, "directed": directed}, "task")
    return analyse(task, data, method, **choices)
