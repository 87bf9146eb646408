"""An atlas laid over one table's features."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from typing import Self

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from nia.core.arrays import Array, Bools, Floats, Ints, pair_ends, pair_index
from nia.core.dataset import Dataset
from nia.core.errors import counted, listed, unknown
from nia.core.messages import option
from nia.core.notes import Note
from nia.knowledge.atlas.keys import RESOLVED, Keys, keys_of
from nia.knowledge.atlas.store import ENOUGH_SAMPLES, STEP, Member, atlas_at, material_of

DOUBT = 8.0  # added to the sum of the cohorts' says, so that one small cohort counts little
_SAME_FEATURES = 0.85


@dataclass(frozen=True, eq=False)
class Overlay:
    """`places` is cohorts x features: where each stands in each cohort, or -1."""

    members: tuple[Member, ...]
    places: Ints
    tables: Ints  # of each feature. A cohort speaks only of pairs within one
    left_out: tuple[str, ...] = ()  # as they may hold the table's own people

    @classmethod
    def of(cls, data: Dataset, material: str | None = None) -> Self:
        """Features in the order of their names. Each is matched whatever the others are."""
        names = sorted(data.names)
        tables = np.zeros(len(names), np.int64)
        if data.sources is not None:
            tables = pd.factorize(data.sources[names])[0]
        # A model's species are not the body's, whatever they are called.
        keys = [] if data.simulated else list(map(keys_of(data).__getitem__, names))
        members, own = _members(data, material, keys) if any(map(any, keys)) else ([], ())
        places = np.array([_places(keys, member) for member in members]).reshape(-1, len(names))
        used = (places >= 0).sum(axis=1) > 1
        return cls(tuple(compress(members, used)), places[used], tables, own)

    def select(self, features: Ints) -> Self:
        return replace(self, places=self.places[:, features], tables=self.tables[features])

    @property
    def notes(self) -> list[Note]:
        text = (
            f"The atlas leaves out {listed(self.left_out)}, which has this table's name or "
            "features, and any cohort that shares its people."
        )
        return [Note(text)] if self.left_out else []

    def at(self, a: Ints, b: Ints) -> "Seen":
        within, none = self.tables[a] == self.tables[b], np.zeros(0, np.int64)
        cells: list[tuple[Array, ...]] = [(none, none, none, none > 0)]
        for k, (member, places) in enumerate(zip(self.members, self.places, strict=True)):
            has = places >= 0
            both = np.flatnonzero(has[a] & has[b] & within & (places[a] != places[b]))
            pairs = pair_index(places[a[both]], places[b[both]], len(member.keys))
            cells.append(
                (np.full(len(both), k), both, member.weights[pairs], member.is_edge[pairs])
            )
        cohort, pair, steps, is_edge = map(np.concatenate, zip(*cells, strict=True))
        return Seen(self.members, a, b, cohort, pair, steps * STEP, is_edge)

    def notable(self, hints: bool = False, least: int = 1) -> "Seen":
        """The pairs of which at `least` so many cohorts have an edge, or a hint of one."""
        p, found = len(self.tables), [np.zeros(0, np.int64)]
        for member, places in zip(self.members, self.places, strict=True):
            k, own = len(member.keys), np.flatnonzero(places >= 0)
            ends = pair_ends(member.hints if hints else member.edges, k)
            linked = csr_array((np.ones(len(ends[0])), ends), (k, k))
            stands = csr_array((np.ones(len(own)), (own, places[own])), (p, k))
            a, b = (stands @ linked @ stands.T).tocoo().coords
            within = self.tables[a] == self.tables[b]
            found.append(pair_index(a[within].astype(np.int64), b[within].astype(np.int64), p))
        pairs, counts = np.unique_counts(np.concatenate(found))
        return self.at(*pair_ends(pairs[counts >= least], p))


def _members(
    data: Dataset, material: str | None, keys: list[Keys]
) -> tuple[list[Member], tuple[str, ...]]:
    """Those to use, and the names of any that seem to be the table's own cohort."""
    members = atlas_at(data.atlas).members
    people = {member.name: member.people for member in members}
    for name in set(data.atlas_without) - people.keys():
        raise unknown(f"cohort in {option('dataset.atlas_without')}", name, people)
    materials = sorted({member.material for member in members})
    if material is not None and (material := material_of(material)) not in materials:
        raise unknown("material", material, materials)
    spelt = {own[0] for own in keys if own[0]}

    def is_own(member: Member) -> bool:
        shared = len(spelt & member.places[0].keys()) / max(len(spelt), len(member.places[0]), 1)
        # A lab's own cohorts all have the features of its platform.
        return member.name == data.name or (shared > _SAME_FEATURES and not data.atlas)

    own = tuple(member.name for member in members if is_own(member))
    left_out = {people[name] for name in (*own, *data.atlas_without)}
    return [m for m in members if m.people not in left_out and material in (None, m.material)], own


def _places(keys: list[Keys], member: Member) -> list[int]:
    """By the most exact key that the two share. Lipids with other chains share no sum."""
    spelt, known, bare, sums = (kind.get for kind in member.places)

    def by_sum(total: str) -> int:
        if total.endswith(RESOLVED):
            return sums(total.removesuffix(RESOLVED), -1)
        return sums(total, sums(total + RESOLVED, -1))

    return [spelt(a, known(b, bare(c, by_sum(d) if d else -1))) for a, b, c, d in keys]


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
        return f"holds in {holds} of {counted(measured, 'cohort')}"
    return f"measured in {measured} and never seen" if measured else "never measured"
