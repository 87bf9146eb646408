import warnings

import numpy as np
import pandas as pd
import pytest
from sklearn.covariance import graphical_lasso
from sklearn.exceptions import ConvergenceWarning

from nia.core.arrays import to_pairs
from nia.core.errors import InputError
from nia.infer import infer
from nia.infer.glasso import GraphicalLasso, path


def chain(n, p, link=0.6, seed=0):
    x = np.random.default_rng(seed).normal(size=(n, p))
    for j in range(1, p):
        x[:, j] = link * x[:, j - 1] + np.sqrt(1 - link**2) * x[:, j]
    return pd.DataFrame(x).rename(columns="f{:02}".format)


def oracle(r, penalty):
    """A fixed number of sweeps: its own stopping rule can end 1e-5 from the optimum."""
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return graphical_lasso(r, penalty, tol=1e-300, enet_tol=1e-12, max_iter=20)[1]


def partial(precision):
    scale = np.sqrt(precision.diagonal())
    return to_pairs(-precision / np.outer(scale, scale))


@pytest.mark.parametrize(("n", "penalty"), [(100, 0.02), (100, 0.3), (8, 0.3), (100, 1.0)])
def test_matches_scikit_learn(n, penalty):
    table = chain(n, 12)
    expected = partial(oracle(table.corr().to_numpy(), penalty))
    weight = infer(table, GraphicalLasso(penalty=penalty)).weight
    np.testing.assert_allclose(weight, expected, atol=1e-6)
    np.testing.assert_array_equal(weight != 0, expected != 0)


@pytest.mark.parametrize("gamma", [0, 0.5])
def test_chooses_the_penalty_of_least_ebic(gamma):
    n, p = 150, 10
    table = chain(n, p)
    r = table.corr().to_numpy()
    penalties = np.abs(to_pairs(r)).max() * np.geomspace(1, 0.01, 30)

    def ebic(penalty):
        precision = oracle(r, penalty)
        likelihood = n / 2 * (np.log(np.linalg.det(precision)) - np.trace(r @ precision))
        edges = np.count_nonzero(to_pairs(precision))
        return -2 * likelihood + edges * np.log(n) + 4 * gamma * edges * np.log(p)

    chosen = infer(table, GraphicalLasso(gamma)).details["penalty"]
    assert chosen == pytest.approx(min(penalties, key=ebic))


@pytest.mark.parametrize("n", [10, 200])
def test_is_optimal_on_nearly_collinear_features(n):
    table = chain(n, 40, link=0.9999).assign(copy=lambda t: t.f00)
    r, penalty = table.corr().to_numpy(), 0.01
    solution = next(path(r, 2, 1)).moved(r, penalty, 1e-7)
    precision = to_pairs(solution.precision.toarray())
    gradient = to_pairs(np.linalg.inv(solution.precision.toarray()) - r) / penalty
    assert solution.converged
    assert np.abs(gradient).max() < 1.001
    np.testing.assert_allclose(gradient[precision != 0], np.sign(precision[precision != 0]), 1e-3)


def test_noise_gives_no_edges_and_strong_links_some_at_small_n():
    noise = infer(chain(50, 20, link=0), GraphicalLasso())
    assert not noise.score.any()
    assert "empty network" in noise.notes[0].text
    scores = infer(chain(15, 40, link=0.98), GraphicalLasso()).to_frame().to_numpy()
    assert (scores.diagonal(1) > 0).mean() > 0.9


def test_converges_on_the_arachidonic_acid_model(aa_samples):
    association = infer(aa_samples, GraphicalLasso())
    assert association.score.any()
    assert not association.notes


@pytest.mark.parametrize("option", [{"gamma": -1}, {"steps": 1}, {"smallest": 0}, {"penalty": 2}])
def test_impossible_options_are_refused(option):
    with pytest.raises(InputError, match=next(iter(option))):
        GraphicalLasso(**option)
