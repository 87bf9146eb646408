"""The default preset, which is meant to make no edges of its own."""

from dataclasses import dataclass, replace

from nia.core.dataset import IDS, Dataset, SampleColumn
from nia.core.design import Term
from nia.core.errors import require, unknown
from nia.core.messages import option
from nia.core.notes import Note
from nia.preprocess.controls import drop_controls
from nia.preprocess.covariates import with_covariates
from nia.preprocess.design import unused_notes, with_design
from nia.preprocess.filters import drop_constant, most_variable
from nia.preprocess.hidden import with_factors, with_reference
from nia.preprocess.impute import Negatives
from nia.preprocess.levels import are_counts, completed, is_closed, logged, logged_counts
from nia.preprocess.merge import merge_copies, merge_ions
from nia.preprocess.normalise import average_replicates
from nia.preprocess.presets import Basic
from nia.preprocess.repeats import with_repeats
from nia.preprocess.run import Cleaning
from nia.preprocess.run.accidents import without_duplicates
from nia.preprocess.times import with_time

_RANKS = Note(
    "NIAs get each feature's ranks as normal scores, so that no outlier makes an edge.",
    method="Except where ratios were needed, values were replaced by rank-based normal scores.",
)


@dataclass(frozen=True, kw_only=True)
class Auto(Basic, Cleaning):
    """Log values without dilution or gaps, and the design that a NIA is to allow for.

    The values keep their levels and ratios. Ranks are taken, and the design is adjusted for, only
    when a NIA is given them (`Samples`), since a comparison of groups needs both.
    """

    negatives: Negatives = "missing"
    groups: str | None = None
    time: SampleColumn | None = None
    merge: bool = True
    factors: int | None = None
    name = "auto"

    def __post_init__(self) -> None:
        super().__post_init__()
        self.check_limits()
        require((self.factors or 0) >= 0, "factors must be 0 or more.")

    def __call__(self, data: Dataset) -> Dataset:
        for name in set(self.ignore) - {IDS, *data.samples}:
            raise unknown(f"column in {option('preprocess.ignore')}", name, [*data.samples, IDS])
        data = data.declaring(Term.of(data.sample_column(self.time), "time")) if self.time else data
        whole, data = data, self._analytes(drop_controls(data, self.controls))
        closed, counts, was_raw = is_closed(data), are_counts(data), data.scale == "raw"
        chosen = [*self.covariates, *self.categorical]
        data = drop_constant(with_covariates(data, chosen, self.categorical))
        if self.merge:
            data = merge_ions(merge_copies(data))
        data = self._filtered(logged_counts(data) if counts else logged(data, self.negatives))
        data = self.cleaned(data, whole, self.batch, chosen, data.scale == "log" and not counts)
        data = average_replicates(data, self.replicates)
        data = drop_constant(with_repeats(data, self.ignore, was_raw))
        data = with_design(data, self.covariates, self.categorical, self.batch)
        data = without_duplicates(with_time(data, self.ignore), self.ignore, chosen)
        data = data if self.factors == 0 else with_reference(data)
        data = most_variable(completed(data, self.groups, closed, counts), self.max_features)
        data = with_factors(data, self.factors, not (closed or counts))
        data = replace(data, design=replace(data.design, by_rank=True)).noting(_RANKS)
        return data.noting(*unused_notes(data, self.ignore))
