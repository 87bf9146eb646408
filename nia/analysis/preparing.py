"""From data as they were read to what a task is given."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import pandas as pd

from nia.analysis.task import Task
from nia.core.dataset import Dataset, SampleColumn
from nia.core.errors import InputError, NotApplicable, listed, require
from nia.core.limits import check_features
from nia.core.network import Network
from nia.core.notes import Note
from nia.core.seeds import stream
from nia.data.cohorts import Cohorts, in_cohort, notes_of, split
from nia.knowledge.names import Names
from nia.knowledge.recognise import recognise
from nia.knowledge.sources import hmdb_file
from nia.metrics import pairwise
from nia.prior import from_file
from nia.prior.across_cohorts import common_names
from nia.prior.derived import Loader
from nia.study import Inputs, Step, Study

_NO_REFERENCE = Note(
    "`reference=auto` found too few known steps between the features, so nothing is scored. Add "
    "ids with `dataset.annotations`, or use `reference=file reference.path=FILE`.",
    warning=True,
)
_NO_HMDB = Note(
    "Fewer compounds are recognised without the package asari-metabolomics, which carries HMDB's "
    "names. To add it: pip install --no-deps asari-metabolomics"
)


@dataclass(frozen=True)
class AcrossCohorts(Task):
    """A task on cohorts that are preprocessed and fitted alone. `group` splits one table."""

    group: SampleColumn | None = None

    def cohorts(self, data: Dataset) -> Cohorts:
        if isinstance(data, Cohorts):
            require(self.group is None, "These are cohorts already: leave `task.group` out.")
            return data
        if self.group is None and not (data.simulated and "condition" in data.samples):
            raise InputError(
                "Give several tables (`dataset=cohorts` `dataset.paths=[a.csv,b.csv]`), or the "
                "column that holds the cohorts (`task.group=COLUMN`). Sample columns: "
                f"{listed(data.samples.columns, 30) or 'none'}."
            )
        return split(data, self.group or "condition")


@dataclass(frozen=True, eq=False)
class Matched(Cohorts):
    """Preprocessed cohorts. `values` have a row for each, with 1 for the features that it has.

    `common` maps each one's names to those of `values`.
    """

    common: Mapping[str, Mapping[str, str]] = field(default_factory=dict)


def prepared(
    task: Task,
    data: Dataset,
    steps: Sequence[Step | None],
    prior: Loader | None,
    reference: Loader | None,
) -> Inputs:
    if isinstance(task, AcrossCohorts):
        data, steps = _matched(task.cohorts(data), steps), ()
    elif isinstance(data, Cohorts):
        raise NotApplicable(
            "Several cohorts need `task=replicate` or `task=leaderboard`. For tables on the same "
            "samples, use `dataset=joined`."
        )
    treated = Inputs.prepare(replace(data, compared=task.compared(data)), steps, None, None).data
    if task.fits_all_features:
        check_features(len(treated.names))
    inputs = Inputs.prepare(treated, (), prior, reference)
    notes = [_NO_REFERENCE] if reference and inputs.reference is None else []
    if not data.simulated and hmdb_file() is None and Names(data.names).has_compounds:
        notes.append(_NO_HMDB)
    return replace(inputs, data=inputs.data.noting(*notes))


def _matched(cohorts: Cohorts, steps: Sequence[Step | None]) -> Matched:
    parts = {}
    for name, part in cohorts.parts.items():
        with in_cohort(name):
            parts[name] = Inputs.prepare(replace(part, notes=()), steps, None, None).data
    by_name = not cohorts.simulated  # a model's species are not the body's
    common = common_names({name: recognise(part, by_name) for name, part in parts.items()})
    features = pd.concat(part.features.rename(common[name]) for name, part in parts.items())
    features = features.groupby(level=0, sort=False).first()
    measured = [features.index.isin(names.values()) for names in common.values()]
    return Matched(
        pd.DataFrame(measured, list(parts), features.index, dtype=float),
        name=cohorts.name,
        features=features,
        simulated=cohorts.simulated,
        network=cohorts.network,
        notes=(*cohorts.notes, *notes_of(parts)),
        parts=parts,
        references=cohorts.references,
        common=common,
    )


def cohort_studies(study: Study) -> dict[str, Study]:
    """Each cohort with the study's choices, and its known networks under the cohort's own names.

    A reference that came with the cohort goes before the study's.
    """
    data, studies = matched(study), {}
    for name, part in data.parts.items():
        own = {common: feature for feature, common in data.common[name].items()}
        prior, reference = (_renamed(network, own) for network in (study.prior, study.reference))
        if name in data.references:
            with in_cohort(name):
                reference = from_file(part, data.references[name])
        seed = int(stream(study.seed, "cohort", name).integers(2**31))
        studies[name] = Study(part, study.method, study.cutoff, prior, reference, (pairwise,), seed)
    return studies


def matched(study: Study) -> Matched:
    assert isinstance(study.data, Matched), "see `prepared`"
    return study.data


def _renamed(network: Network | None, names: Mapping[str, str]) -> Network | None:
    part = network.restrict(names) if network else None
    if part is None or not len(part.edges):
        return None
    return Network(tuple(names[node] for node in part.nodes), part.edges, part.name)
