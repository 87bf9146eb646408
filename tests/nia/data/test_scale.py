import numpy as np
import pandas as pd
import pytest

import nia
from nia.data import load_table
from nia.data.scale import guess_scale


def intensities(seed, level):
    """Simulated log-normal features around e^level."""
    rng = np.random.default_rng(seed)
    return np.exp(rng.normal(level, 1, 40) + rng.normal(0, 0.5, (60, 40)))


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("level", [-20, -3, 0, 1, 4, 14])
def test_intensities_are_raw_in_any_unit_and_their_logarithms_are_not(seed, level):
    x = intensities(seed, level)
    assert guess_scale(x)[0] == "raw"
    assert guess_scale(100 * x / x.sum(axis=1, keepdims=True))[0] == "raw"
    assert guess_scale(np.log(x))[0] == guess_scale(np.log2(x))[0] == "log"
    assert guess_scale((x - x.mean(axis=0)) / x.std(axis=0))[0] == "standardised"


def test_counts_are_raw_and_their_logarithms_are_not():
    rng = np.random.default_rng(0)
    counts = rng.poisson(np.exp(rng.normal(1, 3, 300) + rng.normal(0, 0.5, (40, 300)))) * 1.0
    assert (guess_scale(counts)[0], guess_scale(np.log2(counts + 1))[0]) == ("raw", "log")


@pytest.mark.parametrize(
    ("name", "scale"),
    [
        ("data/igg/glycanr_mpiu_uplc.csv", "raw"),
        ("data/igg/liver_igg_benedetti_names.csv", "raw"),
        ("data/qmdiab/qmdiab.data.RData", "standardised"),
        ("expected/aa_samples.csv", "raw"),
    ],
)
def test_real_tables(shared, name, scale):
    data = load_table(shared / name)
    assert data.scale == scale
    assert "scale=" in data.notes[-1].text
    if scale == "raw":
        assert guess_scale(np.log(data.values.to_numpy()))[0] == "log"


@pytest.mark.parametrize("seed", range(10))
def test_small_concentrations_are_raw_and_logged_intensities_raise_no_doubt(seed):
    rng = np.random.default_rng(seed)
    n, p = rng.choice([12, 40, 200]), rng.choice([8, 40, 200])
    noise = rng.normal(size=(n, p)) * rng.uniform(0.7, 1.3, p)
    concentrations = np.geomspace(0.02, 15, p) * np.exp(rng.uniform(0.05, 0.4) * noise)
    assert guess_scale(concentrations)[::2] == ("raw", True)
    log2 = rng.uniform(12, 28, p) + rng.uniform(0.2, 1.2) * noise
    assert guess_scale(log2)[::2] == guess_scale(log2 * np.log10(2))[::2] == ("log", True)


def test_values_that_fit_either_scale_are_in_doubt():
    assert not guess_scale(np.random.default_rng(0).normal(2, 0.1, (50, 20)))[2]


@pytest.mark.parametrize(("base", "log"), [(2, np.log2), ("e", np.log), (10, np.log10)])
def test_logs_of_a_stated_base_give_the_amounts(base, log):
    amounts = pd.DataFrame(np.random.default_rng(0).lognormal(8, 1, (30, 4)), columns=list("abcd"))
    amounts.iloc[2, 1] = np.nan
    data = nia.read(log(amounts), log_base=base)
    assert data.scale == "raw"
    np.testing.assert_allclose(data.values, amounts)
    with pytest.raises(nia.InputError, match="too large for logs"):
        nia.read(amounts, log_base=base)
