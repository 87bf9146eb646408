"""TCGA expression: the paper's PANCAN12 matrix, or a table such as UCSC Xena serves."""

from pathlib import Path

import pandas as pd

from nia.core.dataset import Dataset
from nia.core.errors import listed, require
from nia.core.notes import Note
from nia.data import load_table
from nia.data.download import Remote, local_or_fetched
from nia.data.workspace import is_workspace, workspace_object
from nia.preprocess import residuals

EXPRESSION = Remote(
    "tcga_expression.RData",
    "https://ndownloader.figshare.com/files/23821088",
    "md5:74e8e75766761a63af7165caec22152d",
)
COVARIATES = ("cancer_type", "sample_type", "age_at_initial_pathologic_diagnosis", "gender")


def load_tcga(
    path: Path | None = None,
    metadata: Path | None = None,
    covariates: tuple[str, ...] = COVARIATES,
    download: Remote | None = EXPRESSION,
    sample_columns: tuple[str, ...] = (),
) -> Dataset:
    """Corrected expression. A table is corrected here, for the `covariates` that it has."""
    path = local_or_fetched(path, download)
    if is_workspace(path) and metadata is None:
        return _corrected_matrix(path)
    data = load_table(path, metadata=metadata, sample_columns=sample_columns)
    require(
        data.scale != "raw",
        f"{path} seems to hold counts. Use `dataset=table` with `preprocess=transcriptomics`.",
    )
    present = tuple(name for name in covariates if name in data.samples)
    require(
        present or not covariates,
        "Differences between cancer types would pass for co-expression, and the samples have none "
        f"of {listed(covariates)} to correct for. Give the clinical table as `dataset.metadata` "
        "and its columns as `dataset.covariates`, or `dataset.covariates=[]` if the values are "
        "corrected.",
    )
    return residuals(data, present)


def _corrected_matrix(path: Path) -> Dataset:
    values = workspace_object(path, "mrna")
    require(isinstance(values, pd.DataFrame), f"{path} holds no matrix of samples by genes.")
    values = values.rename(index=str, columns=str).astype(float)
    require(values.columns.is_unique, f"{path} has several columns for one gene.")
    text = f"Read {len(values):,} samples x {values.shape[1]:,} genes, already corrected."
    return Dataset(values, "standardised", "TCGA", notes=(Note(text),))
