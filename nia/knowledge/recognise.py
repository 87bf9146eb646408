"""What each feature of a table is, from its name and annotations."""

import re
from dataclasses import replace
from functools import lru_cache
from math import isnan

from nia.core.dataset import Dataset
from nia.knowledge import identifiers
from nia.knowledge.catalogue import catalogue
from nia.knowledge.compounds import same_but_for_stereo
from nia.knowledge.genes import gene_of
from nia.knowledge.identity import UNKNOWN, Identity, completed, either
from nia.knowledge.lipids import read_lipid
from nia.knowledge.names import Names


def recognise(data: Dataset, by_name: bool = True) -> dict[str, Identity]:
    """Each feature's identity. Only compounds are looked up as such."""
    kinds, found = data.kinds, dict.fromkeys(data.names, UNKNOWN)
    if (kinds == "compound").any():
        found |= _compounds(_of_kind(data, "compound"), by_name)
    if kinds.isin(["protein", "gene"]).any():
        part = _of_kind(data, "protein", "gene")
        own = part.features.get("name_in_source", part.names)
        columns = [*identifiers.annotated_genes(part.features), own]
        for name, *texts in zip(part.names, *columns, strict=True):
            found[name] = Identity(gene=gene_of(texts))
    if not data.is_human:
        found = {name: replace(one, is_human=False) for name, one in found.items()}
    return found


def _of_kind(data: Dataset, *kinds: str) -> Dataset:
    """Their names and annotations, without values."""
    values = data.values.iloc[:0, data.kinds.isin(kinds).to_numpy()]
    return Dataset(values, features=data.features)


def _compounds(data: Dataset, by_name: bool) -> dict[str, Identity]:
    """Ids in the annotations come first, then a feature's name, then theirs."""
    features, found = data.features, _named(data, by_name)
    annotated = zip(
        identifiers.annotated_ids(features),
        identifiers.annotated_formulas(features),
        identifiers.annotated_masses(features),
        strict=True,
    )
    identities = {}
    for name, identity, (ids, formula, weight) in zip(data.names, found, annotated, strict=True):
        identity = _with_ids(identity, ids)
        if formula or not isnan(weight):
            identity = replace(identity, formula=formula or identity.formula, stated_mass=weight)
        identities[name] = identity
    return identities


@lru_cache(maxsize=8)
def recognise_names(names: tuple[str, ...]) -> tuple[Identity, ...]:
    """From the names of one table alone, which may be ids or hold them."""
    numbers = sorted(int(name[1:]) for name in names if re.fullmatch(r"C\d{5}", name))
    if len(numbers) > 2 and numbers[-1] - numbers[0] < 1.5 * len(numbers):  # a count, not KEGG's
        return tuple(UNKNOWN for _ in names)
    table = Names(names)
    return tuple(_with_ids(_spelt(name, table), identifiers.compound_ids(name)) for name in names)


def _spelt(name: str, table: Names) -> Identity:
    """Alanin is alanine, but paxillin is no paxilline: only the body's own may lose their e."""
    found = table.identity(name)
    is_foreign = found.compound and not found.compound.reactions
    return UNKNOWN if is_foreign and found.name.casefold() == f"{name.casefold()}e" else found


def contradictions(data: Dataset) -> dict[str, str]:
    """The features whose name is one compound and whose ids are all another, with that other."""
    data = _of_kind(data, "compound")
    annotated = identifiers.annotated_ids(data.features)
    if not any(annotated):
        return {}
    found = {}
    for name, named, ids in zip(data.names, _named(data), annotated, strict=True):
        if named.key and named.matched_by != "similar name":
            # An id of "1-acylglycerol" is that of a class, and contradicts none of its members.
            others = [one for one in map(_by_id, ids) if one.key and "acyl" not in one.name.lower()]
            if others and not any(_agree(named, other) for other in others):
                found[name] = others[0].name
    return found


def _agree(named: Identity, other: Identity) -> bool:
    one, two = named.compound, other.compound
    if named.name == other.name or (one and two and same_but_for_stereo(one, two)):
        return True
    if (mine := named.lipid) and (theirs := other.lipid) and mine.vinyl and theirs.ether:
        # Vendors differ in whether a plasmalogen's name counts its vinyl bond.
        return mine.kind == theirs.kind and mine.total.minus(theirs.total) in {(0, 0, 0), (0, 1, 0)}
    if named.formula and named.formula != other.formula:
        return False
    # Shorthand stands for many isomers, and the databases list some compounds twice.
    if named.lipid or not (one and two):
        return True
    return not ((one.reactions and two.reactions) or (one.skeleton and two.skeleton))


def _named(data: Dataset, by_name: bool = True) -> list[Identity]:
    found = list(recognise_names(data.names)) if by_name else [UNKNOWN for _ in data.names]
    for names in identifiers.annotated_names(data.features):
        others = recognise_names(tuple(names))
        found = [own if own.matched_by else other for own, other in zip(found, others, strict=True)]
    return found


def _with_ids(named: Identity, ids: list[str]) -> Identity:
    """Ids overrule a compound's name. A lipid's or glycan's name says more than its id."""
    if not ids or named.glycan or (named.lipid and not named.compound and named.kind != "FA"):
        return named
    found = {one.key: one for one in map(_by_id, reversed(ids)) if one.key}
    if _is_conjugate(named) and all(one.formula != named.formula for one in found.values()):
        return named  # vendors often give it the id of its parent
    if named.key in found:
        return found[named.key]
    compounds = [one.compound for one in found.values() if one.compound]
    if named.compound and any(same_but_for_stereo(named.compound, c) for c in compounds):
        return named  # vendors often give the id of the D form, or of the racemate
    if compounds and all(same_but_for_stereo(compounds[0], other) for other in compounds):
        return max(found.values(), key=lambda one: one.compound.reactions if one.compound else 0)
    by_id = either(list(found.values()))
    return by_id if by_id.key or not named.matched_by else named


def _is_conjugate(named: Identity) -> bool:
    is_spelt = re.search(r"(?i)sul(?:f|ph)ate$|glucuronide$", named.name)
    return bool(is_spelt or (named.matched_by == "formula only" and named.formula))


def _by_id(identifier: str) -> Identity:
    compound, shorthand = catalogue().by_id.get(identifier), catalogue().lipids.get(identifier)
    lipid = read_lipid(shorthand) if shorthand else None
    if not lipid and not (compound and compound.formula):  # without a formula it is a class
        return UNKNOWN
    if compound and not compound.reactions:  # HMDB's racemate of what the network has as L or S
        namesakes = catalogue().named(compound.name)
        compound = next((c for c in namesakes if same_but_for_stereo(c, compound)), compound)
    return completed(identifiers.database_of(identifier), compound, lipid)
