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
from nia.knowledge.atlas.store import STEP, Member, atlas_at

_NOTABLE = 8  # steps of weight, from which a pair that is no edge still counts as a hint
_ENOUGH_SAMPLES = 400  # beyond which cohorts differ more than they err
DOUBT = 8.0  # added to the sum of the cohorts' says, so that one small cohort counts little


@dataclass(frozen=True, eq=False)
class Overlay:
    """`places` is cohorts x features: where each stands in each cohort, or -1."""

    members: tuple[Member, ...]
    places: Ints
    tables: Ints  # of each feature. A cohort speaks only of pairs within one

    @classmethod
    def of(cls, data: Dataset, material: str | None = None) -> Self:
        """Features in the order of their names. A cohort of the table's own name is left out."""
        names = sorted(data.names)
        tables = np.zeros(len(names), np.int64)
        if data.sources is not None:
            tables = pd.factorize(data.sources[names])[0]
        # A model's species are not the body's, whatever they are called.
        keys = [] if data.simulated else list(map(keys_of(data).__getitem__, names))
        members = _members(data, material) if any(map(any, keys)) else []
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
        weights = np.full((len(self.members), len(a)), np.nan, np.float32)
        holds, within = np.zeros(weights.shape, dtype=bool), self.tables[a] == self.tables[b]
        for k, (member, places) in enumerate(zip(self.members, self.places, strict=True)):
            has = places >= 0
            both = np.flatnonzero(has[a] & has[b] & within)
            pairs = pair_index(places[a[both]], places[b[both]], len(member.keys))
            weights[k, both] = member.weights[pairs] * STEP
            holds[k, both] = np.isin(pairs, member.edges, kind="table")
        return Seen(self.members, a, b, weights, holds)

    def notable(self, edges_only: bool = False) -> "Seen":
        """All pairs of which any cohort has an edge, or a hint of one."""
        p, found = len(self.tables), [np.zeros(0, np.int64)]
        for member, places in zip(self.members, self.places, strict=True):
            hints = [] if edges_only else [np.flatnonzero(np.abs(member.weights) >= _NOTABLE)]
            ends = np.array(pair_ends(np.concatenate([member.edges, *hints]), len(member.keys)))
            for table in np.unique(self.tables):
                back, own = np.full(len(member.keys), -1), (self.tables == table) & (places >= 0)
                back[places[own]] = np.flatnonzero(own)
                a, b = back[ends[:, (back[ends] >= 0).all(axis=0)]]
                found.append(pair_index(a, b, p))
        return self.at(*pair_ends(np.unique(np.concatenate(found)), p))


def _members(data: Dataset, material: str | None) -> list[Member]:
    members = atlas_at(data.atlas).members
    people = {member.name: member.people for member in members}
    for name in set(data.atlas_without) - people.keys():
        raise unknown(f"cohort in {option('dataset.atlas_without')}", name, people)
    materials = sorted({member.material for member in members})
    if material is not None and material not in materials:
        raise unknown("material", material, materials)
    left_out = {people.get(name) for name in (data.name, *data.atlas_without)}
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
    """Cohorts x pairs. A weight is NaN where a cohort did not measure both ends."""

    members: tuple[Member, ...]
    a: Ints
    b: Ints
    weights: Array
    is_edge: Bools

    @cached_property
    def says(self) -> Floats:
        """Each cohort's say on each pair. Those that share people share one."""
        says = np.sqrt(
            [[min(member.n, _ENOUGH_SAMPLES)] for member in self.members], dtype=np.float32
        )
        measured = ~np.isnan(self.weights)
        return np.asarray(says.reshape(-1, 1) * measured / (self._kin @ measured).clip(1))

    @cached_property
    def _kin(self) -> Floats:
        people = np.array([member.people for member in self.members])
        return np.asarray(people[:, None] == people, np.float32)

    def mean(self, values: Array, doubt: float = 1e-9, trust: Floats | float = 1.0) -> Floats:
        says = self.says * trust
        return np.asarray((says * np.nan_to_num(values)).sum(axis=0) / (says.sum(axis=0) + doubt))

    @cached_property
    def weight(self) -> Floats:
        return self.mean(self.weights)

    @cached_property
    def holds(self) -> Bools:
        """Where it is an edge, of the sign that most of those have."""
        signs = np.nan_to_num(np.sign(self.weights)) * self.is_edge
        return np.asarray(signs * (signs.sum(axis=0) + 0.1 * self.weight) > 0)

    def count(self, cells: Bools, material: str | None = None) -> Ints:
        """Of the studies that have such a cell, for each pair."""
        chosen = np.array([material in (None, m.material) for m in self.members], np.float32)
        studies = np.unique(self._kin, axis=0) * chosen
        return np.asarray((studies @ cells > 0).sum(axis=0))

    @cached_property
    def n_measured(self) -> Ints:
        return self.count(~np.isnan(self.weights))

    @cached_property
    def n_holds(self) -> Ints:
        return self.count(self.holds)

    @property
    def replicates(self) -> Bools:
        """In two studies or more, and in a third of those that measured it."""
        return np.asarray((self.n_holds >= 2) & (3 * self.n_holds >= self.n_measured))

    def table(self) -> pd.DataFrame:
        by_material = [
            (name, self.count(self.holds, name), self.count(~np.isnan(self.weights), name))
            for name in sorted({member.material for member in self.members})
        ]
        spread = np.sqrt(self.mean((self.weights - self.weight) ** 2))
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
