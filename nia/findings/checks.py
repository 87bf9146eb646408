"""What was checked before the findings are to be believed."""

from collections.abc import Iterable, Iterator, Mapping

import pandas as pd

from nia.core.dataset import Dataset
from nia.core.messages import Message
from nia.core.notes import Note
from nia.core.quality import proviso
from nia.findings.overview import filled
from nia.findings.stability import STABLE

_MOST_FILLED = 0.2
_MOSTLY_GOOD = 0.7  # of the features that stay
_ENOUGH_SAMPLES = 20
Check = tuple[str, bool]


def check_table(
    data: Dataset, tables: Mapping[str, pd.DataFrame], notes: Iterable[Note]
) -> pd.DataFrame:
    """Failed checks first. Every warning is one. `tables` may include the private ones."""
    warnings = [(Message(note.text).on_command_line, False) for note in notes if note.warning]
    rows = [*warnings, *_of_data(data), *_of_tables(tables)]
    if not warnings:
        rows.append(("Reading, preprocessing and analysis raised no warning.", True))
    table = pd.DataFrame(rows, columns=["check", "passed"])
    return table.sort_values("passed", kind="stable", ignore_index=True)


def quality_findings(tables: Mapping[str, pd.DataFrame]) -> Iterator[str]:
    features = tables["feature_quality"]
    for row in tables["materials"].query("kind == 'pool'").itertuples():
        yield (
            f"The median CV of the {row.n_injections:,} pools went from {row.median_cv_before:.1%} "
            f"to {row.median_cv:.1%}, each corrected without its own values"
            f"{proviso(tables['materials'])}."
        )
    if count := features["fails"].count():
        yield (
            f"{count:,} of {len(features):,} features fail a limit of quality, "
            f"{features['dropped'].sum():,} of them badly enough to be dropped. "
            "feature_quality.csv says why."
        )


def _of_data(data: Dataset) -> Iterator[Check]:
    if subject := data.design.subject:
        yield f"Repeated samples of {subject.labels.nunique():,} subjects are allowed for.", True
    if time := data.design.time:
        yield f"Serial correlation along '{time.name}' is allowed for.", True
    for batch in data.design.having("batch"):
        yield f"The batches in '{batch.name}' are adjusted for.", True
    if data.imputed is not None and (share := filled(data).mean()):
        few = bool(share <= _MOST_FILLED)
        text = f"{100 * share:.2g}% of the values were missing and were filled in"
        yield (f"{text}." if few else f"{text}, which is over {_MOST_FILLED:.0%}."), few


def _of_tables(tables: Mapping[str, pd.DataFrame]) -> Iterator[Check]:
    if "qc_cv" in (features := tables.get("feature_quality", pd.DataFrame())):
        is_good = features["fails"][~features["dropped"]].isna().mean() >= _MOSTLY_GOOD
        yield " ".join(quality_findings(tables)) or "Too few pools show the quality.", bool(is_good)
    if (samples := tables.get("samples")) is not None:
        n = tables["groups"]["n_samples"].min() if "groups" in tables else len(samples)
        text = f"{'The smallest group has' if 'groups' in tables else 'There are'} {n:,} samples"
        enough = bool(n >= _ENOUGH_SAMPLES)
        yield f"{text}{'' if enough else ', so only the strongest edges can be found'}.", enough
        if count := int(samples["outlier"].sum()):
            text = f"{count:,} of the {len(samples):,} samples"
            yield f"Far from all others, and marked in samples.csv: {text}.", False
        else:
            yield "No sample lies far from all others.", True
    if len(modules := tables.get("modules", pd.DataFrame())) and "stability" in modules:
        stable = modules["stability"] >= STABLE
        share = modules.loc[stable, "n_features"].sum() / modules["n_features"].sum()
        text = (
            f"Modules that hold together in halves of the samples: {stable.sum():,} of "
            f"{len(modules):,}, which hold {share:.0%} of all modules' members."
        )
        yield text, bool(share >= 0.5)
