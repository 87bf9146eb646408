"""Repeated samples as three networks and a shared course."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from nia.analysis.choices import DEFAULT_METHOD, MethodChoice, analyse
from nia.analysis.explanations import explained
from nia.analysis.infer import FEWEST_SAMPLES, Infer
from nia.analysis.interpret import identities_of
from nia.analysis.network_tables import edge_table, identified
from nia.analysis.result import Result
from nia.analysis.series_levels import Split
from nia.analysis.task import Task
from nia.core.arguments import built
from nia.core.arrays import Floats, standardise, to_matrix
from nia.core.dataset import Dataset, SampleColumn
from nia.core.design import Term
from nia.core.errors import NotApplicable, listed, require
from nia.core.labels import SMALLEST_GROUP
from nia.core.messages import option
from nia.core.notes import Note
from nia.core.times import in_order_of
from nia.cutoff import FDR
from nia.cutoff.statistical import Significant
from nia.data.cohorts import Cohorts
from nia.data.table import Table
from nia.findings.courses import Courses
from nia.findings.series_sentences import series_findings
from nia.findings.two_levels import TwoLevels
from nia.infer import Lagged
from nia.metrics.pairwise import direction
from nia.preprocess.times import with_subjects, with_time
from nia.stats.discoveries import q_values, two_sided
from nia.stats.moments import first_components
from nia.study import Cohort, Step, Study

Label = str | int | float
# The atlas holds networks of whole tables, so one level of a series may well lack their edges.
_OF_WHOLE_TABLES = ("new_edges", "missing_edges")
_METHOD = Note(
    method="The within-subject network was inferred from what the previous sample did not predict, "
    "and the between-subject network from the subjects' means, less the correlation that variation "
    "within subjects gives such means. Changes since the baseline were tested by paired t-tests."
)


_LEVELS_OR_SLOW = Note(
    "Without lags, a change that outlasts a subject's samples passes for its level, and may give "
    "edges between subjects."
)


@dataclass(frozen=True)
class Dynamics(Task):
    """`time=None` takes the column that preprocessing found. `visits` puts its labels in order."""

    time: SampleColumn | None = None
    visits: tuple[Label, ...] = ()
    baseline: Label | None = None
    group: SampleColumn | None = None
    fits_all_features = shows_quality = True

    def compared(self, data: Dataset) -> str | None:
        return self.group

    @property
    def labelled_by(self) -> Sequence[str | None]:
        return [self.group]

    def prepare(self, data: Dataset | Cohorts, treat: Step) -> tuple[Dataset, dict[str, Cohort]]:
        require(
            self.time or not self.visits, f"{option('task.visits')} needs {option('task.time')}."
        )
        if isinstance(data, Dataset) and self.time:
            cells = data.sample_column(self.time)
            cells = in_order_of(cells, self.visits) if self.visits else cells
            data = replace(data, samples=data.samples.assign(**{self.time: cells}))
            data = data.declaring(Term.of(cells, "time"))
        return super().prepare(data, lambda one: _as_series(treat(one)))

    def check(self, study: Study) -> None:
        if study.method.needs_series:
            raise NotApplicable(
                "This task always seeks lags. The NIA is that of its two other networks, such as "
                f"{option('nia', 'direct')}."
            )
        if not (study.data.design.subject or study.data.design.time):
            raise NotApplicable(
                f"This task needs repeated samples. Name the column of their subjects in "
                f"{option('dataset.subject', 'COLUMN')}, and of their times in "
                f"{option('task.time', 'COLUMN')}."
            )
        study.check()

    def findings(self, result: Result) -> Iterable[str]:
        return series_findings(result.tables, result.metrics)

    def run(self, study: Study) -> Result:
        data = study.data
        split = Split.of(study)
        result = _within(split)
        for part in _lagged(split), _between(split), self._courses(data, result):
            metrics, tables = result.metrics | part.metrics, result.tables | part.tables
            notes = result.notes + part.notes
            result = replace(result, metrics=metrics, tables=tables, notes=notes)
        if levels := TwoLevels.of(split.samples):
            result.tables["opposed_pairs"] = levels.opposed_pairs()
        sizes = {"n_samples": len(data.values), "n_subjects": int(split.subjects.max()) + 1}
        headline = "lagged_edges" if split.fit else "edges"
        notes = [*result.notes, _METHOD]
        return replace(result, metrics=result.metrics | sizes, notes=notes, headline=headline)

    def _courses(self, data: Dataset, within: Result) -> Result:
        if not data.design.time:
            return Result({})
        courses, names = Courses.of(data, self.baseline), tuple(sorted(data.names))
        features = courses.table("node", names)
        if features.empty:
            return _lacking("shared course", f"No visit has {SMALLEST_GROUP} subjects.")
        tables = {"feature_courses": features}
        if len(modules := within.tables.get("modules", ())):
            numbers = within.nodes.set_index("node")["module"][list(names)].to_numpy()
            weights = np.zeros((len(names), len(modules)))
            for number, own in enumerate(weights.T, 1):
                z = standardise(np.nan_to_num(courses.changes[:, numbers == number]))
                own[numbers == number] = np.sign(first_components(z, 1)[0][:, 0])
            table = courses.averaged(weights).table("module", modules["module"].to_numpy())
            table.insert(1, "label", table["module"].map(modules.set_index("module")["label"]))
            tables["module_courses"] = table
        order = listed(features.sort_values("time")["visit"].unique(), 12)
        text = f"The times run {order}. Changes count from {courses.baseline}."
        return Result({}, tables, [Note(text)])


def _as_series(data: Dataset) -> Dataset:
    data = with_time(with_subjects(data), data.design.names("ignored"))
    if (time := data.design.time) and data.design.compared and time.name in data.samples:
        # Again, so that each group has its own course.
        data = with_time(data.declaring(Term.of(time.labels, "time")))
    return data


def _lacking(what: str, why: str) -> Result:
    return Result({}, notes=[Note(why, warning=True).after(f"There is no {what}. ")])


def _within(split: Split) -> Result:
    if not split.fit and split.samples.n - split.subjects.max() < FEWEST_SAMPLES + 2:
        nodes = pd.DataFrame({"node": split.samples.names})
        lacking = _lacking(
            "network within subjects", f"It takes {FEWEST_SAMPLES + 1} repeat samples."
        )
        return replace(
            lacking, tables={"nodes": identified(nodes, identities_of(split.study.data))}
        )
    split.within.check()
    result = Infer().run(split.within)
    tables = {name: rows for name, rows in result.tables.items() if name not in _OF_WHOLE_TABLES}
    return replace(result, tables=tables, private={})


def _between(split: Split) -> Result:
    count = int(split.subjects.max()) + 1
    if count < FEWEST_SAMPLES or split.between.samples.independent < FEWEST_SAMPLES:
        why = (
            f"It takes {FEWEST_SAMPLES} beyond those that the design costs, and there are {count}."
        )
        return _lacking("network between subjects", why)
    try:
        split.between.check()
        outcome = split.between.run(p_values=split.study.method.has_p_values)
    except NotApplicable as reason:
        return _lacking("network between subjects", reason.message)
    edges = _explained(edge_table(split.between, outcome), split.study)
    scores = {"between_aupr": outcome.metrics["aupr"]} if "aupr" in outcome.metrics else {}
    notes = [] if split.fit else [_LEVELS_OR_SLOW]
    return Result({"n_between_edges": len(edges)} | scores, {"between_edges": edges}, notes)


def _lagged(split: Split) -> Result:
    if (fit := split.fit) is None:
        no_times = f"Name the column of times in {option('task.time', 'COLUMN')}."
        return _lacking(
            "network of lags", split.why_no_lags if split.samples.timeline else no_times
        )
    study, timeline = split.study, split.samples.timeline
    assert fit.directed is not None and timeline is not None
    rule = study.cutoff if isinstance(study.cutoff, Significant) else FDR()
    edges, plain = (_lag_table(split, z, rule) for z in (fit.lags.z, fit.lags.plain_z))
    doubtful = plain[~plain.index.isin(edges.index)]
    metrics = {"n_lagged_edges": len(edges), "interval": timeline.interval}
    metrics |= direction(fit.directed, study.reference_labels) if study.reference_labels else {}
    tables = {"lagged_edges": edges, "doubtful_lags": doubtful}
    tables = {name: _explained(rows.reset_index(), study) for name, rows in tables.items()}
    return Result(metrics, tables, [Lagged().describe(), rule.describe()])


def _lag_table(split: Split, z: Floats, rule: Significant) -> pd.DataFrame:
    """Those that pass, by source and target, the clearest first."""
    assert split.fit is not None
    others, names = ~np.eye(len(z), dtype=bool), np.array(split.samples.names, dtype=object)
    p, keep = two_sided(z[others]), others.copy()
    keep[others] = passing = rule.passing(p)
    at = np.nonzero(keep)
    edges = pd.DataFrame({"source": names[at[0]], "target": names[at[1]]}).assign(
        score=np.abs(z[at]),
        weight=split.fit.lags.weight[at],
        p=p[passing],
        q=q_values(p, np.flatnonzero(passing)),
        directed=True,
    )
    if (reference := split.study.reference_labels) is not None:
        truth = to_matrix(reference.edge) if reference.arrows is None else reference.arrows
        edges["in_reference"] = pd.arrays.BooleanArray(truth[at], ~to_matrix(reference.known)[at])
    return edges.sort_values("score", ascending=False, kind="stable").set_index(
        ["source", "target"]
    )


def _explained(edges: pd.DataFrame, study: Study) -> pd.DataFrame:
    return explained(edges, study, identities_of(study.data))["edges"]


def infer_dynamics(
    data: Table | Dataset,
    time: str | None = None,
    method: MethodChoice = DEFAULT_METHOD,
    *,
    visits: Sequence[Label] = (),
    baseline: Label | None = None,
    group: str | None = None,
    **choices: Any,
) -> Result:
    """Infer three networks from subjects who were sampled repeatedly, as `nia task=dynamics` does.

    The tables are `edges` (within subjects), `between_edges`, `lagged_edges` (`source` now predicts
    `target` next), and the shared course in `feature_courses` and `module_courses`. A network for
    which there are too few subjects or times is left out, with a warning.

    Parameters
    ----------
    data, **choices
        As for `infer_network`. `subject` names the column of subjects, if its header is unusual.
    time
        The sample column of times: numbers, dates, or visits such as "baseline" and "week 4".
    method
        The NIA for the networks within and between subjects.
    visits
        The labels of `time` from the earliest, if their order is not plain.
    baseline
        The time from which changes count; by default the first.
    group
        A sample column of groups or treatments, each of which has a course of its own.

    Examples
    --------
    >>> series = table.assign(subject=[k // 10 for k in range(200)], day=list(range(10)) * 20)
    >>> result = nia.infer_dynamics(series, "day")
    >>> len(result.edges), len(result.tables["lagged_edges"])
    (4, 0)
    """
    options = {"time": time, "visits": visits, "baseline": baseline, "group": group}
    return analyse(built(Dynamics, options, "task"), data, method, **choices)
