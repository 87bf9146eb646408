"""What a feature is known by from one cohort to the next."""

import re
from collections import Counter

from nia.core.dataset import JOIN, Dataset
from nia.knowledge.distinct import is_placeholder
from nia.knowledge.identifiers import plain
from nia.knowledge.identity import Identity
from nia.knowledge.recognise import recognise
from nia.knowledge.spelling import undecorated

Keys = tuple[str, str, str, str]  # the most exact first; empty where there is none
_VENDORS_CODE = re.compile(r"(?i)X[ ._-]{1,3}(\d{5})(?!\d)")  # Metabolon's, for an unknown
# Their lipid keys are those of the usual isomers.
_RARER_ISOMER = re.compile(r"(?i)^(?!.*ole[aio]).*?(elaid|vaccen|petroselin|sapien)")
RESOLVED = "*"  # after a sum composition, if the name also states the chains
_WORD = re.compile(r"[A-Za-z]{4}")
_SERIES = 10  # names that differ only in their numbers, from which they are a table's own codes


def keys_of(data: Dataset) -> dict[str, Keys]:
    """Each compound's name as spelt, its identity, its bare name, and a lipid's sum composition."""
    identities = recognise(data)
    names = data.features.get("name_in_source", data.features.index.to_series())
    names = names.str.partition(JOIN)[0].where(data.kinds == "compound", "")
    shapes = Counter(map(_shape, names))
    return {
        feature: _keys(name, identities[feature], shapes[_shape(name)] >= _SERIES)
        for feature, name in zip(data.names, names, strict=True)
    }


def _keys(name: str, identity: Identity, is_numbered: bool) -> Keys:
    if code := _VENDORS_CODE.match(name):
        return f"X-{code[1]}", identity.key, "", ""
    is_name = identity.key or (_WORD.search(name) and not is_numbered and not is_placeholder(name))
    lipid = identity.lipid
    total = f"{lipid.kind} {'O-' if lipid.ether else ''}{lipid.total}" if lipid else ""
    total += RESOLVED if lipid and lipid.resolved and len(lipid.chains) > 1 else ""
    if lipid and (isomer := _RARER_ISOMER.match(name)):
        return plain(name), f"{identity.key} {isomer[1].casefold()}", "", ""
    bare = plain(undecorated(name)) if is_name and not identity.key else ""
    return plain(name) if is_name else "", identity.key, bare, total


def _shape(name: str) -> str:
    return re.sub(r"\d+", "0", name)
