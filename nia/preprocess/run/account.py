"""What was done to a run, as notes, figures for the quality page, and a methods paragraph."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from nia.core.arrays import Floats, standardise
from nia.core.errors import counted
from nia.core.messages import option
from nia.core.notes import Note
from nia.core.quality import proviso
from nia.preprocess.controls import STUDY
from nia.preprocess.roles import used
from nia.preprocess.run.correction import Correction
from nia.preprocess.run.injections import BLANK, COVERED, MEDIUM, POOL, Run
from nia.preprocess.run.limits import variation
from nia.stats.moments import first_components
from nia.stats.pools import TRUSTED_POOLS
from nia.stats.ranks import median
from nia.stats.subsampling import some_of

_TRACED, _ENOUGH_FEATURES, _ENOUGH_ROWS = 3, 300, 3000
GUIDELINES = (
    "Kirwan JA et al. (2022). Quality assurance and quality control reporting in untargeted "
    "metabolic phenotyping: mQACC recommendations for analytical quality management. Metabolomics "
    "18:70.",
    "Broadhurst D et al. (2018). Guidelines and considerations for the use of system suitability "
    "and quality control samples in mass spectrometry assays applied in untargeted clinical "
    "metabolomic studies. Metabolomics 14:72.",
)


def materials_table(run: Run, cleaned: Floats) -> pd.DataFrame:
    """The median CV of each material that was injected often enough, and of the samples."""
    rows = []
    for (kind, _), own in run.table.groupby(["kind", "material"]).indices.items():
        before, after = (pd.Series(variation(x[own])) for x in (run.x, cleaned))
        if kind not in (BLANK, MEDIUM, "calibrator") and after.count():
            rows.append(
                (kind, len(own), before.median(), after.median(), (after.dropna() <= 0.3).mean())
            )
    columns = ["kind", "n_injections", "median_cv_before", "median_cv", "share_within_30"]
    table = pd.DataFrame(rows, columns=columns)
    table = table if run.is_log2 else table.assign(assumed_log_base=2)
    return table.sort_values("kind", key=lambda kinds: kinds != POOL, kind="stable")


def views(run: Run, cleaned: Floats, names: Sequence[str]) -> dict[str, pd.DataFrame]:
    """`injections` and `traces`, each before and after. The traces are those that moved most."""
    shown = np.flatnonzero(run.table["kind"].isin([STUDY, POOL, "QC sample", "reference sample"]))
    shown = shown[some_of(len(shown), _ENOUGH_ROWS)]
    about = run.table.iloc[shown].reset_index(names="sample")[["sample", "kind", "batch"]]
    about = about.assign(batch=about["batch"] + 1, injection=shown + 1)
    gaps = np.isnan(cleaned).mean(axis=0)
    moved = np.nan_to_num(median(np.abs(run.x - cleaned), axis=0)) * (gaps <= np.median(gaps))
    injections, traces = [], []
    for stage, x in ("before", run.x[shown]), ("after", cleaned[shown]):
        some = x[:, some_of(len(names), _ENOUGH_FEATURES)]
        some = some - median(some, axis=0)
        z = standardise(np.nan_to_num(some))
        pc1, pc2 = (z @ first_components(z, 2)[0]).T
        injections.append(about.assign(stage=stage, level=median(some, axis=1), pc1=pc1, pc2=pc2))
        for j in np.argsort(-moved, kind="stable")[:_TRACED]:
            traces.append(about.assign(stage=stage, feature=names[j], value=x[:, j]))
    found = {
        "injections": pd.concat(injections),
        "traces": pd.concat(traces).dropna().sort_values("feature", kind="stable"),
    }
    return (
        found
        if run.table["time"].any()
        else {"injections": found["injections"].drop(columns="level")}
    )


def notes(run: Run, done: Correction, is_levelled: bool, materials: pd.DataFrame) -> Iterator[Note]:
    pools, count = int(run.being(POOL).sum()), len(run.table["batch"].unique())
    if run.order:
        yield used(f"'{run.order}' is taken to hold the run order", run.order)
    elif done.source and run.table["time"].any():
        yield Note(
            "No column holds the run order. The pools lie among the samples, so the file's order "
            f"stands for it; {option('preprocess.order')} names a column."
        )
    if len(run.table) > run.being(STUDY).sum():
        counts = run.table["kind"].replace(POOL, "pooled QC sample").value_counts()
        parts = ", ".join(counted(n, str(kind)) for kind, n in counts.items())
        batches = f" in {count} analytical batches" if count > 1 else ""
        yield Note(method=f"The analysis used {len(run.table):,} injections{batches}: {parts}.")
    if done.source and not pools:
        yield Note(
            "Without pools, whatever follows the run order is taken for drift, unless a sample "
            "column or the ids name it. If groups were injected in turn, add their column.",
            warning=bool(done.steps),
        )
    if pools >= TRUSTED_POOLS and (run.order or count > 1) and run.covered < COVERED:
        text = f"Only {run.covered:.0%} of the samples have a pool near them in their batch"
        yield Note(f"{text}, so the pools' CVs say little of the rest.", warning=True)
    if done.steps:
        yield Note(
            f"The run seems to jump at {counted(done.steps, 'place')} that no column names, as "
            "between batches."
        )
    if done.drifting is not None:
        share = f"{done.drifting.sum():,} of {len(done.drifting):,} features"
        yield Note(
            f"Corrected drift and batches in {share}, from {done.source}; "
            f"{option('preprocess.correct', False)} turns that off.",
            method=f"Signal drift and batch effects were corrected in {share} by local linear "
            f"regression on the run order, fitted to {done.source}, with its span chosen for each "
            "feature by leave-one-out cross-validation.",
        )
    if count := sum(map(bool, done.standard)):
        text = (
            f"Internal standards normalised {count:,} of {len(done.standard):,} features, whose "
            "cross-validated spread that lowered."
        )
        yield Note(text, method=text)
    if is_levelled:
        yield Note(
            "In the cleaned table, each injection was also divided by its overall level, as that "
            "steadied the pools. What groups share of that level stays.",
            method="For the cleaned table and the QC statistics, each injection was divided by its "
            "median quotient, except for differences between the study's groups.",
        )
    for row in materials[materials["kind"] != STUDY].itertuples():
        which = "pools, each corrected without its own values," if row.kind == POOL else (
            f"{row.kind}s, which the correction did not use,"
        )  # fmt: skip
        text = (
            f"The median CV of the {row.n_injections:,} {which} was {row.median_cv_before:.1%} "
            f"before cleaning and {row.median_cv:.1%} after{proviso(materials)}."
        )
        method = text.replace("CV", "relative standard deviation (RSD)")
        yield Note(text, method=method, citations=GUIDELINES)
    if 0 < pools < TRUSTED_POOLS:
        yield Note(f"{pools} pools are too few to correct or filter by; it takes {TRUSTED_POOLS}.")
