"""One NIA on several cohorts, each scored against its own reference."""

from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from nia.analysis.across_cohorts import AcrossCohorts, cohort_studies
from nia.analysis.choices import DEFAULT_METHOD, MethodChoice, Tables, analyse
from nia.analysis.holding_out import METHOD, Judge
from nia.analysis.result import Result
from nia.core.arguments import built
from nia.core.errors import NotApplicable, listed, require
from nia.core.limits import check_count
from nia.core.messages import option
from nia.core.network import arrows
from nia.core.notes import Note
from nia.core.parallel import parallel_map
from nia.core.seeds import stream
from nia.data.cells import read_cells
from nia.data.cohorts import about_table
from nia.infer import Association
from nia.metrics.pairwise import direction, ranking
from nia.prior import from_atlas
from nia.study import Study

_SHOWN = (
    *("n_samples", "n_features", "aupr", "aupr_chance", "auroc", "early_precision", "n_edges"),
    *("precision", "expected_precision", "recall", "f1", "inference_seconds", "peak_memory_mb"),
)
_AGAINST = {
    "held_out_aupr": " against held-out samples",
    "aupr": " against the known network",
    "atlas_aupr": " against the atlas",
}


@dataclass(frozen=True)
class Leaderboard(AcrossCohorts):
    """`directed` also scores ordered pairs, as the DREAM challenges do.

    `splits` scores so many halves of each cohort against their other half, and `atlas_edges` the
    whole cohort against the edges that replicate in other cohorts.
    """

    directed: bool = False
    splits: int = 0
    atlas_edges: bool = False
    cutoff = "own"
    brief_in_sweep = holds_out = True

    def __post_init__(self) -> None:
        check_count("splits", self.splits, 0)

    def check(self, study: Study) -> None:
        has_files = any(cohort.data.reference_file for cohort in study.cohorts.values())
        if not (study.reference or has_files or study.holds_out or self.splits or self.atlas_edges):
            raise NotApplicable(
                "There is nothing to score against. Put a reference.csv in each cohort's folder, "
                f"give one for all ({option('reference.path', 'FILE')}), or use "
                f"{option('reference', 'held_out')}."
            )
        study.cutoff.check(study.method, study.prior is not None, has_reference=True)

    def findings(self, result: Result) -> list[str]:
        metrics, counts = result.metrics, result.tables["cohorts"].count()
        return [
            f"Over {counts[judge]} cohorts the mean AUPR{against} is {metrics[judge]:.3f}, where "
            f"chance gives {metrics[f'{judge}_chance']:.3f}."
            for judge, against in _AGAINST.items()
            if judge in metrics
        ]

    def run(self, study: Study) -> Result:
        rows, left_out, notes = [], dict[str, list[str]](), list[Note]()
        splits, studies = self.splits or (2 if study.holds_out else 0), cohort_studies(study)
        for name in parallel_map(str, studies, "Cohorts", threads=False):
            try:
                with about_table(name):
                    rows.append({"cohort": name} | self._scored(studies[name], splits))
                notes += studies[name].flattery
            except NotApplicable as reason:
                left_out.setdefault(reason.message.quoted().partition(": ")[2], []).append(name)
        reasons = [f"Left out {listed(names)}: {why}" for why, names in left_out.items()]
        if not rows:
            raise NotApplicable(f"No cohort can be scored. {' '.join(reasons)}")
        notes += [Note(reason, warning=True) for reason in reasons] + ([METHOD] if splits else [])
        table = pd.DataFrame(rows).dropna(axis=1, how="all")
        means = table.drop(columns=["cohort", "n_samples", "n_features"]).mean().to_dict()
        notes = [study.method.describe(), study.cutoff.describe(), *notes]
        return Result(means | {"n_cohorts": len(table)}, {"cohorts": table}, notes, None, "cohorts")

    def _scored(self, study: Study, splits: int) -> dict[str, float]:
        if study.reference is None and not (splits or self.atlas_edges):
            raise NotApplicable("It has no reference.")
        if study.method.has_seen(study.data):
            raise NotApplicable("The NIA was trained on it.")
        study.check()
        outcome = study.run()
        row = {key: outcome.metrics.get(key, np.nan) for key in _SHOWN}
        if self.directed and study.data.reference_file:
            row |= _directed(study, outcome.association, study.data.reference_file)
        if self.atlas_edges and not (study.method.uses_identities or study.data.simulated):
            with suppress(NotApplicable):
                labels = from_atlas(study.data).labels(study.samples.names)
                found = ranking(outcome.association.score[labels.known], labels.edge[labels.known])
                row |= {f"atlas_{name}": found[name] for name in ("aupr", "aupr_chance")}
        return row | (_held_out(study, splits) if splits else {})


def _held_out(study: Study, splits: int) -> dict[str, float]:
    """Nothing for a cohort that is too small for two halves, or for the NIA."""
    judge, pool, rows = Judge.of(study), study.samples, []
    with suppress(NotApplicable):
        for split in range(splits):
            half = pool.draw(pool.n // 2, stream(study.seed, "subset", split // 2))
            half = np.setdiff1d(np.arange(pool.n), half) if split % 2 else half
            rows.append(judge.split(half).run("held out", split).metrics)
    means = pd.DataFrame(rows).filter(["aupr", "aupr_chance", "held_out_likelihood"]).mean()
    return {f"held_out_{str(name).removeprefix('held_out_')}": mean for name, mean in means.items()}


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
    splits: int = Leaderboard.splits,
    atlas_edges: bool = False,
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
    splits
        So many halves of each cohort are also scored against their other half.
    atlas_edges
        Whether to score against the edges that replicate in the atlas's other cohorts too.

    Examples
    --------
    >>> chain = nia.Network.from_pairs(["ab", "bc", "cd", "de"])
    >>> result = nia.score_cohorts([table[:100], table[100:]], reference=chain)
    >>> result.tables["cohorts"]["aupr"].tolist()
    [1.0, 1.0]
    """
    options = {"group": group, "directed": directed, "splits": splits, "atlas_edges": atlas_edges}
    task = built(Leaderboard, options, "task")
    return analyse(task, data, method, **choices)
