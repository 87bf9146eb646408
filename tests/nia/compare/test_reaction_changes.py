from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from nia.compare import Groups, reaction_changes
from nia.compare.reactions import _ratio_tests
from nia.core.dataset import UNKNOWN
from nia.core.network import Network
from nia.simulate import arachidonic_acid, time_course

EDGE = Network.from_pairs([("f00", "f01")])


def normal(seed, n, p=2):
    return np.random.default_rng(seed).normal(size=(n, p))


def ratio(x):
    return x[:, 1] - x[:, 0]


def test_is_welchs_test_on_log2_ratios(grouped):
    a, b = normal(0, 9), 3 * normal(1, 12) + [0, 2]
    row = reaction_changes(grouped(2**a, 2**b, scale="raw"), EDGE).iloc[0]
    expected = stats.ttest_ind(ratio(b), ratio(a), equal_var=False)
    assert (row.t, row.p) == pytest.approx((expected.statistic, expected.pvalue))
    assert row["shift"] == pytest.approx(ratio(b).mean() - ratio(a).mean())
    pooled = np.sqrt((9 * ratio(a).var() + 12 * ratio(b).var()) / 19)
    assert row.effect_size == pytest.approx(row["shift"] / pooled)


@pytest.mark.parametrize("design", ["within", "subject"])
def test_is_the_paired_test_for_pairs(grouped, design):
    a = 5 * normal(0, 9)
    b = a + normal(1, 9) + [0, 1]
    row = reaction_changes(grouped(a, b, **{design: [*range(9)] * 2}), EDGE).iloc[0]
    expected = stats.ttest_rel(ratio(b), ratio(a))
    assert (row.t, row.p) == pytest.approx((expected.statistic, expected.pvalue))


def test_a_subjects_repeats_count_once(grouped):
    a, b = normal(0, 5), normal(1, 5)
    repeated = grouped(a.repeat(3, axis=0), b.repeat(3, axis=0), subject=np.arange(10).repeat(3))
    once = reaction_changes(grouped(a, b), EDGE)
    assert reaction_changes(repeated, EDGE).p[0] == pytest.approx(once.p[0])


def test_gaps_that_were_filled_with_a_mean_are_left_out(grouped):
    a, b = normal(0, 12), normal(1, 12) + np.array([0, 1])
    groups, marks = grouped(a, b), np.zeros((24, 2), np.int8)
    marks[:3, 0] = marks[-5:, 1] = UNKNOWN
    gappy = replace(groups, samples=replace(groups.samples, imputed=marks))
    row = reaction_changes(gappy, EDGE).iloc[0]
    expected = stats.ttest_ind(ratio(b[:-5]), ratio(a[3:]), equal_var=False)
    assert (row.t, row.p) == pytest.approx((expected.statistic, expected.pvalue))
    marks[12:, 1] = UNKNOWN
    assert reaction_changes(gappy, EDGE).loc[0, ["t", "p"]].tolist() == [0, 1]


def test_each_group_is_set_against_the_first(grouped):
    groups = grouped(normal(0, 20), normal(1, 20), normal(2, 20) + np.array([0, 5]))
    table = reaction_changes(groups, EDGE)
    assert table.group.tolist() == ["c", "b"]
    assert (table.q < 0.05).tolist() == [True, False]


@pytest.mark.parametrize(("shifts", "first"), [([0, -3, 0], "f02"), ([0, 3, 2.9], "f01")])
def test_a_drained_substrate_points_to_the_step_after_it(grouped, shifts, first):
    chain, spread = Network.from_pairs([("f00", "f01"), ("f01", "f02")]), [0.1, 0.1, 0.3]
    groups = grouped(spread * normal(0, 50, 3), spread * normal(1, 50, 3) + shifts)
    table = reaction_changes(groups, chain, directed=True)
    assert table.target[0] == first
    assert table.score[1] == pytest.approx(abs(table.t[1]))  # the loser gets no credit


def test_a_knock_out_gives_a_finite_fall(grouped):
    a, b = np.exp(normal(0, 9)), np.exp(normal(1, 9)) * [1, 0]
    row = reaction_changes(grouped(a, b, scale="raw"), EDGE).iloc[0]
    assert -np.inf < row.t < -2


def test_z_scores_are_compared_whatever_their_units(grouped):
    a, b = normal(0, 30), normal(1, 30) + np.array([4, -1])
    row = reaction_changes(grouped(a, b, scale="standardised"), EDGE).iloc[0]
    spread = stats.iqr(a, axis=0, rng=(10, 90)) / (2 * stats.norm.ppf(0.9))
    z = [np.arcsinh((x - np.median(a, axis=0)) / spread) for x in (b, a)]
    assert row.t == pytest.approx(stats.ttest_ind(*map(ratio, z), equal_var=False).statistic)
    scaled = grouped(a * [1, 9], b * [1, 9], scale="standardised")
    assert reaction_changes(scaled, EDGE).t[0] == pytest.approx(row.t)


def test_a_few_samples_beside_a_large_baseline_hold_the_level(grouped):
    edges = Network.from_pairs((f"f{i:02}", f"f{i + 1:02}") for i in range(0, 4000, 2))
    p = reaction_changes(grouped(8 + normal(0, 60, 4000), 8 + normal(1, 3, 4000)), edges).p
    assert 0.02 < (p <= 0.05).mean() < 0.065


@pytest.mark.slow
def test_finds_each_conversion_of_the_model_however_the_prior_is_oriented():
    model = arachidonic_acid()
    changes = {f"{s} -> {t}": (s, t) for s, t in model.network.pairs()}
    conditions = {name: [{"reaction": name, "rate": 3}] for name in changes}
    data = time_course(model.with_conditions({"control": []} | conditions), n_samples=10, seed=5)
    mixed = Network.from_pairs(sorted(pair) for pair in changes.values())
    groups = Groups.of(data, "condition")
    for network, directed in (model.network, True), (mixed, False):
        best = reaction_changes(groups, network, directed).drop_duplicates("group")
        found = [{row.source, row.target} == set(changes[row.group]) for row in best.itertuples()]
        assert len(found) == 83
        assert np.mean(found) >= 0.9


@pytest.mark.parametrize(("few", "many"), [(2, 10), (3, 19), (40, 3)])
def test_a_few_samples_that_are_alike_by_chance_give_no_small_p(few, many):
    levels = np.c_[np.zeros(few + many), np.random.default_rng(0).normal(size=(few + many, 20_000))]
    edges = np.c_[np.zeros(20_000, int), np.arange(1, 20_001)]
    p = _ratio_tests(levels, edges, np.arange(few + many) < few, np.zeros(few + many, int))["p"]
    assert (p < 0.05).mean() < 0.055 and (p < 0.001).mean() < 0.002
