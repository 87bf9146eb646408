"""What the usual headers of sample columns say about a study's design."""

import re
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from scipy import special

from nia.core.arrays import Bools, Floats, standardise, varies
from nia.core.dataset import Dataset
from nia.core.labels import categories, units
from nia.core.messages import option
from nia.core.notes import Note
from nia.stats.adjusting import unexplained
from nia.stats.regression import trends

_TAIL = r"(?: ?(?:id|no|nr|number|name|code|label))?"
SUBJECT = (
    r"(?:study )?(?:subject|patient|participant|donor|individual|person|volunteer|animal|mouse|rat"
    rf"|(?:twin )?pair){_TAIL}|pid"
)
FAMILY = rf"(?:family|fam|household|pedigree|sibship|kinship){_TAIL}|fid"
REPLICATE = (
    r"(?:(?:tech(?:nical)? |bio(?:logical)? ?)?rep(?:licate)?(?: of| group| set)?"
    rf"|(?:bio(?:logical)? )?sample|specimen){_TAIL}"
)
BATCH = (
    r"(?:(?:\w+ )?(?:batch|plate)|(?:run ?)?day|(?:run|analysis|acquisition|injection) date"
    r"|(?:study )?(?:site|cent(?:re|er))|instrument|operator)"
    rf"(?: bar ?code)?{_TAIL}"
)
# Those batches that are surely the laboratory's, unlike a day or a site.
PROCESSED = r".*(?:batch|plate|run ?day|date|instrument).*"
ORDER = (
    r"(?:.* )?(?:(?:inj(?:ection)?|run(?:ning)?|acq(?:uisition|uired)?|analy(?:sis|tical)"
    r"|measurement) ?(?:order|ord|seq(?:uence)?|index|no|nr|num(?:ber)?|id|(?:date ?)?time))"
    r"|(?:sample |ms |queue )?(?:order|seq(?:uence)?)(?: no| number)?|inj(?:ection)?|run|acquired"
    r"|order of (?:injection|analysis|acquisition)|(?:run|acquisition|injection) date"
)
GROUP = (
    r"(?:\w+ )?(?:group|condition|diagnosis|treatment|genotype|phenotype|disease|tissue)"
    r"(?: type| status| state| name)?|(?:sample )?(?:class|label)|(?:sample|cancer|cell) ?type"
    r"|status|case control|cohort|arm|factor(?: .+)?"
)
_OPT_IN = r"(?:.* )?(?:age|sex|gender)(?: .*)?"


def headed(data: Dataset, role: str, but: Sequence[str] = ()) -> list[str]:
    """The sample columns whose header has this role. Age and sex have none unless asked for."""
    texts = {name: words(name) for name in data.samples if name not in but}
    return [
        name
        for name, text in texts.items()
        if re.fullmatch(role, text) and not re.fullmatch(_OPT_IN, text)
    ]


def distinct(data: Dataset, names: Sequence[str], taken: Sequence[str]) -> list[str]:
    """Without those that only repeat a column that is taken, or an earlier one."""
    seen = {units(data.samples[name]).tobytes() for name in taken if name in data.samples}
    first: dict[bytes, str] = {}
    for name in names:
        codes = units(data.samples[name])
        repeats = codes.max() + 1 < len(codes)  # any two measured columns differ in every row
        first.setdefault(codes.tobytes() if repeats else name.encode(), name)
    return [name for key, name in first.items() if key not in seen]


def used(text: str, name: str) -> Note:
    return Note(f"{text}; {option('preprocess.ignore', [name])} turns that off.")


def confounded(data: Dataset, name: str, rows: Bools, groups: Floats) -> Iterator[Note]:
    """A warning if batches or the run order decide the column under test, which is `groups`.

    It holds whether or not a preset could use those batches.
    """
    for order in data.design.having("order"):
        if follows(order.numbers.to_numpy()[rows, 0], groups):
            yield Note(
                f"The run order in '{order.name}' predicts '{name}', so the two are confounded. "
                "Drift that could be seen is allowed for, at a cost in power. Anything else that "
                "changed during the run will pass for its effect.",
                warning=True,
            )
    batches = {term.name: term.labels for term in data.design.having("batch")}
    batches |= {n: data.samples[n] for n in headed(data, BATCH, data.design.names("ignored"))}
    for batch, labels in batches.items():
        by_batch = pd.DataFrame(groups).groupby(units(categories(labels[rows])))
        is_nested = by_batch.ngroups < len(groups) / 2 and by_batch.nunique().max(axis=None) == 1
        if batch != name and is_nested:
            yield Note(
                f"Each batch of '{batch}' has one value of '{name}', so the two cannot be told "
                "apart: whatever differs between the batches will pass for its effect.",
                warning=True,
            )
            return


def follows(places: Floats, columns: Floats) -> bool:
    """Whether the place in the run explains a quarter of any of the columns, beyond chance."""
    n, z = len(places), standardise(columns[:, varies(columns)])
    terms = int(np.clip(n // 10, 1, 5))
    if not z.size or n < terms + 4:
        return False
    left = (unexplained(trends(places, terms), z) ** 2).sum(axis=0).min() / (n - 1)
    return bool(left < 0.75 and special.betainc((n - terms - 1) / 2, terms / 2, left) < 0.01)


def words(header: str) -> str:
    """SubjectID, subject_id and Subject.Id are all 'subject id'."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(header))
    return " ".join(re.findall(r"[^\W_]+", spaced)).casefold()
