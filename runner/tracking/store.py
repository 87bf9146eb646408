"""An MLflow store, filled from result folders. Logging a folder twice changes nothing."""

import getpass
import json
import logging
import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote, unquote

from filelock import FileLock

from runner.results.record import STATUS, Record, atomic, checksum

if TYPE_CHECKING:
    from mlflow import MlflowClient
    from mlflow.entities import Run

ENVIRONMENT = {
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "DO_NOT_TRACK": "true",
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",  # the URL may hold credentials
    "MLFLOW_DISABLE_AGENT_HINT": "1",
}
# MLflow's defaults retry a dead server for minutes; `nia sync` can catch up later instead.
_PATIENCE = {"MLFLOW_HTTP_REQUEST_MAX_RETRIES": "1", "MLFLOW_HTTP_REQUEST_TIMEOUT": "20"}
_STATUS = {"done": "FINISHED", "skipped": "FINISHED", "failed": "FAILED", "interrupted": "KILLED"}
_MAX_VALUE = 6000  # characters in a parameter


class Store:
    """`uri` is a tracking URI, or the path of a SQLite file."""

    def __init__(self, uri: str, experiment: str) -> None:
        self.experiment = experiment
        self.file: Path | None = None
        self.uri = uri
        if uri.startswith("sqlite:///") or ("://" not in uri and not uri.startswith("databricks")):
            path = unquote(uri.removeprefix("sqlite:///")) if "://" in uri else uri
            self.file = Path(path).expanduser().resolve()
            self.uri = _sqlite(self.file)

    def _lock(self) -> AbstractContextManager[Any]:
        """Processes that create a SQLite store or an experiment together crash."""
        return FileLock(f"{self.file}.lock") if self.file else nullcontext()

    @cached_property
    def client(self) -> "MlflowClient":
        os.environ.update(_PATIENCE | dict(os.environ) | ENVIRONMENT)
        from mlflow import MlflowClient

        for name in ("mlflow", "alembic", "urllib3"):
            logging.getLogger(name).setLevel(logging.ERROR)
        with self._lock():
            if self.file and not self.file.exists():
                with atomic(self.file) as partial:  # a store made only halfway would not open
                    MlflowClient(_sqlite(partial))
            return MlflowClient(self.uri)

    @cached_property
    def experiment_id(self) -> str:
        from mlflow.exceptions import MlflowException

        client = self.client
        # A deleted experiment keeps its name, and restoring it would undo the user's deletion.
        names = (f"{self.experiment} ({n})" if n > 1 else self.experiment for n in count(1))
        with self._lock():
            while True:
                name = next(names)
                if not (found := client.get_experiment_by_name(name)):
                    files = (self.file.parent / "mlartifacts").as_uri() if self.file else None
                    try:
                        return str(client.create_experiment(name, files))
                    except MlflowException:  # another sweep may just have made it on the server
                        if not (found := client.get_experiment_by_name(name)):
                            raise
                if found.lifecycle_stage == "active":
                    return str(found.experiment_id)

    def log(self, record: Record, parent: str | None = None) -> str:
        """Bring a folder's run up to date. Returns the run's id."""
        from mlflow.entities import Metric, Param, RunTag

        client, experiment = self.client, self.experiment_id
        version = checksum(record.folder / STATUS)
        with self._lock():
            run = self._find(record)
            if run is None:
                tags = {"nia.id": record.id, "mlflow.user": getpass.getuser()}
                tags |= {"mlflow.source.name": "nia"}
                tags |= {"mlflow.parentRunId": parent} if parent else {}
                run = client.create_run(experiment, int(record.started * 1000), tags, record.name)
            run_id = str(run.info.run_id)
            if run.data.tags.get("nia.logged") == version or run.info.lifecycle_stage != "active":
                return run_id
            tags = {"state": record.state, "simulated": str(record.simulated).lower()}
            tags |= {"folder": str(record.folder.resolve()), "reason": record.reason}
            tags |= {"reused_from": record.reused_from}
            stamp = int(record.finished * 1000)
            client.log_batch(
                run_id,
                [Metric(key, value, stamp, 0) for key, value in sorted(record.metrics.items())],
                [Param(k, v) for k, v in _parameters(record).items() if k not in run.data.params],
                [RunTag(k, v[:_MAX_VALUE]) for k, v in tags.items() if v or k in run.data.tags],
            )
            if record.state == "running":
                client.update_run(run_id, "RUNNING")
                return run_id
            for name in [*filter(record.files.get, record.files), STATUS]:
                if (path := record.folder / name).exists():
                    client.log_artifact(run_id, path, name.rpartition("/")[0] or None)
            client.set_terminated(run_id, _STATUS[record.state], stamp)
            client.set_tag(run_id, "nia.logged", version)  # last, so a half-logged run is redone
        return run_id

    def _find(self, record: Record) -> "Run | None":
        from mlflow.entities import ViewType

        query = f"tags.`nia.id` = {json.dumps(record.id)}"
        return next(iter(self.client.search_runs([self.experiment_id], query, ViewType.ALL)), None)


def _sqlite(file: Path) -> str:
    return "sqlite:///" + quote(file.as_posix())  # a bare `?` would end the name


def _parameters(record: Record) -> dict[str, str]:
    """The labels and the flattened config; for a sweep, what its jobs have in common."""
    config = {key: value for key, value in record.config.items() if key != "report"}
    values = dict(_flatten(config)) | record.labels
    swept = [key.removesuffix("_rule") for key in record.swept]
    return {
        key: str(value)[:_MAX_VALUE]
        for key, value in values.items()
        if key in record.labels or not any(f"{key}.".startswith(f"{head}.") for head in swept)
    }


def _flatten(node: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in node.items():
        # MLflow refuses most punctuation in keys, so a mapping by feature name stays one value.
        if isinstance(value, dict) and all(
            str(k).isascii() and str(k).isidentifier() for k in value
        ):
            yield from _flatten(value, f"{prefix}{key}.")
        elif isinstance(value, dict | list):
            yield prefix + key, json.dumps(value, ensure_ascii=False)
        else:
            yield prefix + key, value
