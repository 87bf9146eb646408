"""Bootstrapped network differentiation (Archinuk et al. 2025).

It describes how the groups' networks differ, and is no test: the two halves of a group's
bootstraps share their samples, so they agree better than two cohorts of one state would.
"""

from dataclasses import dataclass, replace

import numpy as np

from nia.compare.groups import Groups
from nia.core.arrays import Bools, Floats, n_pairs, to_pairs
from nia.core.parallel import parallel_map
from nia.core.seeds import stream
from nia.infer import Association, Method
from nia.infer.method import Linear
from nia.study import Study

_PAPER_SIZE = 100  # of 200
_SUBSAMPLE = 0.8


@dataclass(frozen=True, eq=False)
class Differentiation:
    """How often each pair was an edge, as groups x 2 halves of the bootstraps x pairs."""

    halves: Floats

    @property
    def frequency(self) -> Floats:
        frequency: Floats = self.halves.mean(axis=1)
        return frequency

    @property
    def consensus(self) -> Bools:
        """For each group, the edges of over half its bootstraps."""
        return _majority(self.frequency)

    @property
    def half_consensus(self) -> Bools:
        return _majority(self.halves)


def _majority(share: Floats) -> Bools:
    return share > 0.5 + 1e-9  # exactly half stays out, whatever the rounding


def bootstrap_size(groups: Groups, method: Method) -> int:
    """One size for all groups, so that their networks do not differ through their sizes."""
    smallest = int(groups.sizes.min())
    if method.tolerates_repeats:
        return max(smallest // 2, min(smallest, _PAPER_SIZE))
    return max(3, int(_SUBSAMPLE * smallest))


def differentiation(study: Study, groups: Groups, bootstraps: int = 100) -> Differentiation:
    """Infer and cut an even number of resamples of each group, by the study's NIA and cutoff."""
    study, parts = replace(study, metrics=()), [p.seen_by(study.method) for p in groups.split()]
    method = study.method
    size, repeats = bootstrap_size(groups, method), method.tolerates_repeats
    is_shared = isinstance(method, Linear) and not study.cutoff.wants_p_values(method)
    refits = [method.refitter(part) for part in parts] if is_shared else []

    def edges(job: tuple[int, int]) -> Bools:
        part = parts[job[0]]
        rows = part.draw(size, stream(study.seed, "bootstrap", *job), repeats)
        if not refits:
            return study.run(part.take(rows), "bootstrap", *job).selection.keep
        matrix = refits[job[0]](rows, stream(study.seed, "inference", "bootstrap", *job))
        scores = Association.of(part.names, to_pairs(matrix), method)
        evidence = study.evidence_of(scores, part.take(rows), "bootstrap", *job)
        return study.cutoff.select(evidence).keep

    jobs = [(group, i) for group in range(len(parts)) for i in range(bootstraps)]
    counts = np.zeros((len(parts), 2, n_pairs(groups.samples.p)))
    for (group, i), keep in zip(jobs, parallel_map(edges, jobs, "Bootstraps"), strict=True):
        counts[group, i % 2] += keep
    return Differentiation(counts / (bootstraps // 2))
