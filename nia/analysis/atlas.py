"""Making an atlas from cohorts."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from nia.analysis.choices import Tables
from nia.core.arrays import to_matrix, to_pairs
from nia.core.dataset import Dataset
from nia.core.errors import listed, require, unknown
from nia.core.parallel import parallel_map
from nia.data.cells import read_cells
from nia.data.cohorts import about_table, read_cohorts, require_distinct
from nia.infer import Direct, Samples, infer
from nia.knowledge.atlas.keys import keys_of
from nia.knowledge.atlas.store import STEP, Atlas, Member, material_of
from nia.preprocess import Auto
from nia.stats.discoveries import LEVEL, discoveries

_FEWEST_SAMPLES = 20  # with fewer, correlations would say too much of single samples
_RECOGNISED = 0.1


def build_atlas(
    data: Tables, about: Path | str | pd.DataFrame | None = None, **options: Any
) -> Atlas:
    """Fit each cohort with the defaults, and keep its pairs, as `nia atlas` does.

    Write the result with `.save(path)`, and give that path as the option `atlas`.

    Parameters
    ----------
    data
        A folder of cohorts, or a list or dict of tables, as for `replicate_network`.
    about
        A table with a row for each cohort, and the columns `name`, `material` and `people`.
        Cohorts with the same word in `people` count once.
    **options
        Those of `read`.

    Examples
    --------
    >>> named = table.set_axis(["alanine", "serine", "glycine", "proline", "valine"], axis=1)
    >>> atlas = nia.build_atlas({"first": named[:100], "second": named[100:]})
    >>> [len(cohort.edges) for cohort in atlas.members]
    [4, 4]
    """
    tables = data if isinstance(data, list | tuple | Mapping) else [data]
    cohorts = read_cohorts(tables, **options)
    told = _told(about)
    for name in told.keys() - cohorts.keys():
        raise unknown("cohort", name, cohorts)

    require_distinct(cohorts)

    def member(name: str) -> Member:
        own = told.get(name, {})
        with about_table(name, is_read_alone=True):
            return _member(
                Auto()(cohorts[name]),
                name,
                own.get("people") or name,
                material_of(own.get("material") or "other"),
            )

    with threadpool_limits(1):
        return Atlas(tuple(parallel_map(member, cohorts, "Cohorts", threads=False)))


def _told(about: Path | str | pd.DataFrame | None) -> dict[str, dict[str, str]]:
    if about is None:
        return {}
    if isinstance(about, pd.DataFrame):
        header, rows = about.columns, about.fillna("").astype("str").to_numpy()
    else:
        header, *rest = read_cells(Path(about)).to_numpy()
        rows = np.array(rest)
    headers = [str(name).strip().casefold() for name in header]
    require(
        "name" in headers, f"The table about the cohorts has no column 'name': {listed(header)}."
    )
    told = [dict(zip(headers, map(str.strip, row), strict=True)) for row in rows]
    names = [row["name"] for row in told if row["name"]]
    twice = sorted({name for name in names if names.count(name) > 1})
    require(not twice, f"The table about the cohorts has {listed(twice)} twice. Keep one row.")
    require(
        not any(row.get("people", "").replace(".", "").isdigit() for row in told),
        "The column 'people' is no count. Give cohorts that share people the same word in it, and "
        "leave it empty for the others.",
    )
    return {row["name"]: row for row in told if row["name"]}


def _member(data: Dataset, name: str, people: str, material: str) -> Member:
    samples, keys = Samples.of(data), keys_of(data)
    known = np.array([any(keys[feature]) for feature in samples.names])
    require(not data.simulated, "It is simulated, and an atlas holds measured cohorts.")
    require(
        samples.n >= _FEWEST_SAMPLES,
        f"An atlas needs {_FEWEST_SAMPLES} samples of each cohort. Leave it out.",
    )
    require(
        # Or else these may be the names of people, which must not get into the file.
        sum(bool(own[1]) for own in keys.values()) >= max(2, _RECOGNISED * known.sum()),
        "Few of its features are recognised as compounds. Check how it is read with nia inspect, "
        "or leave it out.",
    )
    found = infer(samples, Direct(), p_values=True)
    assert found.weight is not None and found.p_value is not None
    weights, edges = (
        to_pairs(to_matrix(pairs)[np.ix_(known, known)])
        for pairs in (found.weight, discoveries(found.p_value, LEVEL))
    )
    own = [keys[feature] for feature, kept in zip(samples.names, known, strict=True) if kept]
    stored = (weights / STEP).round().astype(np.int8)
    return Member(
        name, people, material, samples.n - samples.lost_df, own, stored, np.flatnonzero(edges)
    )
