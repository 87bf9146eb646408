"""Modules and features against what is known of the samples, such as a diagnosis or BMI."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from nia.core.arrays import Bools, Floats, standardise
from nia.core.coding import in_order
from nia.core.dataset import Dataset
from nia.core.design import Design
from nia.core.errors import listed, require, unknown
from nia.core.labels import MOST_LEVELS, SMALLEST_GROUP, group_labels, group_names, label_text
from nia.core.messages import option
from nia.core.notes import Note
from nia.findings.changes_in_level import LevelTests, clearest_first, with_one_budget
from nia.findings.modules import Modules
from nia.findings.sets import set_notes
from nia.preprocess.roles import confounded
from nia.stats.adjusting import allow_for
from nia.stats.levels import Levels

_MOST_CODES = 6
_NOMINAL = re.compile(r"(?i).*(?:type|class|group|cluster|category|site|race|ethnicity)")
CITATION = (
    "Bell RM, McCaffrey DF (2002). Bias reduction in standard errors for linear "
    "regression with multi-stage samples. Survey Methodology 28:169-181."
)


@dataclass(frozen=True, eq=False)
class Trait:
    """`terms` has a column for each level after the baseline, or one of standardised numbers."""

    name: str
    rows: Bools  # the samples that have it
    terms: Floats
    levels: tuple[str, ...] = ()  # baseline first; none for a number

    @classmethod
    def readings(cls, data: Dataset, name: str, baseline: object = None) -> list[Self]:
        """Grades, and codes such as 1 to 3, are tested both as categories and as a trend."""
        require(
            name not in data.design.names("subject"),
            f"'{name}' names the subjects: take it out of {option('task.traits')}.",
        )
        labels = group_labels(data.sample_column(name))
        numbers = pd.to_numeric(labels, errors="coerce").astype(np.float64)
        values, words = numbers.dropna().unique(), labels[numbers.isna()].dropna()
        is_numeric = len(values) > 2 * max(words.nunique(), 1)
        require(
            words.empty or not is_numeric,
            f"The trait '{name}' mixes numbers with text such as '{listed(words[:1])}'. "
            f"Correct that, or list it in {option('dataset.missing')}.",
        )
        # The run itself may have taken codes for groups.
        is_nominal = name in data.design.names("group", "batch")
        labels = labels.where(labels.map(labels.value_counts()) >= SMALLEST_GROUP)
        if is_numeric and not is_nominal:
            are_codes = set(values) <= set(range(10)) and len(values) <= _MOST_CODES
            if labels.nunique() < 2 or not (are_codes or baseline is not None):
                return [cls._trend(name, numbers)]
        require(
            2 <= labels.nunique() <= MOST_LEVELS,
            f"A trait in {option('task.traits')} needs numbers or 2 to {MOST_LEVELS} categories "
            f"of at least {SMALLEST_GROUP} samples each, but '{name}' has {labels.nunique()}.",
        )
        names = group_names(labels.sort_values(), name, [])
        grades = None if is_numeric else in_order(names)
        if grades:
            names, numbers = (
                tuple(grades),
                labels.map(grades.index, na_action="ignore").astype(float),
            )
        if baseline is not None:
            if (first := label_text(baseline)) not in names:
                raise unknown(f"baseline of '{name}'", first, names)
            names = (first, *(level for level in names if level != first))
        rows = labels.notna().to_numpy()
        terms = np.column_stack([labels[rows] == level for level in names[1:]]).astype(np.float64)
        has_trend = grades or (is_numeric and not is_nominal)
        trend = [cls._trend(name, numbers)] if has_trend and not _NOMINAL.fullmatch(name) else []
        return [cls(name, rows, terms, names), *trend]

    @classmethod
    def _trend(cls, name: str, numbers: pd.Series) -> Self:
        rows = np.isfinite(numbers.to_numpy())
        return cls(name, rows, standardise(numbers.to_numpy()[rows, None]))


def trait_tables(
    data: Dataset, traits: Sequence[Trait], levels: Levels, modules: Modules
) -> tuple[dict[str, pd.DataFrame], list[Note]]:
    """`module_traits`, `feature_traits` and those of `LevelTests`, the clearest first."""
    tests, notes = [], [_method(data.design)]
    for trait in traits:
        adjustment = allow_for(data.take(trait.rows), sparing=trait.terms)
        design = trait.terms, adjustment.covariates(), adjustment.subjects
        tests.append(LevelTests.of(levels.take(trait.rows), modules, *design, len(traits)))
        notes += _remarks(data, trait, np.isnan(tests[-1].features["p"][:, -1]))
    with_one_budget(tests)
    module_rows = modules.table[["module", "label"]]
    feature_rows = pd.DataFrame({"node": levels.names, "module": modules.numbers})
    parts: dict[str, list[pd.DataFrame]] = defaultdict(list)
    for trait, found in zip(traits, tests, strict=True):
        del found.features["shift"]
        parts["module_traits"].append(_table(module_rows, trait, found.modules))
        columns = found.features | _filled_shares(trait, levels)
        parts["feature_traits"].append(_table(feature_rows, trait, columns))
        contrasts = _table(pd.DataFrame(index=[0]), trait, {})
        for name, table in found.tables().items():
            rows = contrasts.iloc[table["contrast"]].set_axis(table.index)
            parts[name].append(rows.join(table.drop(columns="contrast")))
    tables = {name: clearest_first(pd.concat(own)) for name, own in parts.items()}
    return tables, [*dict.fromkeys(notes), *set_notes(tables)]


def _filled_shares(trait: Trait, levels: Levels) -> dict[str, Floats]:
    if levels.gaps is None or not trait.levels:
        return {}
    members = np.column_stack([~trait.terms.any(axis=1), trait.terms]).T
    shares = members @ levels.gaps[trait.rows] / members.sum(axis=1, keepdims=True)
    return {"filled": shares[1:], "filled_baseline": np.broadcast_to(shares[0], shares[1:].shape)}


def _table(rows: pd.DataFrame, trait: Trait, columns: Mapping[str, Floats]) -> pd.DataFrame:
    baseline, *levels = trait.levels or (None, None)
    table = pd.concat(rows.assign(trait=trait.name, level=level) for level in levels)
    flat = {name: values.ravel() for name, values in columns.items()}
    table = table.assign(**{name: flat.pop(name) for name in ("effect", "p", "q") if name in flat})
    table = table.assign(baseline=baseline, n_samples=len(trait.terms), **flat)
    return table.astype({"level": "str", "baseline": "str"})


def _method(design: Design) -> Note:
    names = ", ".join(design.names("batch", "group", "covariate"))
    adjusted = f", with {names} as covariates except for the trait itself" if names else ""
    errors = "subject-clustered" if design.subject else "robust"
    return Note(
        method=(
            "Each module's score, the first principal component of its members, was regressed on "
            f"each trait{adjusted}, using {errors} standard errors (Bell and McCaffrey 2002) and "
            "one false discovery rate over all traits, features, modules and pathways."
        ),
        citations=(CITATION,),
    )


def _remarks(data: Dataset, trait: Trait, untested: Bools) -> list[Note]:
    notes, name = [], trait.name
    if left_out := int((~trait.rows).sum()):
        why = f" or are in a category of fewer than {SMALLEST_GROUP}" if trait.levels else ""
        notes.append(Note(f"The tests of '{name}' leave out {left_out} samples that lack it{why}."))
    if untested.any():
        which = f" ({listed(np.array(trait.levels[1:])[untested])})" if trait.levels else ""
        text = (
            f"'{name}'{which} has no p-values: it rests on a single subject or sample, or cannot "
            "be told from the covariates."
        )
        notes.append(Note(text, warning=True))
    return [*notes, *confounded(data, name, trait.rows, trait.terms)]
