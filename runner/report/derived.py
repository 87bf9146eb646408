"""A job's tables as figures see them, with the tables and columns that are made for drawing."""

from collections.abc import Sequence

import pandas as pd

from nia.core.errors import listed
from runner.report.contrasts import levels_by_group, with_directions
from runner.report.wording import text
from runner.results.record import Record

MAX_EDGES = 100_000  # of `edges`, which lists the best first and may hold millions
AGREEMENT = ("agreement", "robust_edges", "agreement_summary")
_BY_GROUP = {"feature_levels": "nodes", "module_levels": "module_changes"}
_SCORED_MODULES, _SCORED_SAMPLES = 30, 500
_MOST_COMPARED = 2_000_000  # edges in all the networks of a sweep


def table_of(job: Record, name: str, private: bool) -> pd.DataFrame | None:
    if name == "metrics":
        return pd.DataFrame([job.metrics], dtype=float)
    rows = job.table(name, MAX_EDGES if name == "edges" else None)
    if rows is None and name == "modules":
        rows = _modules(job.table("nodes"))
    if name == "pool_cvs":
        rows = _pool_cvs(job.table("feature_quality"))
    if rows is None and name in _BY_GROUP:
        rows = levels_by_group(job.table(_BY_GROUP[name]), job.table("groups"))
    if rows is None and private:
        rows = _module_scores(job) if name == "module_scores" else _private(job, name)
    return rows


def for_drawing(job: Record, rows: pd.DataFrame) -> pd.DataFrame:
    """With the columns that are made from its own."""
    return _named(with_directions(rows, job.table("groups")))


def _named(rows: pd.DataFrame) -> pd.DataFrame:
    if {"module", "label"} <= {*rows}:
        rows["module_name"] = _joined(rows["module"], "  ", rows["label"])
    if {"sample", "outlier"} <= {*rows}:
        rows["outlier_name"] = rows["sample"].where(rows["outlier"], "")
    if {"module", "q"} <= {*rows}:
        best = rows.groupby("module")["q"].min()
        rows["module_rank"] = rows["module"].map(best.rank(method="first", na_option="bottom"))
    if {"trait", "level"} <= {*rows}:
        contrasts = _joined(rows["level"], " vs ", rows.get("baseline", rows["level"][:0]))
        rows["trait_name"] = _joined(rows["trait"], ": ", contrasts)
    return rows


def _joined(first: pd.Series, between: str, second: pd.Series) -> pd.Series:
    both = list(zip(first.tolist(), second.reindex(first.index).tolist(), strict=True))
    joined = {two: between.join(filter(None, map(text, two))) for two in set(both)}
    return pd.Series([joined[two] for two in both], first.index)


def _modules(nodes: pd.DataFrame | None) -> pd.DataFrame | None:
    """For a task that numbers modules but does not describe them."""
    if nodes is None or not {"module", "n_edges"} <= {*nodes}:
        return None
    joined = nodes[nodes["module"] > 0].sort_values("n_edges", ascending=False, kind="stable")
    members = joined.groupby("module")["node"]
    return members.agg(n_features="size", members=lambda names: listed(names, 12)).reset_index()


def _pool_cvs(features: pd.DataFrame | None) -> pd.DataFrame | None:
    if features is None or "qc_cv" not in features:
        return None
    stages = features[["qc_cv_before", "qc_cv"]].set_axis(["before", "after"], axis=1)
    return stages.clip(upper=1).melt(var_name="stage", value_name="cv")


def _private(job: Record, name: str) -> pd.DataFrame | None:
    rows = job.private_table(name)
    if rows is not None and {"table", "stage"} <= {*rows}:  # joined tables have a run each
        rows["stage"] = _joined(rows["table"], ", ", rows["stage"])
    if rows is not None and name == "samples":
        rows["group"] = rows.get("group", "all samples")
    return rows


def _module_scores(job: Record) -> pd.DataFrame | None:
    """The samples' columns module_1, module_2, ... as a row for each sample and module."""
    samples, nodes = job.private_table("samples"), job.table("nodes")
    if samples is None or nodes is None or "module_1" not in samples:
        return None
    labels = nodes[nodes["module"] > 0].groupby("module")["module_label"].first()
    samples = samples.sort_values([column for column in ("group", "pc1") if column in samples])
    samples = samples[:: 1 + (len(samples) - 1) // _SCORED_SAMPLES]
    names = _joined(
        samples.get("group", samples["sample"][:0]).reindex(samples.index), ": ", samples["sample"]
    )
    about = samples.filter(["sample", "group"]).assign(sample_name=names)
    return pd.concat(
        (
            about.assign(module=module, label=label, score=samples[f"module_{module}"])
            for module, label in labels.head(_SCORED_MODULES).items()
        ),
        ignore_index=True,
    )


def agreement_of(jobs: Sequence[Record]) -> dict[str, pd.DataFrame]:
    """Empty unless the jobs each inferred one network from the same table."""
    tables = {job.dataset.get("digest") for job in jobs}
    if len(jobs) < 2 or len(tables) > 1 or None in tables:
        return {}
    if any(job.labels.get("task") != "infer" for job in jobs):
        return {}
    if sum(job.metrics.get("n_edges", 0) for job in jobs) > _MOST_COMPARED:
        return {}
    from nia.analysis.agreement import agreement

    found = agreement({job.name: job.table("edges") for job in jobs})
    counts = found["robust_edges"]["n_networks"]
    summary = {
        "n_networks": len(jobs),
        "n_edges": len(counts),
        "n_in_all": (counts == len(jobs)).sum(),
        "n_in_one": (counts == 1).sum(),
    }
    return found | {"agreement_summary": pd.DataFrame([summary])}
