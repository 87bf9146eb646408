"""Make the weights of `nia=informed`.

    python -m tools.informed FOLDER_OF_COHORTS

It needs scikit-learn. docs/validation/real-cohorts.md describes the cohorts and the results.
"""

import argparse
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self
from zlib import crc32

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier  # type: ignore[import-untyped]
from sklearn.linear_model import LogisticRegression  # type: ignore[import-untyped]

from nia.core.arrays import Array, Bools, Floats, Ints, n_pairs, pair_ends, varies
from nia.core.network import Labels
from nia.core.seeds import stream
from nia.cutoff.chance import beyond_chance
from nia.data.cohorts import read_cohorts
from nia.infer import Direct, Samples
from nia.infer.informed.clues import Chemical, Differences, Measured, table
from nia.infer.informed.forest import Forest
from nia.infer.informed.model import WEIGHTS, Model, plain_clues
from nia.infer.informed.training import MARKS, marks_of
from nia.knowledge.catalogue import catalogue
from nia.knowledge.chemistry import ATOMIC_MASSES, Chemistry
from nia.knowledge.formulas import element_vectors
from nia.knowledge.reactions import human_steps
from nia.preprocess import Auto
from nia.prior import from_file

# Held out together. Cohorts of the same people share a group.
GROUPS = (
    ("humet_plasma", "humet_urine", "humet_biocrates", "humet_bile_acids"),
    ("hakimi_kidney", "yachida_stool", "nhanes_steroids", "nhanes_caffeine", "nhanes_fatty_acids"),
    ("terunuma_breast", "komp_plasma", "teddy"),
    ("miller_iem", "ccle", "poyet_stool", "sperfect_lipids"),
)
FOLDS = 4  # of pairs of formulas
_TREES, _DEPTH = 100, 3  # shallow, so that they learn kinds of pair and not single pairs
_KEPT = 0.08  # the share of the unremarkable pairs that are trained on
DECIMALS = (4, 4, 2, 0)  # of the masses in the copies of each cohort
OF_DATA = ("strength", "weight", "r")  # first words of clues
_RISING = (*OF_DATA, "reactions", "transformation", "shared", "contained", "residue")


@dataclass(frozen=True, eq=False)
class Case:
    """One cohort, and all its pairs."""

    name: str
    data: Measured
    shuffled: Measured  # each column by itself
    chemistry: Chemistry
    labels: Labels
    related: Bools
    i: Ints
    j: Ints
    folds: Ints

    def weighed(self, decimals: int) -> Chemistry:
        """As an instrument would give it: m/z of [M+H]+ with an error of 1.5 ppm, no formula."""
        noise = stream(0, self.name, decimals).normal(1, 1.5e-6, len(self.chemistry.atoms))
        stated = ((self.chemistry.masses + 1.00728) * noise).round(decimals)
        return Chemistry(np.full_like(self.chemistry.atoms, np.nan), stated)


def read_case(folder: Path) -> Case:
    data = Auto()(read_cohorts([folder])[folder.name])
    samples = Samples.of(data).seen_by(Direct())
    samples = samples.select(varies(samples.x))
    labels = from_file(data, folder / "reference.csv").labels(samples.names)
    chemistry, (i, j) = samples.chemistry(), pair_ends(np.arange(n_pairs(samples.p)), samples.p)
    noise = replace(samples, x=stream(0, "shuffled").permuted(samples.x, axis=0))
    measured, shuffled = (Measured.of(one, stream(0)) for one in (samples, noise))
    related, folds = beyond_chance(samples), _folds(chemistry.atoms, i, j)
    return Case(folder.name, measured, shuffled, chemistry, labels, related, i, j, folds)


def _folds(atoms: Floats, i: Ints, j: Ints) -> Ints:
    """The same for a pair of formulas wherever it occurs, so isomers are held out together."""
    codes = np.array([crc32(np.nan_to_num(row).astype(np.int64).tobytes()) for row in atoms])
    return np.asarray((codes[i] % 10007 + 1) * (codes[j] % 10007 + 1) % 10009 % FOLDS)


def known_differences(fold: int | None) -> Differences:
    """Of the human network's reactions, but for the pairs of one fold."""
    by_id = catalogue().by_id
    steps = [s for s in human_steps() if not s.cosubstrates]
    ends = [(s.substrate, s.product) for s in steps if {s.substrate, s.product} <= by_id.keys()]
    pairs = sorted({tuple(sorted(by_id[end].formula for end in pair)) for pair in ends})
    atoms = element_vectors([formula for pair in pairs for formula in pair])
    i, j = np.arange(len(atoms)).reshape(-1, 2).T
    kept = np.isfinite((atoms[i] + atoms[j]) @ ATOMIC_MASSES) & (_folds(atoms, i, j) != fold)
    return Differences.between(atoms[i[kept]], atoms[j[kept]])


def examples(case: Case, chemistry: Chemistry, known: Sequence[Differences]) -> pd.DataFrame:
    """Clues, with `edge`, `fold` and `stands for`. No pair's own reaction is among `known`."""
    rng, parts = stream(0, "examples", case.name), []
    usable = case.labels.known & np.isfinite(chemistry.masses[case.i] + chemistry.masses[case.j])
    for fold, differences in enumerate(known):
        chemical, pairs = Chemical(chemistry, differences), usable & (case.folds == fold)
        ends = chemical.lighter_first(case.i[pairs], case.j[pairs])
        of_chemistry = chemical.by_formula if chemical.has_formula.any() else chemical.by_mass
        clues, edge = case.data.clues(*ends) | of_chemistry(*ends), case.labels.edge[pairs]
        common = clues["transformation"] & (chemistry.rounding < 1)
        chance = np.where(edge | common | (clues["weight best place"] > -10), 1, _KEPT)
        rows = pd.DataFrame(table(clues), columns=list(clues))
        rows = rows.assign(**{"edge": edge, "fold": fold, "stands for": 1 / chance})
        parts.append(rows[rng.random(len(rows)) < chance])
    return pd.concat(parts).assign(cohort=case.name)


def grown(rows: pd.DataFrame, hidden: Callable[[str], bool] = lambda _: False) -> Forest:
    """Trees that use all clues but the `hidden` ones."""
    clues = rows.drop(columns=["edge", "fold", "stands for", "cohort"])
    clues = clues.assign(**{name: 0.0 for name in clues if hidden(name)})
    trees = HistGradientBoostingClassifier(
        learning_rate=0.12,
        max_iter=_TREES,
        max_depth=_DEPTH,
        min_samples_leaf=50,
        l2_regularization=20,
        max_features=0.3,
        max_bins=32,
        monotonic_cst=[int(name.split()[0] in _RISING) for name in clues],
        early_stopping=False,
        random_state=0,
    ).fit(clues.to_numpy(), rows["edge"], rows["stands for"])
    forest = Forest(
        *map(np.array, zip(*(_full(t.nodes) for (t,) in trees._predictors), strict=True))
    )
    forest.leaves[0] += trees._baseline_prediction.item()
    some = clues.to_numpy()[:200]  # scikit-learn does not promise how it keeps its trees
    np.testing.assert_allclose(forest.log_odds(some), trees.decision_function(some), atol=1e-8)
    return forest


def _full(nodes: Array) -> tuple[Array, Array, Array]:
    """One of scikit-learn's trees at its full depth: an early leaf stands for all below it."""
    inner, at = 2**_DEPTH - 1, [0]
    for position in range(inner):
        node = nodes[at[position]]
        at += [at[position]] * 2 if node["is_leaf"] else [node["left"], node["right"]]
    full = nodes[at]
    return full["feature_idx"][:inner], full["num_threshold"][:inner], full["value"][inner:]


def regressed(cases: Sequence[Case], fold: int | None) -> Floats:
    x, edge = [], []
    for case in cases:
        pairs = case.labels.known & (case.folds != fold)
        x.append(plain_clues(case.data, case.i[pairs], case.j[pairs]))
        edge.append(case.labels.edge[pairs])
    fit = LogisticRegression(C=1e3, fit_intercept=False, solver="newton-cholesky")
    return np.asarray(fit.fit(np.vstack(x), np.concatenate(edge)).coef_[0])


class Training:
    def __init__(self, cases: Sequence[Case]) -> None:
        self.cases, self.known = cases, [known_differences(fold) for fold in range(FOLDS)]
        self.formulas = pd.concat(examples(c, c.chemistry, self.known) for c in cases)
        masses = pd.concat(examples(c, c.weighed(d), self.known) for c in cases for d in DECIMALS)
        self.masses = masses.assign(**{"stands for": masses["stands for"] / 2})  # they are copies

    @classmethod
    def of(cls, folder: Path) -> Self:
        return cls([read_case(folder / name) for group in GROUPS for name in group])

    def model(self, cohorts: Sequence[str] = (), fold: int | None = None) -> Model:
        """Trained without these cohorts, and without this fold's pairs in any cohort."""
        forests = (grown(without(rows, cohorts, fold)) for rows in (self.formulas, self.masses))
        by_data = regressed([case for case in self.cases if case.name not in cohorts], fold)
        return Model(known_differences(fold), next(forests), next(forests), by_data)


def without(rows: pd.DataFrame, cohorts: Sequence[str], fold: int | None) -> pd.DataFrame:
    return rows[~rows["cohort"].isin(cohorts) & (rows["fold"] != fold)]


def save_marks(folder: Path) -> None:
    cohorts = read_cohorts([folder / name for group in GROUPS for name in group])
    marks = {name: marks_of(Auto()(data)) for name, data in cohorts.items()}
    MARKS.write_text(json.dumps(marks) + "\n", "utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    cohorts = parser.parse_args().folder
    Training.of(cohorts).model().save(WEIGHTS)
    save_marks(cohorts)
