"""Carry out a run or a sweep: check, reuse, prepare, launch, summarise, track."""

import shutil
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from uuid import uuid4

from hydra.core.utils import JobReturn, configure_log
from omegaconf import OmegaConf

from nia.core.errors import InputError
from nia.core.parallel import budget
from runner.config import sweepers
from runner.config.compose import Request
from runner.config.composer import line, plain_errors, storable
from runner.config.jobs import JobConfig, as_in_job, label_of, place
from runner.console import Display
from runner.execute import objective
from runner.execute.callbacks import Callbacks
from runner.execute.describe import Describer, data_name, varying
from runner.execute.job import Ending, Job, Unfinished
from runner.execute.launch import Launcher, answer_of
from runner.execute.launch.local import failure
from runner.execute.plan import Pantry, Plan
from runner.execute.summary import summarise
from runner.report import check_report
from runner.results import folders
from runner.results.provenance import Fingerprints, digest
from runner.results.record import Record, write_text
from runner.tracking.sync import Tracker

_SCRATCH = ".prepared"


class Sweep:
    """A single run is a sweep of one job, whose folder is the job's own."""

    def __init__(self, request: Request, display: Display) -> None:
        """Checks every option of every job, and neither reads data nor writes."""
        self.request, self.display = request, display
        self.fingerprints = Fingerprints()
        self.plans = self._plans(request.jobs)
        self.settings = request.jobs[0].config
        self.config = request.whole()
        with plain_errors():
            sweeper = self.config.hydra.sweeper
            self.directions = (
                [] if request.is_grid else objective.directions(sweeper, self.settings)
            )
            self.callbacks = Callbacks(self.config)
        self.swept = varying([job.labels for job in request.jobs])
        if not request.is_grid:
            self.swept = list(dict.fromkeys([*self.swept, *map(label_of, request.varied)]))
        self.describer = Describer()
        self.index = folders.by_fingerprint()
        self.jobs: list[Job] = []
        self.endings: dict[Path, Ending] = {}
        self.returns: list[JobReturn] = []

    def run(self) -> int:
        """Returns the exit code."""
        request = self.request
        # Another sweeper may choose other jobs next time, which must not take these ones' folders.
        resumes = request.is_sweep and request.is_grid and not self.settings["fresh"]
        jobs = [[plan.fingerprint, plan.job.subdir, _kept(plan.job)] for plan in self.plans]
        fingerprint = digest(jobs)
        claim = folders.claim(
            request.folder, request.is_folder_chosen, fingerprint if resumes else None
        )
        with claim as self.folder:
            scratch = self.folder / _SCRATCH
            shutil.rmtree(scratch, ignore_errors=True)  # left by a sweep that was killed
            place(self.config, self.folder)
            with as_in_job(self.config):
                configure_log(self.config.hydra.hydra_logging, self.config.hydra.verbose)
                self.launcher = Launcher(self.config, self.callbacks, scratch)
            self.pantry = Pantry(scratch)
            self._announce("start")
            try:
                with budget(self.launcher.cores, self.display.progress):
                    return self._carry_out(fingerprint)
            finally:
                shutil.rmtree(scratch, ignore_errors=True)
                self._announce("end")

    def _plans(self, jobs: Sequence[JobConfig]) -> list[Plan]:
        reports = {digest(job.config["report"]): job.config["report"] for job in jobs}
        for report in reports.values():
            check_report(report or {})
        return [Plan.of(job, self.fingerprints) for job in jobs]

    def _announce(self, moment: str) -> None:
        event = f"on_{'multirun' if self.request.is_sweep else 'run'}_{moment}"
        details: dict[str, object] = {
            "config": self.config,
            "config_name": self.request.composer.name,
        }
        if event == "on_run_end":
            never_ran = failure(RuntimeError("The run stopped before its job had ended."))
            details["job_return"] = next(iter(self.returns), never_ran)
        self.callbacks.notify(event, **details)

    def _carry_out(self, fingerprint: str) -> int:
        request, display = self.request, self.display
        earlier = folders.stored(self.folder) if request.is_sweep else None
        self.is_resumed = earlier is not None
        self.id = earlier.id if earlier else uuid4().hex  # the same id updates its MLflow run
        jobs = self._prepare(self.plans, 0)
        if all(plan.refusal for plan in self.plans):
            raise self.plans[0].refusal or AssertionError
        record = self._whole(jobs, fingerprint) if request.is_sweep else jobs[0].record
        record.started = earlier.started if earlier else time.time()
        record.save()
        self.record = record
        with Tracker(
            self.settings["tracking"], record, lambda: self.pantry.ids, display
        ) as self.tracker:
            try:
                stop = self._sweep(jobs)
                if request.is_sweep:
                    summarise(
                        record,
                        [(j.record, self.endings[j.record.folder]) for j in self.jobs],
                        bool(stop),
                    )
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
        display.next_steps(finished, self.tracker.command)
        objective.require_measured(self.settings, finished.jobs or [finished])
        if stop:
            display.error(stop)
        if request.is_sweep:
            return int(bool(stop) or any(ending.state == "failed" for _, ending in failures))
        return max((2 if ending.users_to_fix else 1 for _, ending in failures), default=0)

    def _prepare(self, plans: Sequence[Plan], first: int) -> list[Job]:
        is_sweep = self.request.is_sweep
        for plan in plans if is_sweep else ():
            folder = self.folder / plan.job.subdir
            if folder.exists() and not self.is_resumed:
                folders.refuse_results(folder, None)
            plan.earlier = None if self.settings["fresh"] else self._finished(plan, folder)
        self.pantry.supply(plans)
        ids, jobs = self.pantry.ids, []
        for number, plan in enumerate(plans, first):
            folder = self.folder / plan.job.subdir
            record = self.describer.record(plan, folder, self.swept if is_sweep else None, ids)
            record.id = f"{self.id}-{number}" if is_sweep else self.id
            dataset = plan.dataset | {"name": data_name(plan, ids)}
            brief = is_sweep and plan.recipe.task.brief_in_sweep
            jobs.append(Job(record, plan.job.config, brief, dataset, ids, plan.prepared))
        return jobs

    def _finished(self, plan: Plan, folder: Path) -> Record | None:
        """A whole result of this very job: in its own folder, or in another sweep's."""
        for found in (folders.stored(folder), self.index.get(plan.fingerprint)):
            if found and found.fingerprint == plan.fingerprint and found.is_whole():
                return found
        return None

    def _whole(self, jobs: Sequence[Job], fingerprint: str) -> Record:
        first = next(j.record for j, plan in zip(jobs, self.plans, strict=True) if not plan.refusal)
        labels = {key: value for key, value in first.labels.items() if key not in self.swept}
        data = {job.dataset["name"] for job in jobs}
        words = [self.request.experiment or labels.get("task", "sweep")]
        words += [*data] if len(data) == 1 else []
        words += ["over", ", ".join(self.swept)] if self.swept else []
        return Record(
            self.folder,
            " ".join(words),
            id=self.id,
            fingerprint=fingerprint,
            config=first.config | ({"direction": self.directions} if self.directions else {}),
            labels=labels,
            swept=self.swept,
            job_folders=[plan.job.subdir for plan in self.plans if self.request.is_grid],
            inputs={path: sha for job in jobs for path, sha in job.record.inputs.items()},
            versions=first.versions,
        )

    def _sweep(self, jobs: list[Job]) -> str | None:
        """Run every job. Returns why the sweeper gave up, if it did."""
        request = self.request
        if request.is_sweep:
            whole = OmegaConf.to_yaml(storable(request.whole()))
            write_text(self.folder / "multirun.yaml", whole)
            self.index.add(self.record.fingerprint, self.record)
        if request.is_grid:
            self.pantry.release()
            self.display.start(len(jobs), sum(bool(plan.earlier) for plan in self.plans))
            size = self.config.hydra.sweeper.get("max_batch_size") or len(jobs)
            for first in range(0, len(jobs), size):
                self._launch(self.plans[first : first + size], jobs[first : first + size], first)
            return None
        self.display.start(self.config.hydra.sweeper.get("n_trials"), 0)
        loader = request.composer.loader
        try:
            sweeper = sweepers.relayed(
                self.config, loader, request.job, self._batch, self.callbacks
            )
            sweeper.sweep(list(map(line, request.arguments)))
        except (InputError, OSError):
            raise
        except Unfinished:
            return (
                "The sweeper stopped at a job without a result. With Optuna, "
                "hydra.sweeper.max_failure_rate=1 goes on."
            )
        except Exception as error:
            return f"The sweeper stopped: {type(error).__name__}: {error}"
        return None

    def _batch(self, overrides: Sequence[Sequence[str]], first: int) -> list[JobReturn]:
        """The jobs that a sweeper has just chosen."""
        first = len(self.jobs)
        plans = self._plans(self.request.batch(overrides, first))
        labels = [job.record.labels for job in self.jobs] + [plan.job.labels for plan in plans]
        self.swept += [key for key in varying(labels) if key not in self.swept]
        jobs = self._prepare(plans, first)
        self.record.job_folders = [*(self.record.job_folders or []), *(p.job.subdir for p in plans)]
        self.record.save()
        self._launch(plans, jobs, first)
        objective.require_measured(self.settings, Record.load(self.folder).jobs)
        return self.returns[first:]

    def _launch(self, plans: Sequence[Plan], jobs: Sequence[Job], first: int) -> None:
        self.jobs += jobs
        returns, parcelled = {}, {}
        for plan, job in zip(plans, jobs, strict=True):
            subdir, config = plan.job.subdir, plan.job.for_hydra(self.folder)
            if plan.earlier:
                end = partial(job.reuse, plan.earlier)
            elif plan.refusal:
                end = partial(job.refuse, plan.refusal)
            else:
                parcelled[subdir] = job, self.launcher.parcels.put(job, config)
                if self.request.is_sweep:  # now, so that a killed sweep's results are found too
                    self.index.add(job.record.fingerprint, job.record)
                continue
            returns[subdir] = self.launcher.settle(job, config, end, self._ended)
        if parcelled:
            returns |= self.launcher.run(parcelled, first, self._ended)
        for plan, job in zip(plans, jobs, strict=True):
            ending = self.endings[job.record.folder]
            self.returns.append(returns.get(plan.job.subdir) or answer_of(job, ending))

    def _ended(self, job: Job, ending: Ending) -> None:
        self.endings[job.record.folder] = ending
        self.display.job_ended(job.record.name)
        if self.request.is_sweep:
            self.index.add(job.record.fingerprint, job.record)
            self.tracker.job_ended(job.record.folder)


def _kept(job: JobConfig) -> dict[str, object]:
    return job.config | {"fresh": False}
