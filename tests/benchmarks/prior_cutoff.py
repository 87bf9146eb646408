"""One bootstrap (a GeneNet fit and a 100-point overlap curve) beside R, on one thread.

Run: python tests/benchmarks/prior_cutoff.py

Both get the same 669 x 50 simulated IgG samples and pathway. The peer is R's GeneNet with
fisher.test and one fit a resample; it needs Rscript on PATH, with the package GeneNet.
"""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits
from timing import seconds

from nia.core.parallel import budget
from nia.cutoff import Evidence
from nia.cutoff.overlap import Priors
from nia.cutoff.prior import PriorCutoff
from nia.infer import GeneNet, Samples, infer
from nia.prior import igg_network
from nia.simulate.gaussian import gaussian

BOOTSTRAPS, PEER_BOOTSTRAPS = 200, 20
PEER = f"""
suppressMessages(library(GeneNet))
x <- as.matrix(read.table("x.txt"))
edge <- scan("edge.txt", quiet = TRUE) == 1
curve <- function(x, interval) {{
  r <- ggm.estimate.pcor(x, verbose = FALSE)
  score <- abs(r[lower.tri(r)])
  sapply(seq(1, 0, length.out = 100), function(cutoff) {{
    keep <- score >= cutoff
    counts <- c(sum(keep & edge), sum(keep & !edge), sum(!keep & edge), sum(!keep & !edge))
    -log10(fisher.test(matrix(counts, 2), conf.int = interval)$p.value)
  }})
}}
run <- function(interval)
  for (i in 1:{PEER_BOOTSTRAPS}) curve(x[sample(nrow(x), replace = TRUE), ], interval)
best <- function(interval) min(replicate(3, system.time(run(interval))[["elapsed"]]))
cat(format(c(c(best(TRUE), best(FALSE)) / {PEER_BOOTSTRAPS}, curve(x, FALSE)), digits = 15))
"""


def peer(samples, labels):
    """Seconds for a bootstrap, with and without fisher.test's interval, and the data's curve."""
    with tempfile.TemporaryDirectory() as folder:
        np.savetxt(Path(folder, "x.txt"), samples.x)
        np.savetxt(Path(folder, "edge.txt"), labels.edge)
        Path(folder, "peer.R").write_text(PEER)
        one_thread = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
        printed = subprocess.check_output(["Rscript", "peer.R"], cwd=folder, env=one_thread)
    usual, lean, *curve = map(float, printed.split())
    return {"R": usual, "R, conf.int = FALSE": lean}, np.array(curve)


def main():
    samples = Samples.of(gaussian(igg_network()))
    labels = igg_network().labels(samples.names)
    evidence = Evidence(infer(samples, GeneNet()), samples, GeneNet(), labels)
    cutoff = PriorCutoff(BOOTSTRAPS, "score", points=100, max_score=1, two_sided=True)
    (curve,), _ = cutoff.curves(evidence, [Priors.of(labels)])  # compiles
    ours = seconds(cutoff.curves, evidence, [Priors.of(labels)]) / BOOTSTRAPS
    print(f"nia: {1000 * ours:.3f} ms a bootstrap")
    if not shutil.which("Rscript"):
        raise SystemExit("Put Rscript, with the package GeneNet, on PATH for the comparison.")
    times, their_curve = peer(samples, labels)
    for name, theirs in times.items():
        print(f"{name}: {1000 * theirs:.1f} ms; nia is {theirs / ours:.0f} times as fast")
    print(f"The curves differ by at most {np.abs(their_curve - curve.full_data).max():.1e}.")


if __name__ == "__main__":
    with threadpool_limits(1), budget(1):
        main()
