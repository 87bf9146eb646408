import numpy as np
import pandas as pd
import pytest

from nia.compare import Groups
from nia.core.dataset import Dataset
from nia.core.errors import InputError
from nia.infer import Pearson

rng = np.random.default_rng


def labelled(labels):
    values = pd.DataFrame(rng(0).normal(size=(len(labels), 3)), columns=list("xyz"))
    return Dataset(values, samples=pd.DataFrame({"diagnosis": labels}))


@pytest.mark.parametrize(
    ("labels", "levels", "names", "sizes"),
    [
        (["b", "a", "b ", "a", "b", " a", None, ""], (), ("b", "a"), [3, 3]),
        ([10.0, 2.0, np.nan] * 3, (), ("2", "10"), [3, 3]),
        ([1.0, 0.0] * 3, (1, 0), ("1", "0"), [3, 3]),
        (list("aaabbbbc"), ("b", "a"), ("b", "a"), [4, 3]),
        (["Aa", "aa"] * 3, ("aa", "Aa"), ("aa", "Aa"), [3, 3]),
    ],
)
def test_labels_as_users_type_them(labels, levels, names, sizes):
    groups = Groups.of(labelled(labels), "diagnosis", levels)
    assert (groups.names, groups.sizes.tolist()) == (names, sizes)


@pytest.mark.parametrize(
    ("labels", "options", "message"),
    [
        ("aaabbb", {"column": "diagnosys"}, "Did you mean 'diagnosis'"),
        ("aaaaaa", {}, "two groups or more"),
        ("aaaabb", {}, "'b' has 2"),
        ("aaaAAAbbb", {}, "letter case: a, A"),
        ("aaaAbbb", {"levels": ["a", "b"]}, "letter case: A"),
        ("aaabbb", {"levels": ["a", "c"]}, "Unknown group in 'diagnosis' 'c'"),
        ("aaabbb", {"within": "diagnosis"}, "cannot be told apart"),
    ],
)
def test_unusable_groups_are_refused(labels, options, message):
    with pytest.raises(InputError, match=message):
        Groups.of(labelled(list(labels)), **{"column": "diagnosis"} | options)


@pytest.mark.parametrize(
    ("sizes", "design", "arrangements", "renamings"),
    [
        ((3, 3), {}, 20, 2),
        ((3, 4), {}, 35, 1),
        ((4, 4), {"within": [0, 1, 2, 3] * 2}, 16, 2),
        ((4, 4), {"subject": [0, 1, 2, 3] * 2}, 16, 2),
        ((4, 4), {"subject": [0, 0, 1, 1, 2, 2, 3, 3]}, 6, 2),
        ((3, 3), {"within": [0, 0, 1, 0, 1, 1]}, 9, 1),
    ],
)
def test_shuffles_cover_what_the_design_allows(grouped, sizes, design, arrangements, renamings):
    groups, random = grouped(*(rng(n).normal(size=(n, 2)) for n in sizes), **design), rng(1)
    seen = {tuple(groups.shuffled(random)) for _ in range(400)}
    assert len(seen) == arrangements
    assert tuple(groups.codes) in seen
    assert groups.smallest_p == pytest.approx(renamings / arrangements)


def test_levelling_gives_z_scores_within_groups(grouped):
    a, b = rng(0).normal(size=(8, 3)), rng(1).normal(5, 1e-9, size=(5, 3))
    b[:, 0] = 0.1
    x = grouped(a, b).levelled(Pearson()).x
    np.testing.assert_allclose(x[:8], (a - a.mean(axis=0)) / a.std(axis=0, ddof=1))
    np.testing.assert_allclose(x[8:].std(axis=0, ddof=1), [0, 1, 1], atol=1e-5)


def test_an_unbalanced_batch_effect_is_not_taken_for_a_group_effect(grouped):
    batch = np.repeat([0, 1, 0, 1], [400, 100, 100, 400])
    x = rng(0).normal(size=(1000, 2)) + 5 * batch[:, None]
    groups = grouped(x[:500], 3 * x[500:] + 7, within=batch)
    cells = pd.DataFrame(groups.levelled(Pearson()).x).groupby([batch, groups.codes]).mean()
    np.testing.assert_allclose(cells.xs(0, level=1), cells.xs(1, level=1), atol=0.1)
