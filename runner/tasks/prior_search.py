"""What the tasks that read overlap curves have in common."""

from nia.cutoff import Evidence
from nia.cutoff.prior import PriorCutoff
from nia.errors import NotApplicable
from nia.infer import infer
from nia.seeds import stream
from nia.study import Study


def prior_cutoff(study: Study) -> PriorCutoff:
    if not isinstance(study.cutoff, PriorCutoff):
        raise NotApplicable("This task optimises the cutoff against a prior: use cutoff=prior.")
    return study.cutoff


def evidence_of(study: Study, p_values: bool = False) -> Evidence:
    """The fit to all samples, with the random streams that `Study.run` would use."""
    association = infer(study.samples, study.method, stream(study.seed, "inference"), p_values)
    seed = int(stream(study.seed, "cutoff").integers(2**63))
    return Evidence(
        association, study.samples, study.method, study.prior_labels, study.reference_labels, seed
    )
