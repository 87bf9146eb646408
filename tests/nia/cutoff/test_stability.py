from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from nia.core.arrays import to_pairs
from nia.core.errors import NotApplicable
from nia.core.seeds import stream
from nia.cutoff import Evidence
from nia.cutoff.stability import Stability
from nia.infer import MutualInformation, PartialCorrelation, Pearson, Samples, infer


def one_link(n, p):
    x = np.random.default_rng(0).normal(size=(n, p))
    x[:, 1] += 3 * x[:, 0]
    return Samples.of(pd.DataFrame(x).rename(columns="f{:02}".format))


def select(samples, method, **options):
    return Stability(**options).select(Evidence(infer(samples, method), samples, method))


@pytest.mark.parametrize("subjects", [None, np.arange(20).repeat(2)])
def test_frequencies_match_a_plain_loop(subjects):
    samples, counts = replace(one_link(40, 10), subjects=subjects), np.zeros(45)
    for draw in range(20):
        rows = samples.draw(20, stream(0, "stability", draw))
        counts[np.argsort(-np.abs(to_pairs(np.corrcoef(samples.x[rows].T))))[:10]] += 1
    selection = select(samples, Pearson(), bootstraps=20)
    np.testing.assert_array_equal(selection.columns["stability"], counts / 20)
    assert (counts >= 12).sum() > 2  # chance correlations are stable too, but are not kept
    assert selection.keep[0] and not selection.keep[counts < 12].any()
    assert selection.keep.sum() <= 2


@pytest.mark.parametrize("method", [Pearson(), MutualInformation(), PartialCorrelation()])
def test_keeps_the_link_and_drops_the_noise(method):
    selection = select(one_link(100, 12), method, k=3, frequency=0.9, bootstraps=30)
    assert np.flatnonzero(selection.keep).tolist() == [0]


def test_subsamples_grow_for_a_nia_that_needs_more():
    assert "of 24 samples" in select(one_link(30, 20), PartialCorrelation()).notes[0].text
    with pytest.raises(NotApplicable, match="Too few samples"):
        select(one_link(21, 20), PartialCorrelation())
