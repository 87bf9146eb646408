"""Which features of several cohorts are the same."""

from collections import Counter
from collections.abc import Mapping

from nia.knowledge.identity import Identity
from nia.knowledge.spelling import undecorated
from nia.prior.match import folded

_SAME_MASS = 0.5  # Da, as a table may give nominal masses


def common_names(cohorts: Mapping[str, Mapping[str, Identity]]) -> dict[str, dict[str, str]]:
    """For each cohort, the name that each feature has in the first cohort to measure it.

    Features are the same if their names are, unless their ids differ or, for codes such as M1,
    their masses. Others are the same if they are recognised as the same.
    No two features of one cohort get the same name.
    """
    keys: dict[str, str] = {}  # of each common name
    masses: dict[str, float] = {}
    by_name: dict[str, str] = {}
    by_key: dict[str, str] = {}
    result = {}
    for cohort, identities in cohorts.items():
        usable, names = _usable_keys(identities), dict[str, str]()
        taken = set()
        for name, identity in sorted(identities.items()):
            twin = name if name in keys else by_name.get(folded(name))
            if not twin or twin in taken:
                continue
            known = {keys[twin], identity.key} - {""}
            is_other_peak = not known and abs(masses[twin] - identity.mass) > _SAME_MASS
            if len(known) < 2 and not is_other_peak:
                names[name] = twin
                taken.add(twin)
        for name, key in usable.items():
            if name not in names and key in by_key and by_key[key] not in taken:
                names[name] = by_key[key]
                taken.add(by_key[key])
        for name, identity in identities.items():
            if name not in names:
                names[name] = f"{name} ({cohort})" if name in keys else name
            keys[names[name]] = keys.get(names[name]) or identity.key
            masses.setdefault(names[name], identity.mass)
            by_name.setdefault(folded(name), names[name])
            if name in usable:
                by_key.setdefault(identity.key, names[name])
        result[cohort] = names
    return result


def _usable_keys(identities: Mapping[str, Identity]) -> dict[str, str]:
    """One of a compound's repeats stands for it. Lipids that share a key may be any isomers."""
    uses = Counter(identity.key for identity in identities.values())
    first: dict[str, str] = {}
    for name in sorted(identities, key=lambda name: (name != undecorated(name), len(name), name)):
        one = identities[name]
        if one.key and (uses[one.key] == 1 or (one.compound and one.key == one.compound.key)):
            first.setdefault(one.key, name)
    return {name: key for key, name in first.items()}
