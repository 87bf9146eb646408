"""The files of a sweep itself."""

import time
from collections.abc import Sequence

import pandas as pd

from runner.execute.job import Ending
from runner.report import write_report
from runner.results import folders
from runner.results.record import Record, write_table


def summarise(sweep: Record, jobs: Sequence[tuple[Record, Ending]], gave_up: bool) -> None:
    rows = []
    for job, ending in jobs:
        found = folders.stored(job.folder) or job
        head = {"job": job.folder.relative_to(sweep.folder).as_posix()} | job.labels
        rows.append(head | {"state": ending.state, "reason": found.reason} | found.metrics)
        sweep.simulated |= found.simulated
    failed = gave_up or any(ending.state == "failed" for _, ending in jobs)
    sweep.state, sweep.finished = "failed" if failed else "done", time.time()
    if rows:
        sweep.text_columns["summary"] = write_table(
            sweep.folder / "summary.csv", pd.DataFrame(rows)
        )
        sweep.add_files(["summary.csv"])
        sweep.add_files(write_report(sweep))
    sweep.save()
