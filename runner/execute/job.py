"""One job, from its prepared inputs to a finished folder. This is what a worker runs."""

import json
import math
import pickle
import shutil
import time
import traceback
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import pandas as pd
from filelock import FileLock

from nia.analysis import Result
from nia.analysis.assembly import Inputs
from nia.core.errors import InputError, NotApplicable, require
from nia.core.parallel import stage
from nia.data.graphml import write_graphml
from runner.config.recipe import Recipe
from runner.report import write_report
from runner.results.folders import stored
from runner.results.privacy import SAMPLE_NOTES, SampleIds
from runner.results.record import DATASET, PRIVATE, Record, State, atomic, write_table, write_text

ERROR = "error.txt"  # stays local, since a message may quote a sample's id or value
_LESS_MEMORY = "Try preprocess.max_features, a lower hydra.launcher.n_jobs, or a larger machine."
_GRAPHS = {
    "edges": "network.graphml",
    "between_edges": "between.graphml",
    "lagged_edges": "lagged.graphml",
}
_DRAWING = Path(__file__).parents[1] / "report"


@dataclass(frozen=True)
class Ending:
    state: State
    cause: str = ""
    users_to_fix: bool = False

    @classmethod
    def of(cls, error: BaseException) -> "Ending":
        if isinstance(error, InputError):
            state: State = "skipped" if isinstance(error, NotApplicable) else "failed"
            return cls(state, error.message.on_command_line, True)
        if isinstance(error, MemoryError):
            return cls("failed", f"The memory ran out. {_LESS_MEMORY}")
        return cls("failed", f"{type(error).__name__}: {error}")


class Unfinished(Exception):
    """How a job without a result tells Hydra, and through it sweepers and callbacks."""

    def __init__(self, ending: Ending) -> None:
        super().__init__(ending)
        self.ending = ending

    def __str__(self) -> str:
        return self.ending.cause


@dataclass
class Job:
    record: Record
    config: dict[str, Any]
    brief: bool  # a report without figures, as the sweep's report has them
    dataset: dict[str, Any] = field(default_factory=dict)  # its name, digest and shape
    ids: SampleIds = field(default_factory=SampleIds)
    prepared: Path = Path()

    def run(self) -> Ending:
        """Never raises for a fault of the job, so that the others go on."""
        try:
            # A cluster job outlives a killed sweep, and may meet its twin from the resumed one.
            with FileLock(self.record.folder / ".job.lock"):
                twin = stored(self.record.folder)
                if twin and twin.id == self.record.id and twin.is_whole():
                    return self.reuse(twin)
                return self._compute()
        except OSError as error:
            return Ending.of(error)

    def outcome(self, ending: Ending) -> float | list[float] | None:
        """What the job returns to Hydra: the metric, or metrics, named by `objective`."""
        if ending.state != "done":
            raise Unfinished(ending)
        objective, metrics = self.config["objective"], self.record.metrics
        if isinstance(objective, list):
            return [metrics.get(name, math.nan) for name in objective]
        return metrics.get(objective, math.nan) if objective else None

    def _compute(self) -> Ending:
        self.record.started = time.time()
        try:
            recipe = Recipe(self.config)
            with stage("Analysing"):
                result = recipe.task.answer(recipe.study(load_inputs(self.prepared)))
            with stage("Writing the results"):
                self._write(result)
            del result  # drawing needs the memory
        except (Exception, SystemExit) as error:
            return self.refuse(error)
        return self._report()

    def refuse(self, error: BaseException) -> Ending:
        ending = Ending.of(error)
        details = "" if ending.users_to_fix else "".join(traceback.format_exception(error))
        return self.end(ending, details)

    def end(self, ending: Ending, details: str = "") -> Ending:
        """Record why there is no result, as far as the disk allows."""
        record = self.record
        record.started = record.started or time.time()
        with suppress(OSError):
            self._start_folder([])
            record.state, record.finished = ending.state, time.time()
            record.reason, record.text_columns, record.notes = self.ids.hide(ending.cause), {}, []
            if ending.state == "failed":
                record.reason = f"See {ERROR} in its folder."
                write_text(record.folder / ERROR, f"{ending.cause}\n\n{details}".strip() + "\n")
            record.save()
        return ending

    def reuse(self, earlier: Record) -> Ending:
        """Take the results of an identical job, of this sweep or another."""
        if earlier.id == self.record.id:
            self.record = earlier
            return Ending("done") if _has_current_report(earlier) else self._report()
        self.record = replace(
            self.record,
            simulated=earlier.simulated,
            notes=earlier.notes,
            text_columns=earlier.text_columns,
            started=time.time(),
            reused_from=earlier.id,
        )
        names = [name for name in earlier.files if not name.startswith(("report.", "figures/"))]
        self._start_folder(names)
        private = [SAMPLE_NOTES] if (earlier.folder / SAMPLE_NOTES).exists() else []
        private += [f"{PRIVATE}/{path.name}" for path in earlier.private_tables().values()]
        for name in names + private:
            with atomic(self.record.folder / name) as partial:
                shutil.copyfile(earlier.folder / name, partial)
        self._finish()
        return self._report()

    def _start_folder(self, names: list[str]) -> None:
        """Clear what an earlier attempt wrote, and announce the files to come."""
        record, folder = self.record, self.record.folder
        if earlier := stored(folder):
            for leftover in [*earlier.files, ERROR, *(p.name for p in folder.glob(".*.partial"))]:
                (folder / leftover).unlink(missing_ok=True)
            shutil.rmtree(folder / PRIVATE, ignore_errors=True)
        for name in names:
            require(
                not (folder / name).exists(),
                f"{folder / name} exists, and is never overwritten. Choose another folder.",
            )
        record.state, record.files = "running", dict.fromkeys(names, "")
        record.save()

    def _write(self, result: Result) -> None:
        record, folder, tables = self.record, self.record.folder, result.tables
        graphs = {file: edges for edges, file in _GRAPHS.items() if {edges, "nodes"} <= {*tables}}
        names = [*(f"{name}.csv" for name in tables), *graphs]
        self._start_folder([*names, DATASET, "metrics.json"])
        record.notes = [self.ids.hide_note(note.on_command_line()) for note in result.notes]
        record.simulated = result.simulated
        self._note_samples(result)
        write_text(folder / DATASET, json.dumps(self.dataset, indent=1, ensure_ascii=False) + "\n")
        for name, table in tables.items():
            record.text_columns[name] = write_table(folder / f"{name}.csv", table)
        for name, table in result.private.items():
            write_table(folder / PRIVATE / f"{name}.csv", table)
        for file, edges in graphs.items():
            with atomic(folder / file) as partial:
                write_graphml(partial, tables["nodes"], tables[edges], record.simulated)
        metrics = {
            name: value if isinstance(value, int) else float(value)
            for name, value in result.metrics.items()
            if math.isfinite(value)
        }
        # Last of the data files, so that scripts which look only for it find the others whole.
        write_text(folder / "metrics.json", json.dumps(metrics, indent=1) + "\n")
        self._finish()

    def _note_samples(self, result: Result) -> None:
        """List the ids that the results speak of, so that `nia sync` can hold them back too."""
        named = [(sample, note.text) for note in self.record.notes for sample in note.samples]
        places = {f"{name}.csv": self.ids.in_table(rows) for name, rows in result.tables.items()}
        places["metrics.json"] = self.ids.find(" ".join(result.metrics))
        places["the folder's path"] = self.ids.find(str(self.record.folder))
        named += [(one, f"Named in {place}.") for place in places for one in sorted(places[place])]
        if named:
            rows = pd.DataFrame(named, columns=["sample", "note"])
            write_table(self.record.folder / SAMPLE_NOTES, rows)

    def _finish(self) -> None:
        record = self.record
        record.state, record.finished = "done", time.time()
        record.add_files(list(record.files))
        record.save()

    def _report(self) -> Ending:
        """After the results are safe, so that a fault in drawing cannot cost them."""
        try:
            with stage("Drawing the report"):
                self.record.add_files(write_report(self.record, brief=self.brief))
            self.record.save()
        except Exception as error:
            with suppress(OSError):
                write_text(self.record.folder / ERROR, traceback.format_exc())
            cause = f"The results are saved, but not their report ({Ending.of(error).cause})."
            return Ending("failed", cause, isinstance(error, InputError))
        return Ending("done")


def load_inputs(path: Path) -> Inputs:
    with path.open("rb") as file:
        inputs: Inputs = pickle.load(file)
    return inputs


def _has_current_report(record: Record) -> bool:
    """A change to the code that draws costs a resumed job its report, and not its results."""
    if "report.html" not in record.files:
        return False
    code = [p for p in _DRAWING.rglob("*.*") if "__pycache__" not in p.parts]
    return (record.folder / "report.html").stat().st_mtime >= max(p.stat().st_mtime for p in code)
