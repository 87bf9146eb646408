"""GeneNet and glasso on a simulated 200 x 3,000 table, beside R's packages, on one thread.

Run: python tests/benchmarks/wide.py [RSCRIPT ...]

Each Rscript (by default the one on PATH) is asked for those of GeneNet, glassoFast and huge that it
has. They keep their own tolerances, which are looser than nia's.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from tables import table
from threadpoolctl import threadpool_limits
from timing import seconds

import nia
from nia.core.parallel import budget
from nia.infer import Direct, GeneNet, GraphicalLasso, Samples, infer
from nia.preprocess import Auto

PEER = """
x <- matrix(readBin("x.bin", "double", 200 * 3000), 200)
timed <- function(package, step, code) if (requireNamespace(package, quietly = TRUE))
  cat(step, package, system.time(code)[["elapsed"]], "\\n")
timed("GeneNet", "genenet", GeneNet::ggm.estimate.pcor(x, verbose = FALSE))
for (rho in c(0.3, 0.2)) timed(
  "glassoFast", paste0("glasso_", rho), glassoFast::glassoFast(cor(x), rho * (1 - diag(3000)))
)
timed("huge", "glasso_0.3", huge::huge(cor(x), lambda = 0.3, method = "glasso", verbose = FALSE))
"""
STEPS = {
    "genenet": GeneNet(),
    "direct": Direct(),
    "glasso_0.3": GraphicalLasso(penalty=0.3),
    "glasso_0.2": GraphicalLasso(penalty=0.2),
    "glasso_ebic": GraphicalLasso(),
}

if __name__ == "__main__":
    samples, ours = Samples.of(Auto()(nia.read(table(200, 3000)))).seen_by(Direct()), {}
    with threadpool_limits(1), budget(1):
        for name, method in STEPS.items():
            infer(samples.select(samples.x[0] > 2), method)  # compiles
            ours[name] = seconds(method.fit, samples, None, budget=3)
            print(f"{name}: {ours[name]:.3g} s", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        samples.x.T.tofile(Path(folder, "x.bin"))
        Path(folder, "peer.R").write_text(PEER)
        one_thread = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
        for rscript in sys.argv[1:] or ["Rscript"]:
            printed = subprocess.check_output([rscript, "peer.R"], cwd=folder, env=one_thread)
            for name, package, theirs in map(str.split, printed.decode().splitlines()):
                print(f"{name}, {package}: {theirs} s; ratio {float(theirs) / ours[name]:.1f}")
