"""Links that open MLflow's runs table with the right rows and columns.

A link cannot list columns, so it names a saved view, which MLflow keeps as a tag of the experiment.
"""

import json
import time
from collections.abc import Sequence
from pathlib import Path

from runner.results import folders
from runner.results.ranking import main_metrics, ranked
from runner.results.record import Record
from runner.tracking.outgoing import Outgoing, mlflow_key
from runner.tracking.store import Store

_DATASET = "attributes.`Dataset`"
_NAME = "attributes.`Run Name`"
_PINNED = ("0", _NAME, "runDateAndNestInfo")  # MLflow's ids of the tick boxes, name and date
_WIDTHS = {_NAME: 280, _DATASET: 190}
_RECENT = 200  # runs, among which the latest is looked for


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
    columns = [*_columns("params", sweep.swept), *_columns("metrics", main_metrics(sweep))]
    view: dict[str, object] = {"searchFilter": f"tags.`mlflow.parentRunId` = '{run_id}'"}
    if ranking := ranked(sweep):
        (key,) = _columns("metrics", [ranking.metric])
        view |= {"orderByKey": key, "orderByAsc": ranking.jobs[0][1] < ranking.jobs[-1][1]}
    return _link(store, run_id, Outgoing(sweep).name, [*columns, _DATASET], view)


def of_all(store: Store, record: Record | None) -> str:
    """Every run, with the metrics that suit this one."""
    metrics = main_metrics(record) if record else []
    best = [f"best_{ranking.metric}"] if record and (ranking := ranked(record)) else []
    metrics = [*best, *metrics, "n_edges"]
    columns = [_DATASET, *_columns("metrics", metrics), *_columns("tags", ["best_job"])]
    return _link(store, "nia", "All runs", columns, {})


def _columns(kind: str, keys: Sequence[str]) -> list[str]:
    return [f"{kind}.`{mlflow_key(key)}`" for key in dict.fromkeys(keys)]


def _link(
    store: Store, key: str, name: str, columns: Sequence[str], view: dict[str, object]
) -> str:
    from mlflow.exceptions import MlflowException

    view |= {
        "selectedColumns": columns,
        "columnOrder": [*_PINNED, *columns],
        "columnWidths": _WIDTHS,
        "runsHiddenMode": "SHOW_ALL",  # or charts would draw the first ten runs only
    }
    saved = {"name": name[:200], "createdAt": int(time.time() * 1000), "state": json.dumps(view)}
    tag = f"mlflow.sharedViewState.{key}"
    # Without the workflow type, MLflow opens on its view for language models.
    page = f"/#/experiments/{store.experiment_id}/runs?workflowType=machine_learning"
    try:
        store.client.set_experiment_tag(store.experiment_id, tag, json.dumps(saved))
    except MlflowException:  # a store that may only be read
        return page
    return f"{page}&viewStateShareKey={key}"
