"""What every task is given and gives back."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import pandas as pd

from nia.analysis.result import Result
from nia.core.coding import decoded
from nia.core.dataset import Dataset
from nia.core.design import Term
from nia.core.errors import NotApplicable
from nia.core.messages import option
from nia.core.notes import NAMED_COLUMNS
from nia.cutoff import PriorCutoff
from nia.data.cohorts import Cohorts
from nia.data.impersonal import identifies
from nia.findings.checks import check_table
from nia.findings.sentences import finding_table, score_findings
from nia.knowledge.sources import HMDB, hmdb_file
from nia.study import Cohort, Step, Study


class Task:
    """Subclasses are frozen dataclasses whose fields are the options under `task`."""

    cutoff: str | None = None  # the rule that it takes by default; None leaves that to the NIA
    fits_all_features = False  # so that too many are refused before any is looked up in a prior
    holds_out = False  # it can score a subset against the samples that it leaves out
    shows_quality = False  # its result has the cleaned table, and the figures of the run
    brief_in_sweep = False  # the sweep's report has the figures, so a job's own needs none

    def compared(self, data: Dataset) -> str | None:
        """The sample column whose groups it compares, which preprocessing must leave alone."""
        return None

    @property
    def labelled_by(self) -> Sequence[str | None]:
        """The sample columns whose labels stand in its results."""
        return ()

    @property
    def named_labels(self) -> Sequence[object]:
        """Those of their labels that the user has spelt out."""
        return ()

    def prepare(self, data: Dataset | Cohorts, treat: Step) -> tuple[Dataset, dict[str, Cohort]]:
        """The `data` and `cohorts` of its study, from what was read. `treat` preprocesses."""
        if not isinstance(data, Dataset):
            raise NotApplicable(
                f"Several cohorts need {option('task', 'replicate')} or "
                f"{option('task', 'leaderboard')}. For tables on the same samples, use "
                f"{option('dataset', 'joined')}."
            )
        data = decoded(data, self.labelled_by, self.named_labels).comparing(self.compared(data))
        traits = (name for name in self.labelled_by if name and name != self.compared(data))
        return treat(data.declaring(*(Term.of(data.sample_column(n), "trait") for n in traits))), {}

    def check(self, study: Study) -> None:
        """Raise InputError or NotApplicable before any long work. Must be quick."""
        study.check()

    def run(self, study: Study) -> Result:
        raise NotImplementedError

    def findings(self, result: Result) -> Iterable[str]:
        """The answer in a few plain sentences, the most important first."""
        said = [note.text for note in result.notes if note.text and not note.warning]
        return [*score_findings(result.metrics), *said]

    def answer(self, study: Study) -> Result:
        """The result of `run`, with all that was noted about its data on the way."""
        result, data = self.run(study), study.data
        if self.shows_quality and data.quality:
            result = _with_quality(result, data)
        networks = [network for network in (study.prior, study.reference) if network]
        notes = [*data.notes, *(note for net in networks for note in net.notes), *result.notes]
        keys = result.nodes.get("compound_key", pd.Series()).astype("str")
        if keys.str.match(r"C\d{5}|HMDB").any() and hmdb_file():
            notes.append(HMDB)
        notes = list(dict.fromkeys(notes))
        summary = {
            "findings": finding_table(self.findings(result)),
            "checks": check_table(data, result.tables | result.private, notes),
        }
        personal = [name for name in self.labelled_by if name and identifies(data, name)]
        is_personal = personal and not data.simulated
        named = {NAMED_COLUMNS: pd.DataFrame({"column": personal})} if is_personal else {}
        return replace(
            result,
            private=result.private | named,
            tables=result.tables | summary,
            notes=notes,
            name=data.name,
            features=data.names,
            simulated=data.simulated,
        )


def _with_quality(result: Result, data: Dataset) -> Result:
    quality = data.quality
    assert quality is not None
    ids = "sample" if "sample" not in quality.cleaned else "sample id"
    private = quality.private | {"cleaned": quality.cleaned.rename_axis(ids).reset_index()}
    return replace(
        result,
        metrics=result.metrics | quality.metrics,
        tables=result.tables | quality.tables,
        private=result.private | private,
    )


def prior_cutoff(study: Study) -> PriorCutoff:
    """For the tasks that read overlap curves."""
    if not isinstance(study.cutoff, PriorCutoff):
        raise NotApplicable(
            f"This task optimises the cutoff against a prior: use {option('cutoff', 'prior')}."
        )
    return study.cutoff
