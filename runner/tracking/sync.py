"""Keep MLflow in step with result folders, during a run and after any fault."""

import shlex
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

from nia.core.errors import InputError, require
from runner.console import Display, short
from runner.results import folders
from runner.results.privacy import HIDDEN, SampleIds, without_credentials
from runner.results.record import Record
from runner.tracking.outgoing import Outgoing
from runner.tracking.store import Store

DEFAULTS = {"uri": "outputs/mlflow.db", "experiment": "nia"}  # as in conf/config.yaml


class Tracker:
    """Logs a run in the background. A failure is reported once, and costs no result."""

    def __init__(
        self,
        tracking: dict[str, Any],
        record: Record,
        ids: Callable[[], SampleIds],
        display: Display,
    ) -> None:
        """`ids` gives those of all the samples that have been read so far."""
        self.tracking, self.record, self.ids, self.display = tracking, record, ids, display
        self.untracked = folders.untracked()
        self.store = tracking["uri"] and Store(tracking["uri"], tracking["experiment"])
        self.failure: Exception | None = None
        self.run_id: str | None = None
        self.thread = ThreadPoolExecutor(1)

    def __enter__(self) -> Self:
        if self.store:
            self.untracked.add(self.record.id, self.record)
        self._later(self._start)
        return self

    def job_ended(self, folder: Path) -> None:
        def log() -> None:
            if job := folders.stored(folder):
                self.store.log(Outgoing(job, self.ids()), self.run_id)

        self._later(log)

    def __exit__(self, *_: object) -> None:
        self._later(lambda: _log_whole(self.store, self.record.folder, self.ids()))
        self.thread.shutdown()
        if self.failure:
            self.display.warn(
                f"MLflow was not updated ({cause(self.failure)}). The results are safe in their "
                f"folder; log them later with: {self._command('sync')}"
            )

    @property
    def command(self) -> str | None:
        """What opens this run in MLflow."""
        return (
            self._command("ui", short(self.record.folder))
            if self.store and not self.failure
            else None
        )

    def _command(self, *words: str) -> str:
        given = self.tracking
        changed = [f"tracking.{k}={given[k]}" for k in DEFAULTS if given[k] != DEFAULTS[k]]
        return shlex.join(["nia", *words, *without_credentials(changed)])

    def _start(self) -> None:
        if self.record.job_folders is not None:
            self.run_id = self.store.log(Outgoing(Record.load(self.record.folder), self.ids()))
        ours = self.record.config["tracking"]["uri"]
        for earlier in self.untracked.records():
            tracking = earlier.config.get("tracking", {})
            if earlier.id != self.record.id and tracking.get("uri") == ours:
                with suppress(OSError, InputError):  # a damaged folder must not hold up this run
                    catch_up(Store(self.store.uri, tracking["experiment"]), earlier.folder)

    def _later(self, step: Callable[[], object]) -> None:
        def guarded() -> None:
            try:
                if not self.failure:
                    step()
            except Exception as error:
                self.failure = error

        if self.store:
            self.thread.submit(guarded)


def sync(paths: Sequence[Path], tracking: dict[str, str], display: Display) -> int:
    """`nia sync`: log these folders, or all known ones, to their own store or the one given."""
    records = [Record.load(path) for path in paths]
    if not paths:
        sweeps = [r for r in folders.by_fingerprint().records() if r.job_folders is not None]
        beside = filter(None, map(folders.stored, sorted(folders.OUTPUTS.glob("*/"))))
        records = [*folders.untracked().records(), *sweeps, *beside]
    code = 0
    for record in {record.id: record for record in records}.values():
        chosen = record.config.get("tracking", {}) | tracking
        try:
            if not chosen.get("uri") and not paths:
                continue
            logged = catch_up(store_of(chosen), record.folder)
            display.say(f"{short(record.folder)}: {'in MLflow' if logged else 'still running'}")
        except Exception as error:
            display.warn(f"{short(record.folder)} was not logged ({cause(error)}).")
            code = 1
    if not records:
        raise InputError("There are no results under outputs/. Name the folders: nia sync DIR.")
    return code


def store_of(tracking: dict[str, Any]) -> Store:
    uri = tracking.get("uri") or DEFAULTS["uri"]
    require(HIDDEN not in uri, "its credentials are not stored; give tracking.uri again")
    return Store(uri, (DEFAULTS | tracking)["experiment"])


def catch_up(store: Store, folder: Path) -> bool:
    """Log a folder unless a live process has it."""
    with folders.holding(folder) as held:
        if held:
            _log_whole(store, folder)
        return held


def _log_whole(store: Store, folder: Path, ids: SampleIds | None = None) -> None:
    record = Record.load(folder)
    record.interrupt()
    store.log_whole(record, ids)
    folders.untracked().remove(record.id)


def cause(error: Exception) -> str:
    return str(without_credentials(str(error).splitlines()[0] if str(error) else repr(error)))[:300]
