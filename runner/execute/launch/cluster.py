"""Jobs as a SLURM array through submitit, set up by Hydra's submitit launcher options."""

import shutil
import subprocess
import time
from collections.abc import Iterator, Sequence
from getpass import getuser
from pathlib import Path
from typing import Any

import submitit

from nia.core.errors import InputError, require
from nia.core.parallel import budget
from runner.execute.job import Ending, Job

_ARRAY_SIZE = 1000  # SLURM's default MaxArraySize is 1001
_QUEUE_SECONDS = 10  # between questions to the controller
_GRACE_SECONDS = 10  # for a shared file system to show the result of a job that left the queue
_COMMON = ("timeout_min", "cpus_per_task", "gpus_per_node", "tasks_per_node", "mem_gb", "nodes")
_NOT_PASSED = ("_target_", "submitit_folder", "name", "max_num_timeout", "python")


def run_on_cluster(
    jobs: Sequence[Job], cluster: str, settings: dict[str, Any], folder: Path
) -> Iterator[tuple[Job, Ending]]:
    require(
        cluster != "slurm" or shutil.which("sbatch"),
        "sbatch is not on the PATH. Start the sweep on a login node, or drop hydra/launcher.",
    )
    executor = submitit.AutoExecutor(folder / ".submitit/%j", cluster=cluster)
    executor.update_parameters(
        name="nia",
        **{
            key if key in (*_COMMON, "stderr_to_stdout") else f"{cluster}_{key}": value
            for key, value in settings.items()
            if key not in _NOT_PASSED and value is not None
        },
    )
    threads = settings["cpus_per_task"] or 1
    running: dict[submitit.Job[Ending], Job] = {}
    try:
        for start in range(0, len(jobs), _ARRAY_SIZE):
            array = jobs[start : start + _ARRAY_SIZE]
            try:
                submitted = executor.map_array(_run, array, [threads] * len(array))
            except submitit.core.utils.FailedJobError as error:
                raise InputError(f"SLURM refused the jobs: {error}") from None
            running |= zip(submitted, array, strict=True)
        yield from _collect(running, cluster)
    finally:
        for handle in running:
            handle.cancel(check=False)


def _run(job: Job, threads: int) -> Ending:
    with budget(threads):
        return job.run()


def _collect(
    running: dict[submitit.Job[Ending], Job], cluster: str
) -> Iterator[tuple[Job, Ending]]:
    """submitit learns of a killed job only from SLURM's accounting, so ask the queue itself."""
    last_seen = dict.fromkeys(running, time.monotonic())
    asked = time.monotonic()
    while running:
        time.sleep(0.5)
        if time.monotonic() - asked > _QUEUE_SECONDS:
            asked = time.monotonic()
            alive = _queued(running) if cluster == "slurm" else [h for h in running if not h.done()]
            last_seen |= dict.fromkeys(alive, asked)
        for handle, job in list(running.items()):
            if handle.paths.result_pickle.exists() and not handle.exception():
                ending = handle.result()
            elif asked - last_seen[handle] > _GRACE_SECONDS:
                cause = (
                    f"Cluster job {handle.job_id} ended without a result: it was cancelled, or ran "
                    f"out of time or memory. Its log is {handle.paths.stderr}."
                )
                ending = job.end(Ending("failed", cause))
            else:
                continue
            del running[handle]
            yield job, ending


def _queued(running: dict[submitit.Job[Ending], Job]) -> list[submitit.Job[Ending]]:
    command = ["squeue", "--noheader", "--array", "--format=%i", f"--user={getuser()}"]
    answer = subprocess.run(command, capture_output=True, text=True, check=False)
    queued = set(answer.stdout.split())
    # A controller that does not answer says nothing about the jobs.
    return [handle for handle in running if answer.returncode or handle.job_id in queued]
