"""Which samples are the laboratory's own: pools, QCs, blanks, references and calibrators."""

import re
from collections import Counter
from collections.abc import Iterator

import numpy as np
import pandas as pd

from nia.core.arrays import Bools
from nia.core.dataset import Dataset
from nia.core.errors import compiled, counted
from nia.core.messages import option
from nia.core.notes import Note
from nia.preprocess.edits import without_samples
from nia.preprocess.likeness import some_features
from nia.preprocess.roles import GROUP, headed, words
from nia.preprocess.stems import shortened

STUDY = "study sample"
_QC = (
    r"(?<!non )(?<!not )(?:[tpsiedblmh]|pb|sp|tech|technical|proc|process|ext|batch|study|lab"
    r"|plasma|serum|urine|cond|low|mid|high|nist|ltr|blank|pool|pooled)?qcs?"
    r"(?:[a-hlmp]|pool|pooled|mix|sample|dil|low|mid|high|pos|neg|blank)?(?! pass| fail| ok)"
    r"|quality ?controls?"
)
_POOL = r"(?:study|master|total|sample|plasma|serum|urine)?pool(?:s|ed)?(?:sample|plasma|serum)?"
_LEVEL = r"(?: (?:mix|curve|level|l|[a-h]|\d|0\d|1[0-2]|[\d ]+ [nuμm] ?[gm]\b.*))*"  # not CAL27
# Each kind's words that mean nothing else, and those that may also name a group of the study: a
# standard diet, lung transplant recipients. Of two kinds in one name the first holds (QC blank).
_KINDS = {
    "blank": (r"[a-z]*blanks?(?:pos|neg)?|zero sample", r"(?:proc|ext)?blk|^solvent(?: \d+)?$"),
    "reference sample": (
        r"nist(?:srm|qc|plasma)?|[sc]rm \d{3,4}|long ?term ref(?:erence)?"
        r"|ref(?:erence)? (?:material|plasma|serum|urine)",
        r"ltr|srm",
    ),
    "pool": (r"pb ?qc|pool(?:ed)? ?qcs?|qcs? ?pool(?:ed)?|cmtrx", rf"{_POOL}|study reference"),
    "QC sample": (rf"{_QC}|system suitability", r"^sst(?: \d+)?$"),
    "calibrator": (
        r"calibra(?:tors?|nts?)|calibration (?:std|standard|curve)",
        rf"^(?:cal ?std|cal|calib|calibration|std|standards?){_LEVEL}$",
    ),
    "kit control": (
        r"control sample (?:as|us|cs)|(?:(?:inter ?)?plate|kit|assay) (?:control|ctrl)",
        r"^(?:ipc|control sample|(?:sample|neg|pos|negative|positive) (?:control|ctrl))(?: \d+)*$"
        r"|^neg ctrl ex",
    ),
}
_NO_GROUP = rf"qc|{_QC}|{_POOL}|blanks?|ltr|srm|na|none"
_BARE_BLANK = r"^blank(?: control| group)?$"  # in pharmacology, the untreated animals
# In a column of types these say what was injected, which elsewhere they need not.
_AS_TYPE = {
    "blank": r"^(?:solvent|buffer|pbs)",
    "reference sample": r"^(?:ltr|srm|ref|reference)$",
    "calibrator": r"^(?:standards?|std|cal|calibra\w+)",
    "kit control": r"^(?:sample|negative|positive) control$",
}
_TYPE = r"(?:.* )?(?:sample|file|injection|run|well|qc) ?(?:type|role)s?|role"
_FLAG = r"(?:is ?)?(?:(?:pooled )?qc|blank|pool(?:ed)?)(?: sample)?"
_CLASS = r"(?:.*sample ?)?(?:type|class|group|label|category)(?:e?s)?"
_BAR_CODE = re.compile(  # 7QC2K, by chance
    r"(?<![^\W_])[A-Z]*(?:\d+[A-Z]+){2,}\d*(?![^\W_])|TCGA[-.]\w\w"
)
_MATERIAL = (
    r"\b(?:[a-z]+qc|qc[a-z]+|low|mid|medium|high|[lmh]|dil\w*|cond\w*|equil\w*|msms|sst|system"
    r"|plasma|serum|urine|media)\b"
)
_GROUP_SHARE = 0.2  # of all samples, from which those with a doubtful name may be a group
_TYPICAL = 1.5  # the median size of a sample's z-scores is about 0.7
_NARROW = 0.6  # runs of one material spread by less than this part of the samples' spread


def sample_kinds(data: Dataset, controls: str | None = None) -> pd.Series:
    """Each sample's kind, from its id and from the columns of types, classes and groups.

    That is "study sample", "blank", "reference sample", "pool", "QC sample", "calibrator" or "kit
    control". `controls` is a regular expression that says which samples are controls, in place of
    the usual words. One whose kind those do not tell is a "control".
    """
    kinds = _recognised(data)[0]
    if controls is None:
        return kinds
    pattern, marked = compiled(controls, re.IGNORECASE), np.zeros(len(kinds), dtype=bool)
    columns = [data.samples[name] for name in headed(data, f"{_TYPE}|{_CLASS}")]
    for labels in [data.values.index, *columns]:
        found = np.array([pd.notna(x) and bool(pattern.search(str(x))) for x in labels])
        marked |= found & ~found.all()
    return kinds.replace(STUDY, "control").where(marked & bool(controls), STUDY)


def drop_controls(data: Dataset, controls: str | None = None) -> Dataset:
    """Keep what `sample_kinds` takes for study samples. An empty `controls` keeps all."""
    if controls == "":
        return data
    kinds, spared = _recognised(data) if controls is None else (sample_kinds(data, controls), None)
    if spared is not None and spared.any():
        text = (
            f"Kept {spared.sum():,} samples that are named as controls may be, but look like "
            f"samples of the study. A pattern in {option('preprocess.controls')} drops them."
        )
        data = data.noting(Note(text, samples=tuple(kinds.index[spared])))
    counts = Counter(kinds[kinds != STUDY])
    if not counts:
        return data
    *first, last = (counted(n, kind) for kind, n in sorted(counts.items()))
    taken = f"{', '.join(first)} and {last}" if first else last
    remedy = f"{option('preprocess.controls', '')} keeps them."
    data = without_samples(data, (kinds != STUDY).to_numpy(), f"as controls: {taken}", remedy)
    return data.noting(Note(method=f"Control samples were removed ({taken})."))


def materials(data: Dataset, kinds: pd.Series) -> pd.Series:
    """A label for each control that its like share: QC_low_1 and QC_low_2, but not QC_high_1."""
    columns = [data.samples[name] for name in headed(data, f"{_TYPE}|{_CLASS}")]
    labels = kinds.astype("str")
    ids = _texts(data.values.index.to_series()).str.findall(_MATERIAL).str.join(" ")
    for texts in [_texts(data.values.index.to_series()), *map(_texts, columns)]:
        labels += texts.str.extract(r"( level \d)\b")[0].fillna("")
    for own in [*(_texts(column) for column in columns), ids]:
        finer = labels + " " + own
        # Types such as QC 1 to QC 20 only count the injections.
        labels = finer.where(finer.groupby(labels).transform(_are_kinds).astype(bool), labels)
    return labels


def series(ids: pd.Index) -> pd.Series:
    """The words of each id before its last number: W03.01 and W03.02 are of the series 'w 03'."""
    texts = ids.to_series().astype("str").str.replace(r"\d+\D*$", "", regex=True)
    spelt = {text: words(re.sub(r"(\d+)", r" \1 ", text)) for text in texts.unique()}
    return texts.map(spelt)


def _are_kinds(labels: pd.Series) -> bool:
    return bool(labels.value_counts().max() > 2)


def _recognised(data: Dataset) -> tuple[pd.Series, Bools]:
    """The kinds, and the samples that are of the study in spite of their names."""
    marks = list(_marks(data))
    named = np.any([np.zeros(len(data.values), dtype=bool), *(m[1] for m in marks)], axis=0)
    kinds = pd.Series(STUDY, data.values.index, name="kind")
    sure = {kind: np.zeros_like(named) for kind in _KINDS}
    for kind, found, is_sure in marks:
        sure[kind] |= found & is_sure
    controls = np.any(list(sure.values()), axis=0)
    for kind, found, is_sure in marks:
        if not is_sure and not _is_group(data, found & ~controls, ~named):
            sure[kind] |= found
    for kind in reversed(_KINDS):
        kinds[sure[kind]] = kind
    return kinds, named & (kinds == STUDY).to_numpy()


def _marks(data: Dataset) -> Iterator[tuple[str, Bools, bool]]:
    """A kind, the samples that the ids or one column give it, and whether its word is sure."""
    types, classes = headed(data, _TYPE), headed(data, _CLASS)
    columns = {name: _texts(data.samples[name]) for name in dict.fromkeys([*types, *classes])}
    untreated = np.zeros(len(data.values), dtype=bool)
    for name in set(classes) - set(types):
        untreated |= _found(_BARE_BLANK, columns[name])
    for name in headed(data, _FLAG):  # whose header says what its true cells are
        is_set = _found(
            "true|yes|y|x|1", _texts(data.samples[name].astype("str").str.removesuffix(".0"))
        )
        columns[name] = pd.Series(np.where(is_set, words(name), ""), data.values.index)
    ids = _texts(data.values.index.to_series())
    for source, texts in [(None, ids), (None, _without_shared(ids)), *columns.items()]:
        for kind, (sure, doubtful) in _KINDS.items():
            as_type = [_AS_TYPE[kind]] if source in types and kind in _AS_TYPE else []
            certain, possible = _found("|".join([sure, *as_type]), texts), _found(doubtful, texts)
            if kind == "blank":
                certain, possible = certain & ~untreated, possible | (certain & untreated)
                certain &= ~_are_namesakes(data, texts, certain) if source is None else True
            for found, is_sure in (certain, True), (possible, False):
                if found.any() and not found.all():
                    yield kind, found, is_sure


def _are_namesakes(data: Dataset, ids: pd.Series, found: Bools) -> Bools:
    """Those such as J_Blank, which have the values of a sample, and an initial or a group."""
    rows, places = np.zeros_like(found), np.arange(len(found))
    if 0 < found.sum() < len(found) - 2:
        z = _z_scores(data, ~found)
        for i in np.flatnonzero(found & (z.abs().median(axis=1) < _TYPICAL).to_numpy()):
            rows[i] = re.fullmatch("[a-z] blank", ids.iloc[i]) or _has_group(data, places == i)
    return rows


def _has_group(data: Dataset, found: Bools) -> bool:
    groups = [_texts(data.samples[name]) for name in headed(data, GROUP, headed(data, _TYPE))]
    labels = [texts[found] for texts in groups if texts.nunique() > 1]
    return any(own.ne("").all() and not _found(_NO_GROUP, own).any() for own in labels)


def _z_scores(data: Dataset, others: Bools) -> pd.DataFrame:
    x = some_features(data).values
    if data.scale == "raw":
        x = x.where(x > 0, x.where(x > 0).min() / 2, axis=1).apply(np.log2)
    return (x - x[others].median()) / x[others].std()


def _is_group(data: Dataset, found: Bools, others: Bools) -> bool:
    """Whether these are many or have a group, and have the level and spread of the others."""
    is_many = found.sum() >= max(3, _GROUP_SHARE * len(found))
    if not found.any() or not (is_many or _has_group(data, found)):
        return False
    if others.sum() < 3:
        return True
    x = _z_scores(data, others)
    far = x[found].median(axis=1).abs() > 3  # as blanks and most calibrators are
    spread = x[found].std() if found.sum() > 1 else x[found].abs().max()
    return bool(far.mean() < 0.25 and spread.median() > _NARROW)


def _texts(labels: pd.Series) -> pd.Series:
    """pooledQC1 and Pooled_QC-1 are both 'pooled qc 1'."""
    labels = shortened(labels)
    spelt = {
        label: words(re.sub(r"(\d+)", r" \1 ", _BAR_CODE.sub(_unless_short, str(label))))
        for label in labels.dropna().unique()
    }
    return labels.astype(object).map(spelt).fillna("")


def _unless_short(code: re.Match[str]) -> str:
    """B1QC2 is a QC of the first batch; what goes on in letters after that is a bar code."""
    return code[0] if re.search(r"\d(?:QC|BLANK|NIST|POOL)\d*$", code[0]) else "code"


def _without_shared(ids: pd.Series) -> pd.Series:
    """Less the words that all have, such as a project's name or a file's ending."""
    codes, distinct = pd.factorize(ids)
    split = [text.split() for text in distinct]
    shared = set.intersection(*({word for word in one if word.isalpha()} for one in split))
    for one in split:
        for word in shared:
            one.remove(word)
    return pd.Series([" ".join(one) for one in split]).take(codes).set_axis(ids.index)


def _found(pattern: str, texts: pd.Series) -> Bools:
    search = re.compile(rf"\b(?:{pattern})\b").search
    codes, distinct = pd.factorize(texts)
    found: Bools = np.array([bool(search(text)) for text in distinct.tolist()], dtype=bool)[codes]
    return found
