"""What the usual headers mean. Each pattern is compared whole, without regard to case."""

import re
from collections.abc import Sequence

import numpy as np

from nia.core.arrays import Bools

ID = (
    r"(?:sample|subject|patient|participant|donor|animal|mouse|specimen|individual)s?"
    r"(?:[ _.-]?(?:id|no\.?|nr\.?|number|name|code|#))?|.*[ _.]id|[gps]?id|barcode|index"
    r"|unnamed: 0"
)
SAMPLE = r"(?:sample|subject|patient)[ _.-]?\d+"
GROUP = r"(?:group|class|label|condition|phenotype|treatment|diagnosis|factor)(?:e?s)?"
DESIGN = (
    rf"{GROUP}|age|sex|gender|bmi|batch|plate|cohort|visit|replicate|day|time(?:[ _.-]?point)?"
    r"|(?:run|injection)[ _.-]?(?:day|order)|(?:.*[ _.])?date|collected"
)
FEATURE = (
    r"(?:gene|lipid|metabolite|compound|feature|protein|glycan|analyte|probe|transcript|molecule"
    r"|ensembl|hugo)s?(?:[ _.-]?(?:id|name|symbol))?|symbol|biochemical"
)
CHEMISTRY = (
    r"(?:pubchem|entrez|chebi|kegg|hmdb)(?:[ _.]?(?:gene[ _.]?)?c?id)?|formula|m/z"
    r"|(?:(?:sub|super)[ _.-]?)?pathway|(?:retention|ret\.?)[ _.]?(?:time|index).*"
)
ANNOTATION = (
    rf"{CHEMISTRY}|mz|rt|ri|(?:m/?z|rt|mass)[ _]?[(\[].*|mass|mw|cas|units?|lo[dq]"
    r"|length|start|end|chr"
)
TOTAL = r"(?:grand )?totals?:?"
SUMMARY = rf"{TOTAL}|sum|mean|average|median|sd|std|stdev|%?cv|min|(?-i:[Mm]ax)"  # MAX is a gene
DATE = (
    r"\d{1,2}[-./ ]+(?:jan|feb|mar|mär|mrz|apr|sept?|oct|okt|nov|dec|dez)(?:[-. ]\d{2,4})?"
    r"|(?:mar|sep|oct|dec)-\d\d|\d{4}-\d\d-\d\d|\d\d?[/.]\d\d?[/.]\d{4}"
)


def matching(names: Sequence[str], pattern: str) -> Bools:
    whole = re.compile(pattern, re.IGNORECASE).fullmatch
    return np.array([bool(whole(name)) for name in names], dtype=bool)
