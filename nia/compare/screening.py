"""Many or tiny groups beside one large baseline, as rare diagnoses are beside the undiagnosed."""

from collections.abc import Sequence

import pandas as pd

from nia.compare.groups import Groups
from nia.core.dataset import Dataset
from nia.core.labels import BASELINE, SMALLEST_GROUP, group_labels, label_text, units

MOST_GROUPS = 20  # whose networks are compared
_LEAST_BASELINE = 20
_SMALL = 8  # samples, below which a group has no network to speak of
_THE_REST = "all other samples"  # a baseline with no samples of its own
_FEW_SMALL = 2  # so few small groups are more likely slips in the labels


def screening_groups(
    data: Dataset, column: str, levels: Sequence[object], within: str | None
) -> Groups | None:
    """The groups, down to single samples; None if their networks can or should be compared."""
    labels = group_labels(data.sample_column(column))
    sizes = labels.value_counts()
    names = list(dict.fromkeys(map(label_text, levels))) or _baseline_first(sizes)
    if not levels and _are_all_rare(sizes):
        names = [_THE_REST, *names]
        sizes[_THE_REST] = sizes.sum()
    if len(names) < 2 or not set(names) <= set(sizes.index) or sizes[names[0]] < _LEAST_BASELINE:
        return None
    many = len(names) > MOST_GROUPS or (sizes[names] < _SMALL).sum() > _FEW_SMALL
    if not many and not (levels and sizes[names].min() < SMALLEST_GROUP):
        return None
    codes = pd.Index(names).get_indexer(labels)
    batches = units(group_labels(data.sample_column(within))[codes >= 0]) if within else None
    return Groups.coded(data, names, codes, batches)


def _are_all_rare(sizes: pd.Series) -> bool:
    """Patients only, in groups that networks would refuse. Numbers are a measurement instead."""
    refused = len(sizes) > MOST_GROUPS or (sizes < SMALLEST_GROUP).sum() > _FEW_SMALL
    named = pd.to_numeric(sizes.index, errors="coerce").isna().any()
    return bool(refused and named and sizes.max() < _LEAST_BASELINE)


def _baseline_first(sizes: pd.Series) -> list[str]:
    """The largest group whose name marks a control, or else the largest of all."""
    return sorted(sizes.index, key=lambda name: (not _is_control(name, sizes), -sizes[name], name))


def _is_control(name: str, sizes: pd.Series) -> bool:
    return bool(BASELINE.search(name) and sizes[name] >= _LEAST_BASELINE)
