"""How often the tests of traits, levels and connectivity reject when nothing is there.

Run: python tests/benchmarks/findings_level.py [traits] [groups] [stability]
"""

import sys

import numpy as np
import pandas as pd

import nia
from nia.core.seeds import stream

FEATURES, SIZE = 30, 6  # five modules
TRAIT_TABLES, GROUP_TABLES, PERMUTATIONS = 200, 100, 99


def modular(n, rng, strength=1.0):
    """Simulated logs: the features of each module share a factor."""
    factors = rng.normal(size=(n, FEATURES // SIZE)).repeat(SIZE, axis=1)
    return strength * factors + rng.normal(size=(n, FEATURES))


def plain(rng, n=60):
    return modular(n, rng), {"trait": np.arange(n) % 2}, {}


def small(rng):
    return plain(rng, 16)


def skewed_number(rng):
    return modular(60, rng), {"trait": rng.lognormal(size=60)}, {}


def unequal_spread(rng):
    trait = np.arange(60) < 12
    return modular(60, rng) * np.where(trait, 2, 1)[:, None], {"trait": trait}, {}


def confounded(rng):
    trait = np.arange(60) % 2
    age = 1.5 * trait + rng.normal(size=60)
    x = modular(60, rng) + np.outer(age, rng.normal(size=FEATURES))
    return x, {"trait": trait, "age": age}, {"covariates": ["age"]}


def confounded_subtracted(rng):
    x, columns, options = confounded(rng)
    return x, columns, options | {"preprocess": "covariates"}


def gaps(rng):
    x, columns, _ = plain(rng)
    return np.where(rng.random(x.shape) < 0.25, np.nan, x), columns, {"categorical": ["trait"]}


def censored(rng):
    x, columns, _ = plain(rng)
    return (
        np.where(x < np.quantile(x, 0.25, axis=0), np.nan, x),
        columns,
        {"categorical": ["trait"]},
    )


def between_subjects(rng, count=30, most=5):
    subject = np.arange(count).repeat(rng.integers(2, most, count))
    x = modular(len(subject), rng) + modular(count, rng)[subject]
    return x, {"trait": subject % 2, "subject": subject}, {"subject": "subject"}


def between_8_subjects(rng):
    return between_subjects(rng, 8, 14)


def within_6_subjects(rng):
    """Each subject answers the treatment in its own way; on average, not at all."""
    subject, trait = np.arange(6).repeat(10), np.arange(60) % 2
    answers = modular(6, rng)[subject] * (trait[:, None] - 0.5)
    x = modular(60, rng) + modular(6, rng)[subject] + answers
    return x, {"trait": trait, "subject": subject}, {"subject": "subject"}


def pairs(rng):
    subject = np.arange(30).repeat(2)
    x = modular(60, rng) + modular(30, rng)[subject]
    return x, {"trait": np.arange(60) % 2, "subject": subject}, {"subject": "subject"}


def shifted(rng):
    """A null for connectivity only: the first module is raised."""
    x, columns, _ = plain(rng)
    x[1::2, :SIZE] += 2
    return x, columns, {}


def rewired(rng):
    """No null: the first module falls apart in one group."""
    x, columns, _ = plain(rng, 200)
    x[1::2, :SIZE] = rng.permuted(x[1::2, :SIZE], axis=0)
    return x, columns, {}


def results(case, count, analyse):
    for table in range(count):
        x, columns, options = case(stream(0, case.__name__, table))
        values = pd.DataFrame(0.3 * x + 10).rename(columns="f{:02}".format)
        yield analyse(values.assign(**columns), scale="log", prior="none", seed=table, **options)


def rates(tables, prefix=""):
    """The share of p-values at or below 0.05, and of tables with any such q-value."""
    p = pd.concat(table[f"{prefix}p"] for table in tables).dropna()
    some = np.mean([(table[f"{prefix}q"] <= 0.05).any() for table in tables])
    return f"{(p <= 0.05).mean():.1%} / {some:.0%}"


def traits():
    def analyse(table, **options):
        return nia.infer_network(table, traits=["trait"], cutoff="top_k", **options).tables

    for case in (
        *(plain, small, skewed_number, unequal_spread, confounded, confounded_subtracted, gaps),
        *(censored, between_subjects, between_8_subjects, within_6_subjects, pairs),
    ):
        found = list(results(case, TRAIT_TABLES, analyse))
        cells = [
            rates([one[name] for one in found]) for name in ("module_traits", "feature_traits")
        ]
        print("|", " | ".join([case.__name__, *cells]), "|", flush=True)


def groups():
    def analyse(table, **options):
        effort = {"permutations": PERMUTATIONS, "bootstraps": 0}
        return nia.compare_groups(table, "trait", **effort, **options).tables

    for case in plain, small, confounded, gaps, between_8_subjects, pairs, shifted, rewired:
        found = list(results(case, GROUP_TABLES, analyse))
        nodes, modules = ([one[name] for one in found] for name in ("nodes", "module_changes"))
        cells = [rates(nodes, "connectivity_"), rates(modules)]
        cells += [rates(nodes, "level_"), rates(modules, "level_")]
        print("|", " | ".join([case.__name__, *cells]), "|", flush=True)


def stability():
    for n in 30, 100, 400:
        cells = []
        for strength in 0, 0.5, 1:
            tables = (modular(n, stream(0, "stability", k), strength) for k in range(20))
            found = [nia.infer_network(x, cutoff="top_k", scale="log") for x in tables]
            values = pd.concat(result.tables["modules"]["stability"] for result in found)
            cells.append(f"{values.mean():.2f} / {(values >= 0.6).mean():.0%}")
        print("|", " | ".join([str(n), *cells]), "|", flush=True)


if __name__ == "__main__":
    for part in traits, groups, stability:
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            part()
