"""Telling the cohorts that the trees were trained on, under whatever name they come."""

import json
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from zlib import crc32

from nia.core.dataset import Dataset

MARKS = Path(__file__).with_name("training.json")
_KEPT = 24  # checksums of each list


def marks_of(data: Dataset) -> list[list[int]]:
    """A few checksums of its features' names and of its samples' ids, and the samples' number."""
    sums = (sorted(_checksums(names))[:_KEPT] for names in (data.names, data.values.index))
    return [*sums, [len(data.values)]]


def is_trained_on(data: Dataset) -> bool:
    """A kit's features recur in other cohorts, and so do plain ids, but hardly all of both."""
    features, samples = _checksums(data.names), _checksums(data.values.index)
    return any(
        len(features.intersection(named)) > (0.5 if data.name == name else 0.9) * len(named)
        and (
            data.name == name
            or [len(samples)] == n
            or len(samples.intersection(ids)) >= 0.8 * len(ids)
        )
        for name, (named, ids, n) in _cohorts().items()
    )


def _checksums(texts: Iterable[str]) -> set[int]:
    return {crc32(str(text).encode()) for text in texts}


@cache
def _cohorts() -> dict[str, list[list[int]]]:
    return dict(json.loads(MARKS.read_text("utf-8")))
