"""Where jobs run: in this process, in local workers, or on a cluster."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from nia.core.errors import require, unknown
from nia.core.parallel import Progress, available_cores, budget
from runner.execute.job import Ending, Job
from runner.execute.launch.local import run_in_workers

_LAUNCHERS = ("local", "basic", "submitit_slurm", "submitit_local")


class Launcher:
    def __init__(self, name: str, settings: dict[str, Any]) -> None:
        if name not in _LAUNCHERS:
            raise unknown("hydra/launcher", name, _LAUNCHERS)
        self.name, self.settings = name, settings
        cores = settings.get("n_jobs")
        require(
            cores in (None, -1) or (isinstance(cores, int) and cores >= 1),
            f"hydra.launcher.n_jobs must be 1 or more, or null for every core, not {cores}.",
        )
        self.cores: int = available_cores() if cores in (None, -1) else int(cores or 1)
        self.in_process = name == "basic" or cores == 1

    def run(
        self, jobs: Sequence[Job], folder: Path, progress: Progress, is_sweep: bool
    ) -> Iterator[tuple[Job, Ending]]:
        """Yield jobs as they end. Closing the iterator stops the rest."""
        if self.name.startswith("submitit"):
            from runner.execute.launch.cluster import run_on_cluster  # an optional extra

            cluster = self.name.removeprefix("submitit_")
            yield from run_on_cluster(jobs, cluster, self.settings, folder)
        elif is_sweep and not self.in_process:
            yield from run_in_workers(jobs, self.cores, progress)
        else:
            for job in jobs:
                with budget(self.cores, progress):
                    ending = job.run()
                yield job, ending
