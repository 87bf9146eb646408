"""An atlas laid over one table's features."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from nia.core.arrays import Array, Bools, Floats, Ints, pair_ends, pair_index
from nia.core.dataset import Dataset
from nia.core.errors import unknown
from nia.core.messages import option
from nia.knowledge.atlas.keys import keys_of
from nia.knowledge.atlas.store import ENOUGH_SAMPLES, STEP, Member, atlas_at

DOUBT = 8.0  # added to the sum of the cohorts' says, so that one small cohort counts little


@dataclass(frozen=True, eq=False)
class Overlay:
    """`places` is cohorts x features: where each stands in each cohort, or -1."""

    members: tuple[Member, ...]
    places: Ints
    tables: Ints  # of each feature. A cohort speaks only of pairs within one

    @classmethod
    def of(cls, data: Dataset, material: str | None = None, n: int | None = None) -> Self:
        """Features in the order of their names. The table's own cohort is left out.

        That is one of its name, or a public one with its features and its number `n` of samples.
        """
        names = sorted(data.names)
        tables = np.zeros(len(names), np.int64)
        if data.sources is not None:
            tables = pd.factorize(data.sources[names])[0]
        # A model's species are not the body's, whatever they are called.
        keys = [] if data.simulated else list(map(keys_of(data).__getitem__, names))
        n = len(data.values) if n is None else n
        members = (
            _members(data, material, {own[0] for own in keys}, n) if any(map(any, keys)) else []
        )
        places = np.full((len(members), len(names)), -1)
        for table in np.unique(tables) if members else ():
            own = np.flatnonzero(tables == table)
            kinds = [[(j, key) for j in own.tolist() if (key := keys[j][k])] for k in range(4)]
            for row, member in zip(places, members, strict=True):
                found = _matched(kinds, member)
                row[list(found)] = list(found.values())
        used = (places >= 0).sum(axis=1) > 1
        return cls(tuple(m for m, u in zip(members, used, strict=True) if u), places[used], tables)

    def select(self, features: Ints) -> Self:
        return type(self)(self.members, self.places[:, features], self.tables[features])

    def at(self, a: Ints, b: Ints) -> "Seen":
        within, none = self.tables[a] == self.tables[b], np.zeros(0, np.int64)
        cells: list[tuple[Array, ...]] = [(none, none, none, none > 0)]
        for k, (member, places) in enumerate(zip(self.members, self.places, strict=True)):
            has = places >= 0
            both = np.flatnonzero(has[a] & has[b] & within)
            pairs = pair_index(places[a[both]], places[b[both]], len(member.keys))
            cells.append(
                (np.full(len(both), k), both, member.weights[pairs], member.is_edge[pairs])
            )
        cohort, pair, steps, is_edge = map(np.concatenate, zip(*cells, strict=True))
        return Seen(self.members, a, b, cohort, pair, steps * STEP, is_edge)

    def notable(self, hints: bool = False, least: int = 1) -> "Seen":
        """The pairs of which at `least` so many cohorts have an edge, or a hint of one."""
        p, found = len(self.tables), [np.zeros(0, np.int64)]
        tables = [self.tables == table for table in np.unique(self.tables)]
        for member, places in zip(self.members, self.places, strict=True):
            ends = np.array(pair_ends(member.hints if hints else member.edges, len(member.keys)))
            for table in tables:
                back, own = np.full(len(member.keys), -1), table & (places >= 0)
                back[places[own]] = np.flatnonzero(own)
                a, b = back[ends[:, (back[ends] >= 0).all(axis=0)]]
                found.append(pair_index(a, b, p))
        pairs, counts = np.unique_counts(np.concatenate(found))
        return self.at(*pair_ends(pairs[counts >= least], p))


def _members(data: Dataset, material: str | None, names: set[str], n: int) -> list[Member]:
    members = atlas_at(data.atlas).members
    people = {member.name: member.people for member in members}
    for name in set(data.atlas_without) - people.keys():
        raise unknown(f"cohort in {option('dataset.atlas_without')}", name, people)
    materials = sorted({member.material for member in members})
    if material is not None and material not in materials:
        raise unknown("material", material, materials)
    left_out = {people.get(name) for name in (data.name, *data.atlas_without)}
    for member in () if data.atlas else members:
        if 0.8 * n <= member.n <= n and len(names & member.places[0].keys()) > 0.9 * max(
            len(names), len(member.keys)
        ):
            left_out.add(member.people)
    return [m for m in members if m.people not in left_out and material in (None, m.material)]


def _matched(kinds: list[list[tuple[int, str]]], member: Member) -> dict[int, int]:
    """One to one, by the most exact key that the two share."""
    found: dict[int, int] = {}
    taken = set()
    for keys, places in zip(kinds, member.places, strict=True):
        for j, key in keys:
            if key in places and j not in found and (place := places[key]) not in taken:
                found[j] = place
                taken.add(place)
    return found


@dataclass(frozen=True, eq=False)
class Seen:
    """The pairs `a` and `b`. The other arrays have a cell for each pair that a cohort measured."""

    members: tuple[Member, ...]
    a: Ints
    b: Ints
    cohort: Ints
    pair: Ints
    weights: Floats
    is_edge: Bools

    def total(self, cells: Array) -> Floats:
        return np.bincount(self.pair, cells, len(self.a)).astype(np.float64)

    @cached_property
    def _studies(self) -> Ints:
        """A code for each pair in each study. Cohorts that share people are one study."""
        people = np.unique([member.people for member in self.members], return_inverse=True)[1]
        return np.asarray(people.astype(np.int64)[self.cohort] * len(self.a) + self.pair)

    @cached_property
    def _says(self) -> Floats:
        says = np.sqrt([min(member.n, ENOUGH_SAMPLES) for member in self.members])
        return np.asarray(says[self.cohort] / np.bincount(self._studies)[self._studies])

    def mean(self, cells: Array, doubt: float = 1e-9, trust: Floats | None = None) -> Floats:
        """`trust` multiplies each cohort's say."""
        says = self._says if trust is None else self._says * trust[self.cohort]
        return self.total(says * cells) / (self.total(says) + doubt)

    @cached_property
    def weight(self) -> Floats:
        return self.mean(self.weights)

    @cached_property
    def holds(self) -> Bools:
        """Where it is an edge, of the sign that most of those have."""
        signs = np.sign(self.weights) * self.is_edge
        return np.asarray(signs * (self.total(signs) + 0.1 * self.weight)[self.pair] > 0)

    def count(self, cells: Bools) -> Ints:
        """Of the studies that have such a cell, for each pair."""
        studies = np.flatnonzero(np.bincount(self._studies[cells]))
        return np.bincount(studies % max(len(self.a), 1), minlength=len(self.a))

    @cached_property
    def n_measured(self) -> Ints:
        return self.count(np.ones_like(self.is_edge))

    @cached_property
    def n_holds(self) -> Ints:
        return self.count(self.holds)

    @property
    def replicates(self) -> Bools:
        """In two studies or more, and in a third of those that measured it."""
        return np.asarray((self.n_holds >= 2) & (3 * self.n_holds >= self.n_measured))

    def table(self) -> pd.DataFrame:
        names, codes = np.unique([member.material for member in self.members], return_inverse=True)
        cells = (codes[self.cohort] == code for code in range(len(names)))
        by_material = [
            (name, self.count(own & self.holds).tolist(), self.count(own).tolist())
            for name, own in zip(names.tolist(), cells, strict=True)
        ]
        spread = np.sqrt(self.mean((self.weights - self.weight[self.pair]) ** 2))
        columns = {
            "seen_before": list(map(_in_words, self.n_holds.tolist(), self.n_measured.tolist())),
            "atlas_holds": self.n_holds,
            "atlas_measured": self.n_measured,
            "atlas_weight": np.where(self.n_measured > 0, self.weight, np.nan),
            "atlas_spread": np.where(self.n_measured > 1, spread, np.nan),
            "atlas_materials": [
                "; ".join(
                    f"{name} {holds[k]} of {of[k]}" for name, holds, of in by_material if of[k]
                )
                or None
                for k in range(len(self.a))
            ],
        }
        return pd.DataFrame(columns).astype({"seen_before": "str", "atlas_materials": "str"})


def _in_words(holds: int, measured: int) -> str:
    if holds:
        return f"holds in {holds} of {measured} cohort{'s' if measured > 1 else ''}"
    return f"measured in {measured} and never seen" if measured else "never measured"
