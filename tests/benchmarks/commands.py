"""Whole jobs on simulated tables, from file to network, beside an R script and another checkout.

Run: python tests/benchmarks/commands.py [jobs | large | tasks | compare] [CHECKOUT]

R needs Rscript on PATH, with the package GeneNet. The sides take turns, and each one's best counts.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from math import nan
from pathlib import Path

from tables import SHAPES, saved

NIA = [Path(sys.executable).with_name("nia")]
PYTHON = [sys.executable, "-c"]
SCRIPT = "import sys, nia; nia.infer_network(sys.argv[1]).edges.to_csv('edges.csv')"
AGAIN = """
import sys, timeit, nia
print(timeit.repeat(lambda: nia.infer_network(sys.argv[1]), number=1, repeat=2)[1])
"""
PEER = """
suppressMessages(library(GeneNet))
table <- read.csv(commandArgs(TRUE), row.names = 1)
x <- log(as.matrix(table[sapply(table, is.numeric)]))
x <- apply(x, 2, function(v) replace(v, is.na(v), mean(v, na.rm = TRUE)))
tests <- network.test.edges(ggm.estimate.pcor(x, verbose = FALSE), plot = FALSE, verbose = FALSE)
write.csv(tests[p.adjust(tests$pval, "BH") <= 0.05, ], "edges.csv")
"""
COMPARE = "task=compare task.group=arm task.bootstraps=100"
TASKS = [
    (10_000, 250, COMPARE),
    (10_000, 250, f"{COMPARE} nia=genenet"),
    (200, 3000, "nia=genenet cutoff=stability"),
    (200, 3000, "nia=glasso cutoff=top_k"),
]


def measured(command, **environment):
    """Seconds, and the gigabytes of the largest process."""
    start, quiet = time.perf_counter(), {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = subprocess.Popen(command, env=os.environ | environment, **quiet)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, command
    return time.perf_counter() - start, usage.ru_maxrss / 1e6


def in_turns(sides, turns=7, budget=25):
    """A slow side drops out once it has used its budget of seconds."""
    found = {name: [] for name in sides}
    for _ in range(turns):
        for name, side in sides.items():
            if sum(taken for taken, _ in found[name]) < budget:
                found[name].append(side())
    return {name: min(runs) for name, runs in found.items()}


def row(n, p, options="", checkout=None, peers=False):
    path = f"{n}x{p}.csv"
    # In another process, since a child's peak memory starts from its parent's.
    with ProcessPoolExecutor(1) as pool:
        pool.submit(saved, path, n, p).result()
    words = ["dataset=table", f"dataset.path={path}", *options.split()]
    sides = {"command": lambda: measured([*NIA, *words])}
    if peers:
        sides["script"] = lambda: measured([*PYTHON, SCRIPT, path])
        sides["session"] = lambda: (float(subprocess.check_output([*PYTHON, AGAIN, path])), nan)
    if peers and shutil.which("Rscript"):
        sides["R"] = lambda: measured(["Rscript", "-e", PEER, path])
    if checkout:
        sides["other"] = lambda: measured([*NIA, *words], PYTHONPATH=checkout)
    found = in_turns(sides)
    print(f"{n:,} x {p:,} {options}")
    for name, (taken, memory) in found.items():
        ratios = [f"{found[k][0] / taken:6.2f}x {k}" for k in ("R", "other") if k in found]
        print(f"  {name:8}{taken:8.2f} s{memory:6.2f} GB", *ratios, flush=True)


if __name__ == "__main__":
    part, *other = sys.argv[1:] or ["jobs"]
    checkout = str(Path(other[0]).resolve()) if other else None
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for shape in SHAPES if part == "jobs" else []:
            row(*shape, checkout=checkout, peers=True)
        for shape in [(250_000, 250), (200, 10_000)] if part == "large" else []:
            row(*shape)
        for task in TASKS if part == "tasks" else []:
            row(*task, checkout=checkout)
        for shape in [(160, 900), (200, 3000), (250_000, 250)] if part == "compare" else []:
            row(*shape, "task=compare task.group=arm", checkout if shape[0] < 1000 else None)
