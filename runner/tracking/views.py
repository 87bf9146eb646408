"""Links that open MLflow's runs table with the right rows and columns.

A link cannot list columns, so it names a saved view, which MLflow keeps as a tag of the experiment.
"""

import json
from collections.abc import Sequence
from pathlib import Path

from runner.results import folders
from runner.results.ranking import main_metrics, ranked
from runner.results.record import Record
from runner.tracking.outgoing import Outgoing, mlflow_key
from runner.tracking.store import Store

_DATASET = "attributes.`Dataset`"
_RECENT = 200  # runs, among which the latest sweep and the metrics in use are looked for


def latest(store: Store) -> Record | None:
    """The newest run or sweep whose folder is at hand."""
    for run in store.client.search_runs([store.experiment_id], max_results=_RECENT):
        parent = run.data.tags.get("mlflow.parentRunId")
        tags = (store.client.get_run(parent) if parent else run).data.tags
        record = folders.stored(Path(tags["folder"])) if "folder" in tags else None
        if record and record.id == tags.get("nia.id"):
            return record
    return None


def of_sweep(store: Store, sweep: Record, run_id: str) -> str:
    columns = [f"params.`{key}`" for key in map(mlflow_key, sweep.swept)]
    columns += [f"metrics.`{name}`" for name in map(mlflow_key, main_metrics(sweep))]
    view: dict[str, object] = {"searchFilter": f"tags.`mlflow.parentRunId` = '{run_id}'"}
    if ranking := ranked(sweep):
        lowest_first = ranking.jobs[0][1] < ranking.jobs[-1][1]
        view |= {
            "orderByKey": f"metrics.`{mlflow_key(ranking.metric)}`",
            "orderByAsc": lowest_first,
        }
    return _link(store, run_id, Outgoing(sweep).name, columns, view)


def of_all(store: Store, record: Record | None) -> str:
    """Every run, with the columns that suit this one."""
    columns = [f"params.`{key}`" for key in ("task", "nia", "cutoff_rule")]
    columns += [
        f"metrics.`{mlflow_key(name)}`" for name in (main_metrics(record) if record else [])
    ]
    return _link(store, "nia", "All runs", [*columns, "tags.`best_job`"], {})


def _link(
    store: Store, key: str, name: str, columns: Sequence[str], view: dict[str, object]
) -> str:
    state = view | {"selectedColumns": [_DATASET, *columns]}
    store.client.set_experiment_tag(
        store.experiment_id, f"mlflow.sharedViewState.{key}", json.dumps(state)
    )
    # Without the workflow type, MLflow opens on its view for language models.
    query = f"workflowType=machine_learning&viewStateShareKey={key}"
    return f"/#/experiments/{store.experiment_id}/runs?{query}"
