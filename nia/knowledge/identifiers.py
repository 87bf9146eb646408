"""Database ids and formulas, as tables and annotation files write them."""

import re

import numpy as np
import pandas as pd

from nia.core.arrays import Bools
from nia.knowledge.formulas import atoms, written

UNANNOTATED = {"", "na", "n/a", "nan", "none", "unknown", "-"}
_ID = re.compile(
    r"(?<![a-z\d])(?:(c\d{5})|hmdb[:_ ]?(\d+)|chebi[:_ ]?(\d+)|([a-z]{14}-[a-z]{10}-[a-z]))"
    r"(?![a-z\d])",
    re.I,
)
_NAME_HEADER = re.compile(
    r"(biochemical|chemical|compound|metabolite|lipid|molecule|analyte|refmet|common|feature)?"
    r"(name|identification)?|(main)?annotation|lipid(ion|molec|species)"
)
_GENE_HEADER = re.compile(
    r"(entrez|hgnc|pg)?(gene|symbol|uniprot|ensembl|target|(majority)?protein)"
    r"(gene|group|full)?(symbol|name|id|accession)?s?"
)
_FORMULA_HEADER = re.compile(r"(chemical|molecular|mol|sum|neutral|compound|empirical)?formula|mf")
_MASS_HEADER = re.compile(
    r"(neutral|exact|monoisotopic|molecular|calc)+(mass|weight|mw)(da)?"
    r"|(row|average|avg|precursor)?mz(med)?|masstocharge|mass|mw"
)


def plain(header: str) -> str:
    """A header's letters and digits: SUB_PATHWAY and `Sub pathway` are the same."""
    return "".join(filter(str.isalnum, header.casefold()))


def compound_ids(text: str) -> list[str]:
    """The KEGG, HMDB and ChEBI ids and InChIKeys in a text. HMDB01270 is HMDB0001270."""
    return [
        f"HMDB{int(hmdb):07}" if hmdb else f"CHEBI:{chebi}" if chebi else (kegg or key).upper()
        for kegg, hmdb, chebi, key in _ID.findall(text)
    ]


def database_of(identifier: str) -> str:
    if "-" in identifier:
        return "InChIKey"
    return {"HM": "HMDB id", "CH": "ChEBI id"}.get(identifier[:2], "KEGG id")


def annotated_ids(features: pd.DataFrame) -> list[list[str]]:
    """Each feature's ids from all its annotations. Under HMDB or ChEBI, a bare number is one."""
    texts = pd.Series("", features.index, dtype="string")
    for header, column in features.items():
        if database := re.search("hmdb|chebi", plain(str(header))):
            texts += " " + _text(column).str.replace(
                r"^(\d+)(\.0)?$", rf"{database[0]}\1", regex=True
            )
        elif column.dtype.kind not in "biuf":
            texts += " " + _text(column)
    return [compound_ids(text) for text in texts]


def annotated_names(features: pd.DataFrame) -> list[list[str]]:
    """The columns that name the features, for a table whose own labels are codes."""
    return [list(_text(column)) for column in _columns(features, _NAME_HEADER)]


def annotated_genes(features: pd.DataFrame) -> list[list[str]]:
    """The columns of gene symbols, and of the ids and names of genes or proteins."""
    return [list(_text(column)) for column in _columns(features, _GENE_HEADER)]


def annotated_formulas(features: pd.DataFrame) -> list[str]:
    columns = [_text(column) for column in _columns(features, _FORMULA_HEADER)]
    return (
        [written(atoms(text)) for text in columns[0]] if columns else ["" for _ in features.index]
    )


def annotated_masses(features: pd.DataFrame) -> list[float]:
    """Neutral masses if there is a column of them, or else m/z; NaN where there is neither."""
    columns = sorted(_columns(features, _MASS_HEADER), key=lambda c: "mz" in plain(str(c.name)))
    if not columns:
        return [float("nan") for _ in features.index]
    masses = pd.to_numeric(_text(columns[0]), errors="coerce").astype("float64")
    return list(masses.where(masses > 0))


def annotated_pathways(features: pd.DataFrame) -> dict[str, str]:
    """The pathway that the table states for a feature, as Metabolon's do."""
    return {
        name: text
        for column in _columns(features, re.compile("(sub)?pathway"))
        for name, text in _text(column).items()
        if text.casefold() not in UNANNOTATED
    }


def marked(features: pd.DataFrame, header: re.Pattern[str], mark: re.Pattern[str]) -> Bools:
    """The features that have this mark in a column with such a header."""
    found = np.zeros(len(features), dtype=bool)
    for column in _columns(features, header):
        found |= [bool(mark.fullmatch(text)) for text in _text(column)]
    return found


def _columns(features: pd.DataFrame, header: re.Pattern[str]) -> list[pd.Series]:
    return [column for name, column in features.items() if header.fullmatch(plain(str(name)))]


def _text(column: pd.Series) -> pd.Series:
    return column.astype("string").fillna("").str.strip()
