"""What would give a sample away, as results are published."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from nia.core.dataset import Dataset
from nia.core.errors import counted
from nia.core.notes import Note
from nia.data import headers
from nia.data.annotations import floats
from nia.data.evidence import glimpse
from nia.data.exchangeable import unlikeness
from nia.data.headers import matching, meaning
from nia.data.names import CONTROL, SAMPLE_NAME, stem

_PERSONAL = (
    r"[egps]?id|seqn|mrn|(?:first |last |full |sur)?name|initials|rat(?: id)?|bar code"
    r"|(?:medical record|record|hospital|nhs|study|case|lab|chart|insurance) (?:id|no|number)"
)
_KNOWN = headers.ANNOTATION, headers.FEATURE, headers.ID, headers.TEST, headers.TEST_DETAIL
_STATISTICS = headers.SUMMARY, headers.GROUP_SUMMARY


def identifies(data: Dataset, name: str) -> bool:
    """Whether the labels in this sample column name samples or people."""
    cells = data.samples.get(name, pd.Series())
    is_unique_text = len(cells) > 0 and cells.dtype.kind == "O" and cells.dropna().is_unique
    is_headed = meaning([name], headers.SUBJECT, headers.SAMPLE, _PERSONAL)[0]
    return bool(is_headed or is_unique_text or name in data.design.names("subject", "replicate"))


def publishable(data: Dataset) -> pd.DataFrame:
    """The features' annotations, without any that may hold a sample's values."""
    noted = [name for note in data.notes for name in note.samples]
    return data.features.loc[:, ~data.features.columns.isin(noted)]


def impersonal(data: Dataset, set_aside: Sequence[str], unchosen: Sequence[str]) -> Dataset:
    """Without annotations that name a sample, and with a note of those that may be one.

    The user has named the columns that are `set_aside`. No layout vouches for the `unchosen`.
    """
    features, ids = data.features, data.values.index
    named = [name for name in ids if len(name) > 1 and not name.isdigit()] if features.size else []
    personal = [
        header
        for header, cells in features.items()
        if cells.isin(named).mean() > 0.5
        or any(
            re.search(rf"(?<![^\W_]){re.escape(n)}(?![^\W_])", header) for n in named if n in header
        )
    ]
    if strays := _like_samples(data, set_aside, unchosen):
        text = f"Kept out of all results, as they may be samples: {counted(len(strays), 'column')}."
        data = data.noting(Note(text, samples=strays))
    return replace(data, features=features.drop(columns=personal))


def _like_samples(
    data: Dataset, set_aside: Sequence[str], unchosen: Sequence[str]
) -> tuple[str, ...]:
    """Numbers whose header does not tell what they are. A failed run may hold anything."""
    names = data.features.columns.intersection([*set_aside, *unchosen])
    seen, ids = glimpse(len(data.names)), data.values.index
    numbers = data.features[names].iloc[seen].apply(floats)
    numbers = numbers.loc[:, numbers.notna().any() & ~meaning(names, *_KNOWN, *_STATISTICS)]
    if numbers.empty:
        return ()
    samples = data.values.to_numpy()[np.ix_(glimpse(len(ids)), seen)].T
    values = np.column_stack([samples, numbers])
    is_sample = np.arange(values.shape[1]) < samples.shape[1]
    ways = unlikeness(values, is_sample)[~is_sample].sum(axis=1)
    is_named = matching(numbers, f"{CONTROL}|{SAMPLE_NAME}") | numbers.columns.isin(set_aside)
    is_named |= numbers.columns.map(stem).isin(set(map(stem, ids)))
    is_failed = numbers.count() < data.features[numbers.columns].iloc[seen].count()  # words too
    return tuple(numbers.columns[is_named | (ways < 2) | is_failed])
