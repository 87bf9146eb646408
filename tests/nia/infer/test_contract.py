"""What every NIA promises, checked for each option of the `nia` config group."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest

from nia.analysis.choices import method_named
from nia.core.arrays import to_pairs
from nia.core.dataset import Dataset
from nia.core.errors import InputError, NotApplicable
from nia.core.parallel import budget
from nia.infer import Pearson, Samples, infer
from runner.config import catalogue
from runner.config.build import Builder
from runner.config.compose import compose

NIAS = [
    name
    for name, description in catalogue.in_order(catalogue.options()["nia"])
    if not description.startswith(("Peer", "Your"))
    and name != "lagged"  # which have tests of their own
]
every_nia = pytest.mark.parametrize("name", NIAS)


@cache
def methods():
    """With fewer trees and resamples."""
    named = {name: method_named(name) for name in NIAS}
    quick = {"trees": 30, "resamples": 60}
    return {
        name: replace(one, **{key: quick[key] for key in quick.keys() & vars(one).keys()})
        for name, one in named.items()
    }


def chain(n=60, p=9, seed=0):
    """Positive values in which each feature follows the one before."""
    noise = np.random.default_rng(seed).normal(size=(n, p))
    for j in range(1, p):
        noise[:, j] = 0.8 * noise[:, j - 1] + 0.6 * noise[:, j]
    return pd.DataFrame(np.exp(0.3 * noise), columns=[f"f{j}" for j in range(p)])


def samples_of(table):
    """With the chain as the truth, whatever the features are called."""
    samples = Samples.of(Dataset(table))
    steps = table.columns.get_indexer(samples.names)
    return replace(samples, truth=np.abs(steps - steps[:, None]) == 1)


def scores(name, table, seed=0):
    found = infer(samples_of(table), methods()[name], seed).to_frame()
    return found.loc[table.columns, table.columns]


@every_nia
def test_is_symmetric_finite_and_finds_a_chain(name):
    fit = methods()[name].fit(samples_of(chain(200)), np.random.default_rng(0))
    raw = np.where(np.eye(9), 0, fit.matrix)
    assert np.isfinite(raw).all()
    np.testing.assert_allclose(raw, raw.T, atol=1e-12)
    assert np.abs(np.diag(raw, 1)).mean() > 1.5 * np.abs(raw[np.triu_indices(9, 3)]).mean()


@pytest.mark.slow
@every_nia
def test_has_the_same_name_and_defaults_in_python(name):
    (request,) = compose([f"nia={name}"], [], multirun=False)
    assert Builder().build(request.jobs[0].config["nia"], "nia") == method_named(name)


@every_nia
def test_repeats_by_seed_on_any_number_of_threads(name):
    with budget(1):
        alone = scores(name, chain(), seed=3)
    with budget(3):
        pd.testing.assert_frame_equal(scores(name, chain(), seed=3), alone, check_exact=True)


@every_nia
@pytest.mark.parametrize("digits", [15, 1], ids=["continuous", "tied"])
def test_ignores_units(name, digits):
    table = chain().round(digits)
    changed = scores(name, table * np.logspace(-15, 9, 9))
    pd.testing.assert_frame_equal(changed, scores(name, table), rtol=1e-6, atol=1e-8)


@every_nia
def test_ignores_the_order_in_which_it_gets_the_features(name):
    """Features reach a NIA in name order, so only new names can reorder them."""
    table = chain(200)
    renamed = table.set_axis(np.random.default_rng(1).permutation(table.columns), axis=1)
    first, again, other = (
        to_pairs(scores(name, values, seed).to_numpy())
        for values, seed in [(table, 0), (table, 1), (renamed, 0)]
    )
    # A NIA that draws random numbers may differ as much as it does between seeds.
    assert np.abs(other - first).mean() <= 2 * np.abs(again - first).mean() + 1e-6


@every_nia
def test_a_constant_feature_scores_0(name):
    found = scores(name, chain().assign(flat=1e-7))
    assert (found["flat"] == 0).all()
    assert found.to_numpy().any()


@every_nia
@pytest.mark.parametrize(("n", "p"), [(3, 2), (3, 5), (5, 3), (6, 20), (17, 2)])
def test_a_tiny_table_is_scored_or_refused_with_a_reason(name, n, p):
    table = chain(n, p)
    table.iloc[1:, 0] = 1.0  # constant in most resamples
    try:
        found = scores(name, table)
    except NotApplicable as error:
        assert "need" in str(error)
    else:
        assert np.isfinite(found.to_numpy()).all()


def test_a_constant_feature_is_named():
    (note,) = infer(chain().assign(flat=2.0), Pearson()).notes
    assert note.features == ("flat",)


def test_gaps_are_refused_by_name():
    table = chain()
    table.loc[3, "f4"] = np.nan
    with pytest.raises(InputError, match="f4"):
        infer(table, Pearson())


def test_a_plain_function_is_a_nia():
    found = infer(chain(), lambda x: np.triu(np.corrcoef(x.T)))
    np.testing.assert_allclose(found.score, infer(chain(), Pearson()).score)
    with pytest.raises(InputError, match="must return 9 x 9"):
        infer(chain(), np.corrcoef)


@pytest.mark.parametrize("repeats", [False, True])
def test_a_subjects_rows_are_drawn_together(repeats):
    table = chain(12)
    sheet = pd.DataFrame({"person": list("aaabbcdddeef")})
    samples = Samples.of(Dataset(table, samples=sheet, subject="person"))
    for seed in range(20):
        times = np.bincount(samples.draw(6, np.random.default_rng(seed), repeats), minlength=12)
        assert 6 <= times.sum() <= 8
        assert (pd.Series(times).groupby(sheet["person"]).nunique() == 1).all()
