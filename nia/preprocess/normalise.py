"""Steps that change values. Each looks at the scale, so none is applied where it means nothing."""

from dataclasses import replace

import numpy as np
import pandas as pd

from nia.core.arrays import Bools, Floats
from nia.core.dataset import IDS, Dataset, SampleColumn
from nia.core.design import Design, Origin, Term, agreed
from nia.core.errors import compiled, listed, require
from nia.core.labels import categories
from nia.core.messages import option
from nia.core.notes import Note
from nia.preprocess.edits import matrix, names, view, with_values
from nia.preprocess.filters import drop_constant
from nia.preprocess.stems import stems
from nia.stats.adjusting import allow_for, compared_columns, unexplained
from nia.stats.ranks import median

FEW_FEATURES = 10  # below this, a median quotient is noticeably each feature's own value
DIETERLE = (
    "Dieterle F, Ross A, Schlotterbeck G, Senn H (2006). Probabilistic quotient normalization as "
    "robust method to account for dilution of complex biological mixtures. Analytical Chemistry "
    "78:4281-4290. doi:10.1021/ac051632c"
)


def scale_batches(data: Dataset, batch: SampleColumn | None = None) -> Dataset:
    """Divide each feature by its median in each batch; on other scales than raw, subtract it."""
    if batch is None:
        return data
    term = replace(Term.of(data.sample_column(batch), "batch"), removed=True)
    labels = categories(term.labels)
    sizes = labels.value_counts()
    require(
        labels.notna().all(),
        f"{labels.isna().sum()} samples have no '{batch}'. Fill it in, or drop those samples.",
    )
    require(
        sizes.min() > 1,
        f"{(sizes == 1).sum()} batches in '{batch}' have one sample, which scaling would erase. "
        "Merge them with others, or check that this is the column of batches.",
    )
    x = matrix(data)
    levelled = _without_groups(data, term) if data.design.compared else x.copy()
    for label in sizes.index:
        rows = (labels == label).to_numpy()
        centre = median(levelled[rows], axis=0)
        if data.scale == "raw":
            _require_none(data, centre <= 0, "A batch's median is zero or negative")
            x[rows] /= centre
        else:
            x[rows] -= centre
    note = Note(
        f"Brought the {len(sizes)} batches of '{batch}' to a common median.",
        method=f"Each feature was brought to a common median in the {len(sizes)} batches.",
    )
    return drop_constant(with_values(data, x).declaring(term).noting(note))


def quotient_normalise(
    data: Dataset,
    groups: str | None = None,
    group_pattern: str | None = None,
    raw_only: bool = False,
) -> Dataset:
    """Divide each sample by the median quotient of its values and the median sample's.

    Feature groups are normalised apart. They come from the annotation `groups`, or else from the
    part of each name that matches `group_pattern`. Logged values have their median difference
    subtracted, unless `raw_only`.
    """
    if data.scale == "standardised" or (raw_only and data.scale != "raw"):
        return data.noting(Note(f"No quotient normalisation: the scale is already {data.scale}."))
    x, raw = matrix(data), data.scale == "raw"
    if raw:
        _require_none(data, x < 0, "Negative values have no quotient")
    logs = np.log(np.where(x > 0, x, np.nan)) if raw else x
    if compared := data.design.compared:  # what differs between the groups is no dilution
        by_group = pd.DataFrame(logs).groupby(categories(compared.labels).fillna("").to_numpy())
        logs = logs - by_group.transform("median").to_numpy()
    else:
        logs = logs - median(logs, axis=0)
    labels = feature_groups(data, groups, group_pattern)
    sizes = labels.value_counts()
    lone = names(data, labels.map(sizes).to_numpy() == 1)
    require(not lone, f"Normalising would erase {listed(lone)}, each alone in its feature group.")
    taken = {}
    for label in sizes.index:
        columns = (labels == label).to_numpy()
        dilution = np.nan_to_num(median(logs[:, columns], axis=1))[:, None]
        x[:, columns] = x[:, columns] / np.exp(dilution) if raw else x[:, columns] - dilution
        # Counts tell only shares, so their depth is never to be put back.
        taken[frozenset(names(data, columns))] = (
            np.zeros(len(x)) if raw_only else dilution[:, 0] / (np.log(2) if raw else 1)
        )
    within = f" within {len(sizes)} feature groups" if len(sizes) > 1 else ""
    notes = [
        Note(
            f"Removed each sample's dilution by quotient normalisation{within}.",
            method="Dilution was removed by probabilistic quotient normalisation"
            f"{within} (Dieterle 2006).",
            citations=(DIETERLE,),
        )
    ]
    if sizes.min() < FEW_FEATURES:
        text = (
            f"Dilution was estimated from only {sizes.min()} features, which makes them look "
            "negatively correlated. If samples do not differ in dilution, use "
            f"{option('preprocess', 'basic')}."
        )
        notes.append(Note(text, warning=True))
    return replace(with_values(data, x), dilution=pd.DataFrame(taken, data.values.index)).noting(
        *notes
    )


def log(data: Dataset, base: float = 2, offset: float = 0) -> Dataset:
    """log(x + offset), unless the values are logged or standardised already."""
    require(base > 1, "The base of a logarithm must be above 1.")
    if data.scale != "raw":
        return data.noting(Note(f"No logarithm: the scale is already {data.scale}."))
    x = view(data) + offset
    _require_none(data, x <= 0, "Zero or negative values have no logarithm")
    formula = f"log{base:g}(x + {offset:g})" if offset else f"log{base:g}"
    note = Note(f"Took {formula} of the values.", method=f"Values were transformed by {formula}.")
    np.log2(x, out=x)
    x /= np.log2(base)
    return replace(with_values(data, x), scale="log", unknown_base=base != 2).noting(note)


def standardise(data: Dataset) -> Dataset:
    """Mean 0 and standard deviation 1 for each feature."""
    data = drop_constant(data)
    x = matrix(data)
    x = (x - np.nanmean(x, axis=0)) / np.nanstd(x, axis=0, ddof=1)
    note = Note("Standardised each feature.", method="Features were scaled to unit variance.")
    if taken := data.subtracted:  # so that adding it still gives the levels
        data = replace(data, subtracted=replace(taken, cells=taken.cells + data.values - x))
    return replace(with_values(data, x), scale="standardised").noting(note)


def average_replicates(data: Dataset, replicates: SampleColumn | None = None) -> Dataset:
    """Rows that agree in the column `replicates` become one sample of that name.

    With "id", or the column of ids, those do whose ids differ only in an ending such as _r2.
    """
    if replicates is None:
        return data
    is_ids = replicates == IDS and IDS not in data.samples
    labels = data.values.index.to_series() if is_ids else data.sample_column(replicates)
    if labels.is_unique and (found := stems(pd.Index(labels))):
        return averaged(data, found[0].set_axis(labels.index).rename(replicates), "option")
    require(not is_ids, "No two ids differ only in an ending such as _r2, _inj2, _2 or -b.")
    return averaged(data, labels, "option")


def averaged(data: Dataset, labels: pd.Series, origin: Origin) -> Dataset:
    """With one row, the mean, for each of these labels."""
    data, replicates = drop_constant(data), labels.name  # equal values' means can differ slightly
    key = labels.astype("str").fillna(data.values.index.to_series()).to_numpy()
    taken = data.subtracted
    values = data.values.groupby(key, sort=False).mean()
    require(len(values) >= 3, f"'{replicates}' names only {len(values)} samples; 3 are needed.")
    note = Note(
        f"Averaged {len(key):,} runs into {len(values):,} samples by '{replicates}'.",
        method="Technical replicates were averaged.",
    )
    design = data.design.declaring(Term.of(labels, "replicate", origin))
    return replace(
        data,
        values=values,
        samples=agreed(data.samples, key),
        design=design.averaged(key),
        imputed=None if data.imputed is None else data.imputed.groupby(key, sort=False).max(),
        dilution=None if data.dilution is None else data.dilution.groupby(key, sort=False).mean(),
        subtracted=taken and replace(taken, cells=taken.cells.groupby(key, sort=False).mean()),
    ).noting(note)


def _without_groups(data: Dataset, batch: Term) -> Floats:
    """The values less the differences of the compared groups, which no batch may take with it."""
    x, raw = matrix(data), data.scale == "raw"
    logs = np.log(np.where(x > 0, x, np.nan)) if raw else x
    whole, groups = np.nan_to_num(logs - median(logs, axis=0)), compared_columns(data)
    alone = replace(data, design=Design((replace(batch, removed=False),)))
    within = allow_for(alone, groups).applied(whole)
    effects = within - within.mean(axis=0) - unexplained(groups, within)
    levelled: Floats = x / np.exp(effects) if raw else x - effects
    return levelled


def feature_groups(data: Dataset, groups: str | None, pattern: str | None) -> pd.Series:
    """Features without a group form one together."""
    if groups:
        return data.feature_column(groups).astype("str").fillna("")
    search = compiled(pattern or "").search
    return pd.Series([found[0] if (found := search(name)) else "" for name in data.names])


def _require_none(data: Dataset, wrong: Bools, problem: str) -> None:
    require(
        not wrong.any(),
        f"{problem}: see {listed(names(data, wrong))}. If the values are already logged, set "
        f"{option('dataset.scale', 'log')}. To count such values as missing, use "
        f"{option('preprocess', 'metabolomics')} with {option('preprocess.negatives', 'missing')}; "
        f"{option('preprocess', 'basic')} leaves them as they are.",
    )
