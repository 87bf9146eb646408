"""Curves as MLflow's step metrics. The name says what the step is: `aupr_by_n`."""

import math
from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate

from runner.results.ranking import main_metrics, objectives, ranked
from runner.results.record import Record

Point = tuple[str, float, int]  # metric, value, step
_SIZE = "task.n_samples"
# A table, the column of its steps, its metric, and the column that tells its curves apart.
_TABLES = (
    ("overlap_curve", "n_edges", "overlap_by_edges", "pathway"),
    ("prior_curves", "n_edges", "overlap_by_edges", "variant"),
    ("curve", "n_samples", "{goal}_by_n", ""),
)
_MOST_CURVES = 12  # of one table; MLflow draws a chart for each


def of_run(record: Record) -> list[Point]:
    plan = record.table("plan")
    goal = "" if plan is None else plan["metric"][0]
    points = []
    for table, step, metric, each in _TABLES:
        if (rows := record.table(table)) is None:
            continue
        name = metric.format(goal=goal)
        parts = list(rows.groupby(each, sort=False)) if each in rows else [("", rows)]
        for label, part in parts[:_MOST_CURVES]:
            means = part.groupby(part[step].round())[goal if goal in part else "mean"].mean()
            key = f"{name}/{label}" if label else name
            points += [(key, value, int(at)) for at, value in means.items() if math.isfinite(value)]
    return points


def of_sweep(sweep: Record) -> list[Point]:
    if not (ranking := ranked(sweep)):
        return []
    points = [
        (f"{name}/{setting}" if setting else name, value, step)
        for setting, _, series in by_size(sweep)
        for name, value, step in series
        if name == f"{ranking.metric}_by_n"
    ]
    if ranking.metric in objectives(sweep.config):
        values = {job.folder: value for job, value in ranking.jobs}
        places = {job.folder: place for place, (job, _) in enumerate(ranking.jobs)}
        steps = [(step, job.folder) for step, job in enumerate(sweep.jobs) if job.folder in values]
        leaders = accumulate(
            (job for _, job in steps), lambda *two: min(two, key=places.__getitem__)
        )
        for (step, job), leader in zip(steps, leaders, strict=True):
            points.append((f"{ranking.metric}_by_job", values[job], step))
            points.append((f"best_{ranking.metric}_by_job", values[leader], step))
    return points


def by_size(sweep: Record) -> Iterator[tuple[str, Record, list[Point]]]:
    """For each setting of the other options: its name, its largest job, and accuracy against n."""
    if _SIZE not in sweep.swept:
        return
    ranking = ranked(sweep)
    wanted = dict.fromkeys([*main_metrics(sweep), *([ranking.metric] if ranking else [])])
    names = [name for name in wanted if name not in ("n_edges", "inference_seconds")]
    others = [key for key in sweep.swept if key != _SIZE]
    settings = defaultdict(list)
    for job in sweep.jobs:
        if "n_samples" in (metrics := job.metrics):
            words = [_word(key, job) for key in others if key in job.labels]
            size = job.labels.get(_SIZE) or round(metrics["n_samples"])
            settings[" ".join(words)].append((int(size), job, metrics))
    for setting, jobs in settings.items():
        if len(jobs) > 1:
            series = [(f"{k}_by_n", m[k], n) for n, _, m in jobs for k in names if k in m]
            yield setting, max(jobs, key=lambda one: one[0])[1], series


def _word(key: str, job: Record) -> str:
    value = job.labels[key]
    return f"{key.rpartition('.')[2]} {value}" if "." in key or key == "seed" else str(value)
