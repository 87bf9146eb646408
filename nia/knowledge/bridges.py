"""Reactions whose own ends are not measured, seen through the nearest compounds that are."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import product

from nia.knowledge.catalogue import catalogue
from nia.knowledge.compounds import Compound
from nia.knowledge.formulas import atoms
from nia.knowledge.identity import Identity
from nia.knowledge.reactions import Step, human_steps

_LONGEST = 4  # reactions in a row
_FORK = 6  # neighbours, beyond which a compound leads anywhere
_COA, _KEPT = 21, 0.6  # the carbons of CoA; the share of its carbons that a path must keep
_CONJUGATE = re.compile(r"(?:O-|N-)?(.+yl)[- ]?(?:L-)?(?:carnitine|glycine)", re.I)
_MODIFIED = re.compile(r"(?:N\d?-acetyl|gamma-glutamyl)[- ]?(.+)", re.I)
_ACID = re.compile(r"(.+?)o?(?:ate|ic acid)", re.I)


def stand_ins(identities: Mapping[str, Identity]) -> dict[str, list[str]]:
    """The features that show each compound.

    CoA esters stay in the cell, so an acylcarnitine or acylglycine stands for its ester.
    """
    features = defaultdict(list)
    for name, identity in identities.items():
        if (compound := identity.compound) and identity.is_human:
            for key in sorted({compound.key, *_esters(compound)}):
                features[key].append(name)
    return features


def overflows(name: str, compound: Compound | None) -> set[str]:
    """What spills into a feature: a CoA ester into its acid, an amine into its conjugates."""
    parents = set()
    for one in {name, *(synonym for _, synonym in (compound.synonyms if compound else ()))}:
        if found := _MODIFIED.fullmatch(one):
            parents.add(found[1])
        elif found := _ACID.fullmatch(one):
            parents |= {f"{found[1]}yl-CoA", f"{found[1]}oyl-CoA"}
    return {c.key for parent in parents for c in catalogue().named(parent) if c.reactions}


def bridged_steps(identities: Mapping[str, Identity]) -> Iterator[Step]:
    """Short paths through unmeasured compounds, each as the steps along it with the path's ends."""
    features = stand_ins(identities)
    onward, neighbours = defaultdict(list), defaultdict(set)
    for step in human_steps() if features else ():
        if not step.cosubstrates:
            onward[step.substrate].append(step)
            neighbours[step.substrate].add(step.product)
            neighbours[step.product].add(step.substrate)
    passable = {key for key, near in neighbours.items() if len(near) <= _FORK} - features.keys()
    own = {name: one.compound.key for name, one in identities.items() if one.compound}
    for start, sources in features.items():
        for path in _paths(start, onward, passable):
            end = path[-1].product
            for a, b in product(sources, features.get(end, ())):
                is_plain = len(path) == 1 and (own[a], own[b]) == (start, end)
                if a != b and not is_plain and _keeps_its_carbons(start, end):
                    yield from _along(path, a, b)


def _paths(
    start: str, onward: Mapping[str, list[Step]], passable: set[str]
) -> Iterator[list[Step]]:
    """Short ones first. Each `passable` compound is passed through once."""
    paths, seen = [[step] for step in onward.get(start, ())], {start}
    for _ in range(_LONGEST):
        yield from paths
        ends = {path[-1].product: path for path in reversed(paths)}
        ends = {end: path for end, path in ends.items() if end in passable and end not in seen}
        seen |= ends.keys()
        paths = [[*path, step] for end, path in ends.items() for step in onward.get(end, ())]


def _keeps_its_carbons(first: str, last: str) -> bool:
    """A path may stray from a compound to a small piece that was split from it."""
    compounds = [catalogue().by_id[key] for key in (first, last)]
    small, large = sorted(
        atoms(c.formula).get("C", 0) - (_COA if c.name.endswith("-CoA") else 0) for c in compounds
    )
    return small >= _KEPT * large


def _along(path: list[Step], a: str, b: str) -> Iterator[Step]:
    by_id = catalogue().by_id
    keys = [path[0].substrate, *(step.product for step in path)]
    route = " > ".join(by_id[key].name if key in by_id else key for key in keys)
    for step in path:
        yield replace(step, substrate=a, product=b, change=route)


def _esters(compound: Compound) -> Iterator[str]:
    for _, name in compound.synonyms:
        if found := _CONJUGATE.fullmatch(name):
            for acyl in {found[1], re.sub("oyl$", "yl", found[1])}:
                esters = catalogue().named(f"{acyl}-CoA")
                yield from (ester.key for ester in esters if ester.reactions)
