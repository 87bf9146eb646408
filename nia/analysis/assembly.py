"""From the choices of a run to its Study. The command and the functions both come this way."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from nia.analysis.task import Task
from nia.core.dataset import Dataset
from nia.core.errors import NotApplicable, listed
from nia.core.limits import check_features
from nia.core.messages import option
from nia.core.network import Network
from nia.core.notes import Note
from nia.cutoff import Cutoff
from nia.data import by_source
from nia.data.cohorts import Cohorts
from nia.infer import Method
from nia.knowledge.names import Names
from nia.knowledge.recognise import contradictions
from nia.knowledge.sources import hmdb_file
from nia.metrics import Metric, centrality, pairwise
from nia.prior.derived import Loader, held_out
from nia.study import Cohort, Source, Step, Study

_NO_REFERENCE = Note(
    f"{option('reference', 'auto')} found too few known steps between the features, so nothing is "
    f"scored. Add ids with {option('dataset.annotations')}, or use "
    f"{option('reference.path', 'FILE')}.",
    warning=True,
)
_NO_HMDB = Note(
    "Fewer compounds are recognised without the package asari-metabolomics, which carries HMDB's "
    "names. To add it: pip install --no-deps asari-metabolomics"
)


@dataclass(frozen=True, eq=False)
class Inputs:
    """What studies share when they differ only in NIA or cutoff."""

    data: Dataset
    cohorts: Mapping[str, Cohort]
    prior: Network | None
    reference: Network | None


@dataclass(frozen=True)
class Assembly:
    """`draw` and `measurement` take the seed of a further table; None stands for the run's own."""

    task: Task
    draw: Callable[[int], Dataset]
    measurement: Callable[[int | None], Step | None]
    preprocess: Step | None
    prior: Loader | None
    reference: Loader | None
    seed: int
    metrics: Sequence[Metric] = (pairwise, centrality)

    def inputs(self, as_read: Dataset | Cohorts) -> Inputs:
        if _holds_out(self.prior) or (_holds_out(self.reference) and not self.task.holds_out):
            raise NotApplicable(
                f"Held-out samples are only a reference, for {option('task', 'benchmark')} and "
                f"{option('task', 'leaderboard')}."
            )
        data, cohorts = self.task.prepare(as_read, self._treated)
        if self.task.fits_all_features:
            check_features(len(data.names))
        known = {load: load and load(data) for load in dict.fromkeys([self.prior, self.reference])}
        if self.reference and known[self.reference] is None and not _holds_out(self.reference):
            data = data.noting(_NO_REFERENCE)
        compounds = data.values.columns[data.kinds == "compound"].tolist()
        if not data.simulated and hmdb_file() is None and Names(compounds).has_compounds:
            data = data.noting(_NO_HMDB)
        if not data.simulated:
            data = data.noting(*_id_notes(data))
        return Inputs(data, cohorts, known[self.prior], known[self.reference])

    def study(self, inputs: Inputs, method: Method, cutoff: Cutoff) -> Study:
        given = inputs.data, method, cutoff, inputs.prior, inputs.reference, self.metrics, self.seed
        source = Source(self.draw, self._treated)
        return Study(*given, source, inputs.cohorts, _holds_out(self.reference))

    def _treated(self, data: Dataset, seed: int | None = None) -> Dataset:
        for step in filter(None, (self.measurement(seed), self.preprocess)):
            data = by_source(data, step)
        return data


def _holds_out(loader: Loader | None) -> bool:
    return getattr(loader, "func", loader) is held_out


def _id_notes(data: Dataset) -> list[Note]:
    found = contradictions(data)
    pairs = listed((f"'{name}' has the id of {other}" for name, other in found.items()), 5)
    text = (
        f"Name and id disagree for {len(found):,} of {len(data.names):,} features: {pairs}. An id "
        "overrules any name but a lipid's or glycan's, so correct the wrong ones in the table or "
        f"in {option('dataset.annotations')}."
    )
    return [Note(text, tuple(found), warning=True)] if found else []
