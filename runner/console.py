"""What the terminal shows. Text is never read as markup, since it holds users' names."""

import io
import os
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rich import box
from rich.console import Console
from rich.table import Table

from nia.core.errors import listed
from nia.core.notes import Note
from runner.progress import Bars
from runner.results.ranking import main_metrics, objectives, ranked
from runner.results.record import PRIVATE, Record

if TYPE_CHECKING:
    from runner.execute.job import Ending

# Against a reference, which may be incomplete; it must not be taken for the cutoff's promise.
_SHOWN_AS = {"fdr": "not_in_reference"}
_COLUMNS = _SHOWN_AS | {"inference_seconds": "seconds"}
_MOST_ROWS = 100
_JOBS = "Jobs"


class _Console(Console):
    def on_broken_pipe(self) -> None:
        """A reader that leaves, as `head` does, ends the output but not the run."""
        self.quiet = True
        with Path(os.devnull).open("w") as nowhere:  # for what is still in the buffer
            os.dup2(nowhere.fileno(), self.file.fileno())


class Display:
    def __init__(self) -> None:
        if isinstance(sys.stdout, io.TextIOWrapper):  # β must not crash an ASCII terminal
            sys.stdout.reconfigure(errors="backslashreplace")
        plain: dict[str, Any] = {"markup": False, "highlight": False, "emoji": False}
        self.out, self.err = _Console(**plain), _Console(stderr=True, **plain)
        if not self.out.is_terminal:
            self.out.width = 200
        self.bars = Bars(self.err)
        self.progress = self.bars.update
        self.said: set[str] = set()  # the texts of notes
        self.jobs: int | None = 0  # None where a sweeper does not say how many it will run
        self.ended = 0

    def say(self, text: str) -> None:
        self.bars.make_way()
        self.out.print(text, soft_wrap=True)

    def warn(self, text: str) -> None:
        self.bars.make_way()
        self.err.print(f"Warning: {text}", style="yellow", soft_wrap=True)

    def error(self, text: str) -> None:
        self.bars.make_way()
        self.err.print(f"Error: {text}", style="red", soft_wrap=True)

    def notes(self, notes: Iterable[Note]) -> None:
        """Those that have not been shown yet."""
        for note in notes:
            if note.text and note.text not in self.said:
                self.said.add(note.text)
                text = note.text + (f" ({listed(note.features, 5)})" if note.features else "")
                (self.warn if note.warning else self.say)(text)

    def start(self, jobs: int | None, reused: int) -> None:
        self.jobs, self.ended = jobs, 0
        if reused:
            self.say(
                f"Reusing {reused} of {jobs} jobs, whose config, inputs and code are unchanged "
                "(fresh=true runs them again)."
            )
        if jobs and jobs > 1:
            self.progress(_JOBS, 0, jobs)

    def job_ended(self, name: str) -> None:
        self.ended += 1
        if self.jobs != 1:
            self.progress(_JOBS, self.ended, self.jobs or self.ended + 1)
            if not self.err.is_terminal:  # a log file gets a line for each job instead
                self.bars.make_way()
                self.err.print(f"[{self.ended}/{self.jobs or '?'}] {name}", soft_wrap=True)

    def table(self, columns: Sequence[str], rows: Sequence[Sequence[Any]], labels: int) -> None:
        """The first `labels` columns are text, and the rest numbers."""
        table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
        for i, column in enumerate(columns):
            table.add_column(column, justify="left" if i < labels else "right", overflow="fold")
        for row in rows:
            table.add_row(*map(_cell, row))
        self.bars.make_way()
        self.out.print(table)

    def results(self, record: Record, unfinished: Sequence[tuple[Record, "Ending"]]) -> None:
        if record.job_folders is None:
            self._run(record)
            for job, ending in unfinished:
                where = f" The traceback is in {short(job.folder / 'error.txt')}."
                self.error(ending.cause + ("" if ending.users_to_fix else where))
            return
        self._sweep(record)
        for state in ("skipped", "failed"):
            causes: dict[str, list[str]] = {}
            for job, ending in unfinished:
                if ending.state == state:
                    causes.setdefault(ending.cause, []).append(
                        f"{job.name} (job {job.folder.relative_to(record.folder)})"
                    )
            for cause, names in causes.items():
                if state == "skipped":
                    self.say(f"Skipped {listed(names)}: {cause}")
                else:
                    self.error(f"{', '.join(names)} failed: {cause}")

    def next_steps(self, record: Record, mlflow_command: str | None) -> None:
        if "report.html" in record.files:
            self.say(f"Results: {short(record.folder)}")
            self.say(f"Report:  {short(record.folder / 'report.html')}")
            for name in "samples.html", "quality.html", "cleaned.csv":
                if (path := record.folder / PRIVATE / name).exists():
                    self.say(f"{path.stem.title()}: {short(path)} (stays on this machine)")
            if mlflow_command:
                self.say(f"MLflow:  {mlflow_command}")

    def _run(self, record: Record) -> None:
        self.notes(record.notes)
        if metrics := record.metrics:
            spread = any(name.endswith("_sd") for name in metrics)
            rows = [
                [_SHOWN_AS.get(name, name), value, metrics.get(f"{name}_sd")][: 2 + spread]
                for name, value in metrics.items()
                if not name.endswith("_sd")
            ]
            title = _title(record.name, record.simulated)
            self.table([title, "mean", "sd"] if spread else [title, "value"], rows, labels=1)
        self._findings(record)

    def _findings(self, record: Record) -> None:
        if (findings := record.table("findings")) is not None:
            said = {note.text for note in record.notes}
            for finding in findings["finding"]:
                if finding not in said:
                    self.say(finding)

    def _sweep(self, record: Record) -> None:
        done = [(job, job.metrics) for job in record.jobs if job.state == "done"]
        if not done:
            return
        warnings = [note.text for job, _ in done for note in job.notes if note.warning]
        for text in list(dict.fromkeys(warnings))[:5]:
            self.warn(text)
        shown = main_metrics(record)
        self.say(_title(record.name, any(job.simulated for job, _ in done)))
        rows = [[job.name, *map(metrics.get, shown)] for job, metrics in done[:_MOST_ROWS]]
        self.table(["job", *(_COLUMNS.get(name, name) for name in shown)], rows, labels=1)
        if len(done) > _MOST_ROWS:
            self.say(f"... and {len(done) - _MOST_ROWS} more jobs in summary.csv.")
        if (ranking := ranked(record)) and ranking.metric in objectives(record.config):
            best, value = ranking.jobs[0]
            where = best.folder.relative_to(record.folder)
            self.say(f"Best {ranking.metric}: {_cell(value)}, by {best.name} (job {where}).")
        self._findings(record)


def _title(name: str, simulated: bool) -> str:
    return f"{name} (simulated data)" if simulated else name


def _cell(value: Any) -> str:
    if isinstance(value, float):
        if value.is_integer() or abs(value) >= 100:
            return f"{value:.0f}"
        return f"{value:.3f}" if abs(value) >= 0.01 else f"{value:.2g}"
    return "" if value is None else str(value)


def short(path: Path) -> str:
    return os.path.relpath(path) if path.resolve().is_relative_to(Path.cwd()) else str(path)
