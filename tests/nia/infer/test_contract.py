"""What every NIA promises, checked for each option of the `nia` config group."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest

from nia.dataset import Dataset
from nia.errors import InputError, NotApplicable
from nia.infer import Pearson, Samples, infer
from nia.parallel import budget
from runner import catalogue
from runner.build import Builder
from runner.compose import compose

NIAS = list(catalogue.options()["nia"])
every_nia = pytest.mark.parametrize("name", NIAS)


@cache
def methods():
    sweep = [f"nia={','.join(NIAS)}", "nia.trees=30", "nia.resamples=60"]
    (request,) = compose(sweep, [], multirun=True)
    return {job.labels["nia"]: Builder().build(job.config["nia"], "nia") for job in request.jobs}


def chain(n=60, p=9, seed=0):
    """Positive values in which each feature follows the one before."""
    noise = np.random.default_rng(seed).normal(size=(n, p))
    for j in range(1, p):
        noise[:, j] = 0.8 * noise[:, j - 1] + 0.6 * noise[:, j]
    return pd.DataFrame(np.exp(0.3 * noise), columns=[f"f{j}" for j in range(p)])


def scores(name, table, seed=0):
    method, samples = methods()[name], Samples.of(Dataset(table))
    if method.needs_truth:
        steps = np.arange(samples.p)
        samples = replace(samples, truth=np.abs(steps - steps[:, None]) == 1)
    return infer(samples, method, seed).to_frame()


@every_nia
def test_is_symmetric_finite_and_finds_a_chain(name):
    found = scores(name, chain(200)).to_numpy()
    assert np.isfinite(found).all()
    assert (found == found.T).all()
    assert np.diag(found, 1).mean() > 1.5 * found[np.triu_indices(9, 3)].mean()


@every_nia
def test_repeats_by_seed_on_any_number_of_threads(name):
    with budget(1):
        alone = scores(name, chain(), seed=3)
    with budget(3):
        pd.testing.assert_frame_equal(scores(name, chain(), seed=3), alone, check_exact=True)


@every_nia
@pytest.mark.parametrize("digits", [15, 1], ids=["continuous", "tied"])
def test_ignores_column_order_and_units(name, digits):
    table = chain().round(digits)
    changed = (table * np.logspace(-15, 9, 9)).sample(frac=1, axis=1, random_state=1)
    pd.testing.assert_frame_equal(scores(name, changed), scores(name, table), rtol=1e-6, atol=1e-8)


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
