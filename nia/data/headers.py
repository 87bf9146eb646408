"""What the usual headers mean. Patterns are for `meaning`, but DATE, which is for `matching`."""

import re
from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from nia.core.arrays import Bools, Ints

_UNIT = re.compile(r"(?<=\w)\s*(?:\([^()]*\)|\[[^][]*\])$")
_SERIAL, _MARKS = re.compile(r"\d{3,}"), re.compile(r"[\W_]+")

# Samples
_PERSON = "subject|subj|patient|participant|donor|animal|mouse|individual|person|volunteer|family"
_NUMBER = "id|no|nr|num|number|name|code|identifier|identification"
SUBJECT = rf"(?:{_PERSON})s?(?: (?:{_NUMBER}))?"
SAMPLE = rf"(?:sample|specimen)s?(?: (?:{_NUMBER}))?|(?:raw |data )?file(?: name)?"
ID = rf"{SAMPLE}|{SUBJECT}|.*\bid|(?-i:.*[a-z]I[Dd])|[egps]?id|seqn|bar code|index|unnamed 0|mrn"
ID += "|name|code"
GROUP = r"(?:group|class|label|condition|phenotype|treatment|diagnosis|factor)(?:e?s)?"
SAMPLE_TYPE = r"(?:attribute |characteristics )?(?:sample|file|injection|qc) (?:type|role)"
BATCH = rf"(?:attribute |analytical |analysis |ms |lc ms )?batch(?: (?:{_NUMBER}))?"
PLATE = rf"plate(?: (?:{_NUMBER}|bar code))?|run day"
ORDER = r".*\b(?:order|position|pos|rank|sequence|seq|well|vial|slot|row|line)\b.*|.*order"
# Only a sample has these; a feature too may have a class, a label or a time.
OF_SAMPLES = rf"age|sex|gender|bmi|visit|diagnosis|treatment|{SAMPLE_TYPE}|{BATCH}|{PLATE}"
_BEFORE = (
    "baseline|incident|prevalent|current|sample|sampling|study|treatment|disease|body|birth|tumou?r"
    "|analysis|analytical|ms|run|extraction|collection|storage|tech|technical|bio|biological"
    "|case|vital|os|pfs|survival|follow up|gestational|maternal|injection|acquisition|exp|inj|acq"
)
_AFTER = (
    rf"{_NUMBER}|type|status|group|label|index|baseline|bl|\b(?:at|in|to)\b.*|years?|yrs?|y"
    "|months?|weeks?|days?|h|hrs?|hours?|min|kg|g|cm|m|kg m2|mmhg|male|female|position|order"
)
_DESIGN = (
    rf"{GROUP}|{OF_SAMPLES}|{_PERSON}|cohort|replicate|time(?: ?point)?|year|order"
    "|(?:minute|hour|day|week|month)s?"
    "|weight|height|waist|smoking|smoker|diabetes|t2d|hypertension|ethnicity|race|genotype|diet"
    "|dose|arm|site|cent(?:er|re)|cage|litter|well|run|injection|stage|grade|status|outcome|event"
    "|survival|case(?: control)?|disease|response|responder|session|period|fasting|tissue"
    "|inj|seq(?:uence)? (?:no|number|order)|is (?:qc|blank|pool(?:ed)?)"
    "|(?:systolic|diastolic)(?: bp| blood pressure)?|dilution(?: factor)?|volume|lib(?:rary)? size"
)
DESIGN = rf"(?:(?:{_BEFORE}) )?(?:{_DESIGN})(?: (?:{_AFTER})){{0,2}}|(?:.*\b)?date|collected"
# Also the names of genes or of simulated features, so these count only beside other sample data.
MAYBE_DESIGN = "sbp|dbp|whr|os|pfs|dfs|rep|tp|block|box|pair|lane|rin|pmi|censored|dead|death"
ROW_NUMBER = r"(?:x|unnamed)?(?: \d)?|no|nr|n|row(?: (?:id|no|number))?"

# Features
_THING = (
    "gene|lipid|metabolite|compound|feature|protein|glycan|analyte|probe(?: set)?|transcript"
    "|molecule|peptide|ensembl|hugo|variable|biomarker|assay|peak|otu|asv|mirna"
)
FEATURE = (
    rf"(?:{_THING})s?(?: (?:id|name|symbol|species|group)s?)?|symbol|biochemical|id ref"
    "|data matrix|target id|accession"
)
MZ = (
    r"(?:(?:average|row|calc|precursor|exp|mean|med) )?(?:m z|m over z|mass to charge)"
    r"(?: (?:med|quant|value|ratio|meas|measured))?|quant mass"
)
RT = (
    r"(?:(?:average|row|base|mean|med) )?(?:rt|r time|ret(?:ention)? time)(?: med)?"
    r"(?: in)?(?: (?:(?<![a-z])min|minutes|s|sec|seconds))?|group top pos"
)
FORMULA = r"(?:(?:chemical|molecular|mol|sum|neutral|molecule|elemental) )?formula"
LOD = r"(?:max |plate )?lod(?:\b.*)?|limit of detection|detection limit"
KEGG, HMDB, CHEBI = (
    rf"{name}(?: (?:compound )?(?:ids?|accession))?" for name in ("kegg", "hmdb", "chebi")
)
CHEMISTRY = (
    rf"{MZ}|{RT}|{FORMULA}|{KEGG}|{HMDB}|{CHEBI}|(?:pubchem|entrez)(?: gene)?(?: c?id)?"
    r"|(?:(?:sub|super) )?pathway|ret(?:ention)? index|inchi(?: key)?|smiles|adducts?"
    "|ppm|chemical shift|chromosome|strand|(?:gene )?biotype|eff(?:ective)? length|tpm|[fr]pkm"
    "|num reads|(?:est|expected) counts?"
)
ANNOTATION = (
    rf"{CHEMISTRY}|{LOD}|(?:average )?ri|(?:m z|rt) (?:min|max)|mw|cas|units?|[lu]?loq|ccs|charge"
    r"|(?:(?:exact|neutral|monoisotopic|calc) )?mass|(?:mol|molecular) weight|peak (?:area|height)"
    r"|(?:(?:gene|protein|transcript) )?(?:length|start|end|stop|chr)|n peaks|pc group|isotopes"
    r"|score|s n|ms level|peak width|max int|into|intb|maxo|gc(?: content)?|tax id|comp id"
    r"|(?:(?:unique|razor) )?peptides|(?:sequence )?coverage|psms?|(?:perc )?missing|fill"
    "|area|height|intensity|snr"
)
TOTAL = r"(?:grand )?totals?"
SUMMARY = rf"{TOTAL}|sum|mean|average|median|sd|std|stdev|cv|min|(?-i:[Mm]ax)"  # MAX is a gene
_STATISTIC = r"mean|average|avg|median|sd|std|stdev|sem|cv|rsd"
GROUP_SUMMARY = rf"(?:{_STATISTIC})\b.*|.*\b(?:{_STATISTIC})"
# Tests
TEST = (
    r"(?:.*\b)?(?:(?:adj |adjusted |raw )?[pq] val(?:ue)?s?|p adj(?:ust(?:ed)?)?|fdr"
    r"|log 2? (?:fc|fold change)|fold change)(?:\b.*)?"
)
TEST_DETAIL = (
    r"[bfpqtz]|fc|fold|[tfz] (?:stat(?:istic)?|value|score)|stat(?:istic)?|ave expr|base mean"
    r"|lfc se|log cpm|lr|se|std err(?:or)?|beta|estimate|coef|effect(?: size)?|or|hr|vip|anova|df"
    r"|n|ci\b.*|conf (?:low|high)|pct [12]|log10 p|rank|auc|r|rho|cor|correlation|weight"
)
# What HTSeq and STAR append to their counts.
COUNT_SUMMARY = (
    r"(?-i:X?__)\w+|N_(?:unmapped|multimapping|noFeature|ambiguous)|Unassigned_\w+"
    "|no_feature|ambiguous|too_low_aQual|not_aligned|alignment_not_unique"
)
DATE = (
    r"\d{1,2}[-./ ]+(?:jan|feb|mar|mär|mrz|apr|sept?|oct|okt|nov|dec|dez)(?:[-. ]\d{2,4})?"
    r"|(?:mar|sep|oct|dec)-\d\d|\d{4}-\d\d-\d\d|\d\d?[/.]\d\d?[/.]\d{4}"
)


def matching(names: Iterable[str], pattern: str) -> Bools:
    """The names that are `pattern` as a whole, without regard to case."""
    whole = re.compile(pattern, re.IGNORECASE).fullmatch
    return np.array([bool(whole(name)) for name in names], dtype=bool)


def meaning(names: Iterable[str], *patterns: str) -> Bools:
    """As `matching`, but blind to punctuation and units: "run day" is RunDay and run_day (d)."""
    forms, codes = _forms(tuple(names))
    return matching(forms, "|".join(patterns).replace(" ", " ?"))[codes]


def key(name: str) -> str:
    """A header's letters and digits, which survive a trip through R."""
    return _MARKS.sub("", name).casefold()


@lru_cache(maxsize=16)
def _forms(names: tuple[str, ...]) -> tuple[list[str], Ints]:
    """The names as words, and which is whose. A series, however long, has a few forms only."""
    forms: dict[str, int] = {}
    bare = (_SERIAL.sub("000", _UNIT.sub("", name)) for name in names)
    codes = [forms.setdefault(_MARKS.sub(" ", name).strip(), len(forms)) for name in bare]
    return list(forms), np.array(codes, dtype=np.int64)
