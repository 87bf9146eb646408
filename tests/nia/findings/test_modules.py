"""Which features form modules, and what a module may be called."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import nia
from nia.findings.linkage import module_numbers, walk_overlaps
from nia.findings.modules import Modules
from nia.infer import Samples


def factors(strengths, size=8, n=400):
    rng = np.random.default_rng(0)
    shared = (rng.normal(size=(n, len(strengths))) * strengths).repeat(size, axis=1)
    return shared + rng.normal(size=shared.shape)


def line(p):
    return np.eye(p, k=1, dtype=bool) | np.eye(p, k=-1, dtype=bool)


def cliques(planted):
    return (planted == planted[:, None]) & (planted > 0) & ~np.eye(len(planted), dtype=bool)


def test_overlaps_equal_the_cosines_of_plain_walks():
    rng = np.random.default_rng(0)
    ties = rng.random((150, 150)) * (rng.random((150, 150)) < 0.02)
    ties += ties.T + np.eye(150)
    walks = np.linalg.matrix_power(ties / np.sqrt(np.outer(ties.sum(0), ties.sum(0))), 3)
    walks /= np.linalg.norm(walks, axis=0)
    assert walk_overlaps(sparse.csr_array(ties)) == pytest.approx(walks.T @ walks, abs=1e-5)


def test_chains_whose_ends_hardly_correlate_stay_whole_and_apart():
    x = np.random.default_rng(0).normal(size=(1000, 60))
    for k in np.flatnonzero(np.arange(60) % 12):
        x[:, k] = 0.75 * x[:, k - 1] + 0.66 * x[:, k]
    assert module_numbers(x, line(60)).tolist() == (np.arange(60) // 12 + 1).tolist()


def test_two_related_modules_stay_apart_in_a_wide_table():
    x = factors([1, 1, 0, 0, 0, 0], size=25)
    x[:, :50] += 1.5 * np.random.default_rng(1).normal(size=(400, 1))
    assert module_numbers(x, line(150))[:50].tolist() == [1] * 25 + [2] * 25


def test_a_large_module_keeps_its_weak_members():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(1000, 1)) * np.repeat([2, 0.7, 0], [25, 1, 24])
    star = np.zeros((50, 50), bool)
    star[0, 1:26] = star[1:26, 0] = True
    assert module_numbers(x + rng.normal(size=x.shape), star).tolist() == [1] * 26 + [0] * 24


def test_a_densely_joined_module_of_hundreds_stays_whole():
    planted = np.repeat([1, 2], 300)
    assert module_numbers(factors([1, 1], size=300), cliques(planted)).tolist() == planted.tolist()


def test_many_copies_of_a_column_are_one_module_and_a_constant_is_in_none():
    x = np.c_[factors([0], size=1).repeat(30, axis=1), np.ones(400)]
    assert module_numbers(x, line(31)).tolist() == [1] * 30 + [0]


def test_a_small_table_is_divided_under_a_common_factor():
    x = factors([1.5] * 3, size=4) + 1.5 * np.random.default_rng(1).normal(size=(400, 1))
    assert module_numbers(x, line(12)).tolist() == (np.arange(12) // 4 + 1).tolist()


@pytest.mark.parametrize("common", [0, 1.5])
def test_a_weak_module_is_found_beside_strong_ones_and_under_a_common_factor(common):
    x = factors([2, 2, 2, 0.9, 0]) + common * np.random.default_rng(1).normal(size=(400, 1))
    planted = np.repeat([1, 2, 3, 4, 0], 8)
    adjacency = cliques(planted)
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
