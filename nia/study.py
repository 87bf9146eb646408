"""One way from samples to a scored network: NIA, cutoff, metrics."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from nia.core.arrays import Floats, to_matrix
from nia.core.dataset import Dataset
from nia.core.errors import NotApplicable, require
from nia.core.jit import clock
from nia.core.messages import option
from nia.core.network import Labels, Network
from nia.core.notes import Note
from nia.core.seeds import stream
from nia.cutoff import Cutoff, Evidence, Selection
from nia.infer import Association, Method, Samples, infer
from nia.infer.samples import require_usable
from nia.knowledge.steps import ReactionNetwork
from nia.metrics import Metric, centrality, pairwise
from nia.metrics.confusion import Confusion
from nia.metrics.fisher import overlap
from nia.metrics.pairwise import direction
from nia.stats.discoveries import LEVEL

Step = Callable[[Dataset], Dataset]


@dataclass(frozen=True, eq=False)
class Cohort:
    data: Dataset
    common: Mapping[str, str]  # from its features' names to those of the study


@dataclass(frozen=True)
class Source:
    """How further tables like a study's own are made, each from a seed."""

    draw: Callable[[int], Dataset]  # reads or simulates
    treat: Callable[[Dataset, int], Dataset]  # measures and preprocesses


@dataclass(frozen=True, eq=False)
class Outcome:
    association: Association
    selection: Selection
    metrics: dict[str, float]
    nodes: dict[str, Floats]


@dataclass(frozen=True, eq=False)
class Study:
    """Data and the choices made for it. `prior` guides the cutoff; `reference` scores."""

    data: Dataset
    method: Method
    cutoff: Cutoff
    prior: Network | None = None
    reference: Network | None = None
    metrics: Sequence[Metric] = (pairwise, centrality)
    seed: int = 0
    source: Source | None = None
    # If there are any, `data` has their features together, and no sample.
    cohorts: Mapping[str, Cohort] = field(default_factory=dict)
    holds_out: bool = False  # each subset's reference comes from the samples that it leaves out

    @cached_property
    def samples(self) -> Samples:
        samples = Samples.of(self.data).seen_by(self.method)
        if self.method.needs_truth and self.reference:
            return replace(samples, truth=to_matrix(self.reference.labels(samples.names).edge))
        return samples

    @cached_property
    def prior_labels(self) -> Labels | None:
        return self.prior.labels(sorted(self.data.names)) if self.prior else None

    @cached_property
    def reference_labels(self) -> Labels | None:
        return self.reference.labels(sorted(self.data.names)) if self.reference else None

    @property
    def known(self) -> Network | None:
        """The prior, or else the reference. An automatic prior yields to a reference."""
        if isinstance(self.prior, ReactionNetwork) and self.prior.automatic:
            return self.reference or self.prior
        return self.prior or self.reference

    @property
    def flattery(self) -> list[Note]:
        """Why the scores against the reference are not to be taken as they stand."""
        is_known = self.reference is not None and not self.data.simulated
        if not (is_known and self.method.uses_identities):
            return []
        reason = "what it knows of the compounds finds many known pairs, even in shuffled data"
        reason = "it was trained on this cohort" if self.method.has_seen(self.data) else reason
        baseline = f"{option('measurement.shuffle', True)} gives its baseline."
        return [Note(f"The scores flatter this NIA, as {reason}. {baseline}", warning=True)]

    def check(self, n: int | None = None) -> None:
        """Refuse, before any work, what cannot run on `n` samples (all, by default)."""
        has_reference = self.reference is not None or self.holds_out
        self.cutoff.check(self.method, self.prior is not None, has_reference)
        if self.method.needs_truth and self.reference is None:
            raise NotApplicable("This NIA is a yardstick built from the truth: give a reference.")
        require_usable(self.data)
        self.method.check(n or len(self.data.values), len(self.data.names))
        if reference := self.reference_labels:
            edges, pairs = reference.edge.sum(), reference.known.sum()
            require(
                0 < edges < pairs,
                f"The reference joins {edges} of the {pairs} pairs of features that it covers, so "
                "nothing can be told apart. Check its names, or use "
                f"{option('reference', 'none')}.",
            )

    def evidence(
        self, samples: Samples | None = None, *purpose: str | int, p_values: bool = False
    ) -> Evidence:
        """Infer, but do not cut. `purpose` names the random streams, such as a repetition."""
        samples = (samples or self.samples).seen_by(self.method)
        association = infer(
            samples, self.method, stream(self.seed, "inference", *purpose), p_values
        )
        return self.evidence_of(association, samples, *purpose)

    def evidence_of(
        self, association: Association, samples: Samples, *purpose: str | int
    ) -> Evidence:
        seed = int(stream(self.seed, "cutoff", *purpose).integers(2**63))
        return Evidence(
            association, samples, self.method, self.prior_labels, self.reference_labels, seed
        )

    def run(
        self, samples: Samples | None = None, *purpose: str | int, p_values: bool = False
    ) -> Outcome:
        """Infer, cut and score."""
        p_values = p_values or self.method.is_guided or self.cutoff.wants_p_values(self.method)
        samples, start = samples or self.samples, clock()
        evidence = self.evidence(samples, *purpose, p_values=p_values)
        seconds, prior, reference = clock() - start, self.prior_labels, self.reference_labels
        association, selection = evidence.association, self.cutoff.select(evidence)
        selection = _supported(selection, association) if self.method.is_guided else selection
        metrics = {
            "n_samples": samples.n,
            "n_features": samples.p,
            "n_edges": int(selection.keep.sum()),
            "cutoff": selection.threshold,
            "inference_seconds": seconds,
        } | association.details
        if prior:
            table = Confusion.of(selection.keep[prior.known], prior.edge[prior.known])
            metrics |= {"overlap": float(overlap(table)), "prior_coverage": prior.nodes.mean()}
        nodes: dict[str, Floats] = {}
        if reference:
            metrics["reference_coverage"] = reference.nodes.mean()
            for metric in self.metrics:
                scores = metric(association.score, selection.keep, reference)
                metrics |= scores.metrics
                nodes |= scores.nodes
            if reference.arrows is not None and "aupr" in metrics:
                metrics |= direction(association.arrows, reference)
        return Outcome(association, selection, metrics | selection.metrics, nodes)


def _supported(selection: Selection, association: Association) -> Selection:
    """Without the pairs that owe their place to what the NIA knew beforehand."""
    assert association.p_value is not None
    keep = selection.keep & (association.p_value <= LEVEL)
    text = "Pairs that pass the cutoff were left out if these data give them p > 0.05."
    notes = [Note(text, method=text)] if keep.sum() < selection.keep.sum() else []
    return replace(selection, keep=keep, notes=[*selection.notes, *notes])
