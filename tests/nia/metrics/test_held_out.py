import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats

import nia
from nia.analysis.standings import standings
from nia.core.arrays import to_matrix, to_pairs
from nia.metrics.held_out import HeldOut, best_pairs
from nia.simulate import graph_blueprint
from nia.simulate.gaussian import gaussian


def test_the_likelihood_is_that_of_the_graphs_best_model():
    rng = np.random.default_rng(0)
    seen, unseen = rng.normal(size=(2, 96, 4)).cumsum(axis=2)
    keep = np.array([1, 0, 1, 1, 0, 1], bool)  # a ring, which has no closed form
    r, free = 0.94 * np.corrcoef(seen.T) + 0.06 * np.eye(4), to_matrix(keep)

    def precision(entries):
        return to_matrix(entries[:6]) * free + np.diag(entries[6:])

    def loss(entries):
        values = np.linalg.eigvalsh(precision(entries))
        return np.vdot(precision(entries), r) - np.log(values.clip(1e-9)).sum()

    best = precision(optimize.minimize(loss, [0] * 6 + [1] * 4, tol=1e-9).x)
    z = stats.zscore(unseen)
    gain = stats.multivariate_normal(cov=np.linalg.inv(best)).logpdf(z).mean()
    gain -= stats.norm.logpdf(z).sum(axis=1).mean()
    assert HeldOut(seen, unseen, 96).likelihood(keep) == pytest.approx(gain / 4, abs=1e-4)


def test_in_a_small_table_the_judge_tests_full_partial_correlations():
    x = np.random.default_rng(1).normal(size=(200, 5)).cumsum(axis=1)
    held_out, inverse = HeldOut(x, x, 200), np.linalg.inv(np.cov(x.T))
    r = to_pairs(-inverse / np.sqrt(np.outer(inverse.diagonal(), inverse.diagonal())))
    expected = 2 * stats.t.sf(np.abs(r) * np.sqrt(195 / (1 - r**2)), 195)
    np.testing.assert_allclose(held_out.p_values[r > 0], expected[r > 0], atol=1e-3)
    assert (to_matrix(held_out.labels.edge) == (abs(np.arange(5) - np.c_[:5]) == 1)).all()


def test_ties_fill_the_count():
    assert best_pairs(np.array([0, 2, 0, 0.0]), 2, np.random.default_rng(0))[[1]].all()
    assert best_pairs(np.zeros(9), 4, np.random.default_rng(0)).sum() == 4


def test_held_out_samples_rank_nias_as_the_truth_does():
    data = gaussian(graph_blueprint(30), 300, strength=0.97)
    methods = ["direct", "pearson", lambda x, rng: rng.random((30, 30))]
    options = {"n_samples": 150, "repetitions": 3}
    true, judged = (
        nia.benchmark(data, methods, reference=reference, **options).tables["summary"]
        for reference in ("model", "held_out")
    )
    assert list(true["aupr"].rank()) == list(judged["aupr"].rank()) == [3, 2, 1]
    assert list(judged["held_out_likelihood"].rank()) == [3, 2, 1]


def test_held_out_samples_are_refused_where_they_mean_nothing():
    data = gaussian(graph_blueprint(8), 50)
    with pytest.raises(nia.InputError, match="only a reference"):
        nia.infer_network(data, reference="held_out")
    with pytest.raises(nia.InputError, match="leaves 10 samples"):
        nia.benchmark(data, reference="held_out", n_samples=40)


def test_standings_agree_with_a_paired_t_test_of_ranks():
    scores = pd.DataFrame(
        np.random.default_rng(2).random((9, 3)) + np.array([0.6, 0, 0.2]), columns=list("abc")
    )
    rows = scores.rename_axis("cohort").reset_index().melt("cohort", None, "nia", "aupr")
    found = standings(rows.assign(inference_seconds=1.0), ["nia"])
    ranks, row = scores.rank(axis=1, ascending=False), found["standings"].set_index("nia").loc["b"]
    expected = [ranks["b"].mean(), *stats.ttest_rel(ranks["b"], ranks["a"]).confidence_interval()]
    np.testing.assert_allclose(row[["mean_rank", "low", "high"]].astype(float), expected)
    best = f"{scores['a'].mean():.3f} ({ranks['a'].mean():.1f})*"
    assert found["leaderboard"].loc[0, ["nia", "Known reactions"]].tolist() == ["a", best]
