"""Whether a table's features are compounds, proteins, genes or taxa."""

import re
from dataclasses import replace
from typing import Literal

import pandas as pd

from nia.core.dataset import KIND, Dataset
from nia.core.messages import option
from nia.core.notes import Note
from nia.knowledge.genes import enzymes
from nia.knowledge.identifiers import annotated_genes, annotated_names, plain
from nia.knowledge.recognise import recognise
from nia.stats.subsampling import some_of

Kind = Literal["compound", "protein", "gene", "taxon"]
_SIGNS: dict[Kind, re.Pattern[str]] = {
    "protein": re.compile(
        r"(?<![A-Z\d])(?:[OPQ]\d[A-Z\d]{3}\d|A0A[A-Z\d]{7}|ENS[A-Z]*P\d{11})(?![A-Z\d])|^seq\.\d"
        r"|_(?:HUMAN|MOUSE|RAT)\b"
        r"|(?i:(?<!lipo)(?<!glyco)protein|receptor|[a-z]{3}(?<!rele)(?<!dise)(?<!ph)ase\b|factor\b"
        r"|interleukin|subunit|ligand|antigen|domain|hormone|chemokine|cadherin|globulin|integrin"
        r"|complement|inhibitor|homolog|collagen|cathepsin|family member)"
    ),
    "gene": re.compile(
        r"(?i)^(?:ENS[A-Z]*[GT]\d{11}|FBgn\d|ILMN_\d|[NX]M_\d|Y[A-P][LR]\d{3}[WC]|AT\dG\d{5}"
        r"|\d+(?:_[a-z])?_at$|(?:[a-z]{3}-)?(?:mir|let)-?\d|C\d+orf\d"
        r"|(?:IL-?|CXCL|CCL|CD|MMP-?|FGF-?|ZNF|LINC|LOC|RP[LS]|TMEM|SLC|TNF(?:R?SF)?|KRT|COL)\d)"
    ),
    "taxon": re.compile(
        r"(?<![A-Za-z])[dkpcofgs]__|^(?:z?OTU|ASV)[_ ]?\d"
        r"|^[A-Z][a-z]+(?:bacter|bacteri(?:um|a)|coccus|bacillus|monas|ella|oides|myces|vibrio"
        r"|spira|aceae|ales|ridium|stipes)(?![a-z])"
    ),
}
_LIKE_A_PROTEIN = r"[A-Za-z]+in(?:[ -]\w{1,3})?"  # or like biotin
_PLURAL = {"protein": "proteins", "gene": "genes", "taxon": "taxa"}
_ENOUGH, _FEWEST, _TELLING = 500, 3, 0.08  # names to look at; a count and a share of them


def with_kind(data: Dataset, stated: Kind | Literal["auto"] = "auto") -> Dataset:
    """With the annotation `feature_kind`, unless they are compounds as far as anything shows."""
    if stated != "auto":
        return replace(data, features=data.features.assign(**{KIND: stated}))
    if KIND in data.features or data.simulated:
        return data
    some = Dataset(data.values.iloc[:0, some_of(len(data.names), _ENOUGH)], features=data.features)
    shown, is_like = _shown(some), some.values.columns.str.fullmatch(_LIKE_A_PROTEIN)
    if is_like.mean() >= 0.3:
        shown = shown.mask(is_like & shown.isna() & ~_are_compounds(some), "protein")
    if shown.count() < 2:
        return data
    kind = shown.mode()[0]
    kind = "protein" if kind == "gene" and "prot" in data.name.casefold() else kind
    kinds = pd.Series(kind, data.values.columns)
    is_many = shown.count() >= max(_FEWEST, _TELLING * len(shown))
    if not is_many or (_are_compounds(some) & ~is_like).mean() >= _TELLING:  # one table of both
        own = _shown(data).fillna(kinds.where(is_many & kinds.index.str.fullmatch(_LIKE_A_PROTEIN)))
        kinds = own.mask(_are_compounds(data)).fillna("compound")
    if not (count := int((kinds != "compound").sum())):
        return data
    text = (
        f"By their names, {count:,} of the {len(kinds):,} features are {_PLURAL[kind]}, and are "
        f"not looked up as compounds. {option('dataset.kind', 'compound')} overrules that."
    )
    return replace(data, features=data.features.assign(**{KIND: kinds})).noting(Note(text))


def _shown(data: Dataset) -> pd.Series:
    """The kind of each feature whose name or annotations give one away."""
    columns = [data.names, *annotated_genes(data.features), *annotated_names(data.features)]
    found = (next(filter(None, map(_sign, texts)), None) for texts in zip(*columns, strict=True))
    return pd.Series(found, data.values.columns, dtype="str")


def _sign(text: str) -> Kind | None:
    for kind, pattern in _SIGNS.items():
        if pattern.search(text):
            return kind
    # Shorter symbols stand for compounds too.
    return "gene" if len(text) > 3 and plain(text) in enzymes() else None


def _are_compounds(data: Dataset) -> pd.Series:
    """Beyond doubt: CA2 is no bile acid."""
    doubtful, found = ("similar name", "abbreviation"), recognise(data)
    return pd.Series(
        {name: bool(x.key) and x.matched_by not in doubtful for name, x in found.items()}
    )
