"""The jobs of a sweep in order, by its objective or its main metric."""

from dataclasses import dataclass

from nia.core.directions import less_is_better
from runner.results.record import Record

# What people look at first, in order.
_HEADLINE = (
    *("n_required", "n_largest", "mean_at_largest", "p_value", "n_changed_edges"),
    *("held_out_aupr", "held_out_likelihood", "atlas_aupr"),
    *("auroc", "aupr", "mcc", "fdr", "pagerank_mae", "n_edges", "overlap"),
)
MORE_IS_BETTER = (
    *("aupr", "auroc", "mcc", "f1", "precision", "recall", "overlap", "mean_at_largest"),
    *("aupr_directed", "right_way", "held_out_aupr", "held_out_likelihood"),
)


@dataclass(frozen=True)
class Ranking:
    metric: str
    jobs: list[tuple[Record, float]]  # the best first


def objectives(config: dict[str, object]) -> list[str]:
    objective = config.get("objective") or []
    return list(map(str, objective)) if isinstance(objective, list) else [str(objective)]


def main_metrics(record: Record) -> list[str]:
    """The columns of a table that compares a sweep's jobs, or shows one run."""
    measured = dict.fromkeys(name for job in record.jobs or [record] for name in job.metrics)
    is_directed = any(job.metrics.get("right_way", 0.5) != 0.5 for job in record.jobs)
    directed = ["aupr_directed", "right_way"] if is_directed else []
    wanted = dict.fromkeys([*objectives(record.config), *directed, *_HEADLINE])
    shown = ([name for name in wanted if name in measured] or list(measured))[:6]
    return shown + [name for name in ["inference_seconds"] if name in measured.keys() - {*shown}]


def ranked(sweep: Record) -> Ranking | None:
    """None where no metric says that one job is better than another."""
    done = [(job, job.metrics) for job in sweep.jobs if job.state == "done"]
    wanted = objectives(sweep.config)
    for metric in [*wanted, "n_required", *MORE_IS_BETTER]:
        if jobs := [(job, metrics[metric]) for job, metrics in done if metric in metrics]:
            lowest_first = less_is_better(metric)
            if metric in wanted and (directions := sweep.config.get("hydra", {}).get("directions")):
                lowest_first = directions[wanted.index(metric)] == "minimize"
            return Ranking(metric, sorted(jobs, key=lambda job: job[1], reverse=not lowest_first))
    return None
