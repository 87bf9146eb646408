from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from nia.core.dataset import Dataset
from nia.core.errors import InputError, NotApplicable
from nia.core.network import Network
from nia.simulate import Measurement
from nia.simulate.pathway import pathway

NAMES = list("abcde")
ARCS = [("a", "b"), ("b", "c"), ("b", "d"), ("d", "e")]


@pytest.fixture
def data():
    levels = np.random.default_rng(0).lognormal(size=(4000, 5)) * np.logspace(-15, 5, 5)
    return Dataset(pd.DataFrame(levels, columns=NAMES), network=pathway(ARCS, NAMES, "toy"))


def test_nothing_is_done_by_default(data):
    standardised = replace(data, scale="standardised")
    assert Measurement()(standardised) is standardised
    with pytest.raises(NotApplicable, match="standardised"):
        Measurement(noise=0.1)(standardised)


def test_noise_is_independent_and_has_the_stated_variation(data):
    factors = Measurement(noise=0.3)(data).values / data.values
    np.testing.assert_allclose(factors.std() / factors.mean(), 0.3, rtol=0.05)
    assert np.abs(factors.corr() - np.eye(5)).max().max() < 0.06


def test_dilution_leaves_ratios_alone(data):
    factors = Measurement(dilution=0.3)(data).values / data.values
    np.testing.assert_allclose(factors["a"], factors["e"])
    assert factors["a"].std() / factors["a"].mean() == pytest.approx(0.3, rel=0.05)


def test_values_below_the_limit_read_half_of_it(data):
    read, limit = Measurement(detection_limit=0.25)(data).values, data.values.quantile(0.25)
    assert ((read == limit / 2).sum() == 1000).all()
    assert ((read == data.values).sum() == 3000).all()


def test_logged_data_are_measured_alike(data):
    measure = Measurement(0.1, 0.2, 0.1)
    logged = measure(replace(data, values=np.log(data.values), scale="log"))
    np.testing.assert_allclose(logged.values, np.log(measure(data).values), atol=1e-4)


def test_a_path_through_an_unmeasured_feature_follows_the_flow(data):
    hidden = Measurement(unmeasured=("b",))(data)
    assert hidden.names == ("a", "c", "d", "e")
    assert set(hidden.network.pairs()) == {("a", "c"), ("a", "d"), ("d", "e")}
    for network in pathway([*ARCS, ("c", "b")], NAMES, "reversible"), Network.from_pairs(ARCS):
        assert ("c", "d") in Measurement(unmeasured=("b",))(
            replace(data, network=network)
        ).network.pairs()


def test_a_larger_share_hides_the_same_features_and_more(data):
    few, many = (set(Measurement(unmeasured=share)(data).names) for share in (0.2, 0.6))
    assert (len(few), len(many)) == (4, 2) and many < few


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"noise": -1}, "0 or more"),
        ({"detection_limit": 5}, "is a share"),
        ({"unmeasured": 0.9}, "leaves 1 features"),
        ({"unmeasured": ("B",)}, "Did you mean 'b'"),
    ],
)
def test_impossible_options_are_refused(data, options, message):
    with pytest.raises(InputError, match=message):
        Measurement(**options)(data)
