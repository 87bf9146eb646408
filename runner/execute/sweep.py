"""Carry out a run or a sweep: check, reuse, prepare, launch, summarise, track."""

import pickle
import re
import shutil
import time
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import Any

import pandas as pd

from nia.core.errors import NotApplicable
from nia.core.parallel import budget
from runner.config.compose import JobConfig, Request
from runner.config.recipe import Recipe
from runner.console import Display
from runner.execute.job import Ending, Job
from runner.execute.launch import Launcher
from runner.report import check_report, write_report
from runner.results import folders
from runner.results.provenance import Fingerprints, digest, public, versions
from runner.results.record import Record, atomic, write_table
from runner.tracking.sync import Tracker

_PREPARED = ".prepared"


class Sweep:
    """A single run is a sweep of one job, whose folder is the job's own."""

    def __init__(self, request: Request, module_folders: list[str]) -> None:
        """Checks every option of every job, and neither reads data nor writes."""
        self.request = request
        self.launcher = Launcher(request.launcher_name, request.launcher)
        self.swept = _varying([job.labels for job in request.jobs])
        self.recipes = [Recipe(job.config) for job in request.jobs]
        self.settings = request.jobs[0].config
        check_report(self.settings["report"] or {})
        fingerprints = Fingerprints()
        self.jobs = [
            Job(
                self._job_record(job, recipe, fingerprints),
                job.config,
                job.overrides,
                brief=request.is_sweep and recipe.task.brief_in_sweep,
                module_folders=module_folders,
            )
            for job, recipe in zip(request.jobs, self.recipes, strict=True)
        ]
        self.endings: dict[Path, Ending] = {}

    def run(self, display: Display) -> int:
        """Returns the exit code."""
        request, first = self.request, self.jobs[0].record
        fingerprint = digest([[job.record.fingerprint, job.record.config] for job in self.jobs])
        resumable = fingerprint if request.is_sweep and not self.settings["fresh"] else None
        shared = [first.labels[key] for key in ("task", "dataset") if key not in self.swept]
        name = request.experiment or " ".join(shared) or "sweep"
        with folders.claim(request.folder, re.sub(r"\W+", "_", name), resumable) as folder:
            try:
                record = self._place(folder, name, fingerprint)
                return self._carry_out(record, display)
            finally:
                shutil.rmtree(folder / _PREPARED, ignore_errors=True)

    def _job_record(self, job: JobConfig, recipe: Recipe, fingerprints: Fingerprints) -> Record:
        labels = public(job.labels)
        shown = ["nia", *self.swept] if self.request.is_sweep else ["task", "dataset", "nia"]
        words = [_word(key, labels[key]) for key in dict.fromkeys(shown) if key in labels]
        return Record(
            Path(),
            " ".join(words),
            fingerprint=fingerprints.of(job.config, recipe.targets),
            config=public(job.config) | {"fresh": False},
            labels=labels,
            inputs=fingerprints.inputs(job.config),
            versions=versions(),
        )

    def _place(self, folder: Path, name: str, fingerprint: str) -> Record:
        """Give each job its folder. Returns the record of the whole."""
        first = self.jobs[0].record
        whole = replace(first, folder=folder, started=time.time())
        if not self.request.is_sweep:
            self.jobs[0].record = whole
            return whole
        earlier = folders.stored(folder)
        if earlier and earlier.fingerprint == fingerprint:  # the same id updates its MLflow run
            whole = replace(whole, id=earlier.id, started=earlier.started)
        for number, job in enumerate(self.jobs):
            job.record = replace(job.record, folder=folder / str(number), id=f"{whole.id}-{number}")
        over = (
            f" over {', '.join(self.swept)}" if self.swept and not self.request.experiment else ""
        )
        return replace(
            whole,
            name=name + over,
            fingerprint=fingerprint,
            labels={key: value for key, value in first.labels.items() if key not in self.swept},
            swept=self.swept,
            job_folders=[job.record.folder.name for job in self.jobs],
            inputs={k: v for job in self.jobs for k, v in job.record.inputs.items()},
            files={},
            text_columns={},
        )

    def _carry_out(self, record: Record, display: Display) -> int:
        reusable = {job.record.folder: found for job in self.jobs if (found := self._finished(job))}
        with budget(self.launcher.cores, display.progress):
            refused = dict(self._prepare(record.folder, skip=set(reusable)))
        if len(refused) == len(self.jobs):
            raise next(iter(refused.values()))
        record.save()
        with Tracker(self.settings["tracking"], record, display) as tracker:
            if self.request.is_sweep:  # now, so that a killed sweep's results are found too
                for entry in (record, *(job.record for job in self.jobs)):
                    if entry.folder not in reusable:
                        folders.by_fingerprint.add(entry.fingerprint, entry)
            try:
                display.start(len(self.jobs), len(reusable))
                with closing(self._endings(record, reusable, refused, display)) as endings:
                    for job, ending in endings:
                        self.endings[job.record.folder] = ending
                        display.job_ended(job.record.name)
                        if self.request.is_sweep:
                            folders.by_fingerprint.add(job.record.fingerprint, job.record)
                            tracker.job_ended(job.record.folder)
                if self.request.is_sweep:
                    self._summarise(record)
            except BaseException:
                with suppress(OSError):
                    Record.load(record.folder).interrupt()
                raise
            finally:
                display.stop()
                failures = [
                    (job.record, end)
                    for job in self.jobs
                    if (end := self.endings.get(job.record.folder)) and end.state != "done"
                ]
                finished = folders.stored(record.folder) or record
                display.results(finished, failures)
        display.next_steps(finished, tracker.command)
        if self.request.is_sweep:
            return int(any(ending.state == "failed" for _, ending in failures))
        return max((2 if ending.users_to_fix else 1 for _, ending in failures), default=0)

    def _finished(self, job: Job) -> Record | None:
        """A whole result of this very job: in its own folder, or in another sweep's."""
        if not self.request.is_sweep or self.settings["fresh"]:
            return None
        fingerprint = job.record.fingerprint
        for found in (folders.stored(job.record.folder), folders.by_fingerprint.get(fingerprint)):
            if found and found.fingerprint == fingerprint and found.is_whole():
                return found
        return None

    def _prepare(self, folder: Path, skip: set[Path]) -> Iterator[tuple[Path, Exception]]:
        """Read or simulate each dataset once for all its jobs. Yields the jobs that cannot run.

        Data that cannot be read fail their own jobs. An impossible value stops the whole sweep.
        """
        pairs = zip(self.recipes, self.jobs, strict=True)
        todo = sorted((p for p in pairs if p[1].record.folder not in skip), key=_inputs_key)
        source_key, source = None, None
        for key, group in groupby(todo, _inputs_key):
            members = list(group)
            first = members[0][0]
            try:
                if source is None or source_key != first.source_key:
                    source_key, source = first.source_key, None  # frees the last one first
                    source = first.load()
                inputs = first.prepare(source)
            except Exception as error:
                yield from ((job.record.folder, error) for _, job in members)
                continue
            prepared = (folder / _PREPARED / digest(key)).resolve()
            with atomic(prepared) as partial:
                partial.write_bytes(pickle.dumps(inputs))
            for recipe, job in members:
                job.prepared = prepared
                try:
                    recipe.task.check(recipe.study(inputs))
                except NotApplicable as error:
                    yield job.record.folder, error

    def _endings(
        self,
        record: Record,
        reusable: dict[Path, Record],
        refused: dict[Path, Exception],
        display: Display,
    ) -> Generator[tuple[Job, Ending]]:
        waiting = []
        for job in self.jobs:
            folder = job.record.folder
            if folder in refused:
                yield job, job.refuse(refused[folder])
            elif folder in reusable:
                yield job, job.reuse(reusable[folder])
            else:
                waiting.append(job)
        if waiting:
            is_sweep = self.request.is_sweep
            yield from self.launcher.run(waiting, record.folder, display.progress, is_sweep)

    def _summarise(self, record: Record) -> None:
        rows = []
        for job in self.jobs:
            ending = self.endings[job.record.folder]
            found = folders.stored(job.record.folder) or job.record
            head = {"job": job.record.folder.name} | job.record.labels
            rows.append(head | {"state": ending.state, "reason": found.reason} | found.metrics)
            record.simulated |= found.simulated
        summary = pd.DataFrame(rows)
        record.text_columns["summary"] = write_table(record.folder / "summary.csv", summary)
        record.add_files(["summary.csv"])
        record.state = "failed" if (summary["state"] == "failed").any() else "done"
        record.finished = time.time()
        record.add_files(write_report(record))
        record.save()


def _inputs_key(pair: tuple[Recipe, Job]) -> str:
    return pair[0].inputs_key


def _varying(labels: Sequence[dict[str, Any]]) -> list[str]:
    keys = dict.fromkeys(key for job in labels for key in job)
    return [key for key in keys if len({str(job.get(key)) for job in labels}) > 1]


def _word(key: str, value: Any) -> str:
    """A label in a run's name: `clr_mi`, `n=200`, `noise=0.1`."""
    if key in ("task", "dataset", "nia", "simulator", "cutoff_rule"):
        return str(value)
    short = "n" if key == "task.n_samples" else key.rpartition(".")[2]
    return f"{short}={Path(value).name if key.endswith('path') else value}"
