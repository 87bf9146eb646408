"""Several tables on the same samples, such as plasma and urine, as one Dataset."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import reduce
from pathlib import Path
from typing import Any

import pandas as pd

from nia.core.dataset import FRAME_INDEX, KIND, SOURCE_SCALE, Dataset, SampleColumn, Subtracted
from nia.core.design import Design
from nia.core.errors import listed, require, unknown
from nia.core.messages import Message, option
from nia.core.notes import Note
from nia.core.quality import Quality
from nia.data.cohorts import about_table, notes_of, read_one
from nia.data.names import SPELLINGS
from nia.data.parts import numbered
from nia.data.sheets import has_ids
from nia.knowledge.kinds import with_kind


def join(tables: Mapping[str, Dataset]) -> Dataset:
    """The samples that all `tables` have, with each feature's table as its annotation `source`.

    A name that several tables use gets its source after it, as in "alanine (urine)".
    """
    require(
        len(tables) > 1,
        f"Joining needs two tables or more. Read one with {option('dataset', 'table')}.",
    )
    tables = _with_same_ids({source: with_kind(data) for source, data in tables.items()})
    uses = Counter(name for data in tables.values() for name in data.names)
    parts, notes = {}, []
    for source, data in tables.items():
        names = [f"{name} ({source})" if uses[name] > 1 else name for name in data.names]
        features = data.features.assign(source=source, name_in_source=data.names)
        features = features.assign(**{KIND: data.kinds})
        parts[source] = replace(data, features=features).renamed(names=names)
        notes += [_about(note, source) for note in data.notes]
    joined = _side_by_side(parts, notes)
    n, p = joined.values.shape
    text = f"Joined {listed(parts)}: {n:,} samples x {p:,} features."
    method = f"The tables ({listed(parts)}) were preprocessed separately and joined by sample."
    return replace(joined, name=" + ".join(parts)).noting(Note(text, method=method))


def by_source(data: Dataset, step: Callable[[Dataset], Dataset]) -> Dataset:
    """`step` on each joined table by itself, at its own scale; on any other data, just `step`."""
    if data.sources is None:
        return step(data)
    parts = {}
    for source, features in data.features.groupby("source", sort=False):
        own = {
            c: c.removesuffix(f" ({source})") for c in data.samples if c.endswith(f" ({source})")
        }
        others = tuple(f" ({other})" for other in set(data.features["source"]) - {source})
        samples = data.samples.drop(columns=[c for c in data.samples if c.endswith(others)])
        part = replace(
            data.select(features.index),
            scale=(scale := features[SOURCE_SCALE].iloc[0]),
            unknown_base=data.unknown_base and scale == "log",
            samples=samples.rename(columns=own),
            features=features.drop(columns=SOURCE_SCALE).dropna(axis=1, how="all"),
            notes=(),
        )
        with about_table(source, is_read_alone=True):
            done = step(part)
        parts[source] = replace(done, features=done.features.assign(source=source))
    return _side_by_side(parts, [*data.notes, *notes_of(parts, data.notes)])


def load_joined(
    paths: tuple[Path, ...],
    *,
    options: Mapping[str, Mapping[str, Any]] | None = None,
    metadata: Path | None = None,
    sample_columns: tuple[str, ...] = (),
    subject: SampleColumn | None = None,
    organism: str = Dataset.organism,
    atlas: Path | None = None,
    atlas_without: tuple[str, ...] = (),
) -> Dataset:
    """Read and join files. Each is named by its stem, under which `options` has its own."""
    stems = (re.sub(r"\W+", "_", Path(path).name.split(".")[0], flags=re.ASCII) for path in paths)
    sources = [name.replace(" #", "_") for name in numbered(stems)]
    for source in options or {}:
        if source not in sources:
            raise unknown("table", source, sources)
    named, tables = (*sample_columns, *filter(None, [subject])), {}
    for source, path in zip(sources, paths, strict=True):
        own = {"metadata": metadata, "organism": organism, **(options or {}).get(source, {})}
        tables[source] = read_one(source, path, **own).describing(named)
    for name in named:
        if not any(name in data.samples for data in tables.values()):
            raise unknown("sample column", name, (c for d in tables.values() for c in d.samples))
    return replace(join(tables), subject=subject, atlas=atlas, atlas_without=atlas_without)


def _about(note: Note, source: str) -> Note:
    text = f"{source}: {Message(note.text).quoted(source)}"
    return replace(note, text=text) if note.text else note


def _with_same_ids(tables: Mapping[str, Dataset]) -> dict[str, Dataset]:
    """Ids as the first table spells them, where another has 7 for 007, or S1.mzML for S1."""
    (first, model), *others = tables.items()
    are_frames = all(data.values.index.name == FRAME_INDEX for data in tables.values())
    for source, data in tables.items():
        require(
            are_frames or has_ids(data.values),
            f"{source} has no sample ids, and tables are never joined by position. If a column "
            f"holds them, name it: {option('dataset.id_column', 'column 1', source)}, for the "
            "first. Otherwise add one to each table.",
        )
    ids, same = list(model.values.index), {first: model}
    for source, data in others:
        own, best = list(data.values.index), list(data.values.index)
        for spell in SPELLINGS:
            known, spelt = {spell(i): i for i in ids}, [spell(i) for i in own]
            if len(known) == len(ids) and len(set(spelt)) == len(own):
                found = [known.get(new, old) for new, old in zip(spelt, own, strict=True)]
                best = max(best, found, key=lambda names: len(set(names) & set(ids)))
        require(
            len(set(best) & set(ids)) >= 3,
            f"{first} and {source} share fewer than 3 sample ids. {first} has {listed(ids, 3)}; "
            f"{source} has {listed(own, 3)}. Make them agree, or name each table's column of ids.",
        )
        same[source] = data.renamed(ids=best)
    return same


def _side_by_side(parts: Mapping[str, Dataset], notes: Sequence[Note]) -> Dataset:
    values = pd.concat([data.values for data in parts.values()], axis=1, join="inner")
    require(len(values) >= 3, f"Only {len(values)} samples are in all of {listed(parts)}.")
    every = dict.fromkeys(i for data in parts.values() for i in data.values.index)
    if lost := tuple(i for i in every if i not in values.index):
        text = f"Left out {len(lost):,} samples that are not in every table."
        notes = [*notes, Note(text, samples=lost, warning=len(lost) > 0.2 * len(every))]
    tables, samples = parts.values(), {s: d.samples.loc[values.index] for s, d in parts.items()}
    scales = {data.scale for data in tables}
    marks = [data.imputed for data in tables if data.imputed is not None]
    diluted = [data.dilution for data in tables if data.dilution is not None]
    taken = [data.subtracted for data in tables if data.subtracted]
    cleaned = {source: data.quality for source, data in parts.items() if data.quality}
    logged = frozenset[str]().union(*(one.logged for one in taken))
    return Dataset(
        values,
        scales.pop() if len(scales) == 1 else "log",  # so that nothing logs them all
        next(iter(tables)).name,
        _sample_data(samples),
        pd.concat(data.features.assign(**{SOURCE_SCALE: data.scale}) for data in tables),
        any(data.simulated for data in tables),
        next(iter(tables)).network,
        notes=tuple(notes),
        design=Design.joined({s: data.design.take(values.index) for s, data in parts.items()}),
        unknown_base=any(data.unknown_base for data in tables),
        scale_doubt=max(data.scale_doubt for data in tables),
        imputed=pd.concat(marks, axis=1, join="inner") if marks else None,
        dilution=pd.concat(diluted, axis=1, join="inner") if diluted else None,
        subtracted=Subtracted(pd.concat([t.cells for t in taken], axis=1), logged)
        if taken
        else None,
        quality=Quality.joined(cleaned) if cleaned else None,
        atlas=next((data.atlas for data in tables if data.atlas), None),
        atlas_without=tuple(name for data in tables for name in data.atlas_without),
        organism=min(tables, key=lambda data: data.is_human).organism,
    )


def _sample_data(tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """One column where the tables agree. Batches, in which they may differ, stay apart."""
    columns = {}
    for name in dict.fromkeys(name for table in tables.values() for name in table):
        versions = {source: table[name] for source, table in tables.items() if name in table}
        merged = pd.concat(versions.values(), axis=1, keys=list(versions)).astype("str")
        if (merged.nunique(axis=1) <= 1).all():
            columns[name] = reduce(pd.Series.combine_first, versions.values())
        else:
            columns |= {f"{name} ({source})": cells for source, cells in versions.items()}
    return pd.DataFrame(columns)
