"""What the tasks on several cohorts share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import pandas as pd

from nia.analysis.task import Task
from nia.core.dataset import Dataset, SampleColumn
from nia.core.errors import InputError, listed, require
from nia.core.messages import option
from nia.core.network import Network
from nia.core.seeds import stream
from nia.data.cohorts import Cohorts, about_table, name_of, notes_of, split
from nia.knowledge.atlas.store import atlas_at
from nia.knowledge.recognise import recognise
from nia.metrics import pairwise
from nia.prior import from_file
from nia.prior.across_cohorts import common_names
from nia.study import Cohort, Step, Study


@dataclass(frozen=True)
class AcrossCohorts(Task):
    """A task on cohorts that are preprocessed and fitted alone. `group` splits one table."""

    group: SampleColumn | None = None

    @property
    def labelled_by(self) -> Sequence[str | None]:
        return [self.group]

    def prepare(self, data: Dataset | Cohorts, treat: Step) -> tuple[Dataset, dict[str, Cohort]]:
        if isinstance(data, Dataset):
            (cohorts, notes), name = split(data, self._column(data)), data.name
        else:
            require(not self.group, f"These are cohorts already: leave {option('task.group')} out.")
            cohorts, notes, name = data, list(notes_of(data)), name_of(data)
        self.check_cohorts(cohorts)
        parts = {}
        for cohort, part in cohorts.items():
            with about_table(cohort, is_read_alone=cohorts is data):
                parts[cohort] = treat(replace(part, notes=()))
        simulated = any(part.simulated for part in parts.values())
        by_name = not simulated  # a model's species are not the body's
        common = common_names({c: recognise(part, by_name) for c, part in parts.items()})
        features = pd.concat(part.features.rename(common[c]) for c, part in parts.items())
        features = features.groupby(level=0, sort=False).first()
        first = next(iter(cohorts.values()))
        members = () if simulated else atlas_at(first.atlas).members
        together = Dataset(
            pd.DataFrame(columns=features.index, dtype=float),
            name=name,
            features=features,
            simulated=simulated,
            network=first.network,
            notes=(*notes, *notes_of(parts)),
            organism=first.organism,
            atlas=first.atlas,
            atlas_without=(*first.atlas_without, *(m.name for m in members if m.name in cohorts)),
        )
        return together, {c: Cohort(part, common[c]) for c, part in parts.items()}

    def check_cohorts(self, cohorts: Cohorts) -> None:
        """Raise InputError for cohorts, as they were read, that this task cannot use."""

    def _column(self, data: Dataset) -> str:
        if self.group is None and not (data.simulated and "condition" in data.samples):
            raise InputError(
                f"Give several tables ({option('dataset.paths', ['a.csv', 'b.csv'])}), or the "
                f"column that holds the cohorts ({option('task.group', 'COLUMN')}). Sample "
                f"columns: {listed(data.samples.columns, 30)}."
            )
        return self.group or "condition"


def cohort_studies(study: Study) -> dict[str, Study]:
    """Each cohort with the study's choices, and its known networks under the cohort's own names.

    A reference that came with the cohort goes before the study's.
    """
    studies = {}
    for name, cohort in study.cohorts.items():
        data, own = cohort.data, {common: feature for feature, common in cohort.common.items()}
        prior, reference = (_renamed(network, own) for network in (study.prior, study.reference))
        if data.reference_file:
            with about_table(name):
                reference = from_file(data, data.reference_file)
        seed = int(stream(study.seed, "cohort", name).integers(2**31))
        studies[name] = Study(data, study.method, study.cutoff, prior, reference, (pairwise,), seed)
    return studies


def _renamed(network: Network | None, names: Mapping[str, str]) -> Network | None:
    part = network.restrict(names) if network else None
    if part is None or not len(part.edges):
        return None
    return Network(tuple(names[node] for node in part.nodes), part.edges, part.name)
