"""Which features form modules, and what a module may be called."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest

import nia
from nia.findings.linkage import average_linkage, module_numbers
from nia.findings.modules import Modules
from nia.infer import Samples


def factors(strengths, size=8, n=400):
    rng = np.random.default_rng(0)
    shared = (rng.normal(size=(n, len(strengths))) * strengths).repeat(size, axis=1)
    return shared + rng.normal(size=shared.shape)


@pytest.mark.parametrize("seed", range(5))
def test_linkage_equals_a_plain_search(seed):
    rng = np.random.default_rng(seed)
    likeness, touching = np.triu(rng.random((30, 30)), 1), np.triu(rng.random((30, 30)) < 0.15, 1)
    likeness, touching = (likeness + likeness.T).astype(np.float32), touching | touching.T
    groups = [[k] for k in range(30)]
    while True:
        joined = [pair for pair in combinations(groups, 2) if touching[np.ix_(*pair)].any()]
        a, b = max(joined, key=lambda pair: likeness[np.ix_(*pair)].mean())
        if likeness[np.ix_(a, b)].mean() <= 0.5:
            break
        groups.remove(b)
        a += b
    found = average_linkage(likeness, touching, 0.5)
    assert {frozenset(np.flatnonzero(found == k)) for k in found} == set(map(frozenset, groups))


@pytest.mark.parametrize("common", [0, 1.5])
def test_a_weak_module_is_found_beside_strong_ones_and_under_a_common_factor(common):
    x = factors([2, 2, 2, 0.9, 0]) + common * np.random.default_rng(1).normal(size=(400, 1))
    planted = np.repeat([1, 2, 3, 4, 0], 8)
    adjacency = (planted == planted[:, None]) & (planted > 0) & ~np.eye(40, dtype=bool)
    for a, b in (0, 8), (16, 39), (37, 38):  # a bridge, a loose end and a lone edge
        adjacency[a, b] = adjacency[b, a] = True
    assert module_numbers(x, adjacency).tolist() == planted.tolist()


def test_features_that_no_edges_connect_share_no_module():
    halves = np.arange(16) // 4
    adjacency = (halves == halves[:, None]) & ~np.eye(16, dtype=bool)
    assert module_numbers(factors([2, 2]), adjacency).tolist() == (halves + 1).tolist()


def test_modules_follow_neither_the_seed_nor_the_order_of_columns():
    table = pd.DataFrame(factors([0.6] * 8, n=60)).add_prefix("f")
    first, second = (
        nia.infer_network(one, "pearson", cutoff="top_k", scale="log", seed=seed).tables["modules"]
        for seed, one in enumerate([table, table.iloc[:, ::-1]])
    )
    assert first["members"].tolist() == second["members"].tolist() != []


def first_module(falling=(), **terms):
    """Features 0 to 19 are the module. The other 80 are annotated, and in none."""
    x, names = factors([2, 0, 0, 0, 0], size=20), [f"f{k:02}" for k in range(100)]
    x[:, falling] *= -1
    rows = [(names[k], term) for term, ks in {**terms, "Rest": range(20, 100)}.items() for k in ks]
    table = pd.DataFrame(rows, columns=["node", "term"]).assign(annotation="pathway")
    numbers, adjacency = np.repeat([1, 0], [20, 80]), np.add.outer(*[np.arange(100)] * 2) < 100
    table["compound"] = table["node"]
    return Modules.of(Samples(x, tuple(names)), numbers, adjacency, table)


@pytest.mark.parametrize(
    ("given", "label"),
    [
        ({"Red": range(11)}, "Red"),
        ({"Red": range(6)}, "partly Red"),
        ({"Red": range(4)}, "around f00"),
        ({"Red": range(7), "Blue": range(7, 13)}, "Red + Blue"),
        ({"Red": range(7), "Blue": range(1, 7)}, "partly Red"),
        ({"Red": range(6), "Blue": [6], "falling": range(6)}, "around f06"),
        ({"Red": range(12), "falling": range(5)}, "around f05"),
    ],
)
def test_a_label_covers_most_members_and_rises_with_the_score(given, label):
    assert first_module(**given).labels[1] == label


def test_a_share_is_of_all_members():
    assert first_module(Red=range(4)).enrichment["share"].tolist() == [0.2]


def test_a_comparison_tells_the_stability_of_its_modules():
    table = pd.DataFrame(factors([1.5] * 3)).add_prefix("f").assign(group=["a", "b"] * 200)
    found = nia.compare_groups(table, "group", scale="log", permutations=19, bootstraps=0)
    assert (found.tables["module_changes"]["stability"] > 0.8).tolist() == [True] * 3
