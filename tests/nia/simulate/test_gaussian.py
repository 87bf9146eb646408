import numpy as np
import pytest

from nia.core.arrays import to_pairs
from nia.core.errors import InputError, NotApplicable
from nia.core.network import Network
from nia.prior import igg_network
from nia.simulate import arachidonic_acid
from nia.simulate.gaussian import gaussian, load_blueprint

STAR = Network.from_pairs([("hub", f"leaf{i}") for i in range(8)], ["alone"])


@pytest.mark.parametrize("network", [igg_network(), STAR])
def test_partial_correlations_are_the_network(network):
    data = gaussian(network, n_samples=40_000)
    precision = np.linalg.inv(np.cov(data.values.T))
    scale = np.sqrt(precision.diagonal())
    partial, edge = to_pairs(-precision / np.outer(scale, scale)), network.labels(data.names).edge
    assert np.abs(partial[~edge]).max() < 4.5 / np.sqrt(40_000)
    assert partial[edge].min() > 0.1
    assert (data.simulated, data.scale, data.network) == (True, "log", network)


def test_more_samples_extend_the_same_cohort_whatever_the_node_order():
    few = gaussian(STAR, n_samples=10)
    many = gaussian(STAR.restrict(STAR.nodes[::-1]), n_samples=20)
    assert np.allclose(few.values, many.values[:10])
    assert not np.allclose(few.values, gaussian(STAR, n_samples=10, seed=1).values)


def test_names_that_may_be_one_node_are_refused(tmp_path):
    (tmp_path / "mine.csv").write_text("ala,gly\nGly,ser\n")
    with pytest.raises(InputError, match="gly, Gly"):
        load_blueprint(tmp_path / "mine.csv")


def test_takes_a_models_network():
    assert gaussian(arachidonic_acid(), n_samples=5).values.shape == (5, 83)
    with pytest.raises(NotApplicable):
        gaussian(object())


@pytest.mark.parametrize("option", [{"n_samples": 2}, {"n_samples": 10**9}, {"strength": 1}])
def test_impossible_options_are_refused(option):
    with pytest.raises(InputError, match=next(iter(option))):
        gaussian(STAR, **option)
