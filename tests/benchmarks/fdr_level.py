"""The true false discovery rate of cutoff=fdr at 0.05, on simulated Gaussian networks.

Run: python tests/benchmarks/fdr_level.py [COHORTS]

The networks are the IgG pathway on its first 15 and on all 50 glycoforms. GeneNet takes its
permutation null on the first and its fitted null on the second. On noise every edge is false, so
the rate there is the share of cohorts with any edge.
"""

import sys
from itertools import product

import numpy as np
from threadpoolctl import threadpool_limits

from nia.cutoff.statistical import q_values
from nia.infer import GeneNet, PartialCorrelation, infer
from nia.prior.igg import GLYCOFORMS, igg_network
from nia.simulate.gaussian import gaussian

METHODS = {"pcor": PartialCorrelation(), "genenet": GeneNet()}


def rates(method, network, n, strength, seed):
    data = gaussian(network, n, strength, seed)
    truth = network.labels(data.names).edge & (strength > 0)
    keep = q_values(infer(data, method, seed, p_values=True).p_value) <= 0.05
    return (keep & ~truth).sum() / max(keep.sum(), 1), (keep & truth).sum() / max(truth.sum(), 1)


def main(cohorts=200):
    print("features samples nia       FDR (s.e.)   recall  FDR on noise (s.e.)")
    for p, n, name in product((15, 50), (100, 669), METHODS):
        network = igg_network(GLYCOFORMS[:p])
        signal, noise = (
            np.array([rates(METHODS[name], network, n, strength, seed) for seed in range(cohorts)])
            for strength in (0.9, 0)
        )
        fdr, on_noise = (
            f"{x.mean():.3f} ({x.std() / cohorts**0.5:.3f})" for x in (signal[:, 0], noise[:, 0])
        )
        print(f"{p:8} {n:7} {name:8} {fdr}  {signal[:, 1].mean():.2f}   {on_noise}", flush=True)


if __name__ == "__main__":
    with threadpool_limits(1):
        main(*map(int, sys.argv[1:]))
