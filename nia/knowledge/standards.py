"""Internal standards and heavy labels, as names and annotations mark them."""

import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from nia.core.arrays import Bools
from nia.core.dataset import Dataset
from nia.knowledge.identifiers import annotated_names, marked, plain
from nia.knowledge.names import Names
from nia.knowledge.spelling import plain_text

_STANDARD = re.compile(
    r"""(?<![A-Za-z\d])(?:
        (?i: i[-_.]?std | int(?:ernal)?[-_.\ ]*(?:standard|std) )s?\d* | SIL-?IS
      | (?<=.)(?:IS|I\.S)(?!\.?\ [a-z]) | IS(?=[-_:)\]\ ]) | ^IS\d\d?$
      | (?<=[(\[_])(?i:heavy)(?=[)\]]|$)
    )(?![A-Za-z\d])""",
    re.X,
)
# Quantified without or against a standard; and IS is also short for indoxyl sulfate.
_NO_STANDARD = re.compile(
    r"(?i)(?:(?<![a-z])(?:no|non|without|w/o|with|to|by)|/)[-_ ]*is|^(?:3-)?indoxyl.?sul\w+ \(is\)$"
)
_ISOTOPE = re.compile(
    r"""(?<![A-Za-z\d])(?<!\d\.)(?:
        (?:U-?)?(?P<heavy> 13C | 15N | 18O(?=\d) | 2H(?=\d) | 13c(?=\d) | 15n(?=\d) )
        (?P<atoms>\d*)(?:15N\d*|[dD]\d+)?
      | (?!d\d\d[._]\d)(?P<d>[dD])(?P<count>\d\d?)(?!:)  # not the base d18:1, or R's d18.1
    )(?![A-Za-z\d])""",
    re.X,
)
# Where D and a number name a member of a series, a sphingoid base, or a double bond (delta).
_NO_DEUTERIUM = re.compile(
    r"""(?: vit(?:amine?)? | (?<![a-z])oh\)?\d? | hydroxy | prostaglandin | (?<![a-z])(?:pg|lt|rv)
          | calciferol | leukotriene | resolvin | protectin | cyclin | ase )[\W_]*d[1-6](?!\d)
    | (?:cer|ceramide|sm|sphing\w+)[\W_]*d\d\d
    | (?<![a-z\d])d\d\d?-(?:androst|pregn|cholest[ae]n|\w+[a-z]{2}asterol|thc|tetrahydrocann)""",
    re.X | re.I,
)
_KIND_HEADER = re.compile(r".*(?:class|type|category|role|label)")
_KIND = re.compile(r"(?i)heavy|is|istds?|(?:internal|surrogate)[ _]standards?")
_FLAG_HEADER = re.compile(r"(?:is)?(?:istd|internalstandard)")


def standards(data: Dataset) -> Bools:
    """Which features are spiked in. The isotopologues of a tracer study are not."""
    found = marked(data.features, _KIND_HEADER, _KIND)
    found |= marked(data.features, _FLAG_HEADER, re.compile(r"(?i)true|yes"))
    for given in (data.names, *annotated_names(data.features)):
        names = [name if name.isascii() else plain_text(name) for name in given]
        found |= [bool(_STANDARD.search(n) and not _NO_STANDARD.search(n)) for n in names]
        found[_labelled(names)] = True
    return np.asarray(found)


def namesakes(names: Sequence[str], labels: Sequence[str]) -> list[int]:
    """For each feature, the place of the standard of its compound or lipid class, or else -1."""
    bare = [_bare(_STANDARD.sub("", label)).replace("()", "") for label in labels]
    table, places = Names([*names, *bare]), dict[str, int]()
    for k, name in enumerate(bare):
        kind = re.search(r"(?<![A-Za-z])[A-Z][A-Za-z\d]{1,6}", name)  # as in 15:0-18:1 PC
        for key in [*_keys(table, name), *([f"class {kind[0]}"] if kind else [])]:
            places.setdefault(key, k)
    return [next((places[k] for k in _keys(table, name) if k in places), -1) for name in names]


def _keys(table: Names, name: str) -> list[str]:
    found = table.identity(name)
    return list(
        filter(None, [plain(name), found.key, f"class {found.kind}" if found.lipid else ""])
    )


def _bare(name: str) -> str:
    return re.sub(r"[(\[](?:\W*|[\d, -]*)[)\]]", "", _ISOTOPE.sub("", name)).strip("-_, ")


def _labelled(names: Sequence[str]) -> list[int]:
    labels = {
        j: label
        for j, name in enumerate(names)
        if (label := _ISOTOPE.search(name) and _ISOTOPE.search(_NO_DEUTERIUM.sub("_", name)))
    }
    if not labels:
        return []
    bare = [_bare(name) for name in names]
    table, unlabelled = Names(bare), {plain(name) for name in names}
    counts: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    isotopes = {}
    for j, label in labels.items():
        isotope, compound = (label["heavy"] or "2H").upper(), plain(bare[j])
        counts[isotope][compound].add(label["atoms"] or label["count"] or "")
        # With a capital it may be a well, a clone or a receptor, unless the rest is a compound.
        if label["d"] and not (table.has_any and re.search("[a-z]", compound)):
            continue
        if label["d"] != "D" or compound in unlabelled or table.identity(bare[j]).key:
            isotopes[j] = isotope
    return [j for j, isotope in isotopes.items() if not _is_tracer(list(counts[isotope].values()))]


def _is_tracer(counts: Sequence[set[str]]) -> bool:
    """A standard has one number of heavy atoms. A tracer leaves a series in many compounds."""
    series = sum(len(one) > 1 or bool(one & {"0", "1"}) for one in counts)
    return 3 * series > len(counts)
