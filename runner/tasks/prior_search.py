"""What the tasks that read overlap curves have in common."""

from nia.cutoff.prior import PriorCutoff
from nia.errors import NotApplicable
from nia.study import Study


def prior_cutoff(study: Study) -> PriorCutoff:
    if not isinstance(study.cutoff, PriorCutoff):
        raise NotApplicable("This task optimises the cutoff against a prior: use cutoff=prior.")
    return study.cutoff
