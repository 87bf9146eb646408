"""What a second worker gains, and what the runner and tracking cost for each job.

Run: python tests/benchmarks/sweeps.py
"""

import subprocess
import sys
import tempfile
from pathlib import Path

from timing import seconds


def run(*arguments):
    with tempfile.TemporaryDirectory() as folder:
        command = [Path(sys.executable).with_name("nia"), *arguments]
        return seconds(
            subprocess.run, command, budget=0, cwd=folder, check=True, capture_output=True
        )


if __name__ == "__main__":
    print(f"nia --help: {run('--help'):.2f} s")

    sweep = ["-m", "task=benchmark", "nia=genie3,pclrc_mi,pclrc_pearson,clr_mi"]
    run(*sweep, "task.n_samples=10", "task.repetitions=1")  # compiles
    for name, work in [
        ("A sweep of 12 jobs", [*sweep, "task.n_samples=20,50,100", "task.repetitions=20"]),
        ("One long job", ["task=benchmark", "nia=genie3", "task.repetitions=40"]),
    ]:
        one, two = (run(*work, f"hydra.launcher.n_jobs={cores}") for cores in (1, 2))
        print(f"{name}: {one:.0f} s on one core, {two:.0f} s on two, {one / two:.2f}x")

    # Jobs with next to no work; the difference leaves out what a sweep costs once.
    trivial = [
        "-m",
        "task=benchmark",
        "nia=pearson",
        "task.repetitions=1",
        "hydra.launcher.n_jobs=1",
    ]
    few, many = (run(*trivial, f"task.n_samples=range(10,{10 + jobs})") for jobs in (10, 60))
    print(f"Runner and tracking: {(many - few) / 50:.3f} s a job")
