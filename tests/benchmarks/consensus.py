"""The time of nia=consensus on one thread, beside GeneNet's. The aim is under 1 s at 200 x 83."""

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits
from timing import peak_gigabytes, seconds

from nia.core.parallel import budget
from nia.infer import GeneNet, Samples, infer
from nia.infer.consensus import Consensus

if __name__ == "__main__":
    with budget(1), threadpool_limits(1):
        for n, p in (200, 83), (2000, 83), (200, 830):
            samples = Samples.of(pd.DataFrame(np.random.default_rng(0).lognormal(size=(n, p))))
            ours, genenet = (seconds(infer, samples, method) for method in (Consensus(), GeneNet()))
            print(f"{n} x {p}: consensus {ours:.3f} s, genenet {genenet:.4f} s")
    print(f"peak memory {peak_gigabytes():.2f} GB")
