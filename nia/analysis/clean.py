"""A raw run's cleaned table and figures of quality, without a network."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from nia.analysis.choices import analyse
from nia.analysis.result import Result
from nia.analysis.task import Task
from nia.core.dataset import Dataset
from nia.core.errors import NotApplicable, require
from nia.core.messages import option
from nia.data.table import Table
from nia.findings.checks import quality_findings
from nia.study import Study


@dataclass(frozen=True)
class Clean(Task):
    shows_quality = True

    def check(self, study: Study) -> None:
        if study.data.quality is None:
            raise NotApplicable(f"Cleaning is the work of {option('preprocess', 'auto')}.")
        order = study.data.quality.doubtful_order
        require(
            not order,
            f"Features jump along '{order}', and no pools show whether that is the instrument or "
            "groups that were injected in turn. Add a column 'group', to the table or in "
            f"{option('dataset.metadata', 'samples.csv')}. If the samples were injected at random, "
            f"confirm it with {option('preprocess.order', order)}.",
        )

    def run(self, study: Study) -> Result:
        assert study.data.quality is not None
        n, p = study.data.quality.cleaned.shape
        return Result({"n_samples": n, "n_features": p}, headline="materials")

    def findings(self, result: Result) -> Iterator[str]:
        n, p = result.cleaned.shape
        yield f"The cleaned table has {n:,} samples and {p:,} features."
        if "materials" not in result.tables:
            yield "No pools, blanks, standards or run order were found, so its quality is unknown."
            return
        yield from quality_findings(result.tables)


def clean_run(data: Table | Dataset, **options: Any) -> Result:
    """Correct a run for drift and batches, and filter its features, as `nia task=clean` does.

    The answers are `result.cleaned`, and the tables `feature_quality` and `materials`.

    Parameters
    ----------
    data
        As for `infer_network`, with its pools, blanks and internal standards still in it.
    **options
        Those of `read`, and of preprocessing, such as `order`, `batch` and `max_cv`.

    Examples
    --------
    >>> from nia.simulate import Measurement
    >>> raw = Measurement(drift=0.3, noise=0.05, pools=20)(nia.Dataset(2**table))
    >>> result = nia.clean_run(raw)
    >>> result.cleaned.shape
    (200, 5)
    >>> bool(result.metrics["qc_cv"] < result.metrics["qc_cv_before"] / 2)
    True
    """
    return analyse(Clean(), data, **{"preprocess": "auto", "prior": "none"} | options)
