"""One network from all samples."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from nia.analysis.choices import DEFAULT_METHOD, Known, MethodChoice, analyse
from nia.analysis.interpret import interpreted
from nia.analysis.network_tables import network_tables
from nia.analysis.result import Result
from nia.analysis.task import Task
from nia.core.arguments import built
from nia.core.dataset import Dataset, SampleColumn
from nia.core.errors import NotApplicable, unknown
from nia.core.messages import option
from nia.core.notes import Note
from nia.cutoff import Cutoff, Evidence, Selection, TopK
from nia.data.table import Table
from nia.findings.sentences import network_findings, score_findings
from nia.findings.traits import Trait
from nia.study import Step, Study

FEWEST_SAMPLES = 8  # below this, nothing but an assumed distribution stands behind an error rate


class _Nothing(Cutoff):
    def select(self, evidence: Evidence) -> Selection:
        return Selection.at(evidence.association.score, np.inf)


@dataclass(frozen=True)
class Infer(Task):
    """`traits` are sample columns to test each module and feature against."""

    traits: tuple[SampleColumn, ...] = ()
    baselines: Mapping[str, str | int | float | bool] | None = None
    fits_all_features = shows_quality = True

    @property
    def labelled_by(self) -> Sequence[str | None]:
        return self.traits

    @property
    def named_labels(self) -> Sequence[object]:
        return list((self.baselines or {}).values())

    def check(self, study: Study) -> None:
        study.check()
        self._traits(study.data)

    def _traits(self, data: Dataset) -> list[Trait]:
        baselines = self.baselines or {}
        for name in baselines.keys() - set(self.traits):
            raise unknown(f"trait in {option('task.baselines')}", name, self.traits)
        names = dict.fromkeys(self.traits)
        return [one for name in names for one in Trait.readings(data, name, baselines.get(name))]

    def findings(self, result: Result) -> Iterable[str]:
        return [*network_findings(result.tables), *score_findings(result.metrics)]

    def run(self, study: Study) -> Result:
        promises = study.cutoff.wants_p_values(study.method) or study.cutoff.needs_probabilities
        too_few = promises and study.samples.independent < FEWEST_SAMPLES
        described = study.cutoff.describe()
        if too_few:
            study = replace(study, cutoff=_Nothing())
        try:
            outcome = study.run(p_values=study.method.has_p_values)
        except NotApplicable:  # perhaps only of the p-values, which the cutoff may not need
            if not study.method.has_p_values:
                raise
            outcome = study.run()
        notes = [
            study.method.describe(),
            *outcome.association.notes,
            described,
            *outcome.selection.notes,
            *study.samples.overlay().notes,
            *study.flattery,
        ]
        if too_few:
            text = (
                f"{study.samples.independent} independent samples are too few for a network; it "
                f"takes at least {FEWEST_SAMPLES}. {option('cutoff', 'top_k')} lists the best "
                "pairs regardless."
            )
            notes.append(Note(text, warning=True))
        elif not outcome.selection.keep.any():
            text = "No pair passes the cutoff."
            if not isinstance(study.cutoff, TopK):  # which gives its own remedy
                text += f" {option('cutoff', 'top_k')} lists the best pairs regardless."
            notes.append(Note(text, warning=True))
        result = Result(outcome.metrics, network_tables(study, outcome), notes, outcome.association)
        return interpreted(result, study, outcome, self._traits(study.data))


def infer_network(
    data: Table | Dataset,
    method: MethodChoice = DEFAULT_METHOD,
    *,
    traits: Sequence[str] = Infer.traits,
    baselines: Mapping[str, str | float | bool] | None = None,
    cutoff: str | Cutoff | None = None,
    preprocess: str | Step | None = None,
    prior: Known | None = None,
    reference: Known | None = None,
    **options: Any,
) -> Result:
    """Infer one network from all samples, as the command `nia task=infer` does.

    Parameters
    ----------
    data
        The path of a file, a DataFrame, an array of samples x features, or a Dataset.
    method
        The NIA: a name such as "clr_mi", an object such as `nia.infer.GENIE3(trees=100)`, or your
        own function from an n x p array to a p x p array.
    traits
        Sample columns, of numbers or categories, to test each module and feature against. The
        answers are the tables `module_traits` and `feature_traits`.
    baselines
        For any of those, the category to test the others against.
    cutoff
        The rule that selects edges: a name such as "top_k", or an object such as
        `nia.cutoff.FDR(0.01)`. By default "fdr", or "probable" for a NIA with probabilities.
    preprocess
        A preset's name, "none", or a function from Dataset to Dataset. By default "auto", but
        "none" for data simulated from a network.
    prior, reference
        The known network that guides the cutoff, and the one that scores the result: a path, a
        DataFrame of edges, a NetworkX graph, a Network, or a rule such as "igg". Simulated data
        bring their own.
    **options
        `seed`, which decides every random draw; the options of `read`, such as `metadata` and
        `scale`; and those of preprocessing, such as `covariates` and `batch`.

    Examples
    --------
    >>> result = nia.infer_network(table)
    >>> sorted(result.edges["source"] + result.edges["target"])
    ['ab', 'bc', 'cd', 'de']
    >>> len(nia.infer_network(table, "spearman", cutoff=nia.cutoff.TopK(2)).edges)
    2
    """
    choices = {"cutoff": cutoff, "preprocess": preprocess, "prior": prior, "reference": reference}
    task = built(Infer, {"traits": traits, "baselines": baselines}, "task")
    return analyse(task, data, method, **choices, **options)
