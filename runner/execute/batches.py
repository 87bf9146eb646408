"""The way of a sweep's jobs, a batch at a time: reuse, prepare, launch."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from uuid import uuid4

from hydra.core.utils import JobReturn

from runner.execute.describe import Describer, data_name
from runner.execute.job import Ending, Job
from runner.execute.launch import Launcher, answer_of
from runner.execute.plan import Pantry, Plan
from runner.results import folders
from runner.results.record import Record


class Batches:
    def __init__(
        self,
        folder: Path,
        launcher: Launcher,
        pantry: Pantry,
        swept: list[str] | None,
        resumed: Record | None,
    ) -> None:
        """`swept` is None for a single run. `resumed` is the sweep that the folder already has."""
        self.folder, self.launcher, self.swept, self.resumed = folder, launcher, swept, resumed
        self.id = resumed.id if resumed else uuid4().hex  # the same id updates its MLflow run
        self.pantry, self.describer = pantry, Describer()
        self.index = folders.by_fingerprint()
        self.jobs: list[Job] = []  # those launched so far
        self.endings: dict[Path, Ending] = {}
        self.returns: list[JobReturn] = []

    def prepare(self, plans: Sequence[Plan]) -> list[Job]:
        is_sweep = self.swept is not None
        for plan in plans if is_sweep else ():
            plan.earlier = self._finished(plan)
        self.pantry.supply(plans)
        ids, jobs = self.pantry.ids, []
        for number, plan in enumerate(plans, len(self.jobs)):
            record = self.describer.record(plan, self.folder / plan.job.subdir, self.swept, ids)
            record.id = f"{self.id}-{number}" if is_sweep else self.id
            dataset = plan.dataset | {"name": data_name(plan, ids)}
            brief = is_sweep and plan.recipe.task.brief_in_sweep
            jobs.append(Job(record, plan.job.config, brief, dataset, ids, plan.prepared))
        return jobs

    def launch(
        self, plans: Sequence[Plan], jobs: Sequence[Job], tell: Callable[[Job], None]
    ) -> list[JobReturn]:
        """Bring each job to its end, and `tell` of it at once."""

        def ended(job: Job, ending: Ending) -> None:
            self.endings[job.record.folder] = ending
            self._remember(job)
            tell(job)

        first, returns, parcelled = len(self.jobs), {}, {}
        self.jobs += jobs
        for plan, job in zip(plans, jobs, strict=True):
            subdir, config = plan.job.subdir, plan.job.for_hydra(self.folder)
            if plan.earlier:
                reuse = partial(job.reuse, plan.earlier)
                returns[subdir] = self.launcher.settle(job, config, reuse, ended)
            elif plan.refusal:
                refuse = partial(job.refuse, plan.refusal)
                returns[subdir] = self.launcher.settle(job, config, refuse, ended)
            else:
                parcelled[subdir] = job, self.launcher.parcels.put(job, config)
                self._remember(job)  # now, so that a killed sweep's results are found too
        if parcelled:
            returns |= self.launcher.run(parcelled, first, ended)
        for plan, job in zip(plans, jobs, strict=True):
            ending = self.endings[job.record.folder]
            self.returns.append(returns.get(plan.job.subdir) or answer_of(job, ending))
        return self.returns[first:]

    def ended(self) -> list[tuple[Record, Ending]]:
        records = [job.record for job in self.jobs if job.record.folder in self.endings]
        return [(record, self.endings[record.folder]) for record in records]

    def _finished(self, plan: Plan) -> Record | None:
        """A whole result of this very job: in its own folder, or in another sweep's."""
        folder = self.folder / plan.job.subdir
        if folder.exists() and not self.resumed:
            folders.refuse_results(folder, None)
        if plan.job.config["fresh"]:
            return None
        for found in (folders.stored(folder), self.index.get(plan.fingerprint)):
            if found and found.fingerprint == plan.fingerprint and found.is_whole():
                return found
        return None

    def _remember(self, job: Job) -> None:
        if self.swept is not None:
            self.index.add(job.record.fingerprint, job.record)
