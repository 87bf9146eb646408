"""Random streams that depend on what they are for, never on the order in which work is done."""

from zlib import crc32

import numpy as np


def stream(seed: int, *purpose: str | int) -> np.random.Generator:
    """An independent generator, for example `stream(seed, "subset", repetition)`."""
    key = [crc32(part.encode()) if isinstance(part, str) else part for part in purpose]
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=key))
