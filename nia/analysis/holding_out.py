"""A subset's network, scored against the subjects that it left out."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from nia.core.arrays import Ints, pair_ends
from nia.core.errors import NotApplicable
from nia.core.messages import option
from nia.core.network import Network
from nia.core.notes import Note
from nia.core.seeds import stream
from nia.cutoff import TopK
from nia.infer import Direct, Samples
from nia.metrics.held_out import FEWEST, HeldOut, best_pairs
from nia.study import Outcome, Study

METHOD = Note(
    "The reference of each subset is the pairs that stay associated in the other samples, given "
    "the strongest correlates of both ends. It holds only what those samples can show.",
    method="Each network was scored against the subjects that it had not seen: by the pairs that "
    "stayed associated there (FDR 0.05) given the strongest correlates of both ends, and by the "
    "likelihood of a Gaussian model refitted on as many of its best pairs as there were features.",
)


@dataclass(frozen=True, eq=False)
class Judge:
    """It sees the samples alike whichever NIA is judged."""

    study: Study
    samples: Samples

    @classmethod
    def of(cls, study: Study) -> Self:
        return cls(study, Samples.of(study.data).seen_by(Direct()))

    def split(self, seen: Ints, unseen: Ints | None = None) -> "Trial":
        """By default all other rows are `unseen`."""
        unseen = np.setdiff1d(np.arange(self.samples.n), seen) if unseen is None else unseen
        free = len(unseen) - self.samples.lost_by(len(unseen))
        if free < FEWEST:
            raise NotApplicable(
                f"A subset of {len(seen)} leaves {len(unseen)} samples to judge it, and "
                f"{FEWEST} are needed beyond what the design costs. Lower "
                f"{option('task.n_samples')}, or give a known network as the reference."
            )
        return Trial(self.study, seen, HeldOut(self.samples.x[seen], self.samples.x[unseen], free))


@dataclass(frozen=True, eq=False)
class Trial:
    whole: Study
    rows: Ints
    held_out: HeldOut

    @cached_property
    def study(self) -> Study:
        names, edge = self.whole.samples.names, self.held_out.labels.edge
        ends = np.column_stack(pair_ends(np.flatnonzero(edge), len(names)))
        is_usable = 0 < len(ends) < len(edge)
        reference = Network(names, ends, "The held-out samples") if is_usable else None
        cutoff = self.whole.cutoff if is_usable or not self.whole.cutoff.needs_reference else TopK()
        return replace(self.whole, reference=reference, cutoff=cutoff, holds_out=False)

    def run(self, *purpose: str | int) -> Outcome:
        """Without a held-out association, only the likelihoods are given."""
        outcome = self.study.run(self.whole.samples.take(self.rows), *purpose)
        score, rng = outcome.association.score, stream(self.whole.seed, "ties", *purpose)
        best = best_pairs(score, self.whole.samples.p, rng)
        metrics = {
            "held_out_likelihood": self.held_out.likelihood(best),
            "likelihood_at_cutoff": self.held_out.likelihood(outcome.selection.keep),
            "n_held_out_edges": int(self.held_out.labels.edge.sum()),
        }
        return replace(outcome, metrics=outcome.metrics | metrics)
