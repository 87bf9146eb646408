"""Modules and features against what is known of the samples, such as a diagnosis or BMI."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from nia.compare.groups import group_labels, group_names
from nia.core.arrays import Bools, Floats, standardise, varies
from nia.core.dataset import SMALLEST_GROUP, Dataset
from nia.core.errors import listed, require
from nia.core.notes import Note
from nia.findings.levels import Levels, tested_q
from nia.findings.modules import Modules
from nia.findings.regression import effects
from nia.infer.adjust import unexplained
from nia.infer.correlation import centred_ranks
from nia.infer.moments import cosine
from nia.preprocess.edits import indicators

_MOST_LEVELS = 20
_COPY = 0.99  # a covariate that correlates so well with a trait is that trait in other units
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
    def of(cls, data: Dataset, name: str, levels: Levels) -> Self:
        require(name != data.subject, f"'{name}' names the subjects: take it out of `task.traits`.")
        labels = group_labels(data.sample_column(name))
        numbers = pd.to_numeric(labels, errors="coerce").to_numpy(np.float64, na_value=np.nan)
        rows, words = np.isfinite(numbers), labels[np.isnan(numbers)].dropna()
        if len(set(numbers[rows])) > 2 * max(words.nunique(), 1):
            require(
                words.empty,
                f"The trait '{name}' mixes numbers with text such as '{listed(words[:1])}'. "
                "Correct that, or list it in `dataset.missing`.",
            )
            term = standardise(numbers[rows, None])
            is_linear = np.abs(term.T @ standardise(levels.design[rows])) > _COPY * (len(term) - 1)
            # The run itself took codes such as 1, 2 and 3 for groups.
            if name not in levels.covariates or is_linear.any():
                return cls(name, rows, term)
        labels = labels.groupby(labels.astype("str").str.casefold()).transform("first")
        labels = labels.where(labels.map(labels.value_counts()) >= SMALLEST_GROUP)
        require(
            2 <= labels.nunique() <= _MOST_LEVELS,
            f"A trait in `task.traits` needs numbers or 2 to {_MOST_LEVELS} categories of at least "
            f"{SMALLEST_GROUP} samples each, but '{name}' has {labels.nunique()}.",
        )
        names, rows = group_names(labels.sort_values(), name, []), labels.notna().to_numpy()
        terms = np.column_stack([labels[rows] == level for level in names[1:]])
        return cls(name, rows, terms.astype(np.float64), names)

    def apart_from(self, design: Floats) -> Floats:
        """The design without the trait, its copies, and groupings that it decides or is made of."""
        design = design[:, varies(design)]
        design = design[:, [not self._decides(column) for column in design.T]]
        if self.is_made_of(design):
            slopes = np.linalg.lstsq(standardise(design), standardise(self.terms), rcond=1e-8)[0]
            design = design[:, np.abs(slopes).max(axis=1) < 1e-6]
        return design

    def is_made_of(self, design: Floats) -> bool:
        return bool(design.size and not unexplained(design, self.terms).any())

    def _decides(self, column: Floats) -> bool:
        if self.levels:
            return not unexplained(self.terms, column[:, None]).any()
        trait = self.terms[:, 0]
        if len(np.unique(column)) > 2:
            return bool(abs(cosine(centred_ranks(np.column_stack([trait, column])))[0, 1]) > _COPY)
        band = trait[column == column.max()]  # as 'overweight' is a band of BMI
        return bool(((trait >= band.min()) & (trait <= band.max())).sum() == len(band))


def trait_tables(
    data: Dataset, names: Sequence[str], levels: Levels, modules: Modules
) -> tuple[dict[str, pd.DataFrame], list[Note]]:
    """`module_traits` and `feature_traits`, the clearest first, with q-values by trait."""
    of_modules, of_features, notes = [], [], [_method(levels)]
    module_rows = modules.table[["module", "label"]]
    feature_rows = pd.DataFrame({"node": levels.names, "module": modules.numbers})
    for name in dict.fromkeys(names):
        trait = Trait.of(data, name, levels)
        part = levels.take(trait.rows)
        part = replace(part, design=trait.apart_from(part.design))
        x = standardise(part.impartial())
        found = effects(np.hstack([modules.scores(x), x]), trait.terms, part.design, part.subjects)
        count = len(module_rows)
        of_modules.append(_table(module_rows, trait, found.effect[:, :count], found.p[:, :count]))
        of_features.append(_table(feature_rows, trait, found.effect[:, count:], found.p[:, count:]))
        notes += _remarks(data, trait, np.isnan(found.p[:, -1]))
    return {
        name: pd.concat(parts).sort_values("p", kind="stable", ignore_index=True)
        for name, parts in [("module_traits", of_modules), ("feature_traits", of_features)]
    }, notes


def _table(rows: pd.DataFrame, trait: Trait, effect: Floats, p: Floats) -> pd.DataFrame:
    baseline, *levels = trait.levels or (None, None)
    table = pd.concat(rows.assign(trait=trait.name, level=level) for level in levels)
    table = table.assign(effect=effect.ravel(), p=p.ravel(), q=tested_q(p.ravel()))
    table = table.assign(baseline=baseline, n_samples=len(trait.terms))
    return table.astype({"level": "str", "baseline": "str"})


def _method(levels: Levels) -> Note:
    adjusted = f", with {', '.join(levels.covariates)} as covariates except for the trait itself"
    errors = "robust" if levels.subjects is None else "subject-clustered"
    return Note(
        method="Each module's score, the first principal component of its members, was regressed "
        f"on each trait{adjusted if levels.covariates else ''}, using {errors} standard errors "
        "(Bell and McCaffrey 2002) and a false discovery rate for each trait.",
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
    batches = indicators(data.samples[data.batch])[trait.rows] if data.batch else np.empty(0)
    if data.batch != name and trait.is_made_of(batches):
        text = (
            f"Each batch of '{data.batch}' has one value of '{name}', so whatever differs between "
            "the batches will pass for its effect."
        )
        notes.append(Note(text, warning=True))
    return notes
