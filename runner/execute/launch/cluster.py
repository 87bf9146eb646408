"""Hydra's submitit launchers, with a watch on the queue.

Their own `launch` stops at the first job that dies, leaves the others running after Ctrl-C, and
waits for ever where SLURM keeps no accounts. So we submit the plug-in with its options, and wait.
"""

import shutil
import subprocess
import time
from collections.abc import Sequence
from dataclasses import fields
from getpass import getuser
from pathlib import Path
from typing import Any

import submitit
from hydra.core.singleton import Singleton
from hydra.core.utils import JobReturn
from hydra_plugins.hydra_submitit_launcher.config import BaseQueueConf
from hydra_plugins.hydra_submitit_launcher.submitit_launcher import SlurmLauncher

from nia.core.errors import InputError, require
from runner.execute.launch.local import WorkerDied, failure

_ARRAY_SIZE = 1000  # SLURM's default MaxArraySize is 1001
_QUEUE_SECONDS = 10  # between questions to the controller
_GRACE_SECONDS = 10  # for a shared file system to show the result of a job that left the queue
_FOR_EXECUTOR = ("max_num_timeout", "python")
Handle = submitit.Job[JobReturn]


class Cluster:
    def __init__(self, plugin: Any) -> None:
        self.plugin = plugin
        self.kind = "slurm" if isinstance(plugin, SlurmLauncher) else "local"
        require(
            self.kind != "slurm" or shutil.which("sbatch"),
            "sbatch is not on the PATH. Start the sweep on a login node, or drop hydra/launcher.",
        )

    def launch(self, batch: Sequence[Sequence[str]], first: int) -> list[JobReturn]:
        executor, state = self._executor(), Singleton.get_state()
        if mode := self.plugin.config.hydra.sweep.get("mode"):
            Path(self.plugin.config.hydra.sweep.dir).chmod(int(str(mode), 8))
        calls = [
            (list(overrides), "hydra.sweep.dir", number, f"job_id_for_{number}", state)
            for number, overrides in enumerate(batch, first)
        ]
        handles: list[Handle] = []
        answers: dict[Handle, JobReturn] = {}
        try:
            for start in range(0, len(calls), _ARRAY_SIZE):
                arguments = zip(*calls[start : start + _ARRAY_SIZE], strict=True)
                handles += executor.map_array(self.plugin, *arguments)
            self._collect(handles, answers)
        except submitit.core.utils.FailedJobError as error:
            raise InputError(f"SLURM refused the jobs: {error}") from None
        finally:
            for handle in set(handles) - answers.keys():
                handle.cancel(check=False)
        return [answers[handle] for handle in handles]

    def _executor(self) -> submitit.AutoExecutor:
        options = {key: value for key, value in self.plugin.params.items() if value is not None}
        folder = options.pop("submitit_folder")
        own = {f"{self.kind}_{key}": options.pop(key) for key in _FOR_EXECUTOR if key in options}
        executor = submitit.AutoExecutor(folder, cluster=self.kind, **own)
        common = {field.name for field in fields(BaseQueueConf)}
        executor.update_parameters(
            **{k if k in common else f"{self.kind}_{k}": value for k, value in options.items()}
        )
        return executor

    def _collect(self, handles: Sequence[Handle], answers: dict[Handle, JobReturn]) -> None:
        asked = time.monotonic()
        last_seen = dict.fromkeys(handles, asked)
        while running := [handle for handle in handles if handle not in answers]:
            time.sleep(0.5)
            if time.monotonic() - asked > _QUEUE_SECONDS:
                asked = time.monotonic()
                last_seen |= dict.fromkeys(self._alive(running), asked)
            for handle in running:
                if handle.paths.result_pickle.exists() and not handle.exception():
                    answers[handle] = handle.results()[0]
                elif asked - last_seen[handle] > _GRACE_SECONDS:
                    cause = (
                        f"Cluster job {handle.job_id} ended without a result: it was cancelled, or "
                        f"ran out of time or memory. Its log is {handle.paths.stderr}."
                    )
                    answers[handle] = failure(WorkerDied(cause))

    def _alive(self, running: Sequence[Handle]) -> list[Handle]:
        if self.kind != "slurm":
            return [handle for handle in running if not handle.done()]
        # Without --all, squeue leaves out hidden partitions.
        command = ["squeue", "--all", "--noheader", "--array", "--format=%i", f"--user={getuser()}"]
        answer = subprocess.run(command, capture_output=True, text=True, check=False)
        queued = set(answer.stdout.split())
        # A controller that does not answer says nothing about the jobs.
        return [handle for handle in running if answer.returncode or handle.job_id in queued]
