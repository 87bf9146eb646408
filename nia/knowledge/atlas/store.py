"""An atlas and its file. It holds each cohort's pairs, and nothing of any sample."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Self
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from nia.core.arrays import Bools, Ints, n_pairs
from nia.core.errors import InputError, require
from nia.knowledge.atlas.keys import Keys

PUBLIC = Path(__file__).with_name("public.npz")
STEP = 0.01  # of a stored weight
ENOUGH_SAMPLES = 400  # beyond which cohorts differ more than they err
_HINT = 1.5  # a weight times √n
_FORMAT = 1
_MATERIALS = {
    "plasma": "blood",
    "serum": "blood",
    "feces": "stool",
    "faeces": "stool",
    "cell": "cells",
}


def material_of(word: str) -> str:
    word = word.strip().casefold()
    return _MATERIALS.get(word, word)


@dataclass(frozen=True, eq=False)
class Member:
    """One cohort. `weights` and `edges` are of the pairs of its `keys`."""

    name: str
    people: str  # the same for cohorts that share any, which then count once
    material: str
    n: int
    keys: Sequence[Keys]
    weights: NDArray[np.int8]  # a pair vector of `direct`'s, in steps
    edges: Ints  # the positions of those at FDR 0.05

    @cached_property
    def is_edge(self) -> Bools:
        marks = np.zeros(len(self.weights), dtype=bool)
        marks[self.edges] = True
        return marks

    @cached_property
    def hints(self) -> Ints:
        """Its edges, and the pairs that nearly are."""
        least = int(_HINT / STEP / min(self.n, ENOUGH_SAMPLES) ** 0.5)
        return np.flatnonzero(self.is_edge | (np.abs(self.weights) > least))

    @cached_property
    def places(self) -> list[dict[str, int]]:
        """For each kind of key, its first feature."""
        return [
            {key: j for j, key in reversed(list(enumerate(kind))) if key}
            for kind in zip(*self.keys, strict=True)
        ]


@dataclass(frozen=True, eq=False)
class Atlas:
    """The networks of several cohorts. `nia.build_atlas` makes one."""

    members: tuple[Member, ...]

    def save(self, path: Path | str) -> None:
        """Write it as one file, for the option `atlas`."""
        about = [(m.name, m.people, m.material, m.n, m.keys, len(m.edges)) for m in self.members]
        with Path(path).open("wb") as file:
            np.savez_compressed(
                file,
                about=np.frombuffer(json.dumps([_FORMAT, about]).encode(), np.uint8),
                weights=np.concatenate([member.weights for member in self.members]),
                edges=np.concatenate([member.edges for member in self.members]).astype(np.int32),
            )

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            with np.load(path) as file:
                version, about = json.loads(file["about"].tobytes())
                weights = np.split(file["weights"], np.cumsum([n_pairs(len(m[4])) for m in about]))
                edges = np.split(file["edges"].astype(np.int64), np.cumsum([m[5] for m in about]))
        except (OSError, ValueError, KeyError, TypeError, EOFError, BadZipFile):
            raise InputError(
                f"{path} is no atlas. Make one with: nia atlas FOLDER --write FILE"
            ) from None
        if version > _FORMAT:
            raise InputError(f"{path} was written by a newer nia; upgrade nia.")
        return cls(
            tuple(
                Member(a, b, c, n, keys, weights[k], edges[k])
                for k, (a, b, c, n, keys, _) in enumerate(about)
            )
        )


def atlas_at(path: Path | None) -> Atlas:
    path = Path(path or PUBLIC)
    require(path.is_file(), f"There is no file {path}. Check the atlas's path.")
    return _loaded(path, path.stat().st_mtime_ns)


@lru_cache(maxsize=2)
def _loaded(path: Path, changed: int) -> Atlas:
    return Atlas.load(path)
